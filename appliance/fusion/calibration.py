"""Where the cameras are from each other, learned from people who walk where two of them can see."""

import itertools
import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from appliance.core.skeleton import OTHER_SIDE, Floats, Joint, unit
from appliance.fusion.geometry import UP, Pose
from appliance.fusion.snapshot import Snapshot

# Midpoints of left and right, so that a view with the sides swapped gives the same points.
_LANDMARKS = np.array([Joint.HEAD, Joint.SHOULDER_LEFT, Joint.SPINE, Joint.HIP_LEFT])
_STEP = 0.1  # m walked between samples: someone at a desk must not crowd out the rest
_KEPT = 200  # samples
_CHECK_EVERY = 8  # samples
_MIN_SPREAD = 0.2  # m, the standard deviation of the places walked
_MAX_ERROR = 0.12  # m, median; above it the cameras saw different people
_MOVED_ERROR = 0.1  # m more than usual, in each of the latest samples
_OUTLIER = 0.05  # m at which a point has half the weight
_WORTH_CHANGING = 0.85  # of the old error
_ORIGIN = Pose(np.eye(3), np.zeros(3))

Pair = tuple[str, str]  # of cameras, in order of name


@dataclass(frozen=True, slots=True, eq=False)
class Check:
    """A walker's latest steps, as two cameras saw them."""

    pair: Pair
    samples: Floats  # (n, 2, 4, 3)
    refitted: bool  # they have given the pair a new pose

    def errors(self, pose: Pose) -> Floats:
        """How far apart they lie if that is the second camera's pose, seen from the first."""
        return _errors(pose, self.samples)


@dataclass(slots=True, eq=False)
class _Link:
    """What is known of two cameras."""

    pose: Pose | None = None  # of the second, seen from the first
    up: Floats = field(default_factory=lambda: UP)  # as the first sees it
    confirmed: float = -math.inf
    samples: deque[Floats] = field(default_factory=lambda: deque(maxlen=_KEPT))  # (2, 4, 3)
    error: float = _MAX_ERROR / 2  # as it was when last fitted
    unfitted: int = 0

    def add(self, t: float, sample: Floats) -> Floats | None:
        """Now and then it holds the pose against the latest samples, and returns them."""
        self.samples.append(sample)
        self.unfitted += 1
        if self.unfitted % _CHECK_EVERY:
            return None
        latest = np.array([self.samples[-back] for back in range(_CHECK_EVERY, 0, -1)])
        if self.pose is not None and _errors(self.pose, latest).min() > self.error + _MOVED_ERROR:
            self.pose, self.samples = None, deque(latest, _KEPT)
        if self.pose is None or self.unfitted >= len(self.samples) / 3:
            self._refit(t)
        return latest

    def _refit(self, t: float) -> None:
        self.unfitted = 0
        points = np.array(self.samples, float)
        if points[:, 0, 1].var(0).sum() < _MIN_SPREAD**2:
            return
        old_error = math.inf if self.pose is None else np.median(_errors(self.pose, points))
        # A stored pose may rest on a far longer walk than this one has been so far.
        margin = 0.0 if self.confirmed > -math.inf else _MAX_ERROR / 2
        pose, error = _fit(points)
        if error < min(_MAX_ERROR, _WORTH_CHANGING * old_error - margin):
            self.pose, self.error, self.confirmed = pose, error, t
            self.up = unit((points[:, 0, 0] - points[:, 0, -1]).mean(0))


class Calibration:
    """`poses` places the largest set of cameras that are linked by what they have seen together.

    `mirrored` names those of them whose picture is the mirror image of the majority's.
    """

    def __init__(self, poses: Mapping[str, Pose]) -> None:
        self._adopt(dict(poses))
        self._heard: list[str] = []
        self._links: dict[Pair, _Link] = {}
        for first, second in itertools.combinations(sorted(self.poses), 2):
            relative = self.poses[first].inverse().carrying(self.poses[second])
            self._links[first, second] = _Link(relative, self.poses[first].rotation[1])

    def pairs(self) -> list[Pair]:
        """Those whose pose is known, the most recently confirmed first."""
        known = [pair for pair, link in self._links.items() if link.pose]
        return sorted(known, key=lambda pair: -self._links[pair].confirmed)

    def seen_from(self, camera: str, other: str) -> Pose:
        """The other's pose, for one of `pairs`."""
        pose = self._links[min(camera, other), max(camera, other)].pose
        assert pose
        return pose if camera < other else pose.inverse()

    def meet(self, camera: str) -> None:
        self._heard.append(camera)
        if camera not in self.poses:
            self._adopt(self._placed())

    def unlink(self, camera: str) -> None:
        """For a camera that has been moved."""
        self._links = {pair: link for pair, link in self._links.items() if camera not in pair}
        self._adopt(self._placed())

    def forget(self, camera: str) -> None:
        self._heard.remove(camera)
        self.unlink(camera)

    def learn(self, t: float, now: Snapshot, rows: Sequence[int]) -> list[Check]:
        """From one person's views."""
        walking = [
            row
            for row in rows
            if now.sound[row] and now.steadiness[row] == 1 and now.travel[row] > _STEP / 2
            if not now.sightings[row].lag
        ]
        if len(walking) < 2:
            return []
        views = [now.sightings[row] for row in walking]
        joints = np.array([view.body.joints for view in views])
        joints += now.drift[walking, None]
        points = (joints[:, _LANDMARKS] + joints[:, OTHER_SIDE[_LANDMARKS]]) / 2
        usable = now.trust[0, walking][:, _LANDMARKS] > 0
        checks, changed = [], False
        cameras = sorted((view.camera, i) for i, view in enumerate(views))
        for (first, a), (second, b) in itertools.combinations(cameras, 2):
            link = self._links.setdefault((first, second), _Link())
            if not link.samples or math.dist(link.samples[-1][0, 1], points[a, 1]) > _STEP:
                # In seated mode the shoulders stand in for the lower points.
                sample = np.where(
                    (usable[a] & usable[b])[:, None], points[[a, b]], points[[a, b], 1:2]
                )
                before = link.pose
                if (steps := link.add(t, sample)) is not None:
                    changed |= link.pose is not before
                    checks.append(Check((first, second), steps, link.pose not in (before, None)))
        if changed:
            self._adopt(self._placed())
        return checks

    def _adopt(self, poses: dict[str, Pose]) -> None:
        self.poses = poses
        reflected = {camera for camera, pose in poses.items() if np.linalg.det(pose.rotation) < 0}
        self.rotations = {
            camera: pose.rotation.astype(np.float32)
            for camera, pose in poses.items()
            if camera not in reflected
        }
        fewer = min(reflected, poses.keys() - reflected, key=len)
        self.mirrored = fewer if 2 * len(fewer) < len(poses) else set()

    def _placed(self) -> dict[str, Pose]:
        """Joins cameras by the most recently confirmed links. With none, one camera is the room."""
        groups: dict[str, dict[str, Pose]] = {}
        for first, second in self.pairs():
            if second in groups.get(first, ()):
                continue
            group = groups.setdefault(first, {first: Pose.levelled(self._links[first, second].up)})
            joining = groups.get(second, {second: _ORIGIN})
            shift = group[first].carrying(self.seen_from(first, second))
            shift = shift.carrying(joining[second].inverse())
            for camera, pose in joining.items():
                group[camera], groups[camera] = shift.carrying(pose), group
        alone = {min(self._heard, default=""): _ORIGIN}
        largest = max([*groups.values(), alone], key=lambda group: len(group.keys() & self._heard))
        # The first camera by name stands at the origin and looks along z.
        root = largest[min(largest)]
        shift = Pose.levelled(root.rotation[1]).carrying(root.inverse())
        return {camera: shift.carrying(largest[camera]) for camera in sorted(largest)}


def _errors(pose: Pose, points: Floats) -> Floats:
    """(n,): each sample's mean distance between the two cameras' points."""
    errors: Floats = np.linalg.norm(pose.to_room(points[:, 1]) - points[:, 0], axis=2).mean(1)
    return errors


def _fit(points: Floats) -> tuple[Pose, float]:
    """The pose that the samples agree on, and its median error."""
    room, seen = points[:, 0].reshape(-1, 3), points[:, 1].reshape(-1, 3)
    fits = []
    for mirrored in (False, True):
        weights = np.ones(len(room))
        for _ in range(3):
            pose = Pose.fitted(seen, room, weights, mirrored)
            apart = pose.to_room(seen) - room
            weights = 1 / (_OUTLIER**2 + np.vecdot(apart, apart))
        fits.append((pose, float(np.median(_errors(pose, points)))))
    # A walk along a line fits a mirrored camera just as well, and those are rare.
    return fits[1] if fits[1][1] < fits[0][1] / 2 else fits[0]
