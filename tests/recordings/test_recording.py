import gzip
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Frame
from appliance.core.storage import replacing
from appliance.recordings.file import Label, decode_frame, read_recording, write_recording
from tests.support.movement import recording_of

BODY = {"id": 7, "joints": [[0.1, 0.2, 2.5]] * 20}
FRAME = json.dumps({"t": 0.033, "camera": "front", "bodies": [BODY]})
LINES = ['{"recording": 1, "subject": "s01"}', FRAME, '{"label": "wave", "start": 1, "end": 2.4}']


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "A.JSONL.GZ"])
def test_a_written_recording_reads_the_same(tmp_path, name):
    recording = recording_of(["wave"])
    write_recording(tmp_path / name, recording)
    read = read_recording(tmp_path / name)
    assert [label.label for label in read.labels] == ["wave"]
    for ours, theirs in zip(recording.frames, read.frames, strict=True):
        assert theirs.t == pytest.approx(ours.t, abs=1e-4)
        np.testing.assert_allclose(theirs.bodies[0].joints, ours.bodies[0].joints, atol=1e-4)


@pytest.mark.parametrize(
    "text", ["\n".join(LINES), "\ufeff" + "\r\n".join(LINES) + "\r\n", "\n \n\n".join(LINES[::-1])]
)
def test_files_as_people_save_them(tmp_path, text):
    (tmp_path / "a.jsonl").write_bytes(text.encode())
    read = read_recording(tmp_path / "a.jsonl")
    assert (read.subject, read.labels) == ("s01", [Label("wave", 1, 2.4)])
    ((body,),) = (frame.bodies for frame in read.frames)
    assert (body.id, body.state.tolist()) == (7, [2] * 20)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (FRAME[:50], "line 2: .*one whole JSON object"),
        (FRAME.replace("0.033", "0.01"), "time runs back"),
        (FRAME.replace("2.5", "2500"), "in metres"),
        (FRAME.replace("2.5", '"nan"'), "in metres"),
        (FRAME.replace("[0.1, 0.2, 2.5], ", "", 1), "20"),
        ('{"label": "wave", "start": 2, "end": 1}', "ends before it starts"),
        ('{"recording": 2}', "upgrade"),
        ('{"time": 1}', "check the keys"),
        ('{"x": ' + "[" * 100_000, "one whole JSON object"),
        ("x" * 200_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named_with_its_remedy(tmp_path, line, message):
    (tmp_path / "a.jsonl").write_text(f"{FRAME}\n{line}\n")
    with pytest.raises(ApplianceError, match=message):
        read_recording(tmp_path / "a.jsonl")


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.jsonl", b"", "no frames"),
        ("a.jsonl", FRAME.encode("utf-16"), "UTF-8"),
        ("a.jsonl.gz", gzip.compress(FRAME.encode(), mtime=0)[:-9], "cut off"),
    ],
)
def test_a_bad_file_is_named_with_its_remedy(tmp_path, name, contents, message):
    (tmp_path / name).write_bytes(contents)
    with pytest.raises(ApplianceError, match=message):
        read_recording(tmp_path / name)


@given(st.integers(0, len(FRAME)), st.binary(max_size=5))
def test_a_garbled_frame_is_refused_or_whole(place, noise):
    with suppress(ApplianceError):
        frame = decode_frame(FRAME[:place].encode() + noise + FRAME[place + 1 :].encode())
        assert isinstance(frame, Frame)
        assert all(np.isfinite(body.joints).all() for body in frame.bodies)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as file:
        file.write(b"new")
        raise OSError("the disk is full")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
