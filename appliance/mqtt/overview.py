"""Every room on a broker, as its retained and live messages describe it."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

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
    level: int | float | None = None


class _Presence(msgspec.Struct):
    occupied: bool | None = None
    people: int | None = None


class _HealthMessage(msgspec.Struct):
    paused: bool = False
    people: int | None = None
    cameras: dict[str, _Part] = {}
    boards: dict[str, _Part] = {}
    devices: dict[str, _Part] = {}
    problems: list[str] = []
    version: str | None = None
    mode: str = "control"
    zones: dict[str, _Presence] = {}
    armed: list[msgspec.Raw] = []
    errors: int | None = None
    gestures: int | None = None
    by_gesture: dict[str, int] = {}


class _Gesture(msgspec.Struct):
    gesture: str


@dataclass(slots=True)
class _Room:
    online: bool = False
    health: _HealthMessage = field(default_factory=_HealthMessage)
    gesture: str | None = None
    gesture_time: float | None = None  # Unix time


class RoomRow(NamedTuple):
    cells: tuple[str, ...]  # for each of COLUMNS, for people
    figures: dict[str, Any]  # for programs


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
                    room.health = msgspec.json.decode(message.payload, type=_HealthMessage)
                elif not message.retained:
                    gesture = msgspec.json.decode(message.payload, type=_Gesture).gesture
                    room.gesture_time, room.gesture = round(time.time(), 3), gesture

    def rows(self) -> list[RoomRow]:
        return [
            RoomRow(tuple(map(_printable, _cells(name, room))), _figures(room))
            for name, room in sorted(self._rooms.copy().items())
        ]


def _figures(room: _Room) -> dict[str, Any]:
    health = room.health
    now = {
        "paused": health.paused,
        "mode": health.mode,
        "people_count": health.people,
        "armed_count": len(health.armed),
        "zones": msgspec.to_builtins(health.zones),
        "cameras_online": _count_online(health.cameras),
        "cameras_total": len(health.cameras),
        "boards_online": _count_online(health.boards),
        "boards_total": len(health.boards),
        "device_states": msgspec.to_builtins(health.devices),
        "problem_list": health.problems,
        "errors": health.errors,
        "gestures": health.gestures,
        "by_gesture": health.by_gesture,
    }
    return {
        "online": room.online,
        "version": health.version,
        **(now if room.online else dict.fromkeys(now)),
        "last_gesture_name": room.gesture,
        "last_gesture_time": room.gesture_time,
    }


def _cells(name: str, room: _Room) -> tuple[str, ...]:
    when = time.strftime("%H:%M:%S", time.localtime(room.gesture_time))
    gesture = "" if room.gesture is None else f"{room.gesture} at {when}"
    if not room.online:  # its health is what it was when it went
        return name, "offline", "", "", "", "", gesture, ""
    health = room.health
    return (
        name,
        "paused" if health.paused else "online",
        "?" if health.people is None else str(health.people),
        _online(health.cameras),
        _online(health.boards),
        ", ".join(f"{name} {device.state or '?'}" for name, device in health.devices.items()),
        gesture,
        " | ".join(health.problems),
    )


def _online(parts: dict[str, _Part]) -> str:
    return f"{_count_online(parts)}/{len(parts)}"


def _count_online(parts: dict[str, _Part]) -> int:
    return sum(part.online for part in parts.values())


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in text[:_MAX_CELL])
