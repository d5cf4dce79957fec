"""The [boards], [devices] and [[rules]] tables of config.toml, and the checks across them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from appliance.core.errors import ApplianceError
from appliance.core.names import suggestion
from appliance.core.settings import Name, Settings
from appliance.devices.actions import DIM_WORDS, SERVO_WORDS, SWITCH_WORDS, Abilities

PRESENCE, VACANCY = "presence", "vacancy"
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
Seconds = Annotated[float, Field(ge=0)]
Text = Annotated[
    str, BeforeValidator(lambda v: str(v).lower() if isinstance(v, int | float) else v)
]
Problem = tuple[tuple[str | int, ...], str]  # a key, as pydantic gives it, and "cause; remedy"


class BoardSettings(Settings):
    port: Annotated[str, Field(pattern=r"^[^\x00]+$")]  # may hold a *, if one port matches


class LightSettings(Settings):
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


class ServoSettings(Settings):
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
        return Abilities(SERVO_WORDS)


class MqttDeviceSettings(Settings):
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


class RuleSettings(Settings):
    when: Name  # a gesture, "presence" or "vacancy"
    do: Annotated[dict[Name, Text], Field(min_length=1)]
    cooldown: Seconds = 2.0
    armed_by: Name | None = None
    armed_for: Annotated[float, Field(gt=0)] = 6.0
    undo_after: Annotated[float, Field(gt=0)] | None = None
    empty_for: Seconds = 30.0  # presence and vacancy: a shorter absence is not one


class ControlSettings(Settings):
    boards: dict[Name, BoardSettings] = Field(default_factory=dict)
    devices: dict[Name, DeviceSettings] = Field(default_factory=dict)
    rules: tuple[RuleSettings, ...] = ()


def problems(
    boards: Mapping[str, BoardSettings | None],
    devices: Mapping[str, DeviceSettings | None],
    rules: Sequence[RuleSettings | None],
    gestures: Collection[str] | None,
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
    for index, rule in enumerate(rules):
        if rule:
            found = _rule_problems(rule, devices, gestures)
            yield from ((("rules", index, *key), text) for key, text in found)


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


def _rule_problems(
    rule: RuleSettings,
    devices: Mapping[str, DeviceSettings | None],
    gestures: Collection[str] | None,
) -> Iterator[Problem]:
    on_gesture = rule.when not in (PRESENCE, VACANCY)
    if gestures is not None:
        for key, word, known in (
            ("when", rule.when, [*gestures, PRESENCE, VACANCY]),
            ("armed_by", rule.armed_by, [*gestures]),
        ):
            if word and word not in known:
                yield (key,), f'the model has no gesture "{word}"; {suggestion(word, known)}'
    if rule.armed_by and not on_gesture:
        yield ("armed_by",), f"a rule on {rule.when} cannot be armed; remove armed_by"
    if "armed_for" in rule.model_fields_set and not rule.armed_by:
        yield ("armed_for",), "nothing arms this rule; add armed_by, or remove armed_for"
    if "empty_for" in rule.model_fields_set and on_gesture:
        yield ("empty_for",), "this is for rules on presence or vacancy; remove it"
    for name, text in rule.do.items():
        if name not in devices:
            yield ("do", name), f'there is no device "{name}"; {suggestion(name, devices)}'
        elif device := devices[name]:
            try:
                device.abilities.parse(text)
            except ApplianceError as error:
                yield ("do", name), str(error)
            if device.type == "servo" and rule.when == PRESENCE:
                yield ("do", name), "no servo moves unasked while someone is in view; use a gesture"
