"""What a device can be told, by a rule or on its `set` topic."""

import re
from dataclasses import dataclass, replace

from appliance.core.errors import ApplianceError
from appliance.core.names import suggestion

Level = int | float  # a percentage, or a number's own value
Action = str | Level  # as text, it is a command that means the same
FULL = 100
STOP = "stop"
FRESH_S = 2.0  # a command that may be older is dropped
TOO_OLD = f"it may have been over {FRESH_S:g} s old, so it was dropped; send it again"
DIM_STEP = 20
MAX_LENGTH = 200
SWITCH_WORDS = ("on", "off", "toggle")
DIM_WORDS = ("brighter", "dimmer")
MOVE_WORDS = ("open", "close", "toggle", STOP)

_SYNONYMS = {"closed": "close", "true": "on", "false": "off"}
_NUMBER = re.compile(r"([+-]?[0-9]+(?:[.,][0-9]+)?)\s*(.*)")


@dataclass(frozen=True, slots=True)
class Command:
    device: str
    action: Action


@dataclass(frozen=True, slots=True)
class DeviceState:
    """What rules know of a device."""

    level: Level | None  # once all that it was told is done; None if that is not known
    last_on: Level = FULL  # the level that `on` returns to
    offline: str | None = None  # what keeps a command from it: "board" or "broker"
    moving: bool = False  # from a command until it is known to be at rest
    presumed: Level = 0  # what a toggle goes by, while the level is not known


@dataclass(frozen=True, slots=True)
class Slider:
    """A value that can be set, by a command of the number and then the unit."""

    key: str  # of the present value, in the device's status
    label: str
    least: Level = 0
    most: Level = FULL
    step: Level = 1
    unit: str = "%"


@dataclass(frozen=True)
class Abilities:
    words: tuple[str, ...]
    no_levels: str | None = None  # the remedy, for a device that takes no level
    moves: bool = False  # it could hurt someone
    looks_like: str = "light"
    has_state: bool = True
    off_level: Level | None = 0  # where an undo leads, if the level before is not known

    @property
    def sliders(self) -> tuple[Slider, ...]:
        label = "Position" if self.moves else "Brightness"
        return () if self.no_levels else (Slider("level", label),)

    def repeatable(self, action: Action) -> bool:
        """Whether giving it twice does no more than giving it once."""
        return not isinstance(action, str) or action in ("on", "off", "open", "close")

    def state_after(self, action: Action, state: DeviceState) -> DeviceState:
        if action == STOP:
            return replace(state, moving=False)
        level = state.presumed if state.level is None else state.level
        last_on = state.last_on if self.moves or self.no_levels else level or state.last_on
        level = _target(action, level, last_on)
        return replace(state, level=level, last_on=last_on, moving=self.moves)

    def describe(self, action: Action, level: Level | None) -> str:
        """The state that a command asks for: "on", "60%", "closed"."""
        if action == STOP or level is None:
            return "stopped" if action == STOP else str(action)
        return f"{level}%" if 0 < level < FULL else self.state_word(level)

    def state_word(self, level: Level) -> str:
        return (("closed", "open") if self.moves else ("off", "on"))[level > 0]

    def parse(self, text: str) -> Action:
        """Read a command as people type it."""
        if len(text) > MAX_LENGTH:
            raise ApplianceError(f"the command is over {MAX_LENGTH} characters; send one word")
        return self._read(text.lstrip("\ufeff").strip().strip("\"'").strip().casefold())

    def _read(self, text: str) -> Action:
        if (level := number_in(text, "%")) is not None:
            return self._level(level)
        word = "".join(text.split())
        if word in DIM_WORDS and self.no_levels:
            raise ApplianceError(f"it cannot dim; {self.no_levels}")
        return self._word(_SYNONYMS.get(word, word))

    def _word(self, word: str) -> str:
        if word in self.words:
            return word
        remedy = suggestion(word, self.words)
        if spans := [f"{it.least:g} to {it.most:g}{it.unit}" for it in self.sliders]:
            remedy += f" (or give {', or '.join(spans)})"
        raise ApplianceError(f"{word!r} is not one of its commands; {remedy}")

    def _level(self, level: float) -> int:
        if not 0 <= level <= FULL:
            raise ApplianceError(f"{level:g} is not a level; give a percentage from 0 to {FULL}")
        if self.no_levels and level not in (0, FULL):
            raise ApplianceError(f"it takes no level but 0 and {FULL}; {self.no_levels}")
        return round(level)


def number_in(text: str, unit: str) -> float | None:
    """If the text is a number, with or without that unit."""
    match = _NUMBER.fullmatch(text)
    return float(match[1].replace(",", ".")) if match and match[2] in ("", unit) else None


def _target(action: Action, level: Level, last_on: Level) -> Level:
    if not isinstance(action, str):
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
