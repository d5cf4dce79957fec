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
    dropped: int = 0  # frames that were faulty
    skipped: int = 0  # pictures that came while the tracker was busy, which is no fault
    starting: bool = False  # it will soon deliver, or have another problem


class Camera(Protocol):
    """Constructing one has no side effects.

    A frame with no bodies says that nobody is there. A camera that cannot tell delivers none.
    """

    def start(self, sink: FrameSink) -> None: ...

    def stop(self) -> None: ...

    def status(self) -> CameraStatus: ...
