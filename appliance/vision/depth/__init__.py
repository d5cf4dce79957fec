"""Skeletons from depth pictures."""

import cv2
import numpy as np

from appliance.core.skeleton import Body, Ints, Plane
from appliance.vision.colour.weights import fetch_weights
from appliance.vision.depth import tracker
from appliance.vision.depth.lens import KINECT, Lens

__all__ = ["KINECT", "DepthTracker", "Lens"]


class DepthTracker:
    def __init__(self, lens: Lens) -> None:
        self.floor: Plane | None = None
        self._tracker = tracker.DepthTracker(fetch_weights())
        scale = 285.6 / lens.focal
        self._warp = np.array(
            [[scale, 0, 160 - scale * lens.width / 2], [0, scale, 120 - scale * lens.height / 2]]
        )

    def push(self, depth: Ints, t: float) -> tuple[Body, ...]:
        """`depth` is uint16 millimetres, 0 for no reading, not mirrored."""
        depth = cv2.warpAffine(depth, self._warp, (320, 240), flags=cv2.INTER_NEAREST)
        raw = np.rint((3.3309495161 - 1000 / np.maximum(depth, 1)) / 0.0030711016)
        return self._tracker.track(t, np.where(raw < 0, 2047, raw).astype(np.uint16))
