"""BVH motion capture. bvhio reads the hierarchy, and scipy turns all frames at once."""

import itertools
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Floats
from appliance.recordings.file import Recording
from appliance.recordings.importers.bodies import Points, bodies_of
from appliance.recordings.importers.files import File, check_row_count
from appliance.recordings.importers.frames import frames_of
from appliance.recordings.importers.joints import SPELLINGS, best_spellings, joint_in
from appliance.recordings.importers.options import Options
from appliance.recordings.mending import Note

_MAX_HIERARCHY_LINES = 10_000
_CHUNK = 1024  # frames


def read_bvh(file: File, options: Options, note: Note) -> Recording:
    with file.lines(options.encoding) as lines:
        motion = _hierarchy(lines)
        joints = list(_walk(motion.Root))
        kept = _points([joint.Name for joint in joints])
        width = sum(len(joint.Channels) for joint in joints)
        rows = (line for line in lines if not line.isspace())
        chunks: list[Floats] = []
        while chunk := list(itertools.islice(rows, _CHUNK)):
            check_row_count(_CHUNK * len(chunks))
            try:
                channels = np.loadtxt(chunk, ndmin=2).reshape(len(chunk), width)
                places = np.stack([*_places(motion.Root, iter(channels.T), len(chunk))], axis=1)
            except ValueError:
                raise ApplianceError(
                    f"a frame is not {width} numbers, one for each channel; export it again"
                ) from None
            # A joint exactly at the origin would be taken for a missing one.
            chunks.append(places[:, [*kept.values()]].astype(np.float32) + 1e-12)
    if not chunks or not (options.fps or motion.FrameTime > 0):
        raise ApplianceError("has no frames, or no frame time; export it again")
    positions = np.concatenate(chunks)
    if len(positions) != motion.FrameCount:
        note(f"has {len(positions)} frames, though it says {motion.FrameCount}")
    bodies = bodies_of(Points([*kept], positions, is_rig=True), options, note)
    t = np.arange(len(positions)) * (1 / options.fps if options.fps else motion.FrameTime)
    return Recording(file.path.stem, frames_of(bodies, t, np.zeros(len(t), int), note), [])


def _hierarchy(lines: Iterator[str]) -> Any:
    """Reads up to the first frame."""
    import bvhio

    top = []
    for line in itertools.islice(lines, _MAX_HIERARCHY_LINES):
        top.append(re.sub(r"(?<=JOINT\s)(.*)|(?<=ROOT\s)(.*)", _one_word, line.strip()))
        if line.lstrip().startswith("Frame Time"):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, "hierarchy.bvh")
                # bvhio never returns if the text ends before it expects.
                path.write_bytes("\n".join([*top, *["?"] * 9]).encode("ascii", "replace"))
                try:
                    return bvhio.readAsBvh(str(path), loadKeyFrames=False)
                except (SyntaxError, IndexError, RecursionError) as error:
                    cause = error.args[0]
                    raise ApplianceError(f"is not BVH ({cause}); export it again") from None
    raise ApplianceError('is not BVH, as it has no "Frame Time"; export it again')


def _one_word(name: re.Match[str]) -> str:
    return "_".join(name[0].split())


def _walk(joint: Any) -> Iterator[Any]:
    yield joint
    for child in joint.Children:
        yield from _walk(child)


def _points(names: list[str]) -> dict[str, int]:
    """A rig names each bone at its start: the hand is at the wrist, and the foot at the ankle."""
    spelt = [*map(_spelling, names)]
    points = {SPELLINGS[it][0] for it in spelt if it}
    for bone, start in (("hand", "wrist"), ("foot", "ankle")):
        if f"{start}left" not in points:
            for i, it in enumerate(spelt):
                if it and re.fullmatch(f"(l|r|left|right)?{bone}(l|r|left|right)?", it):
                    spelt[i] = it.replace(bone, start)
    if not (best := best_spellings(spelt)):
        raise ApplianceError(
            f"none of its joints ({', '.join(names[:4])}...) has a usual name; export it with "
            "names such as Hips, LeftArm and LeftForeArm"
        )
    return best


def _spelling(name: str) -> str | None:
    """With or without a character's name before it."""
    return joint_in(name) or joint_in(re.sub(r"^.*:|^[^_]{3,}_", "", name))


def _places(
    joint: Any, channels: Iterator[Floats], frames: int, parent: tuple[Floats, Any] | None = None
) -> Iterator[Floats]:
    from scipy.spatial.transform import Rotation

    place = np.tile(np.array(joint.Offset, float), (frames, 1))
    angles = {}
    for name in joint.Channels:
        values = next(channels)
        if name.lower().endswith("position"):
            place[:, "xyz".index(name[0].lower())] = values
        elif name.lower().endswith("rotation"):
            angles[name[0].upper()] = values
    angles = angles or {"X": np.zeros(frames)}
    turn = Rotation.from_euler("".join(angles), np.column_stack([*angles.values()]), degrees=True)
    if parent:
        place, turn = parent[0] + parent[1].apply(place), parent[1] * turn
    yield place
    for child in joint.Children:
        yield from _places(child, channels, frames, (place, turn))
