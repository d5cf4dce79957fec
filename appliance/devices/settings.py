"""The [boards] and [devices] tables of config.toml, and the checks across them."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from appliance.core.names import suggestion
from appliance.core.settings import Name, Settings
from appliance.devices.actions import DIM_WORDS, SERVO_WORDS, SWITCH_WORDS, Abilities

PINS = range(2, 20)  # 0 and 1 carry the serial link; 14 to 19 are A0 to A5
DIMMING_PINS = (3, 5, 6, 11)  # the servos take the timer of 9 and 10
LED_PIN = 13
_USE_A_DIMMING_PIN = "wire it to pin 3, 5, 6 or 11"


def _pin(value: object) -> int:
    """A pin by its number, or as printed on the board: "D5", "A0"."""
    if match := re.fullmatch(r"([AD]?)([0-9]{1,2})", str(value).strip().upper()):
        number = int(match[2]) + 14 * (match[1] == "A")
        if number in PINS:
            return number
    raise ValueError(f'{value!r} is not a pin that can be driven; use 2 to 13, or "A0" to "A5"')


def _topic(topic: str) -> str:
    if not topic.isprintable() or not 0 < len(topic) <= 1000 or {"+", "#"} & set(topic):
        raise ValueError("not a single MQTT topic; give the whole topic, without + or #")
    return topic


Pin = Annotated[int, BeforeValidator(_pin)]
Topic = Annotated[str, AfterValidator(_topic)]
Angle = Annotated[int, Field(ge=0, le=180)]
Text = Annotated[
    str, BeforeValidator(lambda v: str(v).lower() if isinstance(v, int | float) else v)
]
Problem = tuple[tuple[str | int, ...], str]  # a key, as pydantic gives it, and "cause; remedy"


class BoardSettings(Settings):
    port: Annotated[str, Field(pattern=r"^[^\x00]+$")]  # may hold a *, if one port matches


class PlacedSettings(Settings):
    at: tuple[float, float, float] | None = None  # x, y and height in the room, for pointing


class LightSettings(PlacedSettings):
    type: Literal["light"]
    board: Name
    pin: Pin
    dimmable: bool = False  # not by default: a relay is ruined by being dimmed
    active_low: bool = False

    @property
    def abilities(self) -> Abilities:
        if self.dimmable:
            return Abilities(SWITCH_WORDS + DIM_WORDS)
        rewire = "" if self.pin in DIMMING_PINS else f"{_USE_A_DIMMING_PIN} and "
        return Abilities(SWITCH_WORDS, f"unless it is on a relay, {rewire}set dimmable = true")


class ServoSettings(PlacedSettings):
    type: Literal["servo"]
    board: Name
    pin: Pin
    closed: Angle
    open: Angle
    speed: Annotated[int, Field(ge=1, le=600)] = 90  # degrees a second

    @model_validator(mode="after")
    def _has_room_to_move(self) -> Self:
        if self.closed == self.open:
            raise ValueError("closed and open are the same angle; give the two ends of its travel")
        return self

    @property
    def abilities(self) -> Abilities:
        return Abilities(SERVO_WORDS, moves=True)


class MqttDeviceSettings(PlacedSettings):
    type: Literal["mqtt"]
    topic: Topic
    on: Text = "ON"
    off: Text = "OFF"
    state_topic: Topic | None = None
    dim: str | None = None  # the payload for a level, with {level} where the number goes
    dim_scale: Annotated[int, Field(ge=1, le=65535)] = 100  # the number that means full

    @property
    def dimmable(self) -> bool:
        return self.dim is not None

    @property
    def abilities(self) -> Abilities:
        if self.dimmable:
            return Abilities(SWITCH_WORDS + DIM_WORDS)
        return Abilities(SWITCH_WORDS, "set dim to the payload for a level, with {level} in it")


DeviceSettings = Annotated[
    LightSettings | ServoSettings | MqttDeviceSettings, Field(discriminator="type")
]


class ControlSettings(Settings):
    boards: dict[Name, BoardSettings] = Field(default_factory=dict)
    devices: dict[Name, DeviceSettings] = Field(default_factory=dict)


def problems(
    boards: Mapping[str, BoardSettings | None],
    devices: Mapping[str, DeviceSettings | None],
    has_broker: bool,
) -> Iterator[Problem]:
    """Mistakes that no one table shows. None stands for what has errors of its own."""
    ports: dict[str, str] = {}
    for name, board in boards.items():
        if board and (first := ports.setdefault(board.port, name)) != name:
            yield ("boards", name, "port"), f'board "{first}" has this port; give each its own'
    pins: dict[tuple[str, int], str] = {}
    for name, device in devices.items():
        if isinstance(device, MqttDeviceSettings):
            found = _mqtt_problems(device, has_broker)
        elif device:
            owner = pins.setdefault((device.board, device.pin), name)
            found = _pin_problems(device, boards, None if owner == name else owner)
        else:
            continue
        yield from ((("devices", name, *key), text) for key, text in found)


def _mqtt_problems(device: MqttDeviceSettings, has_broker: bool) -> Iterator[Problem]:
    if not has_broker:
        yield ("type",), "an mqtt device needs a broker; add an [mqtt] table"
    if device.dim is not None and "{level}" not in device.dim:
        yield ("dim",), "the payload has no place for the level; put {level} where the number goes"


def _pin_problems(
    device: LightSettings | ServoSettings, boards: Collection[str], owner: str | None
) -> Iterator[Problem]:
    if device.board not in boards:
        yield ("board",), f'there is no board "{device.board}"; {suggestion(device.board, boards)}'
    if owner:
        yield ("pin",), f'pin {device.pin} is already used by "{owner}"; give each its own pin'
    if device.type == "light" and device.dimmable and device.pin not in DIMMING_PINS:
        yield ("pin",), f"pin {device.pin} cannot dim; {_USE_A_DIMMING_PIN}, or remove dimmable"
    if device.type == "servo" and device.pin == LED_PIN:
        yield ("pin",), "the board pulses pin 13 at each reset, moving a servo; use another pin"


def __getattr__(name: str) -> object:
    import importlib

    return getattr(
        importlib.import_module(
            "appliance.rules.settings" if name == "RuleSettings" else "appliance.core.names"
        ),
        name,
    )
