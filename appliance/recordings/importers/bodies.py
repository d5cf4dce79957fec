"""From any tracker's points, in its own units and axes, to our twenty joints."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import TRACKED, Flags, Floats, Ints, Joint, States
from appliance.recordings.importers.joints import JOINTS, spoken
from appliance.recordings.importers.options import LENGTH_UNITS, Options
from appliance.recordings.lines import MAX_METRES
from appliance.recordings.mending import Note
from appliance.recordings.stance import UNCHANGED, Stance

_ARM = 0.28, 0.85  # m from shoulder to wrist, from a small child to a badly tracked giant
_ADULT_ARM = 0.53
_DISTANCE = 2.5  # m from the camera, for those who were not seen by one
_CHUNK = 4096  # rows
_SAMPLE = 2000  # rows, evenly spread
_ARMS = range(Joint.HEAD, Joint.HAND_RIGHT + 1)


def _above_hips(share: float) -> dict[str, float]:
    sides = ("left", "right")
    return {f"hip{s}": (1 - share) / 2 for s in sides} | {f"shoulder{s}": share / 2 for s in sides}


# Each joint that a file lacks is the first of these blends whose points it has.
_BLENDS: list[tuple[str, dict[str, float]]] = [
    ("head", {"earleft": 0.4, "earright": 0.4, "nose": 0.2}),
    ("head", {"nose": 1}),
    ("head", {"shouldercenter": 1.6, "spine": -0.6}),
    ("shouldercenter", {"head": 0.3, "shoulderleft": 0.35, "shoulderright": 0.35}),
    ("hipcenter", _above_hips(0.16)),
    ("hipcenter", {"spine": 1.3, "shouldercenter": -0.3}),
    ("spine", {"hipcenter": 0.78, "shouldercenter": 0.22}),
    *(
        (joint + side, {point + side: share for point, share in shares.items()})
        for side in ("left", "right")
        for joint, shares in [
            ("wrist", {"hand": 0.75, "elbow": 0.25}),
            ("hand", {"index": 0.5, "pinky": 0.5}),
            ("hand", {"wrist": 4 / 3, "elbow": -1 / 3}),
            ("ankle", {"foot": 0.87, "knee": 0.13}),
            ("foot", {"ankle": 1.15, "knee": -0.15}),
        ]
    ),
]


@dataclass(frozen=True, slots=True)
class Points:
    """A row for each body in each frame."""

    names: Sequence[str]
    positions: Floats  # (rows, points, 3); NaN or all zeros where there is none
    state: States | None = None
    lines: Sequence[int] | None = None  # of the file, for messages
    is_rig: bool = False  # of motion capture: right-handed, of any scale, and with no camera


@dataclass(frozen=True, slots=True)
class Bodies:
    """Made a few rows at a time, so that a long file is in memory only once."""

    points: Points
    blend: Floats  # (20, points)
    transform: Floats  # (3, 3)
    offset: Floats

    def __getitem__(self, rows: slice | Ints) -> tuple[Floats, States]:
        given = self.points.positions[rows]
        present = _present(given)
        state = present * np.uint8(TRACKED)
        if self.points.state is not None:
            state = np.minimum(state, self.points.state[rows])
        used = self.blend != 0
        whole = (~present @ used.T.astype(np.float32) == 0) & used.any(axis=1)
        joints = self.blend @ np.where(present[..., None], given, 0) @ self.transform + self.offset
        least = np.stack([state[:, of].min(axis=1, initial=TRACKED) for of in used], axis=1)
        return (joints * whole[..., None]).astype(np.float32), least * whole

    def chunks(self) -> Iterator[tuple[Floats, States]]:
        return (self[at : at + _CHUNK] for at in range(0, len(self.points.positions), _CHUNK))


def bodies_of(points: Points, options: Options, note: Note) -> Bodies:
    """Refuses or notes whatever would not come out as a person before a camera."""
    starts = range(0, len(points.positions), _CHUNK)
    present = np.concatenate([_present(points.positions[at : at + _CHUNK]) for at in starts])
    if points.state is not None and not (points.state * present).any():
        note("every joint's state or confidence is 0, so they were ignored")
        points = replace(points, state=None)
    has = {name: i for i, name in enumerate(points.names) if present[:, i].any()}
    if not has:
        raise ApplianceError("no row has the head and both arms; check what was exported")
    blend = _blend(has, len(points.names), note)
    rows = np.flatnonzero(present[:, blend[_ARMS].any(axis=0)].all(axis=1))
    if not len(rows):
        raise ApplianceError("no row has the head and both arms; check what was exported")
    rows = rows[:: len(rows) // _SAMPLE + 1]

    bodies = Bodies(replace(points, state=None), blend, np.eye(3), np.zeros(3))
    joints, state = bodies[rows]
    is_mediapipe = "head" not in has and ("nose" in has or "pinkyleft" in has)
    if is_mediapipe and not options.units:
        _refuse_picture_landmarks(joints)
    scale = _metres_each(joints, options.units, points.is_rig, note)
    transform = scale * _axes(joints * scale, state, options, points.is_rig, note)
    stance = Stance.of(joints @ transform, state)
    assert stance
    if not stance.is_upright and not options.axes:
        raise ApplianceError(
            "the head is not above the shoulders, so y is not up; say which way the axes point, "
            "such as --axes=x,z,y, or --axes=x,y,z for someone who really lies down"
        )
    if doubt := stance.doubt():
        note(f"{doubt}; check --axes")
    offset = np.zeros(3)
    if points.is_rig or (is_mediapipe and abs(stance.place[2]) < 0.5):
        offset = [0, 0, _DISTANCE] - np.median(joints[:, Joint.HIP_CENTER] @ transform, axis=0)
        note(f"has no camera, so the hips were put {_DISTANCE} m before one")
    bodies = Bodies(points, blend, transform, offset)
    _refuse_far_joints(bodies)
    return bodies


def _present(positions: Floats) -> Flags:
    x, y, z = np.abs(positions).transpose(2, 0, 1)
    present: Flags = ((size := x + y + z) > 0) & (size < np.inf)
    return present


def _blend(has: Mapping[str, int], width: int, note: Note) -> Floats:
    rows = {name: np.eye(1, width, column)[0] for name, column in has.items()}
    for joint, shares in _BLENDS:
        if joint not in rows and all(point in rows for point in shares):
            rows[joint] = np.dot([*shares.values()], [rows[point] for point in shares])
    if lacking := [spoken(JOINTS[joint]) for joint in _ARMS if JOINTS[joint] not in rows]:
        raise ApplianceError(f"lacks {', '.join(lacking[:6])}; add or rename the columns")
    if derived := [spoken(joint) for joint in JOINTS if joint in rows and joint not in has]:
        note(f"lacks {', '.join(derived)}, so they were derived from their neighbours")
    if missing := [spoken(joint) for joint in JOINTS if joint not in rows]:
        what = "has no trunk: it lacks" if "hipcenter" not in rows else "lacks"
        note(f"{what} {', '.join(missing)}, so they are not tracked")
    return np.array([rows.get(joint, np.zeros(width)) for joint in JOINTS], np.float32)


def _refuse_picture_landmarks(joints: Floats) -> None:
    """World landmarks have the hips at 0. The others are shares of the picture, and z is at 0."""
    x, y, z = np.median(joints[:, [Joint.HIP_LEFT, Joint.HIP_RIGHT]].mean(axis=1), axis=0)
    if x > 0.05 and y > 0.2 and abs(z) < 0.05 * y:
        raise ApplianceError(
            "holds places in the picture, not in space; export MediaPipe's pose_world_landmarks "
            "rather than pose_landmarks, or import the video itself"
        )


def _metres_each(joints: Floats, units: str | None, is_rig: bool, note: Note) -> float:
    if units:
        return LENGTH_UNITS[units]
    arms = joints[:, Joint.SHOULDER_LEFT : Joint.HIP_LEFT].reshape(-1, 2, 4, 3)[:, :, :3]
    arm = float(np.median(np.linalg.norm(np.diff(arms.astype(float), axis=2), axis=-1).sum(axis=2)))
    for metres in LENGTH_UNITS.values():
        if _ARM[0] < arm * metres < _ARM[1]:
            return metres
    if is_rig and arm:
        note("is in neither m, cm nor mm, so was scaled to an adult's arms")
        return _ADULT_ARM / arm
    raise ApplianceError(
        f"the arms are {arm:.4g} long, which fits neither m, cm nor mm; export positions in space "
        "rather than pixels, or give --units"
    )


def _axes(joints: Floats, state: States, options: Options, is_rig: bool, note: Note) -> Floats:
    """The matrix from the file's axes to ours."""
    if options.axes:
        columns = [np.eye(3)["xyz".index(it[-1])] * (-1) ** ("-" in it) for it in options.axes]
        return np.column_stack(columns)
    stance = Stance.of(joints, state)
    assert stance
    if is_rig:
        vertical = np.abs(stance.up).argmax()
        up = np.eye(3)[vertical] * np.sign(stance.up[vertical])
        right = stance.right * (up == 0)
        right = right / np.linalg.norm(right) if right.any() else np.roll(up, -1)
        return np.column_stack([right, up, np.cross(right, up)])
    if (signs := stance.signs()) != UNCHANGED:
        axes = ",".join("-" * (sign < 0) + axis for sign, axis in zip(signs, "xyz", strict=True))
        note(f"was read as --axes={axes}, which stands people upright before the camera")
    return np.diag(np.array(signs, float))


def _refuse_far_joints(bodies: Bodies) -> None:
    too_far = (
        np.concatenate([np.abs(it).max(axis=(1, 2)) for it, _ in bodies.chunks()]) > MAX_METRES
    )
    if too_far.any():
        row, lines = int(too_far.argmax()), bodies.points.lines
        raise ApplianceError(
            f"{f'line {lines[row]}' if lines else f'frame {row + 1}'} has a joint more than "
            f"{MAX_METRES} m away; mend it, or give the right --units"
        )
