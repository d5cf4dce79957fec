"""Real movement, as simulated cameras around it would report it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from appliance.fusion.basis import body_frame
from appliance.fusion.geometry import Pose
from appliance.skeleton import INFERRED, Body, Flags, Floats, Frame, Joint, Track, resampled

_LIMB = np.array([0.015, 0.025, 0.03, 0.035])
_ERROR = np.concatenate([[0.01] * 4, *[_LIMB] * 4])[:, None]  # m along each axis, seen head-on
_HIDDEN_PARTS = (slice(4, 8), slice(8, 12), slice(4, 12), slice(12, 20), slice(4, 20))


@dataclass(frozen=True, slots=True)
class Viewpoint:
    name: str
    degrees: float = 0.0  # around the person: 0 faces them, positive is to their right
    distance: float = 2.8
    height: float = 0.3  # above their hips
    fps: float | None = None  # None keeps the track's own times
    delay: float = 0.0  # s by which its frames arrive late
    occluded: float = 0.0  # share of the time
    errors: float = 1.0  # 1 is as large as between two real Kinects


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
    for spell in _spells(t, viewpoint.occluded, rng):
        part = _HIDDEN_PARTS[rng.integers(len(_HIDDEN_PARTS))]
        rows = np.flatnonzero(spell)
        held = joints[rows[0], part] - joints[rows[0], :1]
        joints[rows, part] = joints[rows, :1] + held
        state[rows, part] = INFERRED
    joints += viewpoint.errors * _ERROR * _wander(t, rng)
    return Track(track.person, t, joints.astype(np.float32), state)


def simulate(
    tracks: Sequence[Track], viewpoints: Sequence[Viewpoint], rng: np.random.Generator
) -> list[Frame]:
    """Every camera's frames in order of arrival. The cameras stand around the first track.

    The tracks share a frame and a clock. A body's id is its person plus 100 for the first camera,
    200 for the second, and so on.
    """
    arrivals = []
    for number, viewpoint in enumerate(viewpoints, 1):
        pose = camera_pose(tracks[0], viewpoint)
        bodies: dict[float, list[Body]] = {}
        for track in tracks:
            view = seen_from(track, viewpoint, rng, pose)
            for t, joints, state in zip(view.t.tolist(), view.joints, view.state, strict=True):
                bodies.setdefault(t, []).append(Body(100 * number + track.person, joints, state))
        arrivals += [
            (t + viewpoint.delay, Frame(t, viewpoint.name, tuple(seen)))
            for t, seen in bodies.items()
        ]
    return [frame for _, frame in sorted(arrivals, key=lambda arrival: arrival[0])]


def _spells(t: Floats, share: float, rng: np.random.Generator) -> list[Flags]:
    """Spells of about two seconds that together cover `share` of the time."""
    starts = np.arange(t[0] - rng.uniform(0, 2), t[-1], 2.0)
    spells = ((t >= start) & (t < start + 2) for start in starts if rng.random() < share)
    return [spell for spell in spells if spell.any()]


def _wander(t: Floats, rng: np.random.Generator) -> Floats:
    """(n, 20, 3) of unit variance that forgets itself in about a second."""
    kept = np.exp(-(t[-1] - t[0] + 1e-3) / len(t))
    noise = rng.standard_normal((len(t), 20, 3))
    noise[1:] *= np.sqrt(1 - kept**2)
    wander: Floats = lfilter([1], [1, -kept], noise, axis=0)
    return wander
