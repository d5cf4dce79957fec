"""What real depth cameras make of a scene."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np

from appliance.core.skeleton import Floats, Ints
from appliance.simulation.rendering.canvas import Canvas

_MARGIN = 128  # a picture takes its noise from a random place in a field that much larger


@dataclass(frozen=True, slots=True)
class SensorModel:
    """The defaults are a Kinect v1's, at 320x240. Nearness is 1 / depth."""

    swelling: int = 2  # near things grow by one pixel less than this
    ragged: float = 0.6  # pixels by which edges wander
    noise: float = 0.0012  # in nearness
    grain: float = 1.2  # the noise's size in pixels
    step: float = 0.00285  # in nearness
    baseline: float = 0.075  # metres to the projector or second camera, which cannot see all
    grazing: float = 0.5  # how readily edges and steep surfaces are lost
    holes: float = 0.004  # the share lost in patches: hair, black cloth, screens
    smear: float = 0.0  # the share of an edge's pixels that hang between near and far
    nearest: float = 0.45  # metres

    @classmethod
    def any(cls, rng: np.random.Generator) -> Self:
        """Structured light, stereo or time of flight, better or worse than the real ones."""
        u, kind = rng.uniform, rng.random()
        baseline = float(rng.choice([-1, 1]) * u(0.03, 0.09))
        grazing, holes = u(0, 1) ** 2, u(0, 1) ** 5 * 0.06
        if kind < 0.65:
            swelling, noise = int(rng.choice([1, 2, 2, 3])), u(0.0005, 0.002)
            return cls(swelling, u(0.3, 1), noise, 1.2, u(0.002, 0.0035), baseline, grazing, holes)
        if kind < 0.85:
            swelling, noise, grain = int(rng.integers(1, 4)), u(0.001, 0.005), rng.choice([1.2, 3])
            return cls(
                swelling, u(0.5, 1.3), noise, grain, 1e-3, baseline, grazing, holes, u(), 0.3
            )
        return cls(1, u(0, 0.4), u(0.0002, 0.0015), 0.4, 1e-4, baseline / 3, grazing, holes, u())

    def read(self, canvas: Canvas, rng: np.random.Generator) -> Ints:
        """Millimetres, and 0 for no reading."""
        height, width = canvas.nearness.shape

        def field(grain: float) -> Floats:
            top, left = rng.integers(_MARGIN, size=2)
            return _field(height, width, grain)[top : top + height, left : left + width]

        near = cv2.dilate(canvas.nearness, np.ones((self.swelling,) * 2, np.uint8))
        rows, columns = _grid(height, width)
        wandering = columns + self.ragged * field(1.0), rows + self.ragged * field(1.0)
        near = cv2.remap(near, *wandering, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        blurred = cv2.blur(near, (3, 3))
        edge = np.minimum(cv2.absdiff(near, blurred), 0.03 * near)
        lost = self.grazing * edge * (field(1.2) + 0.5) > 0.02 * near
        lost |= field(3.0) > np.sqrt(-2 * np.log(2.5 * self.holes + 1e-9))
        lost |= (near < 1 / 9) | (near > 1 / self.nearest)
        way = 1 if self.baseline < 0 else -1
        lit_at = (way * columns + abs(self.baseline) * canvas.lens.focal * near)[:, ::way]
        lost |= (np.maximum.accumulate(lit_at, axis=1) > lit_at + 0.6)[:, ::way]
        if self.smear:
            near = np.where(field(0.4) > 2 - 2.5 * self.smear, blurred, near)
        steps = np.rint((near + self.noise * field(self.grain)) / self.step)
        millimetres = (1000 / self.step / np.maximum(steps, 0.1 / self.step)).astype(np.uint16)
        return np.asarray(millimetres * ~lost)


@cache
def _grid(height: int, width: int) -> Floats:
    return np.indices((height, width), np.float32)


@cache
def _field(height: int, width: int, grain: float) -> Floats:
    white = np.random.default_rng(0).standard_normal(
        (height + _MARGIN, width + _MARGIN), np.float32
    )
    smooth = cv2.GaussianBlur(white, (0, 0), grain)
    return np.asarray(smooth / smooth.std())
