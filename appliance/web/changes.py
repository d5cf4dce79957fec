"""The changes that Undo can take back, and the taught models that they need."""

import json
import re
from contextlib import suppress
from pathlib import Path

import msgspec
import tomlkit
from msgspec.structs import replace

from appliance.core.storage import replacing

MAX_CHANGES = 30
_MODEL = re.compile(r"taught-([0-9]+)\.joblib")


class Change(msgspec.Struct, frozen=True):
    id: int  # never used again, also as the number of the model that it made
    what: str
    before: str  # config.toml, or the part of it that changed
    after: str
    added: str | None = None  # the gesture that is lost with it


class _Journal(msgspec.Struct):
    changes: list[Change]
    folder: str  # where the models were, which a move to another machine may change
    latest: int = 0
    version: int = 2


class Changes:
    """Kept as changes.json, beside the models."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / "changes.json"

    def all(self) -> list[Change]:
        """Oldest first."""
        journal = self._read()
        old, new = (
            json.dumps(str(it), ensure_ascii=False)[:-1] for it in (journal.folder, self.folder)
        )
        return [
            replace(it, before=it.before.replace(old, new), after=it.after.replace(old, new))
            for it in journal.changes
        ]

    def next_id(self) -> int:
        made = (_MODEL.fullmatch(path.name) for path in self.folder.glob("*"))
        return max([self._read().latest, *(int(found[1]) for found in made if found)]) + 1

    def model_path(self, change_id: int) -> Path:
        return self.folder / f"taught-{change_id}.joblib"

    def keep(self, changes: list[Change]) -> None:
        latest = max([self._read().latest, *(change.id for change in changes)])
        self.folder.mkdir(parents=True, exist_ok=True)
        self._path.touch(0o600)  # a camera's address in config.toml may hold a password
        with replacing(self._path) as file:
            file.write(msgspec.json.encode(_Journal(changes, str(self.folder), latest)))

    def clear_away(self, config_text: str) -> None:
        """Forget the oldest changes, and delete the models that nothing names any more."""
        with suppress(OSError):  # the next change tries again
            self.keep(changes := self.all()[-MAX_CHANGES:])
            named = "".join([config_text, *(change.before + change.after for change in changes)])
            for path in self.folder.glob("*"):
                if _MODEL.fullmatch(path.name) and path.name not in named:
                    path.unlink()

    def _read(self) -> _Journal:
        with suppress(OSError, msgspec.DecodeError, LookupError, TypeError):  # nothing to undo
            stored = msgspec.json.decode(self._path.read_bytes())
            if stored["version"] == 1:
                stored = _from_version_1(stored["changes"])
            return msgspec.convert(stored, _Journal)
        return _Journal([], str(self.folder))


def _from_version_1(steps: list[dict[str, str]]) -> object:
    """It held only steps of teaching, each as the model before and the model made."""

    def naming(model: str | None) -> str:
        return tomlkit.dumps({"model": model}) if model else ""

    changes = [
        step | {"id": number, "before": naming(step["before"]), "after": naming(step["file"])}
        for number, step in enumerate(steps, 1)
    ]
    return {
        "changes": changes,
        "folder": str(Path(steps[-1]["file"]).parent),
        "latest": len(changes),
    }
