"""`source = "video"`: a webcam, a file or a network stream, through the pose network."""

from collections.abc import Generator
from functools import partial

from appliance.cameras.video_settings import VideoSettings
from appliance.cameras.worker import Shot, WorkerCamera

__all__ = ["VideoCamera", "VideoSettings"]


class VideoCamera(WorkerCamera):
    def __init__(self, name: str, settings: VideoSettings) -> None:
        super().__init__(name, partial(_shots, settings))


def _shots(settings: VideoSettings) -> Generator[Shot | str]:
    from appliance.cameras.video_capture import shots

    return shots(settings)
