"""The lines of a recording. A frame travels over MQTT in the same form."""

import itertools
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

import msgspec
import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import ALL_TRACKED, JOINT_COUNT, Body, Frame

FORMAT_VERSION = 1
MAX_BODIES = 16  # a Kinect reports six at most
MAX_LINE = 128 * 1024  # sixteen bodies at full precision take 25 kB
MAX_METRES = 100
MAX_SECONDS = 1e11  # milliseconds since 1970 are more
DEFAULT_CAMERA = "camera"

_Metres = Annotated[float, msgspec.Meta(ge=-MAX_METRES, le=MAX_METRES)]
_Time = Annotated[float, msgspec.Meta(ge=-1e19, le=1e19)]
_Text = Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
_PER_JOINT = msgspec.Meta(min_length=JOINT_COUNT, max_length=JOINT_COUNT)


class _Body(msgspec.Struct):
    joints: Annotated[list[tuple[_Metres, _Metres, _Metres]], _PER_JOINT]
    id: int = 0
    state: Annotated[list[Annotated[int, msgspec.Meta(ge=0, le=2)]], _PER_JOINT] | None = None


class _Line(msgspec.Struct):
    t: _Time | None = None
    camera: _Text = DEFAULT_CAMERA
    bodies: Annotated[list[_Body], msgspec.Meta(max_length=MAX_BODIES)] | None = None
    floor: tuple[_Metres, _Metres, _Metres, _Metres] | None = None
    label: _Text | None = None
    start: _Time | None = None
    end: _Time | None = None
    recording: int | None = None
    subject: str | int | None = None


class Skimmed(msgspec.Struct):
    """A frame whose bodies are still text, which is many times quicker to get."""

    t: _Time
    bodies: msgspec.Raw
    camera: _Text = DEFAULT_CAMERA

    @property
    def is_empty(self) -> bool:
        return len(self.bodies) < 3 * JOINT_COUNT


_DECODER = msgspec.json.Decoder(_Line, strict=False)
_SKIMMER = msgspec.json.Decoder(Skimmed, strict=False)


@dataclass(frozen=True, slots=True)
class Header:
    subject: str | None = None


@dataclass(frozen=True, slots=True)
class Label:
    """A span of a recording, or a point (start = end) at the movement's peak."""

    label: str
    start: float
    end: float

    def reaches(self, start: float, end: float) -> bool:
        """Whether it touches this stretch of time, give or take a labeller's half second."""
        return self.start <= end + 0.5 and self.end >= start - 0.5


def decode_frame(payload: bytes) -> Frame:
    frame = decode(payload)
    if not isinstance(frame, Frame):
        raise ApplianceError('not a frame; send an object with "t" and "bodies"')
    if abs(frame.t) > MAX_SECONDS:
        raise ApplianceError(
            f"t is {frame.t:.0f}, which looks like milliseconds; send t in seconds"
        )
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


def skim(text: str) -> Header | Skimmed | Label:
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        if len(text) <= MAX_LINE and bytes((frame := _SKIMMER.decode(text)).bodies) != b"null":
            return frame
    other = decode(text)
    assert not isinstance(other, Frame)
    return other


def decode(text: str | bytes) -> Header | Frame | Label:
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
