"""`type = "light"`: a lamp or a relay on a board's pin."""

import time
from collections.abc import Callable, Iterator
from typing import Literal

from appliance.devices import entities
from appliance.devices.actions import (
    DIM_WORDS,
    FULL,
    SWITCH_WORDS,
    Abilities,
    Action,
    DeviceState,
)
from appliance.devices.arduino.link import DEAF_S
from appliance.devices.arduino.output import Request
from appliance.devices.arduino.pins import PinDevice, SwitchedPinSettings
from appliance.devices.arduino.protocol import DIMMING_PINS, FULL_DUTY
from appliance.devices.device import DeviceStatus, Entity, Neighbours, Problem, Surroundings
from appliance.devices.memory import Remembered

_USE_A_DIMMING_PIN = "wire it to pin 3, 5, 6 or 11"


class LightSettings(SwitchedPinSettings):
    type: Literal["light"]
    dimmable: bool = False  # not by default: a relay is ruined by being dimmed

    @property
    def abilities(self) -> Abilities:
        if self.dimmable:
            return Abilities(SWITCH_WORDS + DIM_WORDS)
        rewire = "" if self.pin in DIMMING_PINS else f"{_USE_A_DIMMING_PIN} and "
        return Abilities(SWITCH_WORDS, f"unless it is on a relay, {rewire}set dimmable = true")

    def problems(self, name: str, others: Neighbours) -> Iterator[Problem]:
        yield from super().problems(name, others)
        if self.dimmable and self.pin not in DIMMING_PINS:
            yield ("pin",), f"pin {self.pin} cannot dim; {_USE_A_DIMMING_PIN}, or remove dimmable"

    def entities(self, topic: Callable[[str], str]) -> dict[str, Entity]:
        return {"": entities.light(topic, self.abilities)}

    def build(self, name: str, around: Surroundings) -> "Light":
        return Light(name, self, around)


class Light(PinDevice):
    PATIENCE_S = DEAF_S

    settings: LightSettings
    duty = 0
    _last_on = FULL
    _owed_off = False

    @property
    def level(self) -> int:
        return round(self.duty * FULL / FULL_DUTY)

    def state(self) -> DeviceState:
        with self.board.session() as link:
            return DeviceState(link.heading(self), self._last_on, self._offline(link))

    def status(self) -> DeviceStatus:
        with self.board.session() as link:
            return self._status(link.online, self.abilities.state_word(self.level), self.level)

    def send(self, action: Action, ticket: int) -> None:
        after = self.abilities.state_after(action, self.state())
        with self.board.session() as link:
            self._last_on = int(after.last_on)
            if not after.level and not link.online:
                self.stay_off()
            self._check_online(link)
            link.order(self, int(after.level or 0), ticket, time.monotonic())

    def remembered(self) -> Remembered:
        return Remembered(value=self.duty, fleeting=bool(self.duty), last_on=self._last_on)

    def recall(self, memory: Remembered) -> None:
        self._last_on = memory.last_on if self.settings.dimmable else FULL
        if memory.sure:
            self._take(int(memory.value or 0))

    def set_up(self, fresh: bool) -> Request:
        duty = 0 if self.astray else self.duty
        return "light", (self.pin, int(self.settings.active_low), duty)

    def go_to(self, level: int, gently: bool) -> Request:
        return "set", (self.pin, round(level * FULL_DUTY / FULL))

    def confirm(self, word: str, value: int, moving: bool) -> None:
        self._take(value)
        self._owed_off &= word != "set" and value > 0

    @property
    def astray(self) -> bool:
        buzzing = not self.settings.dimmable and self.duty < FULL_DUTY  # it may now be a relay
        return self.duty > 0 and (buzzing or self._owed_off)

    def stay_off(self) -> None:
        self.duty, self._owed_off = 0, True

    def forget(self) -> None:
        self.duty = 0

    def _take(self, duty: int) -> None:
        self.duty = min(max(duty, 0), FULL_DUTY)
        if self.settings.dimmable:
            self._last_on = self.level or self._last_on
