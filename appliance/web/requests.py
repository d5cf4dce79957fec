"""What each request holds. One that changes something also holds it as the page showed it."""

from typing import Annotated, Any, Literal

from pydantic import Field

from appliance.core.events import Point
from appliance.core.settings import Name, Settings
from appliance.rules.settings import RuleSettings, ZoneSettings


class Nothing(Settings):
    pass


class Login(Settings):
    token: str


class DeviceCommand(Settings):
    device: str
    command: str


class Pause(Settings):
    paused: bool


class Mode(Settings):
    mode: Literal["control", "observe"]


class Numbered(Settings):
    id: int


class Count(Settings):
    count: int


class NewLesson(Settings):
    name: str
    mime: str | None = None
    replacing: int | None = None


class Removal(Settings):
    name: Name
    rules: tuple[RuleSettings, ...] = ()  # those that were said to go with it


class UndoRequest(Numbered):
    rules: tuple[RuleSettings, ...] = ()


class ZoneChange(Settings):
    name: Name
    was: ZoneSettings | None = None
    zone: ZoneSettings


class ZoneRemoval(Removal):
    was: ZoneSettings


class Placement(Settings):
    device: Name
    was: Point | None = None
    at: Point | None


class ProposedValue(Settings):
    path: tuple[str | int, ...]
    value: Any


class Acceptance(Settings):
    changes: tuple[ProposedValue, ...]
    days: Annotated[int, Field(ge=1, le=99)]  # that the report covered
    revision: int  # of the config that it was proposed for


class Performance(Settings):
    name: str  # a move, or with `point` a device
    point: bool = False
    who: Annotated[int, Field(ge=0)] = 0


class OnOrOff(Settings):
    on: bool


class CameraFault(OnOrOff):
    camera: str
    kind: Literal["block", "unplug"]
