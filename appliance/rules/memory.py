"""What rules owe to lights, in the form in which it outlasts a restart. Nothing that moves is in
it."""

import msgspec

from appliance.devices.actions import Action, Level

# By device: the empty_for and command of each vacancy rule that it has had in this absence.
Given = dict[str, list[tuple[float, str]]]


class Absence(msgspec.Struct, frozen=True):
    last_seen: float
    given: Given = {}


class Owed(msgspec.Struct, frozen=True):
    absences: dict[str, Absence] = {}  # by zone
    # By device: when, to which level, and from which.
    undos: dict[str, tuple[float, Level, Level | None]] = {}
    debts: dict[str, tuple[Action, str]] = {}  # by device: what, and the empty zone

    def shifted(self, seconds: float) -> "Owed":
        """On a clock that reads this much more."""
        return Owed(
            {zone: Absence(it.last_seen + seconds, it.given) for zone, it in self.absences.items()},
            {device: (undo[0] + seconds, *undo[1:]) for device, undo in self.undos.items()},
            self.debts,
        )
