"""The [boards] and [devices] tables of config.toml, and the checks across them."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from pydantic import Field

from appliance.core.settings import Name, Settings
from appliance.devices.device import KindSettings, Neighbours
from appliance.devices.device import Problem as Problem
from appliance.devices.device import Text as Text
from appliance.devices.kinds.button import ButtonSettings
from appliance.devices.kinds.cover import CoverSettings
from appliance.devices.kinds.light import LightSettings
from appliance.devices.kinds.mqtt_light import MqttLightSettings
from appliance.devices.kinds.mqtt_status import MqttStatusSettings
from appliance.devices.kinds.number import NumberSettings
from appliance.devices.kinds.servo import ServoSettings
from appliance.devices.kinds.status import StatusSettings
from appliance.devices.kinds.switch import SwitchSettings
from appliance.devices.remote.settings import Topic as Topic

DeviceSettings = Annotated[
    LightSettings
    | ServoSettings
    | StatusSettings
    | MqttLightSettings
    | SwitchSettings
    | CoverSettings
    | NumberSettings
    | ButtonSettings
    | MqttStatusSettings,
    Field(discriminator="type"),
]


class BoardSettings(Settings):
    port: Annotated[str, Field(pattern=r"^[^\x00]+$")]  # may hold a *, if one port matches


class ControlSettings(Settings):
    boards: dict[Name, BoardSettings] = Field(default_factory=dict)
    devices: dict[Name, DeviceSettings] = Field(default_factory=dict)


def problems(
    boards: Mapping[str, BoardSettings | None],
    devices: Mapping[str, KindSettings | None],
    has_broker: bool,
) -> Iterator[Problem]:
    """Mistakes that no one table shows. None stands for what has errors of its own."""
    ports: dict[str, str] = {}
    for name, board in boards.items():
        if board and (first := ports.setdefault(board.port, name)) != name:
            yield ("boards", name, "port"), f'board "{first}" has this port; give each its own'
    others = Neighbours(boards, devices, has_broker)
    for name, device in devices.items():
        for key, text in device.problems(name, others) if device else ():
            yield ("devices", name, *key), text
