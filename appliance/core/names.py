"""Names of rooms, cameras, devices and gestures."""

import difflib
import re
from collections.abc import Iterable

from appliance.core.errors import ApplianceError

# Names become MQTT topic levels and Home Assistant ids, which allow nothing more.
NAME_PATTERN = r"[A-Za-z0-9_-]{1,64}"
NAME_RULE = "use 1 to 64 letters, digits, _ or -"
PRESENCE, VACANCY = "presence", "vacancy"  # what a rule may wait for, besides a gesture
RAISE_HAND, POINT = "raise_hand", "point"
NOT_COMMANDS = frozenset({"bend", "jog", RAISE_HAND, POINT})  # made all day, meaning nothing
NO_GESTURE = "none"  # the label of a movement that must not fire


def check_gesture_name(name: str) -> None:
    """For a gesture that is about to be learned."""
    if not re.fullmatch(NAME_PATTERN, name):
        raise ApplianceError(f"{name!r:.80} cannot be a gesture's name; {NAME_RULE}")
    if name.casefold() in (PRESENCE, VACANCY, POINT, NO_GESTURE):
        raise ApplianceError(f'"{name}" has a meaning of its own; give the gesture another name')


def suggestion(word: str, known: Iterable[str]) -> str:
    """The remedy for an unknown word: the nearest known one, or else all of them."""
    by_folded = {name.casefold(): name for name in known}
    if nearest := difflib.get_close_matches(word.casefold(), by_folded, n=1):
        return f'did you mean "{by_folded[nearest[0]]}"?'
    return f"choose from: {', '.join(sorted(by_folded.values()))}" if by_folded else "none exists"
