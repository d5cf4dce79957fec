"""Every body in view at one instant, in terms that do not depend on the camera."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.core.skeleton import Flags, Floats
from appliance.fusion.basis import body_frame, trust_in
from appliance.fusion.sightings import Sighting

_STRIDE = 0.3  # s over which movement is measured
_JITTER = 0.07  # m of a joint's movement that may be the tracker's alone
_FRESH = 0.1  # s
_STEADINESS = np.float32(0.1), np.float32(1)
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
    # On each body's own basis: its pose, its change in the last stride, and in the one before.
    vectors: Floats  # (3, n, 20, 3)
    trust: Floats  # (3, n, 20) in each of those
    travel: Floats  # (n,) m that the origin moved in the last stride
    clarity: Floats  # (n, 20) from the angle at which the camera sees the joint
    steadiness: Floats  # (n,): 1, or less for a body that leaps about or stands behind another
    same_camera: Flags  # (n, n)

    @classmethod
    def taken(cls, sightings: Sequence[Sighting], t: float) -> Self:
        n = len(sightings)
        samples = [one.earlier(strides * _STRIDE) for strides in range(3) for one in sightings]
        trusts = [trust_in(body.state.tobytes()) for _, body in samples]
        joints = np.array([body.joints for _, body in samples])
        origins, bases = body_frame(joints, np.array([trust.frame for trust in trusts]))
        vectors = ((joints - origins) @ bases.mT).reshape(3, n, -1, 3)
        trust = np.array([trust.overall for trust in trusts]).reshape(3, n, -1)

        spans = (later[0] - sooner[0] for later, sooner in zip(samples, samples[n:], strict=False))
        pace = np.array([_STRIDE / s if 0.1 < s < 1 else 0 for s in spans], np.float32)
        pace = pace.reshape(2, n, 1)
        motion = (vectors[:2] - vectors[1:]) * pace[..., None]
        vectors[1:] = motion * np.maximum(1 - _JITTER / (_lengths(motion) + 1e-6), 0)[..., None]
        trust[1:] = np.minimum(trust[:2], trust[1:]) * (pace > 0)

        origin, basis = origins[:n, 0], bases[:n]
        step = (origin - origins[n : 2 * n, 0]) * pace[0]
        ages = [t - sighting.t for sighting in sightings]
        lag = step * np.array([[min(age, _FRESH) / _STRIDE] for age in ages], np.float32)
        sound = [age < _FRESH and it.trunk >= 0.5 for age, it in zip(ages, trusts, strict=False)]
        travel = _lengths(step)

        # The sine of the turn away from the camera; positive when the right side is the far one.
        turn = (np.vecdot(basis[:, 0], origin) / (_lengths(origin) + 1e-6))[:, None]
        clarity = 1 / (1 + turn**2 * (3 + 12 * np.maximum(turn * _SIDE, 0)))
        same = np.array([[one.camera == other.camera for one in sightings] for other in sightings])
        steadiness = np.where((travel > _LEAP) | _shaded(origin, same), *_STEADINESS)
        return cls(
            sightings, origin, lag, basis, sound, vectors, trust, travel, clarity, steadiness, same
        )

    def at_rest(self, rows: Sequence[int]) -> bool:
        moved = max(np.abs(self.vectors[1:, rows]).max(), self.travel[rows].max())
        return bool(moved < _JITTER and self.trust[2, rows].any())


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
