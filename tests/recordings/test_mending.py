"""Recordings as other programs write them."""

import gzip
import os
import threading
from dataclasses import replace

import numpy as np
import pytest

from appliance.core.errors import ApplianceError
from appliance.recordings import file
from appliance.recordings.file import (
    Label,
    open_labelled,
    open_recording,
    read_frames,
    read_recording,
    write_recording,
)
from tests.support.movement import recording_of

RIGHT = recording_of(["wave", "punch", "kick"])
OTHER = recording_of(["kick", "clap", "type"], seed=3)


@pytest.fixture
def read(tmp_path):
    def read(frames, labels=(), reader=read_recording):
        write_recording(tmp_path / "a.jsonl", replace(RIGHT, frames=frames, labels=list(labels)))
        return reader(tmp_path / "a.jsonl")

    return read


def changed(frames=RIGHT.frames, camera="a", time=lambda t: t, signs=(1, 1, 1)):
    return [
        replace(
            frame,
            t=time(frame.t),
            camera=camera,
            bodies=tuple(replace(it, joints=it.joints * signs) for it in frame.bodies),
        )
        for frame in frames
    ]


def assert_same(frames, expected, seconds=1e-3):
    assert [it.t for it in frames] == pytest.approx([it.t for it in expected], abs=seconds)
    joints, right = ([it.bodies[0].joints for it in each] for each in (frames, expected))
    np.testing.assert_allclose(joints, right, atol=1e-3)


@pytest.mark.parametrize("labels_too", [False, True])
@pytest.mark.parametrize(("scale", "unit"), [(1e3, "ms"), (1e9, "ns")])
def test_other_units_of_time(read, caplog, scale, unit, labels_too):
    by = scale if labels_too else 1
    labels = [Label(it.label, it.start * by, it.end * by) for it in RIGHT.labels]
    recording = read(changed(time=lambda t: t * scale), labels)
    assert_same(recording.frames, RIGHT.frames)
    starts = [it.start for it in RIGHT.labels]
    assert [it.start for it in recording.labels] == pytest.approx(starts, abs=1e-3)
    assert f"read as {unit}" in caplog.text


def test_milliseconds_since_1970(read):
    frames = read(changed(time=lambda t: 1.7e12 + 1000 * t)).frames
    assert_same(frames, changed(time=lambda t: 1.7e9 + t))


def test_frame_numbers(read, caplog):
    frames = read([replace(frame, t=n) for n, frame in enumerate(RIGHT.frames)]).frames
    assert frames[30].t == pytest.approx(1)
    assert "frame number" in caplog.text


@pytest.mark.parametrize("signs", [(1, -1, 1), (-1, -1, 1), (1, 1, -1), (1, -1, -1)])
def test_negated_axes(read, caplog, signs):
    assert_same(read(changed(signs=signs)).frames, RIGHT.frames)
    assert "negated" in caplog.text


def test_z_up_is_named(read, caplog):
    swapped = [
        replace(frame, bodies=(replace(body, joints=body.joints[:, [0, 2, 1]]),))
        for frame in RIGHT.frames
        for body in frame.bodies
    ]
    read(swapped)
    assert "y must be up" in caplog.text


ORDERS = {
    "in turn": lambda a, b: [frame for pair in zip(a, b, strict=True) for frame in pair],
    "by time": lambda a, b: sorted(a + b, key=lambda frame: frame.t),
    "one after the other": lambda a, b: a + b,
}


@pytest.mark.parametrize("lead", [0, 1.5, -1.5])
@pytest.mark.parametrize("order", ORDERS)
def test_two_cameras_come_in_step(read, order, lead):
    frames = ORDERS[order](changed(), changed(camera="b", time=lambda t: t + lead))
    frames = list(read(frames, reader=read_frames))
    assert [it.t for it in frames] == sorted(it.t for it in frames)
    for camera in "ab":
        assert_same([it for it in frames if it.camera == camera], RIGHT.frames, seconds=0.03)


UNUSUAL = {
    "a camera that starts late": ORDERS["by time"](changed(), changed(RIGHT.frames[50:], "b")),
    "someone else, later": ORDERS["by time"](
        changed(), changed(OTHER.frames, "b", lambda t: t + 1.5)
    ),
    "one camera takes over": changed() + changed(camera="b", time=lambda t: t + 60),
    "a frame a second": [replace(it, t=n) for n, it in enumerate((RIGHT.frames * 3)[::30])],
    "someone still, each minute": [replace(RIGHT.frames[0], t=60 * n) for n in range(30)],
    "turned about y": changed(signs=(-1, 1, -1)),
}


@pytest.mark.parametrize("kind", UNUSUAL)
def test_what_is_unusual_but_right_is_left_alone(read, kind):
    assert_same(read(UNUSUAL[kind]).frames, UNUSUAL[kind])


def test_labels_beyond_the_end_are_named_and_never_scored(read, caplog):
    late = Label("wave", 900, 901)
    assert len(read(RIGHT.frames, [*RIGHT.labels, late], open_labelled).labels) == 3
    assert "1 of 4 labels lie outside" in caplog.text
    with pytest.raises(ApplianceError, match="most labels lie outside"):
        read(RIGHT.frames, [late], open_labelled)


def test_a_pipe_is_read(read, tmp_path):
    read(RIGHT.frames)
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[(tmp_path / "a.jsonl").read_bytes()]).start()
    assert_same(list(read_frames(pipe)), RIGHT.frames)


def test_frames_before_a_bad_line_are_played(read, tmp_path):
    read(RIGHT.frames[:3])
    os.truncate(path := tmp_path / "a.jsonl", path.stat().st_size - 9)
    frames = read_frames(path)
    assert_same([next(frames), next(frames)], RIGHT.frames[:2])
    with pytest.raises(ApplianceError, match="line 4"):
        next(frames)


def test_only_replay_goes_past_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(file, "MAX_LINES", 100)
    (path := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b'{"t":0,"bodies":[]}\n' * 101))
    assert len(list(read_frames(path))) == 101
    with pytest.raises(ApplianceError, match="limit is 100 lines"):
        open_recording(path)
