"""`type = "button"`: named payloads, such as the next and the previous slide."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from appliance.core.settings import Name
from appliance.devices.actions import Abilities, Action, DeviceState, Level
from appliance.devices.device import DeviceStatus, Entity, Surroundings, Text
from appliance.devices.remote.device import CommandedDevice, Messages
from appliance.devices.remote.settings import CommandedSettings


def _in_lower_case(payloads: object) -> object:
    if not isinstance(payloads, dict):
        raise ValueError('it is not a table; write payloads = { next = "...", previous = "..." }')
    lowered = {word.casefold(): payload for word, payload in payloads.items()}
    if len(lowered) < len(payloads):
        raise ValueError("two names differ only in letter case; give each its own")
    return lowered


class ButtonAbilities(Abilities):
    """It has no state, and each press counts."""

    def repeatable(self, action: Action) -> bool:
        return False

    def state_after(self, action: Action, state: DeviceState) -> DeviceState:
        return DeviceState(None, offline=state.offline)

    def describe(self, action: Action, level: Level | None) -> str:
        return str(action)

    def _read(self, text: str) -> Action:
        return self._word(text)


class ButtonSettings(CommandedSettings):
    type: Literal["button"]
    payloads: Annotated[dict[Name, Text], Field(min_length=1), BeforeValidator(_in_lower_case)]

    @property
    def abilities(self) -> Abilities:
        words = tuple(self.payloads)
        return ButtonAbilities(
            words, "it has no levels", looks_like="button", has_state=False, off_level=None
        )

    def _entities(self, topic: Callable[[str], str]) -> dict[str, Entity]:
        button = {"platform": "button", "command_topic": topic("set")}
        return {word: button | {"payload_press": word} for word in self.payloads}

    def build(self, name: str, around: Surroundings) -> "Button":
        return Button(name, self, around)


class Button(CommandedDevice):
    settings: ButtonSettings

    def status(self) -> DeviceStatus:
        return self._status(self.online, "ready", None)

    def _messages(self, action: Action, level: Level | None) -> Messages:
        return [(self.settings.topic, self.settings.payloads[str(action)])]
