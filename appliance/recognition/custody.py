"""Since when a person's number has surely meant one and the same person.

Fusion groups views on the balance of the evidence, which is right for counting and recognition.
Arming needs more: the view that made one gesture must, unbroken, make the next, or else one that
is proven to be of the same person.
"""

from dataclasses import dataclass

from appliance.fusion.reports import Presence
from appliance.fusion.sightings import Spell


@dataclass(slots=True)
class Custody:
    sure_since: float
    _holder: Spell
    _heirs: frozenset[Spell] = frozenset()

    def follow(self, t: float, presence: Presence, gestured: float | None) -> None:
        """`gestured` is the time of a gesture that they have just made."""
        proven = presence.proven
        if self._holder not in proven:
            if heirs := [spell for spell in proven if spell in self._heirs]:
                self._holder = heirs[0]
            else:
                self._holder, self.sure_since = presence.mover, gestured or t
        if gestured is not None:
            if presence.mover not in proven[self._holder]:
                self.sure_since = gestured
            self._holder = presence.mover
        self._heirs = proven[self._holder]
