"""`source = "kinect"`: libfreenect and our own tracker, or Microsoft's SDK on Windows."""

import sys
from collections.abc import Generator
from functools import partial

from appliance.cameras.kinect_settings import KinectSettings
from appliance.cameras.worker import Shot, WorkerCamera

__all__ = ["KinectCamera", "KinectSettings"]


class KinectCamera(WorkerCamera):
    def __init__(self, name: str, settings: KinectSettings) -> None:
        super().__init__(name, partial(_shots, settings))


def _shots(settings: KinectSettings) -> Generator[Shot | str]:
    if sys.platform == "win32":
        from appliance.cameras.kinect_sdk import shots
    else:
        from appliance.cameras.kinect_freenect import shots
    return shots(settings)
