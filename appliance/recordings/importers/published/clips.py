"""The collections that have a file for each clip, with its action and person in the name."""

import io
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import msgspec
import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import JOINT_COUNT, Floats
from appliance.recordings.file import Label, Recording
from appliance.recordings.importers.bodies import Points, bodies_of
from appliance.recordings.importers.files import File
from appliance.recordings.importers.joints import JOINTS, ORDERS, SPELLINGS
from appliance.recordings.importers.options import Options
from appliance.recordings.importers.published.reading import (
    check_size,
    damaged,
    frames,
    in_blocks,
    lines_of,
    numbers,
)
from appliance.recordings.mending import Note

_CLIP = r"(a(\d\d?)_s(\d\d?)_[et]\d\d?(?:_v\d\d)?)"  # action, subject, take and view
_MSR_ORDER, _UTD_ORDER = (
    [[SPELLINGS[it][0] for it in ORDERS[theirs]].index(joint) for joint in JOINTS]
    for theirs in ("MSRAction3D", "UTD-MHAD")
)
_FROM_BAD_MAT_FILES = ValueError, TypeError, IndexError, OSError, NotImplementedError
_KARD_POINTS = (
    "head", "shouldercenter", "shoulderright", "elbowright", "handright", "shoulderleft",
    "elbowleft", "handleft", "spine", "hipright", "kneeright", "ankleright", "hipleft", "kneeleft",
    "ankleleft",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class ClipCollection:
    title: str
    ending: str  # of its files' names, as a pattern
    fps: float
    joints: Callable[[File], Floats]  # (frames, 20, 3), as ours are
    actions: str  # in the order of their numbers, from 1; "-" for a number that it skips

    def match(self, file: File) -> re.Match[str] | None:
        return re.fullmatch(_CLIP + self.ending, file.path.name, re.IGNORECASE)

    def read(self, file: File, name: re.Match[str], _note: Note) -> Recording:
        clip, number, subject = name.groups()
        if not len(joints := self.joints(file)):
            raise damaged("has no frames")
        if (action := dict(enumerate(self.actions.split(), 1)).get(int(number), "-")) == "-":
            raise ApplianceError(f"{self.title} has no action {number}; restore the published name")
        t = np.arange(len(joints)) / self.fps
        return Recording(clip, frames(t, joints), [Label(action, 0, t[-1])], str(int(subject)))


def _msr_action(file: File) -> Floats:
    # The fourth column is a confidence, but is mostly 0 for five joints that do have positions.
    return in_blocks(numbers(lines_of(file), 4), JOINT_COUNT)[:, _MSR_ORDER, :3]


def _msr_daily(file: File) -> Floats:
    lines = filter(None, lines_of(file))
    header = next(lines, "").split()
    if len(header) == 4:  # MSRAction3D has files of these names too
        raise ApplianceError("holds screen coordinates; use MSRAction3DSkeletonReal3D instead")
    if len(header) != 2 or header[1] != str(JOINT_COUNT):
        raise damaged("does not begin with its counts of frames and joints")
    joints = np.array([*_first_bodies(lines)])
    if str(len(joints)) != header[0]:
        raise damaged("has not as many frames as it says")
    return joints


def _first_bodies(lines: Iterator[str]) -> Iterator[Floats]:
    """A frame is its count of lines, and then each joint in metres and in the picture."""
    for count in lines:
        if count not in ("0", "40", "80"):
            raise damaged("has a frame of neither 0, 40 nor 80 lines")
        if len(rows := [*islice(lines, int(count))]) < int(count):
            raise damaged("ends in the middle of a frame")
        yield numbers(rows, 4)[: 2 * JOINT_COUNT : 2, :3] if rows else np.zeros((JOINT_COUNT, 3))


def _utd_mhad(file: File) -> Floats:
    from scipy.io import matlab  # slow to import

    check_size(file.size)
    with file.binary() as stream:
        contents = io.BytesIO(stream.read())
    try:
        shapes = {name: shape for name, shape, kind in matlab.whosmat(contents) if kind == "double"}
        if len(shape := shapes.get("d_skel", ())) != 3 or shape[:2] != (JOINT_COUNT, 3):
            raise damaged("holds no array d_skel of 20 joints")
        check_size(8 * 3 * JOINT_COUNT * shape[2])  # before it is unpacked
        joints: Floats = matlab.loadmat(contents, variable_names=["d_skel"])["d_skel"]
    except (matlab.MatReadError, zlib.error, *_FROM_BAD_MAT_FILES):
        raise damaged("is cut off, or is no MATLAB file") from None
    return joints.real.transpose(2, 0, 1)[:, _UTD_ORDER]


class _UclaClip(msgspec.Struct):
    skeletons: list[list[tuple[float, float, float]]]


def _nw_ucla(file: File) -> Floats:
    check_size(file.size)
    try:
        with file.text("utf-8-sig") as text:
            skeletons = msgspec.json.decode(text.read(), type=_UclaClip).skeletons
    except (msgspec.DecodeError, RecursionError) as error:
        raise damaged(f"is not JSON with skeletons ({error})") from None
    if any(len(skeleton) != JOINT_COUNT for skeleton in skeletons):
        raise damaged(f"has a skeleton that is not {JOINT_COUNT} joints")
    return np.array(skeletons)


def _kard(file: File) -> Floats:
    points = Points(_KARD_POINTS, in_blocks(numbers(lines_of(file), 3), len(_KARD_POINTS)))
    # It always lacks the same joints, which the docs say once for its 540 files.
    bodies = bodies_of(points, Options(units="mm", axes=["-x", "y", "z"]), lambda _: None)
    return bodies[:][0]


COLLECTIONS = (
    ClipCollection(
        "MSRAction3D", r"_skeleton3D\.txt", 15, _msr_action,
        "high_arm_wave horizontal_arm_wave hammer hand_catch forward_punch high_throw draw_x "
        "draw_tick draw_circle hand_clap two_hand_wave side_boxing bend forward_kick side_kick "
        "jogging tennis_swing tennis_serve golf_swing pickup_throw",
    ),
    ClipCollection(
        "MSRDailyActivity3D", r"_skeleton\.txt", 30, _msr_daily,
        "drink eat read_book call_cellphone write_on_paper use_laptop use_vacuum cheer_up "
        "sit_still toss_paper play_game lie_down walk play_guitar stand_up sit_down",
    ),
    ClipCollection(
        "UTD-MHAD", r"_skeleton\.mat", 30, _utd_mhad,
        "swipe_left swipe_right wave clap throw arm_cross basketball_shoot draw_x draw_circle_cw "
        "draw_circle_ccw draw_triangle bowling boxing baseball_swing tennis_swing arm_curl "
        "tennis_serve push knock catch pickup_throw jog walk sit_to_stand stand_to_sit lunge squat",
    ),
    ClipCollection(
        "Northwestern-UCLA", r"(?<=_v\d\d)\.json", 15, _nw_ucla,
        "pick_up_one_hand pick_up_two_hands drop_trash walk sit_down stand_up - donning doffing - "
        "throw carry",
    ),
    ClipCollection(
        "KARD", r"_realworld\.txt", 30, _kard,
        "horizontal_arm_wave high_arm_wave two_hand_wave catch_cap high_throw draw_x draw_tick "
        "toss_paper forward_kick side_kick take_umbrella bend hand_clap walk phone_call drink "
        "sit_down stand_up",
    ),
)  # fmt: skip
