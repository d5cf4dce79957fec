"""Reading what devices and sensors say of themselves. Letter case never matters."""

import math
from collections.abc import Iterable
from typing import Any

import msgspec

from appliance.core.errors import ApplianceError

MAX_REPORT = 16_384  # bytes; a Zigbee lamp's whole state is under 1 kB
_TRUE = ("on", "true", "yes", "online", "occupied", "detected", "present", "motion")
_FALSE = ("off", "false", "no", "offline", "unoccupied", "clear", "absent", "vacant", "no_motion")
_FLAGS: dict[object, bool] = {
    **dict.fromkeys((*_TRUE, 1), True),
    **dict.fromkeys((*_FALSE, 0), False),
}


def read(payload: bytes) -> Any:
    """As JSON, or else as text; either way in lower case."""
    if len(payload) > MAX_REPORT:
        raise ApplianceError(f"it is over {MAX_REPORT} bytes; check the topic")
    text = payload.decode("utf-8-sig", errors="replace").strip().lower()
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return text


def field(report: Any, keys: Iterable[str]) -> Any:
    """Under the first of these keys that it has, or None. A dot leads into an inner object."""
    if isinstance(report, dict):
        for key in map(str.lower, keys):
            outer, _, inner = key.partition(".")
            if (value := report.get(key, field(report.get(outer), [inner]))) is not None:
                return value
    return None


def sole(report: Any, keys: Iterable[str]) -> Any:
    """For a topic of one value, which may also come bare."""
    return field(report, keys) if isinstance(report, dict) else report


def flag(value: Any) -> bool | None:
    if isinstance(value, str) and value in _FLAGS:
        return _FLAGS[value]
    return value if isinstance(value, bool) else _FLAGS.get(number(value))


def number(value: Any) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        found = float(value.replace(",", ".") if isinstance(value, str) else value)
    except (ValueError, OverflowError):
        return None
    return found if math.isfinite(found) else None


def key_of(place: str, template: str | None) -> list[str]:
    """The key under which a JSON payload sends the number of that {place}, if there is one."""
    parsed = read((template or "").replace(place, "-1").encode()[:MAX_REPORT])
    return [k for k, v in parsed.items() if v in (-1, "-1")] if isinstance(parsed, dict) else []


def misread(topic: str, payload: bytes, remedy: object) -> str:
    shown = payload[:80].decode(errors="replace")
    return f"{shown!r}{'...' * (len(payload) > 80)} on {topic} is not understood; {remedy}"
