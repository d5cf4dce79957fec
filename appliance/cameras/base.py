"""The one interface behind which every source stands."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from appliance.core.skeleton import Frame

# Called from any thread, and never blocks. A frame's t is on the source's own clock.
FrameSink = Callable[[Frame], None]


@dataclass(frozen=True, slots=True)
class CameraStatus:
    problem: str | None = None  # cause and remedy, while the source knows that it cannot deliver
    restarts: int = 0
    dropped: int = 0


class Camera(Protocol):
    """Constructing one has no side effects. An empty room still yields frames, with no bodies."""

    def start(self, sink: FrameSink) -> None: ...

    def stop(self) -> None: ...

    def status(self) -> CameraStatus: ...
