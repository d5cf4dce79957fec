"""The [zones], [scenes] and [[rules]] tables of config.toml."""

from collections.abc import Mapping
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from appliance.core.names import NAME_PATTERN
from appliance.core.settings import Name, Settings
from appliance.devices.settings import ControlSettings, Text, Topic
from appliance.rules.polygons import Polygon, checked_polygon
from appliance.rules.schedule import Days, Hours

TARGET = "@target"  # stands for the device that is pointed at

Seconds = Annotated[float, Field(ge=0)]
DeviceOrTarget = Annotated[str, StringConstraints(pattern=f"^({NAME_PATTERN}|{TARGET})$")]
Scene = Annotated[dict[Name, Text], Field(min_length=1)]


def _not_empty(commands: dict[str, str]) -> dict[str, str]:
    if not commands:
        raise ValueError("it is empty; fill it in")
    return commands


class ZoneSettings(Settings):
    polygon: Annotated[Polygon, BeforeValidator(checked_polygon)]
    ignore: bool = False
    occupancy_topic: Topic | None = None  # of an outside sensor
    occupancy_key: Annotated[str, Field(min_length=1)] | None = None


class RuleSettings(Settings):
    when: Name  # a gesture, "presence" or "vacancy"
    do: Annotated[dict[DeviceOrTarget, Text], AfterValidator(_not_empty)] = Field(
        default_factory=dict
    )
    scene: Name | None = None
    zone: Name | None = None
    hours: Hours | None = None
    days: Days | None = None
    only_if: dict[Name, Text] = Field(default_factory=dict)  # a state for each device
    cooldown: Seconds = 2.0
    armed_by: Name | None = None
    armed_for: Annotated[float, Field(gt=0)] = 6.0
    undo_after: Annotated[float, Field(gt=0)] | None = None
    empty_for: Seconds = 30.0  # presence and vacancy: a shorter absence is not one

    def commands(self, scenes: Mapping[str, Mapping[str, str] | None]) -> dict[str, str]:
        """Its scene's, and over them its own."""
        return {**(scenes.get(self.scene or "") or {}), **self.do}


class RoomSettings(ControlSettings):
    """What is in the room, and what it is to do."""

    mode: Literal["control", "observe"] = "control"
    zones: dict[Name, ZoneSettings] = Field(default_factory=dict)
    scenes: dict[Name, Scene] = Field(default_factory=dict)
    rules: tuple[RuleSettings, ...] = ()

    @property
    def uses_places(self) -> bool:
        return bool(self.zones) or any(device.at for device in self.devices.values())
