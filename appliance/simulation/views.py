"""Real movement, as simulated cameras around it would report it.

The errors' sizes follow the disagreement between two real Kinects; `scripts/benchmark
fusion_matching` prints both.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from appliance.core.geometry import body_frame
from appliance.core.skeleton import (
    INFERRED,
    JOINT_COUNT,
    OTHER_SIDE,
    Body,
    Floats,
    Frame,
    Ints,
    Joint,
    Track,
    resampled,
    unit,
)
from appliance.fusion.geometry import Pose

# For the trunk, the left and right arm, and the left and right leg. Errors are m along each axis.
_PART = np.repeat(np.arange(5), 4)
_SIDE = np.array([0, -1, 1, -0.3, 0.3])
_ERROR_HEAD_ON = np.array([0.008, 0.0115, 0.0115, 0.013, 0.013])
_ERROR_SIDE_ON = np.array([0.018, 0.03, 0.03, 0.035, 0.035])  # more, for a body seen from the side
_ERROR_FAR_SIDE = 0.03  # more again, for a limb behind the body
_SLIPS = 0.015, 0.04, 0.2  # likewise, the share of the time that a limb is tracked far off
_SLIP = 0.2
_ALONG_LIMB = np.concatenate([np.zeros(4), np.tile([0, 0.55, 0.9, 1], 4)])[:, None]
_SEEN_FROM_BEHIND = -0.25  # cosine beyond which a tracker takes the back for the front
_GUESS = 0.08  # m by which a hidden limb strays from where it was last seen
_SPELL = 2.0  # s
# One arm, the other, both, the legs, or everything.
_HIDDEN = np.array(
    [[0, 1, 0, 0, 0], [0, 0, 1, 0, 0], [0, 1, 1, 0, 0], [0, 0, 0, 1, 1], [1] * 5], bool
)


@dataclass(frozen=True, slots=True)
class Viewpoint:
    name: str
    degrees: float = 0.0  # around the person: 0 faces them, positive is to their right
    distance: float = 2.8
    height: float = 0.3  # above their hips
    fps: float | None = None  # None keeps the track's own times
    delay: float = 0.0  # s by which its frames arrive late
    occluded: float = 0.0  # share of the time
    errors: float = 1.0  # 1 is as large as between two real Kinects; 0 is a perfect tracker


def three_cameras(occluded: float = 0.0) -> list[Viewpoint]:
    """Front, left and right, each with its own rate and delay."""
    return [
        Viewpoint("front", 0, fps=30, occluded=occluded),
        Viewpoint("left", -45, height=0.8, fps=29, delay=0.02, occluded=occluded),
        Viewpoint("right", 45, height=0.5, fps=25, delay=0.04, occluded=occluded),
    ]


def camera_pose(track: Track, viewpoint: Viewpoint) -> Pose:
    """Where the camera stands in the track's frame."""
    hips = np.median(track.joints[:, Joint.HIP_CENTER], axis=0)
    behind = body_frame(track.joints)[1][:, 2].mean(axis=0)
    angle = np.arctan2(-behind[0], -behind[2]) - np.radians(viewpoint.degrees)
    away = viewpoint.distance * np.array([np.sin(angle), 0, np.cos(angle)])
    return Pose.looking(hips + away + [0, viewpoint.height, 0], hips)


def seen_from(
    track: Track, viewpoint: Viewpoint, rng: np.random.Generator, pose: Pose | None = None
) -> Track:
    """One camera's view, in its own frame. Hidden joints are guessed, and marked inferred."""
    t = track.t
    if viewpoint.fps is not None:
        t = np.arange(t[0], t[-1] + 1e-6, 1 / viewpoint.fps)
    state = track.state[np.searchsorted(track.t, t, "right") - 1]
    joints = (pose or camera_pose(track, viewpoint)).to_camera(resampled(track.t, track.joints, t))
    if viewpoint.errors:
        origin, basis = body_frame(joints)
        turn, _, facing = np.vecdot(basis, unit(origin)).T
        joints += viewpoint.errors * _errors(t, turn[:, None], rng)
        behind = facing < _SEEN_FROM_BEHIND
        joints[behind], state[behind] = joints[behind][:, OTHER_SIDE], state[behind][:, OTHER_SIDE]
    if viewpoint.occluded:
        spell = _spells(t, _SPELL, rng)
        kinds = _HIDDEN[rng.integers(len(_HIDDEN), size=spell[-1] + 1)]
        kinds[rng.random(len(kinds)) >= viewpoint.occluded] = False
        hidden = kinds[spell][:, _PART]
        last_seen = (joints - joints[:, :1])[np.searchsorted(spell, spell)]
        stray = _GUESS * _ALONG_LIMB * _wander(t, 5, rng)[:, _PART]
        joints[hidden] = (joints[:, :1] + last_seen + stray)[hidden]
        state[hidden] = np.minimum(state[hidden], INFERRED)
    return Track(track.person, t, joints.astype(np.float32), state)


def simulate(
    tracks: Sequence[Track], viewpoints: Sequence[Viewpoint], rng: np.random.Generator
) -> list[Frame]:
    """Every camera's frames in order of arrival. The cameras stand around the first track.

    The tracks share a frame and a clock. A body's id is its person plus 100 for the first camera,
    200 for the second, and so on. A wholly hidden body is lost, and returns with 10,000 more.
    """
    arrivals = []
    for number, viewpoint in enumerate(viewpoints, 1):
        pose = camera_pose(tracks[0], viewpoint)
        bodies: dict[float, list[Body]] = {}
        for track in tracks:
            view = seen_from(track, viewpoint, rng, pose)
            lost = view.state.max(axis=1) <= INFERRED
            ids = 100 * number + track.person + 10_000 * np.cumsum(lost & ~np.roll(lost, 1))
            for row, t in enumerate(view.t.tolist()):
                seen = bodies.setdefault(t, [])
                if not lost[row]:
                    seen.append(Body(int(ids[row]), view.joints[row], view.state[row]))
        arrivals += [
            (t + viewpoint.delay, Frame(t, viewpoint.name, tuple(seen)))
            for t, seen in bodies.items()
        ]
    return [frame for _, frame in sorted(arrivals, key=lambda arrival: arrival[0])]


def _errors(t: Floats, turn: Floats, rng: np.random.Generator) -> Floats:
    """(n, 20, 3), given the sine of the body's turn away from the camera."""
    side_on, far_side = turn**2, turn**2 * np.maximum(turn * _SIDE, 0)
    size = _ERROR_HEAD_ON + _ERROR_SIDE_ON * side_on + _ERROR_FAR_SIDE * far_side
    shape = 0.8 * _wander(t, 5, rng)[:, _PART] + 0.6 * _wander(t, JOINT_COUNT, rng)
    jitter = 0.08 * rng.standard_normal(shape.shape)

    spell = _spells(t, 0.6, rng)
    slipping = rng.random((spell[-1] + 1, 5))[spell] < (
        _SLIPS[0] + _SLIPS[1] * side_on + _SLIPS[2] * far_side
    )
    slips = _SLIP * rng.standard_normal((spell[-1] + 1, 5, 3))[spell] * slipping[..., None]
    errors: Floats = size[:, _PART, None] * (shape + jitter) + slips[:, _PART] * _ALONG_LIMB
    return errors


def _spells(t: Floats, seconds: float, rng: np.random.Generator) -> Ints:
    """Cuts the time into spells of equal length, and numbers each sample by its spell."""
    spells: Ints = ((t - t[0]) / seconds + rng.random()).astype(np.intp)
    return spells


def _wander(t: Floats, count: int, rng: np.random.Generator) -> Floats:
    """(n, count, 3) of unit variance: half is a fixed bias, half forgets itself in two seconds."""
    kept = np.exp(-(t[-1] - t[0] + 1e-3) / len(t) / 2)
    noise = rng.standard_normal((len(t), count, 3))
    noise[1:] *= np.sqrt(1 - kept**2)
    bias = rng.standard_normal((count, 3))
    wander: Floats = (lfilter([1], [1, -kept], noise, axis=0) + bias) / np.sqrt(2)
    return wander
