"""Keyframes, and the style in which one person plays them."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from appliance.core.skeleton import OTHER_SIDE, Floats
from appliance.simulation.figure.kinematics import CHANNEL_COUNT, CHANNELS, joints_of

T = TypeVar("T")
Arm = tuple[float, ...]
Target = float | Sequence[float]

FPS = 30
_SEAT_DROP = 0.43
FOOT_DOWN = (0.0, 0.0, 0.0)
_MIRROR = np.array([-1, 1, 1], np.float32)

# How far each channel drifts while someone believes that they are still.
_DRIFT = np.array([*[0.008] * 4, *[0.04] * 4] * 2 + [0.002] * 6 + [0.012] * 2 + [0] + [0.02] * 5)


def arm(
    out: float,
    up: float,
    forward: float,
    flare: float = 0.4,
    elbow: Sequence[float] | None = None,
    wrist: float = 0.0,
) -> Arm:
    """A hand's place from its shoulder. The elbow hangs, flared outward, unless it is placed."""
    reach = math.hypot(out, up, forward)
    if elbow is None:
        elbow = (flare, -1.0, 0.7 * up / reach - 0.15)
    length = math.hypot(*elbow)
    return (out, up, forward, reach, *(part / length for part in elbow), wrist)


def aimed(outward: float, rise: float, reach: float, flare: float = 0.4) -> Arm:
    """A hand by its bearing from straight ahead and its rise above level, in radians."""
    level = reach * math.cos(rise)
    return arm(level * math.sin(outward), reach * math.sin(rise), level * math.cos(outward), flare)


HANGING = arm(0.06, -0.555, 0.08)
ON_HIP = arm(0.03, -0.36, 0.05, flare=3)
FOLDED = arm(-0.27, -0.2, 0.16, flare=0.6)
CLASPED = arm(-0.13, -0.46, 0.17, flare=0.8)
IN_POCKET = arm(0.0, -0.49, 0.06, flare=1.2)
HOLDING = arm(-0.06, -0.27, 0.28)
_HALFWAY = arm(0.07, -0.02, 0.33, flare=0.6)  # between a low hand and a high one
NAPE = arm(-0.11, 0.22, -0.08, elbow=(1, 0.3, 0.3))
GUARD = arm(-0.05, 0.02, 0.22, flare=0.3)
ON_DESK = arm(-0.04, -0.29, 0.36)
ON_LAP = arm(-0.04, -0.41, 0.27)
ON_ARMREST = arm(0.11, -0.31, 0.27)
_STANDING_RESTS = (*[HANGING] * 8, ON_HIP, FOLDED, CLASPED, IN_POCKET, HOLDING)
_SEATED_RESTS = (ON_LAP, ON_LAP, ON_DESK, ON_DESK, ON_DESK, ON_ARMREST, FOLDED, HANGING)


class Actor:
    """Plays right-handed moves. With no `rng`, every choice falls to its plain value.

    A movement is a sum of smooth steps, each from one keyframe to the next. Steps that overlap
    round the corner between them, as people do.
    """

    def __init__(self, rng: np.random.Generator | None, seated: bool) -> None:
        self.rng, self.seated = rng, seated
        self.t = 0.0
        self.stroke_end = 0.0
        self.left_handed = self.chance(0.4)
        self.fluent = self.chance(0.5)  # runs lead-in, stroke and return together
        self._pace = self.pick(1, 0.78, 1.35)
        self._flow = self.pick(0.3, 0.15, 0.45)
        self._steps: list[tuple[float, float]] = []
        self._keyframes = [np.zeros(CHANNEL_COUNT)]
        self._set(self._keyframes[0], self.choose_rest(seated))

    def pick(self, plain: float, low: float, high: float) -> float:
        return plain if self.rng is None else low + (high - low) * self.rng.random()

    def between(self, low: float, high: float) -> float:
        return self.pick((low + high) / 2, low, high)

    def count(self, plain: int, low: int, high: int) -> int:
        return int(self.pick(plain, low, high + 1))

    def chance(self, share: float) -> bool:
        return self.pick(1, 0, 1) < share

    def choose(self, *options: T) -> T:
        return options[self.count(0, 0, len(options) - 1)]

    def near(self, pose: Arm, spread: float = 0.03) -> Arm:
        out, up, forward = (part + self.between(-spread, spread) for part in pose[:3])
        flare, *rest = pose[4:7]
        return arm(out, up, forward, elbow=(flare + self.between(-0.15, 0.25), *rest))

    def choose_rest(self, seated: bool) -> dict[str, Target]:
        rests = _SEATED_RESTS if seated else _STANDING_RESTS
        right = self.choose(*rests)
        left = self.choose(*rests) if self.chance(0.2) else right
        self.rest: dict[str, Target] = {
            "right": self.near(right),
            "left": self.near(left),
            "drop": _SEAT_DROP + self.between(-0.05, 0.04) if seated else self.pick(0, 0, 0.01),
            "lean": self.pick(0.05, -0.25, 0.3) if seated else self.between(-0.06, 0.06),
            "tilt": self.between(-0.04, 0.04),
            "twist": self.between(-0.08, 0.08),
            "nod": self.pick(0, -0.1, 0.2),
        }
        for foot in ("right_foot", "left_foot"):
            ahead = self.pick(0.46, 0.25, 0.65) if seated else self.between(-0.06, 0.06)
            self.rest[foot] = (self.pick(0.02, -0.02, 0.1), 0, ahead)
        return self.rest

    def now(self, channel: str) -> Floats:
        return self._keyframes[-1][CHANNELS[channel]]

    def move(self, seconds: float, **targets: Target) -> None:
        seconds *= self._pace * self.between(0.9, 1.1)
        self._step(seconds, self._flow * min(seconds, 0.6), targets)

    def glide(self, seconds: float, **targets: Target) -> None:
        """A move on the way to or from what matters. The fluent hurry it, and cut its corners."""
        if not self.fluent:
            return self.move(seconds, **targets)
        seconds *= self._pace * self.between(0.55, 0.8)
        return self._step(seconds, 0.65 * min(seconds, 0.4), targets)

    def reach(self, **targets: Target) -> None:
        """An everyday move, by way of the chest if a hand has far to rise or fall."""
        hands = {side: pose for side, pose in targets.items() if isinstance(pose, tuple)}
        if far := [side for side, pose in hands.items() if abs(pose[1] - self.now(side)[1]) > 0.48]:
            self.glide(self.between(0.35, 0.6), **{side: self.near(_HALFWAY, 0.07) for side in far})
        self.glide(self.between(0.45, 0.75) if far else self.between(0.55, 1.1), **targets)

    def fidget(self, seconds: float, spread: float, beat: float, **arms: Arm) -> None:
        for _ in range(max(1, round(seconds * self.between(0.5, 1.5) / beat))):
            poses = {side: self.near(pose, spread) for side, pose in arms.items()}
            self.move(beat * self.between(0.7, 1.4), **poses)

    def follow(self, seconds: float, keyframes: Sequence[dict[str, Target]]) -> None:
        """Pass through keyframes without slowing at any."""
        each = seconds * self._pace / len(keyframes)
        for targets in keyframes:
            self._step(each, 0.85 * each, targets)

    def wait(self, seconds: float) -> None:
        self.t += seconds

    def hesitate(self, seconds: float) -> None:
        self.wait(0 if self.fluent else seconds)

    def end_stroke(self) -> None:
        self.stroke_end = self.t

    def relax(self) -> None:
        """Back to rest, by way of the chest for a hand that is raised."""
        if raised := [side for side in ("right", "left") if self.now(side)[1] > 0.17]:
            self.glide(0.5, **{side: self.near(_HALFWAY, 0.07) for side in raised})
        self.glide(self.pick(0.6, 0.5, 0.95), **self.rest)

    def joints(self) -> Floats:
        """Everything played so far, (n, 20, 3) at FPS."""
        t = np.arange(int(self.t * FPS) + 1)[:, None] / FPS
        start, seconds = np.array(self._steps).T
        share = np.clip((t - start) / seconds, 0, 1)
        eased = share**3 * (10 - 15 * share + 6 * share**2)  # least jerk
        poses = self._keyframes[0] + eased @ np.diff(self._keyframes, axis=0)
        if self.rng is not None:
            speed, phase = self.rng.uniform(0.5, 4, (2, 2, 1, CHANNEL_COUNT))
            poses += self.between(0.2, 1.2) * _DRIFT * np.sin(speed * t + 7 * phase).sum(axis=0)
        build = [self.pick(1, 0.8, 1.12), *(self.between(1 - s, 1 + s) for s in (0.09, 0.08, 0.14))]
        joints = joints_of(poses, np.array(build))
        return joints[:, OTHER_SIDE] * _MIRROR if self.left_handed else joints

    def _step(self, seconds: float, overlap: float, targets: dict[str, Target]) -> None:
        self._steps.append((self.t - overlap, seconds + 2 * overlap))
        self._keyframes.append(self._keyframes[-1].copy())
        self._set(self._keyframes[-1], targets)
        self.t += seconds

    @staticmethod
    def _set(pose: Floats, targets: dict[str, Target]) -> None:
        for channel, target in targets.items():
            pose[CHANNELS[channel]] = target
