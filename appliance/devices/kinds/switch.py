"""`type = "switch"`: a plug or a relay on the broker."""

from collections.abc import Callable
from typing import Any, Literal

from appliance.core.errors import ApplianceError
from appliance.devices import entities
from appliance.devices.actions import FULL, SWITCH_WORDS, Abilities, Action, Level
from appliance.devices.device import Entity, Surroundings, Text
from appliance.devices.remote import reading
from appliance.devices.remote.device import CommandedDevice, Messages
from appliance.devices.remote.settings import ReportingSettings, ReportKeys

_USUAL_KEYS = ("state", "output", "ison", "on", "power", "power1")


class OnOffSettings(ReportingSettings):
    on: Text = "ON"
    off: Text = "OFF"
    state_key: ReportKeys = ()


class SwitchSettings(OnOffSettings):
    type: Literal["switch"]

    @property
    def abilities(self) -> Abilities:
        return Abilities(SWITCH_WORDS, 'a light that dims is type = "mqtt"', looks_like="switch")

    def _entities(self, topic: Callable[[str], str]) -> dict[str, Entity]:
        return {"": entities.commanded("switch", topic) | entities.ON_OFF}

    def build(self, name: str, around: Surroundings) -> "Switch":
        return Switch(name, self, around)


class Switch(CommandedDevice):
    settings: OnOffSettings

    def _messages(self, action: Action, level: Level | None) -> Messages:
        return [(self.settings.topic, self.settings.on if level else self.settings.off)]

    def _take_in(self, report: Any) -> bool:
        if (on := self._is_on(report)) is not None:
            self._know(FULL * on)
        return on is not None

    def _is_on(self, report: Any) -> bool | None:
        """A report may repeat a command, whatever that looks like."""
        settings = self.settings
        if reading.number(reading.field(report, ["power"])) is not None and not settings.state_key:
            report = report | {"power": None}  # watts
        said = reading.sole(report, settings.state_key or _USUAL_KEYS)
        for on, payload in (True, settings.on), (False, settings.off):
            command = reading.read(payload.encode()[: reading.MAX_REPORT])
            if said == command or (not settings.state_key and _holds(report, command)):
                return on
        flag = reading.flag(said)
        if flag is None and said is not None and isinstance(report, dict):
            raise ApplianceError("set state_key to a key that holds on or off")
        return flag


def _holds(report: Any, command: Any) -> bool:
    if not (isinstance(report, dict) and isinstance(command, dict) and command):
        return False
    return all(key in report and report[key] == value for key, value in command.items())
