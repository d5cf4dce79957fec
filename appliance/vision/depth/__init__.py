"""Skeletons from depth pictures."""

from appliance.vision.depth.lens import KINECT, Lens
from appliance.vision.depth.tracker import DepthTracker

__all__ = ["KINECT", "DepthTracker", "Lens"]
