"""Recordings that other programs made: other units of time, clocks apart, axes negated."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Body, Floats, Frame, Joint, resampled
from appliance.recordings.lines import MAX_SECONDS, Label
from appliance.recordings.stance import UNCHANGED, Signs, Stance, negated
from appliance.recordings.survey import CameraSurvey, Survey

Note = Callable[[str], None]

TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
KINECT_FPS = 30
_FPS = 4, 125
_LEAST_FRAMES = 12  # with someone in them, to tell a rate by
_JITTER = 0.25  # s that cameras' frames may be out of order, or their clocks apart
_ENDS = [Joint.WRIST_LEFT, Joint.WRIST_RIGHT, Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT]
_STEP = 0.05  # s between the samples of two cameras' movement that are compared


@dataclass(frozen=True, slots=True)
class Mending:
    seconds_each: float
    leads: dict[str, float]  # by camera: the seconds that its clock is ahead
    signs: dict[str, Signs]
    merges: bool  # whether the cameras' frames must be sorted together
    labels: list[Label]
    span: tuple[float, float]

    def mended(self, frame: Frame) -> Frame:
        if self.seconds_each != 1 or self.leads:
            frame = replace(frame, t=frame.t * self.seconds_each - self.leads.get(frame.camera, 0))
        if signs := self.signs.get(frame.camera):
            by = np.array(signs, np.float32)
            bodies = (Body(it.id, it.joints * by, it.state) for it in frame.bodies)
            floor = frame.floor and tuple(np.multiply(frame.floor, (*signs, 1)).tolist())
            frame = replace(frame, bodies=tuple(bodies), floor=floor)
        return frame


def units_fitting(step: float) -> list[str]:
    """The units of time in which this step from frame to frame gives a camera's rate."""
    return [name for name, each in TIME_UNITS.items() if _FPS[0] <= 1 / (step * each) <= _FPS[1]]


def mending_of(survey: Survey, note: Note, seconds_each: float | None = None) -> Mending:
    cameras = survey.cameras
    each = seconds_each or _seconds_each(max(cameras.values(), key=lambda it: len(it.times)), note)
    leads = _leads(survey, each, note)
    ends = [t * each - leads.get(n, 0) for n, it in cameras.items() for t in (it.first, it.last)]
    span = min(ends), max(ends)
    if max(map(abs, span)) > MAX_SECONDS:
        raise ApplianceError(f"{survey.path}: t reaches {span[1]:.0f}; give times in seconds")
    found = {name: _signs(name, camera, note) for name, camera in cameras.items()}
    signs = {name: it for name, it in found.items() if it != UNCHANGED}
    merges = bool(leads) or survey.disorder * each > _JITTER
    return Mending(each, leads, signs, merges, _labels(survey.labels, each, span, note), span)


def _seconds_each(camera: CameraSurvey, note: Note) -> float:
    steps = np.diff(np.unique(camera.times))
    if len(steps) < _LEAST_FRAMES or (step := float(np.median(steps))) < 0.9:
        return 1.0
    limbs = _limbs(camera)[1]
    if len(limbs) < _LEAST_FRAMES or not (limbs != limbs[0]).any():
        return 1.0
    if len(units := units_fitting(step)) == 1:
        note(f"t goes up by {step:g} a frame, so was read as {units[0]}, not seconds")
        return TIME_UNITS[units[0]]
    remedy = "`appliance import` with --fps or --time-unit converts it"
    # At a frame a second, a limb crosses its whole range in one step.
    reach = np.linalg.norm(np.ptp(limbs, axis=0), axis=-1).max()
    stride = np.quantile(np.linalg.norm(np.diff(limbs, axis=0), axis=-1).max(axis=1), 0.95)
    if step <= 4 and (steps % 1 == 0).all() and reach > max(0.3, 3 * stride):
        note(f"t is a frame number, not seconds, so {KINECT_FPS} a second were assumed; {remedy}")
        return 1 / (KINECT_FPS * step)
    note(
        f"frames are {step:g} s apart, too far to show a gesture; if t is a frame number or "
        f"not in seconds, {remedy}"
    )
    return 1.0


def _leads(survey: Survey, each: float, note: Note) -> dict[str, float]:
    """Against the camera whose clock starts nearest to 0."""
    name, base = min(survey.cameras.items(), key=lambda item: abs(item[1].first))
    interleaved = survey.turns > 2 * len(survey.cameras)
    leads = {}
    for other, camera in survey.cameras.items():
        # One that began and ended with the other shows its lead there. Movement must bear it out.
        hints = [(camera.first - base.first) * each, (camera.last - base.last) * each]
        overlap = min(camera.last, base.last) - max(camera.first, base.first)
        together = interleaved or overlap > (base.last - base.first) / 4
        if not together or not (hints := [hint for hint in hints if abs(hint) > _JITTER]):
            continue
        if lead := _lead(_unrest(base, each), _unrest(camera, each), hints):
            leads[other] = lead
            note(f'camera "{other}" has a clock {lead:+.2f} s from that of "{name}"; put in step')
        elif len(hints) == 2 and abs(hints[0] - hints[1]) < _JITTER:
            note(
                f'camera "{other}" starts and ends {hints[0]:+.2f} s from "{name}"; if their '
                "clocks differ, give all cameras one clock"
            )
    return leads


def _lead(
    base: tuple[Floats, Floats], other: tuple[Floats, Floats], hints: list[float]
) -> float | None:
    def agreement(lead: float) -> float:
        t = other[0] - lead
        shared = (t >= base[0][0]) & (t <= base[0][-1])
        pair = np.array([np.interp(t[shared], *base), other[1][shared]])
        telling = shared.sum() >= 1.5 / _STEP and pair.std(axis=1).min() > 0.02
        return float(np.corrcoef(pair)[0, 1]) if telling else 0.0

    if not len(base[0]) or not len(other[0]):
        return None
    nearby = sorted(np.arange(-4, 5) * _STEP, key=abs)
    lead = max((hint + float(off) for hint in hints for off in nearby), key=agreement)
    borne_out = agreement(lead) > max(0.7, agreement(0) + 0.2)
    return lead if borne_out and abs(lead) > _JITTER else None


def _unrest(camera: CameraSurvey, each: float) -> tuple[Floats, Floats]:
    """Times, and how far the hands and feet then are from their usual places on the body."""
    t, limbs = _limbs(camera)
    if not len(t):
        return t, t
    ticks = np.unique(np.rint(t * each / _STEP)) * _STEP
    away = np.linalg.norm(limbs - np.median(limbs, axis=0), axis=-1).sum(axis=1)
    return ticks, resampled(t * each, away, ticks)


def _limbs(camera: CameraSurvey) -> tuple[Floats, Floats]:
    frames = camera.sample()
    joints = np.reshape([frame.bodies[0].joints for frame in frames], (-1, len(Joint), 3))
    return np.array([it.t for it in frames]), joints[:, _ENDS] - joints[:, [Joint.SHOULDER_CENTER]]


def _signs(name: str, camera: CameraSurvey, note: Note) -> Signs:
    bodies = [body for frame in camera.sample(30) for body in frame.bodies]
    joints, state = np.array([it.joints for it in bodies]), np.array([it.state for it in bodies])
    if not bodies or not (stance := Stance.of(joints, state)) or not stance.up.any():
        return UNCHANGED
    signs = stance.signs()
    # People may really turn their backs, and a turn about y changes no gesture.
    if signs[1] < 0 or signs == (1, 1, -1):
        cause = "upside down" if signs[1] < 0 else "behind the camera"
        note(f'camera "{name}" shows people {cause}, so was read with {negated(signs)} negated')
        return signs
    if doubt := stance.doubt():
        note(f'in camera "{name}", {doubt}; y must be up, and z point away from the camera')
    return UNCHANGED


def _labels(labels: list[Label], each: float, span: tuple[float, float], note: Note) -> list[Label]:
    """In the frames' unit, unless they fit only as seconds."""
    latest = max((label.end for label in labels), default=0)
    if each != 1 and latest > 1.5 * span[1]:
        labels = [Label(it.label, it.start * each, it.end * each) for it in labels]
    if outside := [label for label in labels if not label.reaches(*span)]:
        note(
            f"{len(outside)} of {len(labels)} labels lie outside the frames' time, {span[0]:g} to "
            f'{span[1]:g} s, such as "{outside[0].label}" at {outside[0].start:g}; they count for '
            "nothing"
        )
    return sorted(labels, key=lambda label: label.start)
