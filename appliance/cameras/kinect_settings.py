"""The table of a camera whose source is "kinect"."""

from typing import Annotated, Literal, Self

from pydantic import StringConstraints, model_validator

from appliance.core.settings import Settings

_Identifier = Annotated[
    str, StringConstraints(strip_whitespace=True, to_upper=True, min_length=1, max_length=200)
]


class KinectSettings(Settings):
    source: Literal["kinect"]
    serial: _Identifier | None = None
    usb_port: _Identifier | None = None  # on Windows, the SDK's connection id
    seated: bool = False  # the SDK's upper-body mode; our own tracker needs no such setting

    @model_validator(mode="after")
    def _chosen_one_way(self) -> Self:
        if self.serial and self.usb_port:
            raise ValueError("serial and usb_port are both set; keep one of them")
        return self
