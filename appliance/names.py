"""Names of rooms, cameras, devices and gestures."""

import difflib
from collections.abc import Iterable

# Names become MQTT topic levels and Home Assistant ids, which allow nothing more.
NAME_PATTERN = r"[A-Za-z0-9_-]{1,64}"
NAME_RULE = "use 1 to 64 letters, digits, _ or -"


def suggestion(word: str, known: Iterable[str]) -> str:
    """The remedy for an unknown word: the nearest known one, or else all of them."""
    by_folded = {name.casefold(): name for name in known}
    if nearest := difflib.get_close_matches(word.casefold(), by_folded, n=1):
        return f'did you mean "{by_folded[nearest[0]]}"?'
    return f"choose from: {', '.join(sorted(by_folded.values()))}" if by_folded else "none exists"
