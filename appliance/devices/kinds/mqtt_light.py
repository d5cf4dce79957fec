"""`type = "mqtt"`: a light on the broker."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec.structs import replace
from pydantic import Field

from appliance.core.errors import ApplianceError
from appliance.devices import entities
from appliance.devices.actions import (
    DIM_WORDS,
    FULL,
    SWITCH_WORDS,
    Abilities,
    Action,
    DeviceState,
    Level,
    Slider,
)
from appliance.devices.device import DeviceStatus, Entity, Neighbours, Problem, Surroundings
from appliance.devices.kinds.switch import OnOffSettings, Switch
from appliance.devices.memory import Remembered
from appliance.devices.remote import reading
from appliance.devices.remote.device import Errand, Messages
from appliance.devices.remote.settings import ReportKeys, Topic, lacks_place

WARMTH_STEPS = {"warmer": -500, "cooler": 500}  # kelvin
MIRED_KELVINS = 1_000_000
LEAST_KELVIN = 1000  # so a smaller number is in mireds
_LEVEL_KEYS = ("brightness", "dimmer")
_CLOSE_MIREDS = 5
_CLOSE_SHARE = 0.02  # of the scale: lamps round what they are told
_WITH_KELVIN = re.compile(r"(.*?)[\s,]*\b([0-9]{4,5})\s*k")

Kelvin = Annotated[int, Field(ge=LEAST_KELVIN, le=20_000)]


def _split(action: Action) -> tuple[Action | None, int | None]:
    """What a command asks of the brightness, and of the colour."""
    if match := _WITH_KELVIN.fullmatch(str(action).casefold()):
        first = match[1].removesuffix("%")
        return int(first) if first.isdecimal() else first or None, int(match[2])
    return None if action in WARMTH_STEPS else action, None


@dataclass(frozen=True)
class WhiteLightAbilities(Abilities):
    """Also takes "2700K", alone or after another command."""

    kelvin: tuple[int, int] = (0, 0)

    @property
    def sliders(self) -> tuple[Slider, ...]:
        return *super().sliders, Slider("kelvin", "Colour temperature", *self.kelvin, 50, "K")

    def repeatable(self, action: Action) -> bool:
        first, kelvin = _split(action)
        return bool(kelvin) if first is None else super().repeatable(first)

    def state_after(self, action: Action, state: DeviceState) -> DeviceState:
        first, _ = _split(action)
        return state if first is None else super().state_after(first, state)

    def describe(self, action: Action, level: Level | None) -> str:
        first, kelvin = _split(action)
        if first is None:
            return str(action)
        return super().describe(first, level) + (f" {kelvin}K" if kelvin else "")

    def _read(self, text: str) -> Action:
        if not (match := _WITH_KELVIN.fullmatch(text)):
            return super()._read(text)
        (least, most), kelvin = self.kelvin, int(match[2])
        if not least <= kelvin <= most:
            raise ApplianceError(f"it cannot show {kelvin}K; give {least}K to {most}K")
        if not match[1]:
            return f"{kelvin}K"
        if (first := super()._read(match[1])) in WARMTH_STEPS:
            raise ApplianceError(f"that is two colours; give {first} or {kelvin}K")
        return f"{first}{'' if isinstance(first, str) else '%'} {kelvin}K"


class MqttLightSettings(OnOffSettings):
    type: Literal["mqtt"]
    dim: str | None = None  # the payload for a level, with {level} where the number goes
    dim_topic: Topic | None = None
    dim_scale: Annotated[int, Field(ge=1, le=65535)] = 100  # the number that means full
    dim_to_zero: bool = False  # level 0 is sent as such, not as `off`
    level_key: ReportKeys = ()
    kelvin: tuple[Kelvin, Kelvin] | None = None  # its range
    color_temp: str | None = None  # the payload, with {kelvin} or {mired}
    color_temp_topic: Topic | None = None
    color_temp_key: ReportKeys = ()

    @property
    def abilities(self) -> Abilities:
        words: tuple[str, ...] = SWITCH_WORDS + (DIM_WORDS if self.dim else ())
        no_levels = None if self.dim else "set dim to the payload for a level, with {level} in it"
        if not self.kelvin:
            return Abilities(words, no_levels)
        span = min(self.kelvin), max(self.kelvin)
        return WhiteLightAbilities((*words, *WARMTH_STEPS), no_levels, kelvin=span)

    @property
    def command_topics(self) -> set[str]:
        return {topic for topic in (self.topic, self.dim_topic, self.color_temp_topic) if topic}

    def problems(self, name: str, others: Neighbours) -> Iterator[Problem]:
        yield from super().problems(name, others)
        yield from lacks_place("dim", self.dim, "{level}")
        yield from lacks_place("color_temp", self.color_temp, "{kelvin}", "{mired}")
        if self.kelvin and not self.color_temp:
            yield ("color_temp",), "it is missing; give the payload, with {kelvin} or {mired} in it"
        if self.color_temp and not (self.kelvin or self.preset):
            yield ("kelvin",), "it is missing; give the lamp's range, as kelvin = [2200, 6500]"

    def _entities(self, topic: Callable[[str], str]) -> dict[str, Entity]:
        light = entities.light(topic, self.abilities)
        if self.kelvin:
            light |= {"min_kelvin": min(self.kelvin), "max_kelvin": max(self.kelvin)}
            light |= {"color_temp_kelvin": True, "color_temp_state_topic": topic("kelvin")}
            light["color_temp_command_topic"] = topic("set")
            light["color_temp_command_template"] = "{{ value }}K"
        return {"": light}

    def build(self, name: str, around: Surroundings) -> "MqttLight":
        return MqttLight(name, self, around)


class MqttLight(Switch):
    settings: MqttLightSettings

    _kelvin: int | None = None
    _on: bool | None = None
    _brightness: float | None = None  # on its own scale, if it reports any
    _reports_on = _reports_kelvin = False

    def send(self, action: Action, ticket: int) -> None:
        if isinstance(action, str) and action in WARMTH_STEPS and self.settings.kelvin:
            least, most = sorted(self.settings.kelvin)
            asked = (_split(errand.action)[1] for errand in reversed(self._errands))
            present = next(filter(None, asked), self._kelvin or (least + most) // 2)
            action = f"{min(max(present + WARMTH_STEPS[action], least), most)}K"
        super().send(action, ticket)

    def status(self) -> DeviceStatus:
        status = super().status()
        if self.settings.kelvin:
            status["kelvin"] = self._kelvin if status["online"] else None
        return status

    def remembered(self) -> Remembered:
        return replace(super().remembered(), kelvin=self._kelvin)

    def recall(self, memory: Remembered) -> None:
        super().recall(memory)
        self._last_on = self._last_on if self.settings.dim else FULL
        self._kelvin = None if self._state_topic else memory.kelvin

    def _messages(self, action: Action, level: Level | None) -> Messages:
        settings, (first, kelvin) = self.settings, _split(action)
        dims = self._dims(first, level)
        switches = first is not None and (first in SWITCH_WORDS or not dims)
        messages = super()._messages(action, level) if switches else []
        if dims:
            payload = str(settings.dim).replace("{level}", str(self._scaled(level)))
            messages.append((settings.dim_topic or settings.topic, payload))
        if kelvin and settings.color_temp and (first is None or level):
            payload = settings.color_temp.replace("{kelvin}", str(kelvin))
            payload = payload.replace("{mired}", str(round(MIRED_KELVINS / kelvin)))
            messages.append((settings.color_temp_topic or settings.topic, payload))
        return messages

    def _dims(self, action: Action | None, level: Level | None) -> bool:
        if action is None or not self.settings.dim:
            return False
        if action in SWITCH_WORDS:  # one that was dimmed to 0 would come on at 0
            return bool(level) and self.settings.dim_to_zero
        return bool(level) or self.settings.dim_to_zero

    def _scaled(self, level: Level | None) -> int:
        return max(round(level * self.settings.dim_scale / FULL), 1) if level else 0

    def _take_in(self, report: Any) -> bool:
        on, brightness = self._is_on(report), self._brightness_in(report)
        kelvin = self._kelvin_in(report)
        if kelvin:
            self._kelvin, self._reports_kelvin = kelvin, True
        if brightness is not None:
            self._brightness = brightness
        # A lamp that says whether it is on also tells, while off, the level that it returns to.
        if on is not None:
            self._on = on
            self._reports_on |= isinstance(report, dict)
        elif brightness is not None and not (self._reports_on or self.settings.state_key):
            self._on = brightness > 0
        if self._brightness:
            self._last_on = max(round(self._brightness * FULL / self.settings.dim_scale), 1)
        if self._on is not None:
            dark = self._brightness == 0 and self.settings.dim_to_zero
            self._know(self._last_on if self._on and not dark else 0)
        return (on, brightness, kelvin) != (None, None, None)

    def _brightness_in(self, report: Any) -> float | None:
        settings = self.settings
        keys = settings.level_key or [*reading.key_of("{level}", settings.dim), *_LEVEL_KEYS]
        found = reading.number(reading.sole(report, keys)) if settings.dim else None
        if found is None or found < 0 or (not isinstance(report, dict) and found in (0, 1)):
            return None  # bare, these two mean off and on
        if found > settings.dim_scale * (1 + _CLOSE_SHARE) + 1:
            self._misread = f"it reports a level of {found:g}; set dim_scale to what means full"
        return min(found, settings.dim_scale)

    def _kelvin_in(self, report: Any) -> int | None:
        settings = self.settings
        sent_by = (reading.key_of(it, settings.color_temp) for it in ("{kelvin}", "{mired}"))
        keys = settings.color_temp_key or [*(key for keys in sent_by for key in keys), "color_temp"]
        found = reading.number(reading.field(report, keys)) if settings.kelvin else None
        if found is None or not 1 <= found <= MIRED_KELVINS:
            return None
        return round(MIRED_KELVINS / found if found < LEAST_KELVIN else found)

    def _shows(self, errand: Errand) -> bool:
        first, kelvin = _split(errand.action)
        if first is not None and (self.level is None or bool(self.level) != bool(errand.level)):
            return False
        if errand.level and self._dims(first, errand.level):
            if self._brightness is None:
                return errand.answered
            miss = abs(self._brightness - self._scaled(errand.level))
            if miss > self.settings.dim_scale * _CLOSE_SHARE:
                return False
        if not kelvin or not (first is None or errand.level):
            return True
        if not (self._reports_kelvin and self._kelvin):
            return errand.answered
        return abs(MIRED_KELVINS / kelvin - MIRED_KELVINS / self._kelvin) <= _CLOSE_MIREDS

    def _conclude(self, errand: Errand, confirmed: bool) -> None:
        """What it does not report is taken to be as it was told."""
        first, kelvin = _split(errand.action)
        if first is not None:
            super()._conclude(errand, confirmed)
            if confirmed and errand.level and self._brightness is None:
                self._last_on = int(errand.level)
                self._know(errand.level)
        if kelvin and not self._reports_kelvin:
            self._kelvin = kelvin if confirmed else None

    def _lose_state(self) -> None:
        super()._lose_state()
        self._on = None
        if self._reports_kelvin:
            self._kelvin = None
