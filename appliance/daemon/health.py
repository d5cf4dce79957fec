"""The daemon's own figures, and the problems of all its parts in one list."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

_RECENT_STEPS = 1000


class Delays:
    """From a frame's arrival until its gesture, if any, has been acted on."""

    def __init__(self) -> None:
        self._seconds: deque[float] = deque(maxlen=_RECENT_STEPS)

    def add(self, seconds: float) -> None:
        self._seconds.append(seconds)

    def milliseconds(self) -> dict[str, float | None]:
        ranked = sorted(self._seconds)
        return {
            f"p{percent}": round(1000 * ranked[len(ranked) * percent // 100], 1) if ranked else None
            for percent in (50, 99)
        }


def problems(status: Mapping[str, Any]) -> Iterator[str]:
    for kind in "camera", "board", "device":
        for name, part in status[f"{kind}s"].items():
            if part["problem"]:
                yield f"{kind} {name}: {part['problem']}"
    if status["broker"] and status["broker"]["problem"]:
        yield status["broker"]["problem"]


def errors(status: Mapping[str, Any]) -> int:
    """Frames and messages dropped, and commands that failed, since the start."""
    broker = status["broker"] or {"dropped": 0, "unsent": 0}
    frames: int = sum(camera["dropped"] for camera in status["cameras"].values())
    commands: int = sum(device["failed"] for device in status["devices"].values())
    return frames + commands + int(broker["dropped"] + broker["unsent"])
