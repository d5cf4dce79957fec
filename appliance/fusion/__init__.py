"""Many cameras' skeletons in; one track for each person, and their place in the room, out."""

from appliance.fusion.reports import CameraPlace, CameraView, Person, ViewedBody
from appliance.fusion.room import Fusion

__all__ = ["CameraPlace", "CameraView", "Fusion", "Person", "ViewedBody"]
