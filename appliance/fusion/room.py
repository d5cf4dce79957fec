"""Who is in the room, as all cameras together see it."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from appliance.core.skeleton import Frame, Track
from appliance.fusion.blending import Blender, Sample, Weights
from appliance.fusion.calibration import Calibration
from appliance.fusion.echoes import TICK
from appliance.fusion.level import Leveller
from appliance.fusion.mapping import RoomMap
from appliance.fusion.matching import Matcher
from appliance.fusion.reports import CameraPlace, CameraView, Census, Fused, Person, ViewedBody
from appliance.fusion.sightings import MAX_CAMERAS, Follower, Sighting
from appliance.fusion.snapshot import Snapshot
from appliance.fusion.someone import Someone
from appliance.fusion.stored import Stored, StoredPose
from appliance.fusion.trust import AS_SEEN, MIRRORED

_GONE = 1.0  # s unseen, after which somebody has left
_REVIEW_IN_DOUBT, _REVIEW, _REVIEW_WHEN_SURE = TICK, 0.3, 0.7  # s between looks at who is who
_CENSUS_EVERY = 0.095  # s: every third frame at 30 a second, and never 0.2 s without one
_TAKE_OVER = 0.045  # s without a sample, after which another camera sets the pace
_CATCH_UP = 1.2  # s of their past that someone is given on being told apart from another


class Fusion:
    """Frames on one clock in, tracks out. How the frames are cut into chunks changes nothing.

    A room that is not yet mapped gets its origin from `first_camera`, or else the first that sends.
    """

    def __init__(
        self,
        poses: Mapping[str, Any] | None = None,
        weights: Weights | None = None,
        *,
        first_camera: str | None = None,
    ) -> None:
        self.first_camera = first_camera
        self._weights = weights or Weights()
        self._start_from(Stored(1, {}) if poses is None else Stored.parsed(poses))
        self._matcher = Matcher()
        self._levellers: dict[str, Leveller] = {}
        self._cameras: dict[str, Follower] = {}
        self._owners: dict[Sighting, Someone] = {}
        self._people: list[Someone] = []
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
        return [someone.person(self._map.trusted) for someone in self._people]

    def cameras(self) -> dict[str, CameraPlace]:
        """Those whose place in the room is trusted."""
        places = {}
        for camera, pose in self._map.trusted.items():
            (x, height, y), ahead = pose.position.tolist(), pose.rotation[:, 2]
            places[camera] = CameraPlace((x, y, height), math.degrees(math.atan2(*ahead[::2])))
        return places

    @property
    def unmapped(self) -> str | None:
        """Cause and remedy, while nobody's position can be trusted."""
        sending = [name for name, it in self._cameras.items() if self._now - it.t < _GONE]
        return self._map.problem(self._first, sending, bool(self._people))

    def map_afresh(self) -> None:
        """Forget the cameras' places. The room's origin goes under the first camera again."""
        self._start_from(Stored(1, {}))
        for camera in self._cameras:
            self._calibration.meet(camera)
            self._levellers[camera] = Leveller()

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
        cameras = {camera: StoredPose.of(pose) for camera, pose in self._calibration.poses.items()}
        return Stored(1, cameras, self._map.stored()).data()

    @property
    def _first(self) -> str:
        return self.first_camera or next(iter(self._cameras), "")

    def _start_from(self, stored: Stored) -> None:
        self._calibration = Calibration({name: it.pose() for name, it in stored.cameras.items()})
        self._map = RoomMap(self._calibration, stored.room)

    def _take(self, frame: Frame) -> None:
        t = frame.t
        follower = self._cameras.get(frame.camera) or self._add_camera(frame.camera)
        if t <= follower.t or t <= self._now - _GONE:
            return
        self._now = max(self._now, t)
        resumed = self._reviewed - follower.t >= _GONE
        news = follower.follow(frame) or resumed
        if review := news or self._now >= self._next_review:
            self._review()
        for sighting in follower.present:
            someone = self._owners[sighting]
            if t > someone.t + (0 if someone.pacer == frame.camera else _TAKE_OVER):
                someone.t, someone.pacer = t, frame.camera
                self._keep(someone, someone.blender.sample(sighting, someone.sightings))
                if someone.blender.torn:
                    wait = _REVIEW if someone.blender.in_step else _REVIEW_IN_DOUBT
                    self._next_review = min(self._next_review, self._reviewed + wait)
        fused = self._fused
        if review or self._now - self._census.t >= _CENSUS_EVERY:
            people = tuple(someone.presence(self._map.trusted) for someone in self._people)
            self._census = Census(self._now, people, self.unmapped)
            fused.counted.append(len(fused.times))
        fused.times.append(self._now)
        fused.censuses.append(self._census)

    def _keep(self, someone: Someone, sample: Sample) -> None:
        self._samples.setdefault(someone.id, []).append(sample)
        self._fused.made_by.setdefault(someone.id, []).append(len(self._fused.times))

    def _add_camera(self, camera: str) -> Follower:
        if len(self._cameras) >= MAX_CAMERAS:
            quietest = min(self._cameras, key=lambda name: self._cameras[name].t)
            del self._cameras[quietest], self._levellers[quietest]
            self._calibration.forget(quietest)
        self._calibration.meet(camera)
        self._levellers[camera] = Leveller()
        return self._cameras.setdefault(camera, Follower())

    def _review(self) -> None:
        """Decide who is who, and learn where the cameras are."""
        t = self._reviewed = self._now
        for camera, follower in self._cameras.items():
            seen = [sighting.body for sighting in follower.present]
            if level := self._levellers[camera].see(follower.t, follower.floor, seen):
                self._map.level(camera, level, self._first)
        known = [sighting for camera in self._cameras.values() for sighting in camera.known]
        if len(self._owners) > len(known):
            self._owners = {one: self._owners[one] for one in known if one in self._owners}
        sightings = [sighting for sighting in known if t - sighting.t < _GONE]
        for sighting in sightings:
            sighting.watch_for_life()
        self._next_review = t + _REVIEW
        if len({sighting.camera for sighting in sightings}) < 2:
            self._assign([[sighting] for sighting in sightings])
        else:
            self._match(Snapshot.taken(sightings, t))

    def _match(self, now: Snapshot) -> None:
        t, sightings = self._now, now.sightings
        owners = [
            self._owners[sighting].id if sighting in self._owners else -row
            for row, sighting in enumerate(sightings)
        ]
        matches = self._matcher.match(t, now, owners, self._calibration.poses)
        self._assign([[sightings[row] for row in group] for group in matches.groups])
        for group in matches.groups:
            views = [sightings[row] for row in group]
            if len(group) > 1 and (someone := self._owners[views[0]]).sightings == views:
                self._matcher.settle_readings(now, group)
                someone.blender.reconsider(self._calibration.rotations)
                someone.weigh_views(t, now, group, matches)
                if checks := self._calibration.learn(t, now, group):
                    self._map.compare(t, checks)
        if not matches.sure and len(self._people) > 1:
            self._next_review = t + _REVIEW_IN_DOUBT
        elif matches.settled and not now.walking:
            self._next_review = t + _REVIEW_WHEN_SURE

    def _assign(self, groups: list[list[Sighting]]) -> None:
        for group in groups:
            if len(group) == 1:  # nothing shows any more whether the person has turned round
                mirrored = group[0].camera in self._calibration.mirrored
                group[0].reading = MIRRORED if mirrored else AS_SEEN
        if groups != [someone.sightings for someone in self._people]:
            self._regroup(groups)
        for someone in self._people:
            if len(someone.sightings) == 1:
                someone.stand_alone()

    def _regroup(self, groups: list[list[Sighting]]) -> None:
        """Give each group a number: if it can, the one whose samples it has mostly made."""
        claims: dict[tuple[int, Someone], float] = {}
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

    def _newcomer(self, group: list[Sighting]) -> Someone:
        """Somebody who was taken for another may be halfway through a gesture, so starts early."""
        best = max(group, key=lambda sighting: sighting.influence(self._now))
        someone = Someone(next(self._ids), Blender(self._weights))
        for t, body in best.history:
            if self._now - _CATCH_UP < t < best.t:
                someone.t, someone.pacer = t, best.camera
                past = replace(best, t=t, body=body)
                self._keep(someone, someone.blender.sample(past, []))
        return someone
