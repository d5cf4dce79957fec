"""Every body in view at one instant, in terms that do not depend on the camera."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.fusion.basis import body_frame, trust_in
from appliance.fusion.sightings import Sighting
from appliance.skeleton import Flags, Floats

_STRIDE = 0.3  # s over which movement is measured
_JITTER = 0.07  # m of a joint's movement that may be the tracker's alone
_LEAP = 0.7  # m in a stride: faster than anybody walks
_SHADOW = 0.4  # m to each side of a body, behind which trackers go wrong
_SIDE = np.repeat(np.array([0, -1, 1, -0.5, 0.5], np.float32), 4)  # of the body, for each joint


@dataclass(frozen=True, slots=True, eq=False)
class Snapshot:
    sightings: Sequence[Sighting]
    origin: Floats  # (n, 3) in each one's camera
    lag: Floats  # (n, 3) likewise: how far it will have come since its camera last looked
    basis: Floats  # (n, 3, 3) likewise
    sound: list[bool]  # whether the basis is fresh and rests on tracked joints
    pose: Floats  # (n, 20, 3) on each body's own basis
    motion: Floats  # (n, 20, 3): how the pose has just changed, less jitter
    travel: Floats  # (n,) m that the origin has just moved
    trust: Floats  # (n, 20) in the pose
    motion_trust: Floats  # (n, 20)
    clarity: Floats  # (n, 20) from the angle at which the camera sees the joint
    steadiness: Floats  # (n,): 1, or less for a body that leaps about or stands behind another
    same_camera: Flags  # (n, n)

    @classmethod
    def taken(cls, sightings: Sequence[Sighting], t: float) -> Self:
        n = len(sightings)
        past = [sighting.earlier(_STRIDE) for sighting in sightings]
        bodies = [sighting.body for sighting in sightings] + [body for _, body in past]
        trusts = [trust_in(body.state.tobytes()) for body in bodies]
        joints = np.array([body.joints for body in bodies])
        origin, basis = body_frame(joints, np.array([trust.frame for trust in trusts]))
        pose = (joints - origin) @ basis.mT
        trust = np.array([trust.joints * trust.trunk for trust in trusts])

        spans = [sighting.t - then for sighting, (then, _) in zip(sightings, past, strict=True)]
        pace = np.array([[_STRIDE / s if 0.1 < s < 1 else 0] for s in spans], np.float32)
        step = (origin[:n, 0] - origin[n:, 0]) * pace
        travel = _lengths(step)
        motion = (pose[:n] - pose[n:]) * pace[:, None]

        # The sine of the turn away from the camera; positive when the right side is the far one.
        place = origin[:n, 0]
        turn = np.vecdot(basis[:n, 0], place) / (_lengths(place) + 1e-6)
        turn = turn[:, None]
        clarity = 1 / (1 + turn**2 * (3 + 12 * np.maximum(turn * _SIDE, 0)))
        cameras = np.array([sighting.camera for sighting in sightings])
        same_camera = cameras[:, None] == cameras
        doubtful = (travel > _LEAP) | _shaded(place, same_camera)
        return cls(
            sightings,
            place,
            step * np.array([[min(t - one.t, 0.1) / _STRIDE] for one in sightings], np.float32),
            basis[:n],
            [
                t - one.t < 0.1 and trust.trunk >= 0.5
                for one, trust in zip(sightings, trusts, strict=False)
            ],
            pose[:n],
            motion * np.maximum(1 - _JITTER / (_lengths(motion) + 1e-6), 0)[..., None],
            travel,
            trust[:n],
            np.minimum(trust[:n], trust[n:]) * (pace > 0),
            clarity,
            np.where(doubtful, np.float32(0.1), np.float32(1)),
            same_camera,
        )


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt(np.vecdot(vectors, vectors))
    return lengths


def _shaded(places: Floats, same_camera: Flags) -> Flags:
    if np.count_nonzero(same_camera) == len(places):
        return np.zeros(len(places), bool)
    depth = np.maximum(places[:, 2], 0.1)
    aside = places[:, 0] - (places[:, 0] / depth)[:, None] * depth
    shaded: Flags = (same_camera & (depth < depth[:, None]) & (np.abs(aside) < _SHADOW)).any(1)
    return shaded
