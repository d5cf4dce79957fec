"""Recordings as JSON Lines, and single frames as they travel over MQTT."""

import gzip
import itertools
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.outputs import RECORDING, Output
from appliance.core.skeleton import ALL_TRACKED, JOINT_COUNT, Body, Frame

FORMAT_VERSION = 1
SUFFIXES = RECORDING.suffixes
MAX_BODIES = 16  # a Kinect reports six at most
MAX_LINE = 128 * 1024  # sixteen bodies at full precision take 25 kB
DEFAULT_CAMERA = "camera"

_Metres = Annotated[float, msgspec.Meta(ge=-100, le=100)]
_Seconds = Annotated[float, msgspec.Meta(ge=-1e11, le=1e11)]
_Text = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
_PER_JOINT = msgspec.Meta(min_length=JOINT_COUNT, max_length=JOINT_COUNT)


class _Body(msgspec.Struct):
    joints: Annotated[list[tuple[_Metres, _Metres, _Metres]], _PER_JOINT]
    id: int = 0
    state: Annotated[list[Annotated[int, msgspec.Meta(ge=0, le=2)]], _PER_JOINT] | None = None


class _Line(msgspec.Struct):
    t: _Seconds | None = None
    camera: _Text = DEFAULT_CAMERA
    bodies: Annotated[list[_Body], msgspec.Meta(max_length=MAX_BODIES)] | None = None
    floor: tuple[_Metres, _Metres, _Metres, _Metres] | None = None
    label: _Text | None = None
    start: _Seconds | None = None
    end: _Seconds | None = None
    recording: int | None = None
    subject: str | int | None = None


_DECODER = msgspec.json.Decoder(_Line, strict=False)


@dataclass(frozen=True, slots=True)
class Header:
    subject: str | None = None


@dataclass(frozen=True, slots=True)
class Label:
    """A span of a recording, or a point (start = end) at the movement's peak."""

    label: str
    start: float
    end: float


@dataclass(frozen=True, slots=True, eq=False)
class Recording:
    name: str
    frames: list[Frame]
    labels: list[Label]
    subject: str | None = None


def decode_frame(payload: bytes) -> Frame:
    frame = _decode(payload)
    if not isinstance(frame, Frame):
        raise ApplianceError('not a frame; send an object with "t" and "bodies"')
    return frame


def encode(item: Header | Frame | Label) -> bytes:
    """One line of a recording, without its line end."""
    if isinstance(item, Header):
        subject = {} if item.subject is None else {"subject": item.subject}
        return msgspec.json.encode({"recording": FORMAT_VERSION, **subject})
    if isinstance(item, Label):
        span = {"start": round(float(item.start), 4), "end": round(float(item.end), 4)}
        return msgspec.json.encode({"label": item.label, **span})
    bodies = [
        {
            "id": int(body.id),
            "joints": body.joints.astype(float).round(4).tolist(),
            "state": body.state.tolist(),
        }
        for body in item.bodies
    ]
    floor = {"floor": [round(float(number), 4) for number in item.floor]} if item.floor else {}
    return msgspec.json.encode(
        {"t": round(float(item.t), 4), "camera": item.camera, "bodies": bodies, **floor}
    )


def read_lines(path: Path) -> Iterator[Header | Frame | Label]:
    """A recording's contents in file order, in constant memory."""
    opener = gzip.open if is_compressed(path) else open
    latest: dict[str, float] = {}
    number = 0
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for line in iter(partial(file.readline, MAX_LINE + 1), ""):
                number += 1
                if line.isspace():
                    continue
                item = _decode(line)
                if isinstance(item, Frame):
                    if item.t < latest.get(item.camera, item.t):
                        raise ApplianceError(
                            f"time runs back from {latest[item.camera]} to {item.t}; sort the "
                            "frames by t, or keep each recording in a file of its own"
                        )
                    latest[item.camera] = item.t
                yield item
    except ApplianceError as error:
        raise ApplianceError(f"{path}, line {number}: {error}") from None
    except UnicodeDecodeError:
        raise ApplianceError(
            f"{path} is not UTF-8 text; save it as UTF-8, or name it .jsonl.gz if it is compressed"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise ApplianceError(
            f"{path} is cut off or is not gzip; copy it again, or name it .jsonl if it is text"
        ) from None
    if not latest:
        raise ApplianceError(f"{path} holds no frames; make a recording with `appliance record`")


def read_frames(path: Path) -> Iterator[Frame]:
    return (item for item in read_lines(path) if isinstance(item, Frame))


def read_recording(path: Path) -> Recording:
    items = list(read_lines(path))
    return Recording(
        str(path),
        [item for item in items if isinstance(item, Frame)],
        sorted((item for item in items if isinstance(item, Label)), key=lambda label: label.start),
        next((item.subject for item in items if isinstance(item, Header)), None),
    )


def write_recording(path: Path, recording: Recording) -> None:
    items = itertools.chain([Header(recording.subject)], recording.labels, recording.frames)
    write_lines(Output(path, RECORDING), items)


def write_lines(output: Output, items: Iterable[Header | Frame | Label]) -> None:
    lines = (encode(item) + b"\n" for item in items)
    with output.writing() as file:
        if is_compressed(output.path):
            with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file) as packed:
                packed.writelines(lines)
        else:
            file.writelines(lines)


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """The files named, and every recording below the folders named."""
    found: list[Path] = []
    for path in paths:
        if not path.is_dir():
            found.append(path)
        elif inside := sorted(p for p in path.rglob("*") if p.name.lower().endswith(SUFFIXES)):
            found += inside
        else:
            raise ApplianceError(
                f"{path} holds no .jsonl or .jsonl.gz file; `appliance import` converts others"
            )
    return found


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _decode(text: str | bytes) -> Header | Frame | Label:
    if len(text) > MAX_LINE:
        raise ApplianceError(f"longer than {MAX_LINE} bytes; write one frame a line")
    try:
        line = _DECODER.decode(text)
    except msgspec.ValidationError as error:
        raise ApplianceError(
            f"{error}; a frame has t in seconds, and bodies of 20 [x, y, z] joints in metres"
        ) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ApplianceError(
            f"{error}; write one whole JSON object a line (`appliance import` converts CSV)"
        ) from None
    if line.t is not None and line.bodies is not None:
        return Frame(line.t, line.camera, tuple(map(_body, line.bodies)), line.floor)
    if line.label is not None and line.start is not None and line.end is not None:
        if line.end < line.start:
            raise ApplianceError(f'the label "{line.label}" ends before it starts; swap the times')
        return Label(line.label, line.start, line.end)
    if line.recording == FORMAT_VERSION:
        return Header(None if line.subject is None else str(line.subject))
    if line.recording is not None:
        raise ApplianceError(f"recording format {line.recording} is unknown; upgrade the appliance")
    raise ApplianceError(
        'neither a frame ("t", "bodies") nor a label ("label", "start", "end"); check the keys'
    )


def _body(body: _Body) -> Body:
    flat = np.fromiter(itertools.chain.from_iterable(body.joints), np.float32, JOINT_COUNT * 3)
    state = ALL_TRACKED if body.state is None else np.frombuffer(bytes(body.state), np.uint8)
    return Body(body.id, flat.reshape(JOINT_COUNT, 3), state)
