"""What a device can be told, by a rule or on its `set` topic."""

import re
from dataclasses import dataclass, replace

from appliance.core.errors import ApplianceError
from appliance.core.names import suggestion

Action = str | int  # a word, or a level in percent
FULL = 100
STOP = "stop"
DIM_STEP = 20
MAX_LENGTH = 200
SWITCH_WORDS = ("on", "off", "toggle")
DIM_WORDS = ("brighter", "dimmer")
SERVO_WORDS = ("open", "close", "toggle", "stop")

_SYNONYMS = {"closed": "close", "true": "on", "false": "off"}
_LEVEL = re.compile(r"([+-]?[0-9]+(?:[.,][0-9]+)?)\s*%?")


@dataclass(frozen=True, slots=True)
class Command:
    device: str
    action: Action


@dataclass(frozen=True, slots=True)
class DeviceState:
    """What rules know of a device."""

    level: int | None  # once all that it was told is done; None if that is not known
    last_on: int = FULL  # the level that `on` returns to
    offline: str | None = None  # what keeps a command from it: "board" or "broker"
    moving: bool = False  # from a command until it is known to be at rest


@dataclass(frozen=True, slots=True)
class Abilities:
    words: tuple[str, ...]
    no_levels: str | None = None  # the remedy, for a device that is only on or off
    moves: bool = False  # it could hurt someone

    def repeatable(self, action: Action) -> bool:
        """Whether giving it twice does no more than giving it once."""
        return isinstance(action, int) or action in ("on", "off", "open", "close")

    def state_after(self, action: Action, state: DeviceState) -> DeviceState:
        if action == STOP:
            return replace(state, moving=False)
        last_on = state.last_on if self.moves or self.no_levels else state.level or state.last_on
        level = target(action, state.level or 0, last_on)
        return replace(state, level=level, last_on=last_on, moving=self.moves)

    def describe(self, action: Action, level: int | None) -> str:
        """The state that a command asks for: "on", "60%", "closed"."""
        if action == STOP or level is None:
            return "stopped" if action == STOP else str(action)
        words = ("closed", "open") if self.moves else ("off", "on")
        return f"{level}%" if 0 < level < FULL else words[level > 0]

    def parse(self, text: str) -> Action:
        """Read a command as people type it."""
        if len(text) > MAX_LENGTH:
            raise ApplianceError(f"the command is over {MAX_LENGTH} characters; send one word")
        text = text.lstrip("\ufeff").strip().strip("\"'").strip().casefold()
        if number := _LEVEL.fullmatch(text):
            return self._level(float(number[1].replace(",", ".")))
        word = "".join(text.split())
        word = _SYNONYMS.get(word, word)
        if word in self.words:
            return word
        if word in DIM_WORDS and self.no_levels:
            raise ApplianceError(f"it cannot dim; {self.no_levels}")
        remedy = suggestion(word, self.words)
        if not self.no_levels:
            remedy += f" (or give a level from 0 to {FULL})"
        raise ApplianceError(f"{text!r} is not one of its commands; {remedy}")

    def _level(self, level: float) -> int:
        if not 0 <= level <= FULL:
            raise ApplianceError(f"{level:g} is not a level; give a percentage from 0 to {FULL}")
        if self.no_levels and level not in (0, FULL):
            raise ApplianceError(f"it cannot dim; {self.no_levels}")
        return round(level)


def target(action: Action, level: int, last_on: int = FULL) -> int:
    """The level that an action asks for, from the present one."""
    if isinstance(action, int):
        return action
    return {
        "on": level or last_on,
        "off": 0,
        "open": FULL,
        "close": 0,
        "toggle": 0 if level else last_on,
        "brighter": min(level + DIM_STEP, FULL),
        "dimmer": max(level - DIM_STEP, 0),
    }[action]
