"""Who is in which zone, and how long each zone has been empty."""

import copy
import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field

from appliance.core.room import Room
from appliance.rules.conditions import Circumstances
from appliance.rules.polygons import area, depth_in
from appliance.rules.settings import ZoneSettings

WHOLE_ROOM = ""  # no zone can have this name
BORDER = 0.15  # metres past a border before someone has crossed it
CLEAR_S = 5.0  # a tracker loses people for moments; a room is empty only after this long
_SECOND_LOOK_S = 1.0  # of which this much must come after any longer spell of not knowing
_LINGERING_S = 2.0  # for which someone's place is unknown, before they may have been anywhere
HOLD_S = 3.0  # for which a zone's count outlasts a loss of tracking


@dataclass(slots=True, eq=False)
class Occupancy:
    """Of one zone, or of the whole room."""

    last_seen: float | None = None  # or someone who may have been in it
    people: int | None = None  # None when the cameras cannot tell
    occupied: bool | None = None
    seen_empty_s: float = 0.0  # in all, since someone was last seen
    empty_since: float = math.inf  # without a break
    absence: float = math.inf  # from the last sure sighting to the last sight of it empty
    returned_after: float | None = None  # that absence, in the one step that ends it
    surely_seen: float = -math.inf
    _known_at: float = -math.inf
    _counts: deque[tuple[float, int]] = field(default_factory=deque)  # falling, the latest last

    @property
    def steady_people(self) -> int | None:
        return (self._counts and self._counts[0][1]) or self.people

    @property
    def surely_empty(self) -> bool:
        return self.occupied is False and self.seen_empty_s >= CLEAR_S

    def perhaps_seen(self, now: float) -> None:
        self.last_seen, self.seen_empty_s = now, 0.0

    def note(self, now: float, watched_s: float, people: int | None, sensed: bool) -> None:
        """`watched_s` is how long this step has lasted, or 0 after a break."""
        was, self.people = self.occupied, people
        self.occupied = True if people or sensed else None if people is None else False
        self.returned_after = self.absence if self.occupied and not was else None
        if self.occupied is not False or not watched_s:
            self.empty_since = math.inf
        if self.occupied:
            self.surely_seen, self.absence = now, 0.0
            self.perhaps_seen(now)
        elif self.occupied is False:
            self.empty_since = min(self.empty_since, now)
            if was and watched_s and self.last_seen is not None:
                self.empty_since = self.last_seen
            if now - self._known_at > CLEAR_S:
                self.seen_empty_s = min(self.seen_empty_s, CLEAR_S - _SECOND_LOOK_S)
            self.seen_empty_s += watched_s
            self.absence, self._known_at = now - self.surely_seen, now
        counts = self._counts
        while counts and counts[-1][1] <= (people or 0):
            counts.pop()
        counts.append((now, people or 0))
        while now - counts[0][0] > HOLD_S:
            counts.popleft()


class Zones:
    def __init__(self) -> None:
        self.occupancy = {WHOLE_ROOM: Occupancy()}
        self._zones: Mapping[str, ZoneSettings] = {}
        self._ignored: set[str] = set()
        self._unplaced_since = math.inf
        self._of: dict[int, tuple[str, ...]] = {}  # each placed person's, the smallest first

    def names_in(self, zones: Mapping[str, ZoneSettings]) -> dict[str, str]:
        """What today's zones, and the whole room, are called there. Some may have gone."""
        new = {zone.polygon: name for name, zone in zones.items() if name not in self._zones}
        names = {n: n if n in zones else new.get(it.polygon) for n, it in self._zones.items()}
        kept = {old: name for old, name in names.items() if name and not zones[name].ignore}
        return kept | {WHOLE_ROOM: WHOLE_ROOM}

    def configure(self, zones: Mapping[str, ZoneSettings]) -> None:
        if zones != self._zones:
            self._of = {}
        renamed = {zone.polygon: self.occupancy.get(name) for name, zone in self._zones.items()}
        self._zones = dict(sorted(zones.items(), key=lambda item: area(item[1].polygon)))
        self._ignored = {name for name, zone in zones.items() if zone.ignore}
        whole = self.occupancy[WHOLE_ROOM]
        # Someone may have left a light on in what is now a new zone.
        self.occupancy = {WHOLE_ROOM: whole} | {
            name: self.occupancy.get(name)
            or copy.deepcopy(renamed.get(zone.polygon))
            or Occupancy(whole.last_seen)
            for name, zone in zones.items()
            if name not in self._ignored
        }

    def of(self, person: int) -> tuple[str, ...] | None:
        """None if their place is not known."""
        return self._of.get(person)

    def ignores(self, person: int) -> bool | None:
        """None if it cannot be told."""
        if (zones := self.of(person)) is None:
            return None if self._ignored else False
        return not self._ignored.isdisjoint(zones)

    def follow(self, room: Room, told: Circumstances, now: float, watched_s: float) -> None:
        before = self._of
        self._of = {
            one.person: tuple(
                name
                for name, zone in self._zones.items()
                if depth_in(zone.polygon, one.position) >= _needed(name, before.get(one.person))
            )
            for one in room.people
            if one.position
        }
        verdicts = {one.person: self.ignores(one.person) for one in room.people}
        present = [person for person, ignored in verdicts.items() if ignored is False]
        unplaced = len(self._of) < len(room.people)
        self._unplaced_since = min(self._unplaced_since, now) if unplaced else math.inf
        for name, occupancy in self.occupancy.items():
            if name == WHOLE_ROOM:
                count, sensed = len(present), bool(told.sensed)
                doubt = None in verdicts.values()
            else:
                count = sum(name in self._of.get(person, ()) for person in present)
                sensed, doubt = name in told.sensed, unplaced
            # A place is known to be empty only if every camera says so.
            known = count or (told.watched and not doubt)
            occupancy.note(now, watched_s, count if known else None, sensed)
            if doubt and now - self._unplaced_since >= _LINGERING_S:
                occupancy.perhaps_seen(now)


def _needed(zone: str, held: tuple[str, ...] | None) -> float:
    """How deep in a zone someone must be to count as in it."""
    return 0 if held is None else -BORDER if zone in held else BORDER
