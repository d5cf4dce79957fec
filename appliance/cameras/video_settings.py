"""The table of a camera whose source is "video"."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, SecretStr, model_validator

from appliance.core.settings import Settings

NARROWEST, FIELD_OF_VIEW, WIDEST = 20, 65, 150  # degrees, along a picture's longer side


def _webcam(device: object) -> int | str:
    name = str(device).strip()
    if name.startswith("/"):
        return name
    if name.isdecimal() and len(name) <= 3:
        return int(name)
    raise ValueError("not a webcam; write its number or its /dev path, or else use file or url")


class VideoSettings(Settings):
    """With none of device, file and url, the first webcam."""

    source: Literal["video"]
    device: Annotated[int | str | None, BeforeValidator(_webcam)] = None
    file: Path | None = None
    url: SecretStr | None = None  # it may hold a password
    loop: bool = False
    mirrored: bool = False  # the picture is as in a mirror
    field_of_view: Annotated[float, Field(ge=NARROWEST, le=WIDEST)] = FIELD_OF_VIEW

    @model_validator(mode="after")
    def _one_input(self) -> Self:
        if sum(choice is not None for choice in (self.device, self.file, self.url)) > 1:
            raise ValueError("more than one of device, file and url is set; keep one of them")
        return self
