"""Every room on a broker, as its retained and live messages describe it."""

import time
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec

from appliance.mqtt.connection import Message
from appliance.mqtt.topics import ONLINE, Topics

FILTERS = [Topics("+")(leaf) for leaf in ("status", "health", "gesture")]
COLUMNS = ("room", "status", "people", "cameras", "boards", "devices", "last gesture", "problems")
MAX_ROOMS = 10_000
_MAX_CELL = 500


class _Part(msgspec.Struct):
    online: bool = False
    state: str | None = None


class _Health(msgspec.Struct):
    paused: bool = False
    people: int | None = None
    cameras: dict[str, _Part] = {}
    boards: dict[str, _Part] = {}
    devices: dict[str, _Part] = {}
    problems: list[str] = []


class _Gesture(msgspec.Struct):
    gesture: str


@dataclass(slots=True)
class _Room:
    online: bool = False
    health: _Health = field(default_factory=_Health)
    gesture: str = ""


class Overview:
    """Anyone may have published what it hears, so that is checked, and shown as plain text."""

    def __init__(self) -> None:
        self._rooms: dict[str, _Room] = {}

    def hear(self, message: Message) -> None:
        _, name, leaf = message.topic.split("/")
        if leaf == "status" and not message.payload:
            self._rooms.pop(name, None)
        elif name in self._rooms or (message.payload and len(self._rooms) < MAX_ROOMS):
            room = self._rooms.setdefault(name, _Room())
            with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
                if leaf == "status":
                    room.online = message.payload == ONLINE.encode()
                elif leaf == "health":
                    room.health = msgspec.json.decode(message.payload, type=_Health)
                elif not message.retained:
                    gesture = msgspec.json.decode(message.payload, type=_Gesture).gesture
                    room.gesture = f"{gesture} at {time.strftime('%H:%M:%S')}"

    def rows(self) -> list[tuple[str, ...]]:
        """One for each room, with a cell for each of COLUMNS."""
        rooms = sorted(self._rooms.copy().items())
        return [tuple(map(_printable, _cells(name, room))) for name, room in rooms]


def _cells(name: str, room: _Room) -> tuple[str, ...]:
    if not room.online:  # its health is what it was when it went
        return name, "offline", "", "", "", "", room.gesture, ""
    health = room.health
    return (
        name,
        "paused" if health.paused else "online",
        "?" if health.people is None else str(health.people),
        _online(health.cameras),
        _online(health.boards),
        ", ".join(f"{name} {device.state or '?'}" for name, device in health.devices.items()),
        room.gesture,
        " | ".join(health.problems),
    )


def _online(parts: dict[str, _Part]) -> str:
    return f"{sum(part.online for part in parts.values())}/{len(parts)}"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in text[:_MAX_CELL])
