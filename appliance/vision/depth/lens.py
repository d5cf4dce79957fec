"""A depth camera's geometry. Points are on a skeleton's axes: x to the picture's left, y up."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.core.skeleton import Flags, Floats


@dataclass(frozen=True, slots=True)
class Lens:
    """In pixels. The optical axis goes through the middle of the picture."""

    width: int
    height: int
    focal: float

    def resized(self, width: int) -> Self:
        scale = width / self.width
        return type(self)(width, max(1, round(self.height * scale)), self.focal * scale)

    @property
    def matrix(self) -> Floats:
        """Takes a point to (column, row, 1) times its depth."""
        column, row = (self.width - 1) / 2, (self.height - 1) / 2
        return np.array([[-self.focal, 0, column], [0, -self.focal, row], [0, 0, 1]], np.float32)

    def points(self, columns: Floats, rows: Floats, depth: Floats) -> Floats:
        """(..., 3) for pixels at these depths."""
        x = ((self.width - 1) / 2 - columns) * (depth / self.focal)
        y = ((self.height - 1) / 2 - rows) * (depth / self.focal)
        return np.stack([x, y, depth], -1)

    def covers(self, points: Floats) -> Flags:
        """Whether they are in the picture."""
        reach = points[..., 2:] * (self.width / self.focal / 2, self.height / self.focal / 2)
        return np.asarray((np.abs(points[..., :2]) < reach).all(axis=-1))

    def pixels(self, points: Floats) -> Floats:
        """(..., 2) columns and rows."""
        pixels: Floats = points @ self.matrix[:2].T / points[..., 2:]
        return pixels


KINECT = Lens(640, 480, 571.2)  # the SDK's nominal focal length
