"""BlazePose's landmark network: 33 points of one person, from a square cut out of a picture."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from appliance.core.skeleton import Floats
from appliance.vision.colour.weights import LANDMARKS

Picture = NDArray[Any]  # (rows, columns, 3) uint8 RGB, not mirrored

_SIZE = 256
_POINTS = 33


@dataclass(frozen=True, slots=True)
class Crop:
    """A square of a picture, in pixels, centred on the hips and turned so that the head is up."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def around(cls, hips: Floats, crown: Floats) -> Self:
        """From the pair of points that both networks give for the purpose."""
        right, down = (crown - hips)[:2].tolist()
        return cls(hips[0], hips[1], 2.5 * math.hypot(right, down), math.atan2(right, -down))

    def to_picture(self, size: int) -> Floats:
        """The (2, 3) affine map from the pixels of the square, `size` wide, to the picture's."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        turn = np.array([[cos, -sin], [sin, cos]]) * self.side / size
        return np.column_stack([turn, (self.x, self.y) - turn.sum(axis=1) * size / 2])

    def cut(self, picture: Picture, size: int) -> Floats:
        """The square, with values from 0 to 1."""
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        square = cv2.warpAffine(picture, self.to_picture(size), (size, size), flags=flags)
        return np.multiply(square, 1 / 255, dtype=np.float32)


@dataclass(frozen=True, slots=True, eq=False)
class Landmarks:
    presence: float  # that there is a person at all, 0 to 1
    pixels: Floats  # (33, 2) in the picture
    metres: Floats  # (33, 3) from the hips, on the picture's axes: right, down, away
    visibility: Floats  # (33,) 0 to 1
    next_crop: Crop


class LiteModel:
    """A LiteRT model with one input, on one core."""

    def __init__(self, file: Path) -> None:
        cv2.setNumThreads(1)  # there is a process for each camera already
        self._interpreter = Interpreter(str(file), num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def run(self, square: Floats) -> list[Floats]:
        self._interpreter.set_tensor(self._input, square[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


class LandmarkNetwork:
    def __init__(self, weights: Path) -> None:
        self._network = LiteModel(weights / LANDMARKS)

    def locate(self, picture: Picture, crop: Crop) -> Landmarks:
        points, presence, _, _, world = self._network.run(crop.cut(picture, _SIZE))
        points, world = points.reshape(-1, 5), world.reshape(-1, 3)[:_POINTS]
        affine = crop.to_picture(_SIZE)
        pixels = points[:, :2] @ affine[:, :2].T + affine[:, 2]
        world[:, :2] = world[:, :2] @ affine[:, :2].T * (_SIZE / crop.side)
        visibility = sigmoid(points[:_POINTS, 3])
        next_crop = Crop.around(pixels[_POINTS], pixels[_POINTS + 1])
        return Landmarks(float(presence[0]), pixels[:_POINTS], world, visibility, next_crop)


def sigmoid(logits: Floats) -> Floats:
    shares: Floats = 0.5 + 0.5 * np.tanh(logits / 2)
    return shares
