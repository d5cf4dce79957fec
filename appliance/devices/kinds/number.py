"""`type = "number"`: a volume, a set point or any other value on the broker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from appliance.core.errors import ApplianceError
from appliance.devices import entities
from appliance.devices.actions import Abilities, Action, DeviceState, Level, Slider, number_in
from appliance.devices.device import Entity, Neighbours, Problem, Surroundings
from appliance.devices.remote import reading
from appliance.devices.remote.device import CommandedDevice, Errand, Messages
from appliance.devices.remote.settings import ReportingSettings, ReportKeys, lacks_place

_STEPS = {"up": 1, "down": -1}
Bound = Annotated[float, Field(ge=-1e9, le=1e9)]


def _plain(value: float) -> Level:
    """Without the dust of floating point, and without a point if it is whole."""
    value = round(value, 3)
    return int(value) if value == int(value) else value


def _unit(unit: str) -> str:
    if number_in(f"1{unit}", unit.strip()) != 1:
        raise ValueError('it would run into the number; give a unit such as "°C"')
    return unit.strip()


@dataclass(frozen=True)
class NumberAbilities(Abilities):
    value: Slider = Slider("level", "Value")  # noqa: RUF009 (it is frozen)

    @property
    def sliders(self) -> tuple[Slider, ...]:
        return (self.value,)

    def state_after(self, action: Action, state: DeviceState) -> DeviceState:
        if not isinstance(action, str):
            return replace(state, level=action)
        if state.level is None:
            return state
        stepped = state.level + _STEPS[action] * self.value.step
        return replace(state, level=_plain(min(max(stepped, self.value.least), self.value.most)))

    def describe(self, action: Action, level: Level | None) -> str:
        return str(action) if level is None else f"{level}{self.value.unit}"

    def state_word(self, level: Level) -> str:
        return str(level)

    def _read(self, text: str) -> Action:
        it = self.value
        if (value := number_in(text, it.unit.casefold())) is None:
            return self._word(text)
        if not it.least <= value <= it.most:
            raise ApplianceError(f"{value:g} is out of its range; give {it.least} to {it.most}")
        return _plain(value)


class NumberSettings(ReportingSettings):
    type: Literal["number"]
    payload: str = "{value}"
    min: Bound = 0
    max: Bound = 100
    step: Annotated[float, Field(ge=0.001)] = 1  # of `up` and `down`
    unit: Annotated[str, Field(max_length=16), AfterValidator(_unit)] = ""
    state_key: ReportKeys = ()

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.step > self.max - self.min:
            raise ValueError(
                "there is no room for a step; give a min below max, and a smaller step"
            )
        if self.preset and len(self.state_key) != 1:
            raise ValueError("the preset needs the name of the value; add state_key = ...")
        return self

    @property
    def abilities(self) -> Abilities:
        span = map(_plain, (self.min, self.max, self.step))
        slider = Slider("level", "Value", next(span), next(span), next(span), self.unit)
        return NumberAbilities((*_STEPS,), looks_like="number", off_level=None, value=slider)

    def problems(self, name: str, others: Neighbours) -> Iterator[Problem]:
        yield from super().problems(name, others)
        yield from lacks_place("payload", self.payload, "{value}")

    def _entities(self, topic: Callable[[str], str]) -> dict[str, Entity]:
        number = entities.commanded("number", topic) | self.model_dump(
            include={"min", "max", "step"}
        )
        return {"": number | ({"unit_of_measurement": self.unit} if self.unit else {})}

    def build(self, name: str, around: Surroundings) -> "Number":
        return Number(name, self, around)


class Number(CommandedDevice):
    settings: NumberSettings

    def send(self, action: Action, ticket: int) -> None:
        if self.online and self.abilities.state_after(action, self.state()).level is None:
            self.settle(ticket, "its value is not known; send it a number first")
        else:
            super().send(action, ticket)

    def _messages(self, action: Action, level: Level | None) -> Messages:
        return [(self.settings.topic, self.settings.payload.replace("{value}", str(level)))]

    def _take_in(self, report: Any) -> bool:
        settings = self.settings
        keys = settings.state_key or [
            *reading.key_of("{value}", settings.payload),
            "value",
            "state",
        ]
        if (value := reading.number(reading.sole(report, keys))) is not None:
            self._know(_plain(value))
        return value is not None

    def _shows(self, errand: Errand) -> bool:
        if self.level is None or errand.level is None:
            return False
        return abs(self.level - errand.level) < self.settings.step / 2
