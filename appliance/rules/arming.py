"""Who has asked for attention, and for how long they have it."""

from collections.abc import Iterable
from dataclasses import dataclass

from appliance.core.events import Gesture, Release
from appliance.core.names import RAISE_HAND
from appliance.core.room import Occupant
from appliance.rules.settings import RuleSettings

LONGEST_HOLD_S = 10.0  # a hand that stays up for longer is doing something else


@dataclass(slots=True)
class Arming:
    made: float
    counts_from: float
    target: str | None  # the device that was pointed at


class Armings:
    def __init__(self) -> None:
        self._people: dict[int, dict[str, Arming]] = {}

    def people(self) -> list[int]:
        return list(self._people)

    def arm(self, gesture: Gesture) -> None:
        hold = LONGEST_HOLD_S if gesture.gesture == RAISE_HAND else 0
        arming = Arming(gesture.t, gesture.t + hold, gesture.target)
        self._people.setdefault(gesture.person, {})[gesture.gesture] = arming

    def release(self, release: Release) -> None:
        if arming := self._people.get(release.person, {}).get(release.gesture):
            arming.counts_from = min(arming.counts_from, release.t)

    def of(self, person: int, rule: RuleSettings, now: float) -> Arming | None:
        arming = self._people.get(person, {}).get(rule.armed_by or "")
        return arming if arming and now - arming.counts_from <= rule.armed_for else None

    def spend(self, person: int) -> None:
        """For every rule, or a hand on its way back could close what it has just opened."""
        self._people.pop(person, None)

    def keep_for(self, people: Iterable[Occupant]) -> None:
        """An arming lapses as soon as it is in doubt whose it is."""
        self._people = {
            one.person: {by: it for by, it in armings.items() if it.made >= one.sure_since}
            for one in people
            if (armings := self._people.get(one.person))
        }
