"""`source = "video"`: a webcam, a file or a network stream, through the pose network."""

from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, SecretStr, model_validator

from appliance.cameras.worker import Shot, WorkerCamera
from appliance.settings import Settings


class VideoSettings(Settings):
    """With none of device, file and url, the first webcam."""

    source: Literal["video"]
    device: Annotated[int, Field(ge=0, le=255)] | str | None = None  # a number, or /dev/...
    file: Path | None = None
    url: SecretStr | None = None  # it may hold a password
    loop: bool = False
    mirrored: bool = False  # the picture is as in a mirror
    field_of_view: Annotated[float, Field(ge=20, le=150)] = 65  # degrees, along the longer side

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        if sum(choice is not None for choice in (self.device, self.file, self.url)) > 1:
            raise ValueError("more than one of device, file and url is set; keep one of them")
        return self


class VideoCamera(WorkerCamera):
    def __init__(self, name: str, settings: VideoSettings) -> None:
        super().__init__(name, partial(_shots, settings))


def _shots(settings: VideoSettings) -> Generator[Shot | str]:
    from appliance.cameras.video_capture import shots

    return shots(settings)
