"""`source = "realsense"`: a RealSense's depth images, through our own tracker."""

from collections.abc import Generator
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, StringConstraints, model_validator

from appliance.cameras.worker import Shot, WorkerCamera
from appliance.core.settings import Settings


class RealSenseSettings(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # its serial number is all digits

    source: Literal["realsense"]
    serial: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] | None = None
    file: Path | None = None  # a recording, in place of a camera
    loop: bool = False

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        if self.serial and self.file:
            raise ValueError("serial and file are both set; keep one of them")
        return self


class RealSenseCamera(WorkerCamera):
    def __init__(self, name: str, settings: RealSenseSettings) -> None:
        super().__init__(name, partial(_shots, settings))


def _shots(settings: RealSenseSettings) -> Generator[Shot | str]:
    from appliance.cameras.realsense_capture import shots

    return shots(settings.serial, settings.file, settings.loop)
