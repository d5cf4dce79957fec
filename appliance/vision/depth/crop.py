"""What the network is shown: a square of the picture, of one size in metres at any distance.

It is cut as if the camera had turned to look at its centre, so no lens's own geometry is left.
"""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from appliance.core.skeleton import Floats, Ints
from appliance.vision.depth.lens import Lens

PIXELS = 96
REACH = 1.2  # metres from the centre to each side, and to the front and the back
_OUTSIDE = 1  # a depth that no camera reports
_STEPS = np.arange(PIXELS, dtype=np.float32)
_PITCH = 2 * REACH / PIXELS


@dataclass(frozen=True, slots=True, eq=False)
class DepthCrop:
    centre: Floats
    distance: float
    axes: Floats  # columns: the turned camera's x, y and z

    @classmethod
    def around(cls, centre: Floats) -> Self:
        x, y, z = centre.tolist()
        level, distance = (x * x + z * z) ** 0.5, (x * x + y * y + z * z) ** 0.5
        rise = y / distance / level
        axes = [
            [z / level, -x * rise, x / distance],
            [0, level / distance, y / distance],
            [-x / level, -z * rise, z / distance],
        ]
        return cls(centre, distance, np.array(axes, np.float32))

    def cut(self, depth: Ints, lens: Lens) -> Floats:
        """From -1 (near) to 1 (far).

        No reading counts as far, so it does not matter whether a background was removed. What is
        outside the picture counts as near, like anything else that hides a person.
        """
        pitch, edge = _PITCH / self.distance, (REACH - _PITCH / 2) / self.distance
        rays = self.axes @ np.array([[-pitch, 0, edge], [0, -pitch, edge], [0, 0, 1]], np.float32)
        raw = cv2.warpPerspective(
            depth,
            lens.matrix @ rays,
            (PIXELS, PIXELS),
            flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
            borderValue=(_OUTSIDE,),
        )
        across, down, corner = 1000 * REACH * rays[2]
        along_ray = np.maximum(across * _STEPS + (down * _STEPS + corner)[:, None], 1)
        square: Floats = (raw / along_ray - self.distance / REACH).clip(-1, 1)
        square[raw == 0] = 1
        square[raw == _OUTSIDE] = -1
        return square
