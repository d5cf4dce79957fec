"""Where the cameras are, learned from people who walk where two of them can see."""

import itertools
import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import OTHER_SIDE, Floats, Joint, unit
from appliance.fusion.geometry import UP, Pose, nearest_rotation
from appliance.fusion.sightings import MAX_CAMERAS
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
_Metres = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]
_Vector = tuple[_Metres, _Metres, _Metres]


class _StoredPose(msgspec.Struct):
    position: _Vector
    rotation: tuple[_Vector, _Vector, _Vector]


class _Stored(msgspec.Struct):
    poses: Literal[1]
    cameras: Annotated[dict[str, _StoredPose], msgspec.Meta(max_length=10 * MAX_CAMERAS)]


@dataclass(slots=True, eq=False)
class _Link:
    """What is known of two cameras."""

    pose: Pose | None = None  # of the second, seen from the first
    up: Floats = field(default_factory=lambda: UP)  # as the first sees it
    confirmed: float = -math.inf
    samples: deque[Floats] = field(default_factory=lambda: deque(maxlen=_KEPT))  # (2, 4, 3)
    error: float = _MAX_ERROR / 2  # as it was when last fitted
    unfitted: int = 0

    def add(self, t: float, sample: Floats) -> bool:
        """Returns whether the pose has changed."""
        self.samples.append(sample)
        self.unfitted += 1
        if self.unfitted % _CHECK_EVERY:
            return False
        before = self.pose
        latest = np.array([self.samples[-back] for back in range(_CHECK_EVERY, 0, -1)])
        if before is not None and _errors(before, latest).min() > self.error + _MOVED_ERROR:
            self.pose, self.samples = None, deque(latest, _KEPT)
        if self.pose is None or self.unfitted >= len(self.samples) / 3:
            self._refit(t)
        return self.pose is not before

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

    def __init__(self, stored: Mapping[str, Any] | None = None) -> None:
        self._adopt({} if stored is None else _parsed(stored))
        self._heard: list[str] = []
        self._links: dict[tuple[str, str], _Link] = {}
        for first, second in itertools.combinations(sorted(self.poses), 2):
            relative = self.poses[first].inverse().carrying(self.poses[second])
            self._links[first, second] = _Link(relative, self.poses[first].rotation[1])

    def stored(self) -> dict[str, Any]:
        cameras = {
            camera: {
                "position": pose.position.round(4).tolist(),
                "rotation": pose.rotation.round(6).tolist(),
            }
            for camera, pose in self.poses.items()
        }
        return {"poses": 1, "cameras": cameras}

    def meet(self, camera: str) -> None:
        self._heard.append(camera)
        if camera not in self.poses:
            self._adopt(self._placed())

    def forget(self, camera: str) -> None:
        self._links = {pair: link for pair, link in self._links.items() if camera not in pair}
        self._heard.remove(camera)
        self.poses.pop(camera, None)

    def learn(self, t: float, now: Snapshot, rows: Sequence[int]) -> None:
        """From one person's views."""
        walking = [
            row
            for row in rows
            if now.sound[row] and now.steadiness[row] == 1 and now.travel[row] > _STEP / 2
        ]
        if len(walking) < 2:
            return
        joints = np.array([now.sightings[row].body.joints for row in walking])
        joints += now.lag[walking, None]
        points = (joints[:, _LANDMARKS] + joints[:, OTHER_SIDE[_LANDMARKS]]) / 2
        usable = now.trust[0, walking][:, _LANDMARKS] > 0
        changed = False
        cameras = sorted((now.sightings[row].camera, i) for i, row in enumerate(walking))
        for (first, a), (second, b) in itertools.combinations(cameras, 2):
            link = self._links.setdefault((first, second), _Link())
            if not link.samples or math.dist(link.samples[-1][0, 1], points[a, 1]) > _STEP:
                # In seated mode the shoulders stand in for the lower points.
                sample = np.where(
                    (usable[a] & usable[b])[:, None], points[[a, b]], points[[a, b], 1:2]
                )
                changed |= link.add(t, sample)
        if changed:
            self._adopt(self._placed())

    def _adopt(self, poses: dict[str, Pose]) -> None:
        self.poses = poses
        reflected = {camera for camera, pose in poses.items() if np.linalg.det(pose.rotation) < 0}
        fewer = min(reflected, poses.keys() - reflected, key=len)
        self.mirrored = fewer if 2 * len(fewer) < len(poses) else set()

    def _placed(self) -> dict[str, Pose]:
        """Joins cameras by the most recently confirmed links. With none, one camera is the room."""
        groups: dict[str, dict[str, Pose]] = {}
        for (first, second), link in sorted(self._links.items(), key=lambda i: -i[1].confirmed):
            if link.pose is None or second in groups.get(first, ()):
                continue
            group = groups.setdefault(first, {first: _levelled(link.up)})
            joining = groups.get(second, {second: _ORIGIN})
            shift = group[first].carrying(link.pose).carrying(joining[second].inverse())
            for camera, pose in joining.items():
                group[camera], groups[camera] = shift.carrying(pose), group
        alone = {min(self._heard): _ORIGIN}
        largest = max([*groups.values(), alone], key=lambda group: len(group.keys() & self._heard))
        # The first camera by name stands at the origin and looks along z, so the map stays put.
        root = largest[min(largest)]
        shift = _levelled(root.rotation[1]).carrying(root.inverse())
        return {camera: shift.carrying(largest[camera]) for camera in sorted(largest)}


def _levelled(up: Floats) -> Pose:
    return Pose(nearest_rotation(np.eye(3) + 1000 * np.outer(UP, up)), np.zeros(3))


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


def _parsed(stored: Mapping[str, Any]) -> dict[str, Pose]:
    remedy = "delete them, and they are learned again as someone walks about"
    try:
        cameras = msgspec.convert(stored, _Stored).cameras
    except msgspec.ValidationError as error:
        raise ApplianceError(
            f"the stored camera positions are damaged or from a later release ({error}); {remedy}"
        ) from None
    poses = {name: Pose(np.array(c.rotation), np.array(c.position)) for name, c in cameras.items()}
    for camera, pose in poses.items():
        if not np.allclose(pose.rotation @ pose.rotation.T, np.eye(3), atol=0.01):
            raise ApplianceError(f'the stored rotation of camera "{camera}" is damaged; {remedy}')
    return poses
