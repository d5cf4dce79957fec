"""The daemon, as the page sees and drives it."""

from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Protocol, TypeVar

from appliance.config.file import Config
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.traces import Trace
from appliance.simulation.scene import Scene
from appliance.web.history import History

T = TypeVar("T")


class KeptFeatures(Protocol):
    @property
    def traces(self) -> list[Trace]: ...

    @property
    def files(self) -> list[Path]: ...

    def discard(self) -> None: ...


class Host(Protocol):
    """Attributes may be read, and `call` and `reload` used, from any thread.

    The other methods, and what is inside `pipeline`, are for jobs given to `call`.
    """

    @property
    def config_path(self) -> Path: ...

    @property
    def config(self) -> Config: ...

    @property
    def model(self) -> Model: ...

    @property
    def pipeline(self) -> Pipeline: ...

    @property
    def history(self) -> History: ...

    @property
    def scene(self) -> Scene | None:
        """The scene that the simulated cameras watch, if there are any."""

    def call(self, job: Callable[[], T]) -> Future[T]:
        """Run a short job on the daemon's thread, between two frames."""

    def reload(self) -> Future[None]:
        """Apply config.toml and its model; fails with ApplianceError and keeps the old ones."""

    def status(self) -> dict[str, Any]:
        """Plain data: `paused`, `broker`, and by name `cameras`, `boards` and `devices`."""

    def report(self, days: int = 7) -> dict[str, Any]:
        """What fired or would have, and proposals. It reads the disk: not for `call`."""

    def kept_features(self) -> KeptFeatures:
        """Those of a trial's events. It reads the disk too."""

    def command(self, device: str, text: str) -> None:
        """What a message on the device's `set` topic does; raises ApplianceError if it cannot."""

    def pause(self, paused: bool) -> None: ...

    def hold(self, held: bool) -> None:
        """While held, gestures drive nothing: someone is teaching. Not stored, unlike a pause."""
