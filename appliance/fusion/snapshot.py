"""Every body in view at one instant, in terms that do not depend on the camera."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from appliance.core.geometry import body_frame
from appliance.core.skeleton import Flags, Floats
from appliance.fusion.sightings import Sighting
from appliance.fusion.trust import trust_in

_STRIDE = 0.3  # s over which movement is measured
_SAMPLED = 0, 0.29, 0.14  # s back: its end, start and middle
_STEP_ENDS, _STEP_STARTS = np.array([[0, 2, 0], [1, 1, 2]])  # of the whole, and of each half
_UNEVEN = 4  # times the lesser half that a movement can be
_JITTER = 0.07  # m of a joint's movement that may be the tracker's alone
_ALIKE = 0.45  # correlation at which two movements count neither way
_LIMB_NOISE = 0.045  # m
_FRESH = 0.1  # s
_STEADINESS = np.float32(0.1), np.float32(1)
_WALKING = 0.1  # m in a stride
_LEAP = 0.7  # m in a stride: faster than anybody walks
_SHADOW = 0.4  # m to each side of a body, behind which trackers go wrong
_SIDE = np.repeat(np.array([0, -1, 1, -0.5, 0.5], np.float32), 4)  # of the body, for each joint


@dataclass(frozen=True, slots=True, eq=False)
class Snapshot:
    sightings: Sequence[Sighting]
    origin: Floats  # (n, 3) in each one's camera
    drift: Floats  # (n, 3) likewise: how far it will have come since its camera last looked
    basis: Floats  # (n, 3, 3) likewise
    sound: list[bool]  # whether the basis is fresh and rests on tracked joints
    vectors: (
        Floats  # (2, n, 20, 3) on each body's own basis: its pose, and its last stride's change
    )
    trust: Floats  # (2, n, 20) in each of those
    moved: Floats  # (n, 20) m that each joint surely moved in that stride
    travel: Floats  # (n,) m that the origin moved in the last stride
    clarity: Floats  # (n, 20) from the angle at which the camera sees the joint
    steadiness: Floats  # (n,): 1, or less for a body that leaps about or stands behind another
    same_camera: Flags  # (n, n)

    @classmethod
    def taken(cls, sightings: Sequence[Sighting], t: float) -> Self:
        n = len(sightings)
        samples = [one.earlier(back) for back in _SAMPLED for one in sightings]
        trusts = [trust_in(body.state.tobytes()) for _, body in samples]
        joints = np.array([body.joints for _, body in samples])
        origins, bases = body_frame(joints, np.array([trust.frame for trust in trusts]))
        vectors = ((joints - origins) @ bases.mT).reshape(3, n, -1, 3)
        trust = np.array([trust.overall for trust in trusts]).reshape(3, n, -1)

        times = [t for t, _ in samples]
        pace = np.array([[_pace(*times[row::n])] for row in range(n)], np.float32)
        # A tracker's slip is one jump. A limb's movement shows in both halves of the stride.
        steps = vectors[_STEP_ENDS] - vectors[_STEP_STARTS]
        whole, first, second = _lengths(steps)
        steady = np.minimum(whole, _UNEVEN * np.minimum(first, second))
        moved = np.maximum(steady * pace - _JITTER, 0)
        vectors[1] = steps[0] * (moved / (whole + 1e-6))[..., None]
        trust[1] = trust.min(0) * (pace > 0)

        origin, basis = origins[:n, 0], bases[:n]
        step = (origin - origins[n : 2 * n, 0]) * pace
        ages = [t - sighting.t for sighting in sightings]
        drift = step * np.array([[min(age, _FRESH) / _STRIDE] for age in ages], np.float32)
        sound = [age < _FRESH and it.trunk >= 0.5 for age, it in zip(ages, trusts, strict=False)]
        travel = _lengths(step)

        # The sine of the turn away from the camera; positive when the right side is the far one.
        turn = (np.vecdot(basis[:, 0], origin) / (_lengths(origin) + 1e-6))[:, None]
        clarity = 1 / (1 + turn**2 * (3 + 12 * np.maximum(turn * _SIDE, 0)))
        same = np.array([[one.camera == other.camera for one in sightings] for other in sightings])
        steadiness = np.where((travel > _LEAP) | _shaded(origin, same), *_STEADINESS)
        return cls(
            sightings, origin, drift, basis, sound, vectors[:2], trust[:2], moved * trust[1],
            travel, clarity, steadiness, same,
        )  # fmt: skip

    @property
    def walking(self) -> bool:
        return bool(self.travel.max() > _WALKING)


def likeness(shared: Floats, energy: Floats, enough: float | Floats = _ALIKE) -> Floats:
    """Positive for two movements that are alike, and zero if there was none.

    Takes means over the joints of 2 a·b, and of |a|² + |b|².
    """
    alike: Floats = (shared - enough * energy) / (energy + 4 * _LIMB_NOISE**2)
    return alike


def _pace(end: float, start: float, middle: float) -> float:
    """Scales a change to one stride's; zero if the frames are too few to show a movement."""
    return _STRIDE / (end - start) if end - 1 < start < middle < end else 0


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
