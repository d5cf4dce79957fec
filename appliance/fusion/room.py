"""Who is in the room, as all cameras together see it."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from appliance.core.room import Occupant
from appliance.core.skeleton import Body, Frame, Track
from appliance.fusion.basis import AS_SEEN, MIRRORED
from appliance.fusion.blending import Blender, Sample, Weights
from appliance.fusion.calibration import Calibration
from appliance.fusion.matching import Matcher
from appliance.fusion.sightings import MAX_CAMERAS, Follower, Sighting
from appliance.fusion.snapshot import Snapshot

_GONE = 1.0  # s unseen, after which somebody has left
_REVIEW_IN_DOUBT = 0.125  # s between looks at who is who
_REVIEW_WHEN_SURE = 0.3
_CENSUS_EVERY = 0.095  # s: every third frame at 30 a second, and never 0.2 s without one
_TAKE_OVER = 0.045  # s without a sample, after which another camera sets the pace
_CATCH_UP = 1.2  # s of their past that someone is given on being told apart from another


@dataclass(frozen=True, slots=True, eq=False)
class Person:
    id: int
    position: tuple[float, float, float] | None  # of the chest, if a placed camera sees it
    cameras: tuple[str, ...]
    still: bool  # has not moved since it appeared: perhaps a coat on a chair


@dataclass(frozen=True, slots=True, eq=False)
class ViewedBody:
    body: Body
    person: int
    weight: float  # this view's share of the person, 0 to 1
    swapped: bool  # left and right, or front and back, were put right


@dataclass(frozen=True, slots=True, eq=False)
class CameraView:
    t: float
    bodies: tuple[ViewedBody, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Census:
    """Who is where."""

    t: float
    people: tuple[Occupant, ...] = ()
    unmapped: str | None = None


@dataclass(slots=True, eq=False)
class Fused:
    """What some frames came to. Lists run in parallel, a row for each frame that was used."""

    tracks: list[Track] = field(default_factory=list)
    times: list[float] = field(default_factory=list)  # never decreasing, even if a frame is late
    censuses: list[Census] = field(default_factory=list)  # the latest as of that frame
    counted: list[int] = field(default_factory=list)  # the rows that took a new census
    made_by: dict[int, list[int]] = field(default_factory=dict)  # the row of each track's samples


@dataclass(slots=True, eq=False)
class _Someone:
    id: int
    blender: Blender
    sightings: list[Sighting] = field(default_factory=list)
    t: float = -math.inf  # of the latest sample
    pacer: str = ""  # the camera at whose frames samples are made


class Fusion:
    """Frames on one clock in, tracks out. How the frames are cut into chunks changes nothing."""

    def __init__(
        self,
        poses: Mapping[str, Any] | None = None,
        weights: Weights | None = None,
        *,
        first_camera: str | None = None,
    ) -> None:
        self.first_camera = first_camera
        self._weights = weights or Weights()
        self._calibration = Calibration(poses)
        self._matcher = Matcher()
        self._cameras: dict[str, Follower] = {}
        self._owners: dict[Sighting, _Someone] = {}
        self._people: list[_Someone] = []
        self._ids = itertools.count(1)
        self._now = self._reviewed = self._next_review = -math.inf
        self._samples: dict[int, list[Sample]] = {}
        self._census = Census(-math.inf)
        self._fused = Fused()

    def push(self, frames: Sequence[Frame]) -> list[Track]:
        """One track for each person who has new samples."""
        return self.watch(frames).tracks

    def watch(self, frames: Sequence[Frame]) -> Fused:
        """The tracks, and who was where at each frame."""
        for frame in frames:
            self._take(frame)
        fused, samples, self._fused, self._samples = self._fused, self._samples, Fused(), {}
        for id, rows in samples.items():
            fused.tracks.append(Track(id, *map(np.array, zip(*rows, strict=True))))
        return fused

    def people(self) -> list[Person]:
        """Who is in view."""
        return [
            Person(
                someone.id,
                self._position(someone),
                tuple(sorted({sighting.camera for sighting in someone.sightings})),
                all(sighting.still for sighting in someone.sightings),
            )
            for someone in self._people
        ]

    def views(self) -> dict[str, CameraView]:
        """Each camera's latest frame, and what became of its bodies."""
        return {
            camera: CameraView(
                follower.t,
                tuple(
                    ViewedBody(one.body, self._owners[one].id, one.weight, bool(one.reading))
                    for one in follower.present
                    if self._now - one.t < _GONE
                ),
            )
            for camera, follower in self._cameras.items()
        }

    def poses(self) -> dict[str, Any]:
        """What is known of the cameras' positions, as plain data for `Fusion(poses)`."""
        return self._calibration.stored()

    def _take(self, frame: Frame) -> None:
        t = frame.t
        follower = self._cameras.get(frame.camera) or self._add_camera(frame.camera)
        if t <= follower.t or t <= self._now - _GONE:
            return
        self._now = max(self._now, t)
        before = self._people
        resumed = self._reviewed - follower.t >= _GONE
        if follower.follow(frame) or resumed or self._now >= self._next_review:
            self._review()
        for sighting in follower.present:
            someone = self._owners[sighting]
            if t > someone.t + (0 if someone.pacer == frame.camera else _TAKE_OVER):
                someone.t, someone.pacer = t, frame.camera
                self._keep(someone, someone.blender.sample(sighting, someone.sightings))
        fused = self._fused
        if self._people is not before or self._now - self._census.t >= _CENSUS_EVERY:
            self._census = Census(self._now, tuple(map(self._occupant, self._people)))
            fused.counted.append(len(fused.times))
        fused.times.append(self._now)
        fused.censuses.append(self._census)

    def _keep(self, someone: _Someone, sample: Sample) -> None:
        self._samples.setdefault(someone.id, []).append(sample)
        self._fused.made_by.setdefault(someone.id, []).append(len(self._fused.times))

    def _occupant(self, someone: _Someone) -> Occupant:
        chest = self._position(someone)
        return Occupant(someone.id, chest and (chest[0], chest[2]))

    def _add_camera(self, camera: str) -> Follower:
        if len(self._cameras) >= MAX_CAMERAS:
            quietest = min(self._cameras, key=lambda name: self._cameras[name].t)
            del self._cameras[quietest]
            self._calibration.forget(quietest)
        self._calibration.meet(camera)
        return self._cameras.setdefault(camera, Follower())

    def _review(self) -> None:
        """Decide who is who."""
        t = self._reviewed = self._now
        known = [sighting for camera in self._cameras.values() for sighting in camera.known]
        if len(self._owners) > len(known):
            self._owners = {one: self._owners[one] for one in known if one in self._owners}
        sightings = [sighting for sighting in known if t - sighting.t < _GONE]
        for sighting in sightings:
            sighting.watch_for_life()
        self._next_review = t + _REVIEW_WHEN_SURE
        if len({sighting.camera for sighting in sightings}) < 2:
            self._assign([[sighting] for sighting in sightings])
            return
        now = Snapshot.taken(sightings, t)
        owners = [
            self._owners[sighting].id if sighting in self._owners else -row
            for row, sighting in enumerate(sightings)
        ]
        groups, sure = self._matcher.groups(t, now, owners, self._calibration.poses)
        if not sure:
            self._next_review = t + _REVIEW_IN_DOUBT
        for sighting, clarity in zip(sightings, now.clarity * now.steadiness[:, None], strict=True):
            sighting.clarity = clarity
        self._assign([[sightings[row] for row in group] for group in groups])
        for group in groups:
            if len(group) > 1:
                self._matcher.settle_readings(now, group)
                self._owners[sightings[group[0]]].blender.level(now, group)
                self._calibration.learn(t, now, group)
                if not sure and now.at_rest(group):
                    # They may be different people, so whichever moves next is to be followed.
                    for row in group:
                        sightings[row].rest()

    def _assign(self, groups: list[list[Sighting]]) -> None:
        """Give each group an identity: if it can, the one whose samples it has mostly made."""
        for group in groups:
            if len(group) == 1:  # nothing shows any more whether the person has turned round
                mirrored = group[0].camera in self._calibration.mirrored
                group[0].reading = MIRRORED if mirrored else AS_SEEN
        if groups == [someone.sightings for someone in self._people]:
            return
        claims: dict[tuple[int, _Someone], float] = {}
        for index, group in enumerate(groups):
            for sighting in filter(self._owners.__contains__, group):
                key = index, self._owners[sighting]
                claims[key] = claims.get(key, 0) + sighting.influence(self._now)
        heirs = {someone: index for index, someone in sorted(claims, key=claims.__getitem__)}
        eldest_last = sorted(heirs, key=lambda someone: -someone.id)
        kept = {heirs[someone]: someone for someone in eldest_last}
        self._people = []
        for index, group in enumerate(groups):
            # A tracker's last frames of somebody are often wild, and make no new person.
            if index in kept or any(sighting.present for sighting in group):
                someone = kept.get(index) or self._newcomer(group)
                someone.sightings = group
                self._owners.update(dict.fromkeys(group, someone))
                self._people.append(someone)

    def _newcomer(self, group: list[Sighting]) -> _Someone:
        """Somebody who was taken for another may be halfway through a gesture, so starts early."""
        someone = _Someone(next(self._ids), Blender(self._weights))
        best = max(group, key=lambda sighting: sighting.influence(self._now))
        for t, body in best.history:
            if self._now - _CATCH_UP < t < best.t:
                someone.t, someone.pacer = t, best.camera
                past = Sighting(best.camera, t, body, best.chest, first=body, reading=best.reading)
                self._keep(someone, someone.blender.sample(past, []))
        return someone

    def _position(self, someone: _Someone) -> tuple[float, float, float] | None:
        poses = self._calibration.poses
        placed = [sighting for sighting in someone.sightings if sighting.camera in poses]
        if not placed:
            return None
        best = max(placed, key=lambda sighting: sighting.influence(self._now))
        x, y, z = poses[best.camera].to_room(np.array(best.chest)).tolist()
        return x, y, z
