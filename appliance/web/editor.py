"""What the page changes for good: rules and the model. Both are kept in config.toml.

Every method blocks, so it is for a worker thread.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from appliance.config import file as config
from appliance.core.errors import ApplianceError
from appliance.core.storage import replacing
from appliance.devices.settings import RuleSettings
from appliance.recognition.model import Model, save_model
from appliance.web import config_text
from appliance.web.host import Host

_FORMAT_VERSION = 1


class Change(msgspec.Struct, frozen=True):
    """One step of teaching, and what is needed to take it back."""

    what: str
    file: str  # the model that it made
    before: str | None  # the model that config.toml named until then
    added: str | None = None  # the gesture that is lost with it


class _Journal(msgspec.Struct):
    version: int
    changes: list[Change]


@dataclass(slots=True)
class _Draft:
    text: str
    saved: config.Config


class Editor:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._folder = host.config.state_folder.resolve() / "models"
        self._journal = self._folder / "changes.json"
        self._lock = threading.Lock()

    def add_rule(self, rule: RuleSettings) -> None:
        with self._editing() as draft:
            if rule in draft.saved.rules:
                raise ApplianceError("that rule exists already; change it or remove the old one")
            draft.text = config_text.with_rule(draft.text, rule)

    def remove_rule(self, index: int, rule: RuleSettings) -> None:
        with self._editing() as draft:
            if (index, rule) not in enumerate(draft.saved.rules):
                raise ApplianceError("that rule has changed in config.toml; reload the service")
            draft.text = config_text.without_rules(draft.text, lambda place, _: place == index)

    def use_model(self, model: Model, base: Path, what: str) -> None:
        """Put `model` in the place of the one at `base`, which it was made from."""
        with self._editing() as draft:
            if base != draft.saved.model:
                raise ApplianceError("the model was replaced meanwhile; start again")
            old, new = set(self._host.model.gestures), set(model.gestures)
            path = self._unused_path()
            save_model(model, path)
            before = config_text.model_in(draft.text)
            self._note(Change(what, str(path), before, next(iter(new - old), None)))
            draft.text = config_text.with_model(_unbound(draft.text, old - new), str(path))

    def last_change(self) -> Change | None:
        """The step that made the model in use, if the page made it."""
        in_use = str(self._host.config.model.resolve())
        return next((step for step in reversed(self._changes()) if step.file == in_use), None)

    def undo(self) -> None:
        """Go back to the model before. The one that is left stays on disk."""
        with self._editing() as draft:
            if (change := self.last_change()) is None:
                raise ApplianceError("there is nothing to undo; this model was not made here")
            text = _unbound(draft.text, {change.added} if change.added else set())
            draft.text = config_text.with_model(text, change.before)

    @contextmanager
    def _editing(self) -> Iterator[_Draft]:
        """Edit config.toml and apply it, or else leave it as it was."""
        path = self._host.config_path
        with self._lock:
            try:
                saved = config.load(path).config  # mistakes made by hand get their own messages
                original = path.read_bytes()
                draft = _Draft(path.read_text(encoding="utf-8-sig"), saved)
                yield draft
                config.parse(draft.text, path)
                line_end = "\r\n" if b"\r\n" in original else "\n"
                _write(path, draft.text.replace("\n", line_end).encode())
                try:
                    self._host.reload().result()
                except ApplianceError:
                    _write(path, original)
                    raise
            except OSError as error:
                raise ApplianceError(
                    f"cannot save the change: {error.strerror}; the service needs free space, and "
                    f"permission to write in {path.parent} and {self._folder}"
                ) from None

    def _changes(self) -> list[Change]:
        with suppress(OSError, msgspec.DecodeError):  # with no journal there is nothing to undo
            return msgspec.json.decode(self._journal.read_bytes(), type=_Journal).changes
        return []

    def _note(self, change: Change) -> None:
        journal = _Journal(_FORMAT_VERSION, [*self._changes(), change])
        _write(self._journal, msgspec.json.format(msgspec.json.encode(journal)))

    def _unused_path(self) -> Path:
        number = len(self._changes()) + 1
        while (path := self._folder / f"taught-{number}.joblib").exists():
            number += 1
        return path


def _unbound(text: str, gestures: set[str]) -> str:
    """Less the rules that use these gestures. One that they armed goes whole, never unarmed."""
    return config_text.without_rules(text, lambda _, r: bool({r.when, r.armed_by} & gestures))


def _write(path: Path, contents: bytes) -> None:
    with replacing(path) as file:
        file.write(contents)
