"""`type = "status"`: an LED or a buzzer on a board's pin. The board ends each pattern itself."""

from typing import Literal

from appliance.devices.actions import Abilities
from appliance.devices.arduino.output import Request
from appliance.devices.arduino.pins import PinDevice, SwitchedPinSettings
from appliance.devices.device import DeviceStatus, Surroundings
from appliance.devices.signals import BEEP_S, Sign, Signaller, StatusAbilities

RENEW_S = 0.5  # a steady light is a long flash, begun again and again
# How many flashes, and milliseconds on and off.
_FLASHES = {
    Sign.OFF: (0, 0, 0),
    Sign.LISTENING: (1, 1500, 0),
    Sign.DONE: (2, 80, 120),
    Sign.FAILED: (10, 60, 60),
}
_BEEPS = _FLASHES | {Sign.LISTENING: (1, round(BEEP_S * 1000), 0), Sign.FAILED: (1, 700, 0)}


class StatusSettings(SwitchedPinSettings):
    type: Literal["status"]
    buzzer: bool = False

    @property
    def abilities(self) -> Abilities:
        return StatusAbilities()

    def build(self, name: str, around: Surroundings) -> "StatusLight":
        return StatusLight(name, self, around)


class StatusLight(Signaller, PinDevice):
    PATIENCE_S = 1.0  # a late sign would mislead

    settings: StatusSettings
    _lit = False
    _shown_at = 0.0

    @property
    def level(self) -> int:
        return 0

    def status(self) -> DeviceStatus:
        with self.board.session() as link:
            return self._status(link.online, self.sign.name.lower(), None)

    def tick(self, now: float) -> bool:
        steady = self.sign is Sign.LISTENING and not self.settings.buzzer
        if steady and now - self._shown_at >= RENEW_S:
            self._show(now)
        return self._end_cue(now, self.settings.buzzer)

    def set_up(self, fresh: bool) -> Request:
        return "light", (self.pin, int(self.settings.active_low), 0)

    def go_to(self, level: int, gently: bool) -> Request:
        return "blink", (self.pin, *(_BEEPS if self.settings.buzzer else _FLASHES)[Sign(level)])

    def confirm(self, word: str, value: int, moving: bool) -> None:
        self._lit = value > 0

    @property
    def astray(self) -> bool:
        return self._lit

    def _show(self, now: float) -> None:
        self._shown_at = now
        with self.board.session() as link:
            if link.online:
                link.order(self, self.sign, None, now)
