"""What the page changes for good, all of which is kept in config.toml.

Each change starts from the file as it is now, hand edits and all, and is refused if what it is
about is no longer as the page showed it. Every method blocks, so it is for a worker thread.
"""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appliance.config import file as config
from appliance.core.errors import ApplianceError
from appliance.core.events import Point
from appliance.core.storage import replacing
from appliance.recognition.model import Model, save_model
from appliance.rules.settings import RuleSettings, ZoneSettings
from appliance.web.changes import Change, Changes
from appliance.web.config_text import (
    Key,
    reverted,
    rules_in,
    with_rule,
    with_value,
    without_rules,
)
from appliance.web.host import Host


@dataclass(frozen=True, slots=True)
class Undoing:
    change: Change
    text: str  # config.toml afterwards, but for the rules
    rules: list[RuleSettings]  # those that go with the gesture that it added


@dataclass(slots=True)
class _Draft:
    text: str
    saved: config.Config
    model: Model
    id: int
    added: str | None = None
    undoes: Change | None = None

    def set(self, key: Key, value: Any) -> None:
        self.text = with_value(self.text, key, value)

    def drop_rules(
        self, used: Callable[[RuleSettings], bool], listed: Sequence[RuleSettings]
    ) -> None:
        _expect(list(filter(used, rules_in(self.text))), list(listed), "the rules that go with it")
        self.text = without_rules(self.text, lambda _, rule: used(rule))

    def drop_gesture(self, name: str, listed: Sequence[RuleSettings]) -> None:
        self.drop_rules(lambda rule: _uses(rule, name), listed)
        self.set(("gestures", name), None)


class Editor:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._changes = Changes(host.config.state_folder.resolve() / "models")
        self._lock = threading.Lock()

    def saved_rules(self) -> list[RuleSettings]:
        return list(config.load_without_model(self._host.config_path).rules)

    def add_rule(self, rule: RuleSettings) -> None:
        with self._editing(f"adding a rule for {rule.when}") as draft:
            scenes = draft.saved.scenes
            for other in filter(lambda other: _fire_together(rule, other), draft.saved.rules):
                if shared := rule.commands(scenes).keys() & other.commands(scenes):
                    raise ApplianceError(
                        f"a rule exists already by which {rule.when} drives {min(shared)}, and the "
                        "two would work against each other; remove it first, or give each its "
                        "own zone or hours"
                    )
            draft.text = with_rule(draft.text, rule)

    def remove_rule(self, rule: RuleSettings) -> None:
        with self._editing(f"removing a rule for {rule.when}") as draft:
            _expect(rule in draft.saved.rules, True, "that rule")
            index = draft.saved.rules.index(rule)
            draft.text = without_rules(draft.text, lambda place, _: place == index)

    def set_zone(self, name: str, was: ZoneSettings | None, zone: ZoneSettings) -> None:
        with self._editing(f"{'changing' if was else 'adding'} the zone {name}") as draft:
            if was is None and name in draft.saved.zones:
                raise ApplianceError(f'there is a zone "{name}" already; choose another name')
            _expect(draft.saved.zones.get(name), was, "that zone")
            draft.set(("zones", name, "polygon"), zone.polygon)
            draft.set(("zones", name, "ignore"), zone.ignore or None)

    def remove_zone(self, name: str, was: ZoneSettings, rules: Sequence[RuleSettings]) -> None:
        with self._editing(f"removing the zone {name}") as draft:
            _expect(draft.saved.zones.get(name), was, "that zone")
            draft.drop_rules(lambda rule: rule.zone == name, rules)
            draft.set(("zones", name), None)

    def place(self, name: str, was: Point | None, at: Point | None) -> None:
        with self._editing(f"{'placing' if at else 'removing the place of'} {name}") as draft:
            device = draft.saved.devices.get(name)
            _expect(device and [device.at], [was], f"the place of {name}")
            draft.set(("devices", name, "at"), at)

    def set_mode(self, mode: str) -> None:
        with self._editing(f"switching to {mode} mode") as draft:
            if mode != draft.saved.mode:
                draft.set(("mode",), mode)

    def keep_features(self, on: bool) -> None:
        with self._editing(f"{'keeping' if on else 'no longer keeping'} features") as draft:
            draft.set(("keep_features",), on)

    def apply(self, what: str, values: Mapping[Key, Any], made_for: config.Config) -> None:
        with self._editing(what) as draft:
            for key, value in values.items():
                table = str(key[0])
                _expect(getattr(draft.saved, table), getattr(made_for, table), f"the {table}")
                draft.set(key, value)

    def use_model(self, model: Model, base: Path, what: str) -> None:
        """Put `model` in the place of the one at `base`, which it was made from."""
        with self._editing(what) as draft:
            if base != draft.saved.model:
                raise ApplianceError(
                    "the model was replaced meanwhile; reload the service if that was by hand, "
                    "and start again"
                )
            self._save(model, draft)
            draft.added = next((it for it in model.taught if it not in draft.model.gestures), None)

    def forget(self, name: str, rules: Sequence[RuleSettings]) -> None:
        with self._editing(f"removing {name}") as draft:
            model = draft.model.without(name)
            draft.drop_gesture(name, rules)
            self._save(model, draft)

    def next_undo(self) -> Undoing | None:
        try:
            return self._undoing(self._host.config_path.read_text(encoding="utf-8-sig"))
        except (OSError, ValueError):  # a mistake made by hand, which the next change reports
            return None

    def undo(self, change_id: int, rules: Sequence[RuleSettings]) -> None:
        with self._editing("") as draft:
            if (undoing := self._undoing(draft.text)) is None:
                raise ApplianceError(
                    "there is nothing to undo; it has been undone already, or changed by hand"
                )
            _expect(undoing.change.id, change_id, "what there is to undo")
            draft.text, draft.undoes = undoing.text, undoing.change
            if undoing.change.added:
                draft.drop_gesture(undoing.change.added, rules)

    def _undoing(self, text: str) -> Undoing | None:
        """The latest change that has not been overwritten since."""
        for change in reversed(self._changes.all()):
            if (back := reverted(text, change.before, change.after)) not in (None, text):
                lost = [rule for rule in rules_in(back) if _uses(rule, change.added or "")]
                return Undoing(change, back, lost)
        return None

    def _save(self, model: Model, draft: _Draft) -> None:
        path = self._changes.model_path(draft.id)
        save_model(model, path)
        draft.set(("model",), str(path))

    @contextmanager
    def _editing(self, what: str) -> Iterator[_Draft]:
        """Edit config.toml and apply it, or else leave it as it was."""
        path = self._host.config_path
        with self._lock:
            try:
                original = path.read_bytes()
                saved = config.load(path)  # mistakes made by hand get their own messages
                text = path.read_text(encoding="utf-8-sig")
                draft = _Draft(text, saved.config, saved.model, self._changes.next_id())
                yield draft
                config.parse(draft.text, path)
                changes = self._changes.all()
                if draft.text != text and not draft.undoes:
                    changes.append(Change(draft.id, what, text, draft.text, draft.added))
                    self._changes.keep(changes)
                self._apply(original, draft.text)
                if draft.undoes:
                    self._changes.keep([change for change in changes if change != draft.undoes])
                self._changes.clear_away(draft.text)
            except OSError as error:
                raise ApplianceError(
                    f"cannot save the change: {error.strerror}; the service needs free space, and "
                    f"permission to write in {path.parent} and {self._changes.folder}"
                ) from None

    def _apply(self, original: bytes, text: str) -> None:
        path = self._host.config_path
        _expect(path.read_bytes(), original, "config.toml")
        _write(path, text.replace("\n", "\r\n" if b"\r\n" in original else "\n").encode())
        try:
            self._host.reload().result()
        except ApplianceError:
            _write(path, original)
            raise


def _expect(found: object, shown: object, what: str) -> None:
    if found != shown:
        raise ApplianceError(
            f"there has been a change to {what}, on another page or by hand, so nothing was done; "
            "look again, after reloading the service if config.toml was edited"
        )


def _uses(rule: RuleSettings, gesture: str) -> bool:
    """A rule that the gesture armed goes whole, and is never left unarmed."""
    return gesture in (rule.when, rule.armed_by)


def _fire_together(one: RuleSettings, other: RuleSettings) -> bool:
    """Unless their conditions evidently keep them apart."""
    conditions = [(getattr(one, key), getattr(other, key)) for key in ("zone", "hours", "days")]
    conditions += [(state, other.only_if.get(name)) for name, state in one.only_if.items()]
    return all(
        getattr(one, key) == getattr(other, key) for key in ("when", "armed_by", "empty_for")
    ) and all(None in pair or pair[0] == pair[1] for pair in conditions)


def _write(path: Path, contents: bytes) -> None:
    with replacing(path) as file:
        file.write(contents)
