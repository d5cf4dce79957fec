"""One person, as all their sightings together show them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from appliance.core.events import Place
from appliance.fusion.blending import Blender
from appliance.fusion.geometry import Pose
from appliance.fusion.matching import Matches
from appliance.fusion.reports import Person, PlacedBody, Presence
from appliance.fusion.sightings import Sighting, Spell
from appliance.fusion.snapshot import Snapshot
from appliance.fusion.trust import MIRRORED

_ONE_PLACE = 0.5  # m within which views must agree; beyond it, one of the cameras has been moved
_EFFORT_MEMORY = 0.5  # s
_UNHEARD = 0.3  # of a view's movement counts even if it has no say
_MOVING = 0.08  # m of effort


@dataclass(slots=True, eq=False)
class Someone:
    id: int
    blender: Blender
    sightings: list[Sighting] = field(default_factory=list)
    t: float = -math.inf  # of the latest sample
    pacer: str = ""  # the camera at whose frames samples are made
    _proven: dict[Spell, frozenset[Spell]] = field(default_factory=dict)
    _efforts: dict[Spell, float] = field(default_factory=dict)  # m that each has moved the samples
    _weighed: float = -math.inf

    def stand_alone(self) -> None:
        """For somebody with one sighting."""
        (view,) = self.sightings
        view.lag, view.behind, spell = 0, False, view.spell
        self._proven, self._efforts = {spell: frozenset([spell])}, {spell: 0}

    def weigh_views(self, t: float, now: Snapshot, rows: list[int], matches: Matches) -> None:
        """Note which view makes the samples move, and keep it so until that movement is over."""
        views, proven = self.sightings, matches.proven.tolist()
        self._proven = {
            view.spell: frozenset(now.sightings[it].spell for it in rows if proven[row][it])
            for view, row in zip(views, rows, strict=True)
        }
        says = np.array([view.shares for view in views]) + _UNHEARD
        effects = (now.moved[rows] * says).max(1).tolist()
        kept, self._weighed = math.exp((self._weighed - t) / _EFFORT_MEMORY), t
        efforts = [
            kept * self._efforts.get(view.spell, 0) + effect
            for view, effect in zip(views, effects, strict=True)
        ]
        self._efforts = {view.spell: effort for view, effort in zip(views, efforts, strict=True)}
        self.blender.in_step = all(map(matches.in_step[rows[0]].item, rows))
        effort, mover = max(zip(efforts, rows, strict=True))
        leads = effort > _MOVING and not matches.lags[mover]
        for view, row in zip(views, rows, strict=True):
            view.lag = matches.lags[row]
            view.behind = view.lag > 0 or (leads and matches.at_odds.item(mover, row))

    def presence(self, poses: Mapping[str, Pose]) -> Presence:
        views = self._placed(poses)
        bodies = [
            PlacedBody(view.body, poses[view.camera], bool(view.reading & MIRRORED))
            for view in views
            if view.present
        ]
        mover = max(self._efforts, key=self._efforts.__getitem__)
        traced = any(spell.camera in poses for spell in self._proven[mover])
        return Presence(self.id, _position(views, poses), bodies, self._proven, mover, traced)

    def person(self, poses: Mapping[str, Pose]) -> Person:
        return Person(
            self.id,
            _position(self._placed(poses), poses),
            tuple(sorted({sighting.camera for sighting in self.sightings})),
            all(sighting.still for sighting in self.sightings),
            max(sighting.quality() for sighting in self.sightings),
        )

    def _placed(self, poses: Mapping[str, Pose]) -> list[Sighting]:
        """Their sightings by placed cameras: of those, the current and prompt ones if any are."""
        placed = [view for view in self.sightings if view.camera in poses]
        return [view for view in placed if view.present and not view.lag] or placed


def _position(views: Sequence[Sighting], poses: Mapping[str, Pose]) -> Place | None:
    """Where most of the views put the chest; None if they do not agree."""
    places = [poses[view.camera].on_floor(view.chest) for view in views]
    if len(places) < 2:
        return places[0] if places else None
    if any(math.dist(*pair) > _ONE_PLACE for pair in itertools.combinations(places, 2)):
        near = ([it for it in places if math.dist(it, place) < _ONE_PLACE / 2] for place in places)
        places = max(near, key=len)
        if 2 * len(places) <= len(views):
            return None
    x, y = zip(*places, strict=True)
    return sum(x) / len(x), sum(y) / len(y)
