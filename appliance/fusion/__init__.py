"""Many cameras' skeletons in, one track for each person out."""

from appliance.fusion.room import CameraView, Fusion, Person, ViewedBody

__all__ = ["CameraView", "Fusion", "Person", "ViewedBody"]
