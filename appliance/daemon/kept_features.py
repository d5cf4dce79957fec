"""The model's features of a trial's events, if asked for, to teach it that nobody meant them."""

import logging
import queue
import shutil
import threading
import time
import zipfile
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from appliance.config.file import Loaded
from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture
from appliance.core.names import NOT_COMMANDS
from appliance.core.skeleton import Track
from appliance.core.storage import replacing
from appliance.recognition.traces import MappedTrack, Trace, feature_space
from appliance.rules.outcomes import Decision, Verdict
from appliance.web.history import History

log = logging.getLogger(__name__)

FOLDER = ".features"  # hidden, so that backups leave it out
MAX_EVENTS = 500  # the newest
_BEFORE, _AFTER = 3.0, 5.0  # seconds; a long movement hides the next mistake behind the first
_MAX_WAITING = 100
_GONE_OR_TORN = FileNotFoundError, EOFError, KeyError, ValueError, zipfile.BadZipFile
_ENDED = "ended"  # a file that marks the trial as over


@dataclass(frozen=True, slots=True)
class Kept:
    traces: list[Trace]
    files: list[Path]

    def discard(self) -> None:
        """Those that have come since stay."""
        for file in self.files:
            file.unlink(missing_ok=True)


def kept_files(loaded: Loaded) -> list[Path]:
    """One for each event whose features mean something to this model."""
    if not loaded.config.keep_features:
        return []
    return sorted(_folder(loaded).glob(f"*-{feature_space(loaded.model)}.npz"))


def read_kept(loaded: Loaded) -> Kept:
    """Raises ApplianceError, with the reason, if there is nothing to learn from."""
    folder, files, traces = _folder(loaded), kept_files(loaded), []
    for file in files:
        with suppress(*_GONE_OR_TORN), file.open("rb") as opened, np.load(opened) as stored:
            mapped = stored["mapped"].astype(np.float32)
            traces.append(Trace(str(stored["gesture"]), 0, 0, 0, mapped))
    if traces:
        return Kept(traces, files)
    if loaded.config.keep_features and not files and any(folder.glob("*.npz")):
        raise ApplianceError(
            "the trial ran with a model that was trained apart from this one, so its features "
            "mean nothing now; go back to that model, or run another trial"
        )
    raise ApplianceError(
        f'no features of a trial are kept in {folder.parent}; set mode = "observe" and '
        "keep_features = true, and let the trial run"
    )


class FeatureKeeper:
    """Called on the daemon's thread. It computes and writes on one of its own."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._trial: Loaded | None = None  # while features are asked for
        self._unfinished = deque[Gesture](maxlen=_MAX_WAITING)
        self._jobs = queue.SimpleQueue[Callable[[], None] | None]()
        self._thread = threading.Thread(target=self._run, name="features", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self.look(float("inf"))
        self._jobs.put(None)
        self._thread.join(timeout=5)

    def configure(self, loaded: Loaded) -> None:
        config = loaded.config
        self.look(float("inf"))
        self._trial = loaded if config.keep_features and config.mode == "observe" else None
        self._jobs.put(partial(_tidy, loaded))

    def decided(self, decision: Decision) -> None:
        gesture = decision.gesture
        if (
            self._trial
            and gesture
            and gesture.gesture in self._trial.model.gestures
            and not decision.has(Verdict.PAUSED, Verdict.TEACHING, Verdict.MAYBE_IGNORED)
            and (decision.commands or gesture.gesture not in NOT_COMMANDS)
        ):
            self._unfinished.append(gesture)

    def look(self, now: float) -> None:
        """An event's movement goes on after it, so each waits for the rest."""
        while self._trial and self._unfinished and now >= self._unfinished[0].t + _AFTER:
            event = self._unfinished.popleft()
            track = self._history.movement(event.person, event.t - _BEFORE, event.t + _AFTER)
            if track and self._jobs.qsize() < _MAX_WAITING:
                self._jobs.put(partial(_keep, self._trial, event, track))

    def _run(self) -> None:
        for job in iter(self._jobs.get, None):
            try:
                job()
            except OSError as error:
                log.warning("cannot keep or clear the trial's features: %s", error)


def _folder(loaded: Loaded) -> Path:
    return loaded.config.state_folder / FOLDER


def _tidy(loaded: Loaded) -> None:
    """A trial's features outlast it, until the next begins or they are no longer asked for."""
    folder, config = _folder(loaded), loaded.config
    if not folder.is_dir():
        return
    if not config.keep_features or (config.mode == "observe" and (folder / _ENDED).exists()):
        shutil.rmtree(folder)
    elif config.mode != "observe":
        (folder / _ENDED).touch()


def _keep(loaded: Loaded, event: Gesture, track: Track) -> None:
    model, folder = loaded.model, _folder(loaded)
    sensitivity = loaded.config.sensitivities(model)[event.gesture]
    if trace := MappedTrack.of(model, track).trace(model, event.gesture, event.t, sensitivity):
        with replacing(folder / f"{time.time_ns()}-{feature_space(model)}.npz") as file:
            np.savez_compressed(file, gesture=trace.gesture, mapped=trace.mapped.astype(np.float16))
        for oldest in sorted(folder.glob("*.npz"))[:-MAX_EVENTS]:
            oldest.unlink(missing_ok=True)
