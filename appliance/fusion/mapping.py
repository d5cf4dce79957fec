"""Where the cameras stand in the room, whose coordinates stay put whatever becomes of them.

Poses here have the cameras' order of axes: x, height above the floor, and the room's y.
"""

import math
from collections.abc import Collection, Iterable

import numpy as np

from appliance.fusion.calibration import Calibration, Check, Pair
from appliance.fusion.geometry import Pose
from appliance.fusion.level import Level
from appliance.fusion.sightings import MAX_CAMERAS
from appliance.fusion.stored import StoredPose, StoredRoom

_DISAGREE = 0.2  # m between two cameras' places for a walker, at every one of several steps
_AGREE = 0.15
_REFINES = 0.3  # m by which a pair's new fit may differ from the map, and be taken as a better one
_AFRESH = "map the room afresh and check its zones and the places of its devices"


class RoomMap:
    """A camera that is added or knocked is placed from those that have stayed where they were."""

    def __init__(self, calibration: Calibration, stored: StoredRoom | None = None) -> None:
        stored = stored or StoredRoom({}, 0, {}, [], [])
        self._calibration = calibration
        self._poses = {camera: pose.pose() for camera, pose in stored.cameras.items()}
        self._rank = stored.rank
        self._levels = stored.levels  # each camera's own best, as it stood when it was placed
        self._tilted = set(stored.tilted)  # their levels have changed since
        self._disputes = dict.fromkeys(stored.disputes, -math.inf)  # and when each began
        self._agreed: dict[Pair, float] = {}
        self.trusted: dict[str, Pose] = {}
        self._settle()

    def stored(self) -> StoredRoom | None:
        if not self._rank:
            return None
        cameras = {camera: StoredPose.of(pose) for camera, pose in self._poses.items()}
        return StoredRoom(
            cameras, self._rank, self._levels, sorted(self._tilted), sorted(self._disputes)
        )

    def problem(self, first_camera: str, sending: Collection[str], occupied: bool) -> str | None:
        """Cause and remedy, if nobody can be given a position."""
        if self._disputes:
            one, other = min(self._disputes)
            return (
                f'camera "{one}" or "{other}" has been moved, and nothing shows which; put it back '
                f"and walk where both can see, or {_AFRESH}"
            )
        if not self.trusted.keys().isdisjoint(sending):
            return None
        if tilted := self._tilted.intersection(sending):
            return (
                f'camera "{min(tilted)}" has been tilted or moved since the room was mapped; '
                f"put it back, or {_AFRESH}"
            )
        if not occupied:
            return None
        if self._rank:
            return (
                f"no camera that is on the map ({_names(self._poses)}) is sending; bring one back "
                f"under its old name, or {_AFRESH}"
            )
        return (
            f'the room is mapped from its first camera, "{first_camera}", which has seen nobody '
            "yet; stand where it can see you, or put another camera first in the config"
        )

    def level(self, camera: str, level: Level, first_camera: str) -> None:
        """Take a camera's latest estimate of its level."""
        if not self._rank:
            up = self._calibration.poses.get(first_camera, Pose(np.eye(3), np.zeros(3))).rotation[1]
            self._poses = {first_camera: Pose.levelled(up)}
            self._settle()
        if camera not in self._poses:
            return
        known = self._levels.get(camera)
        moved = known and level.contradicts(known)
        if moved and camera not in self._tilted:
            self._tilted.add(camera)
            self._calibration.unlink(camera)
        elif moved is False:
            self._tilted.discard(camera)
        if camera not in self._tilted:
            if known is None or level.rank > known.rank:
                self._levels[camera] = level
            if level.rank > self._rank and not self._disputes:
                self._stand_on(camera, level)
        self._settle()

    def compare(self, t: float, checks: Iterable[Check]) -> None:
        """Hold the map against a walker's latest steps, as pairs of cameras saw them."""
        for check in checks:
            one, other = pair = check.pair
            if not all(camera in self._poses and camera not in self._tilted for camera in pair):
                continue
            errors = check.errors(self._poses[one].inverse().carrying(self._poses[other]))
            if errors.min() > _DISAGREE:
                self._disputes.setdefault(pair, t)
            elif max(np.median(errors), errors[-1]) < _AGREE:
                self._disputes.pop(pair, None)
                self._agreed[pair] = t
            if check.refitted and not self._disputes and np.median(errors) < _REFINES:
                del self._poses[max(pair, key=list(self._poses).index)]  # to be placed by that fit
                self._extend([pair])
        self._settle()

    def _settle(self) -> None:
        for pair, since in list(self._disputes.items()):
            vouched = {c for agreed, t in self._agreed.items() if t >= since for c in agreed}
            if len(moved := set(pair) - vouched) == 1:
                self._drop(*moved)
                self._calibration.unlink(*moved)
        self._disputes = {
            pair: since
            for pair, since in self._disputes.items()
            if self._tilted.isdisjoint(pair) and self._poses.keys() >= set(pair)
        }
        while not self._disputes and self._extend(self._calibration.pairs()):
            pass
        usable = self._rank and not self._disputes
        self.trusted = {c: p for c, p in self._poses.items() if usable and c not in self._tilted}

    def _extend(self, pairs: Iterable[Pair]) -> bool:
        """Place one more camera from a trusted one. Returns whether that could be done."""
        for pair in pairs:
            anchors = [c for c in pair if c in self._poses and c not in self._tilted]
            if len(anchors) == 1 and len(self._poses) < 10 * MAX_CAMERAS:
                (camera,) = set(pair) - set(anchors)
                seen = self._calibration.seen_from(anchors[0], camera)
                self._drop(camera)
                self._poses[camera] = self._poses[anchors[0]].carrying(seen)
                return True
        return False

    def _drop(self, camera: str) -> None:
        self._poses.pop(camera, None)
        self._levels.pop(camera, None)
        self._tilted.discard(camera)
        self._agreed = {pair: t for pair, t in self._agreed.items() if camera not in pair}

    def _stand_on(self, camera: str, level: Level) -> None:
        """Tilt the room about its earliest camera, which moves places on the floor very little."""
        pose, pivot = self._poses[camera], next(iter(self._poses.values())).position
        tilt = Pose.levelled(pose.rotation @ level.up).rotation
        shift = pivot - tilt @ pivot
        shift[1] = level.height - tilt[1] @ pose.position
        self._poses = {c: Pose(tilt, shift).carrying(p) for c, p in self._poses.items()}
        self._rank = level.rank


def _names(cameras: Iterable[str]) -> str:
    return ", ".join(f'"{camera}"' for camera in cameras)
