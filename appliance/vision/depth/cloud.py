"""A coarse grid of a picture's points: enough to find the floor, and places to look."""

import numpy as np

from appliance.core.skeleton import Floats, Ints
from appliance.vision.depth.lens import Lens

NEAREST, FARTHEST = 0.3, 6.0  # metres; beyond, one step of a Kinect's is over 10 cm
_COLUMNS = 80


class Cloud:
    def __init__(self, lens: Lens) -> None:
        stride = max(1, round(np.sqrt(lens.width * lens.height * 4 / 3) / _COLUMNS))
        self._grid = np.s_[stride // 2 :: stride, stride // 2 :: stride]
        rows, columns = (each[self._grid] for each in np.indices((lens.height, lens.width)))
        self._rays = lens.points(columns, rows, np.ones(rows.shape)).astype(np.float32)
        self.patch = (stride / lens.focal) ** 2  # square metres that a point stands for, at 1 m

    def points(self, depth: Ints) -> Floats:
        """(rows, columns, 3), and zero where nothing is in range."""
        metres = depth[self._grid] * np.float32(0.001)
        metres[(metres < NEAREST) | (metres >= FARTHEST)] = 0
        points: Floats = self._rays * metres[..., None]
        return points
