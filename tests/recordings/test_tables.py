"""CSV files as people really save them."""

import numpy as np
import pytest
from click.testing import CliRunner

from appliance.cli import cli
from appliance.core.skeleton import Joint
from appliance.recordings.file import Label, read_recording
from tests.support.stick import figure

JOINTS = figure(1, lifts=[0]).joints.round(3)
T = np.arange(len(JOINTS)) / 20
V1 = [joint.name.title().replace("_", "") for joint in Joint]
V2 = ["SpineBase", "SpineMid", "SpineShoulder", *V1[3:]]


def table(
    name="{}{}".format, joints=V1, time="Time", stamps=T, values=JOINTS, number="{:g}".format
):
    """Rows of cells, the header first."""
    rows = [[name(joint, axis) for joint in joints for axis in "XYZ"]]
    rows += [[number(value) for value in body.ravel()] for body in values]
    if time:
        rows = [[str(stamp), *row] for stamp, row in zip([time, *stamps], rows, strict=True)]
    return rows


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def extended(rows, name, cells):
    return [[*row, cell] for row, cell in zip(rows, [name, *cells], strict=True)]


def edited(rows, row, column, cell):
    rows[row][column] = cell
    return rows


@pytest.fixture
def run(tmp_path):
    def run(contents, *options):
        source, target = tmp_path / "in.csv", tmp_path / "out.jsonl"
        source.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        arguments = ["import", str(source), "-o", str(target), *options]
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert target.exists() == (result.exit_code == 0)
        return (read_recording(target) if target.exists() else None), result.output

    return run


def snake(joint, axis):
    return "".join(f"_{c}" if c.isupper() else c for c in joint + axis).lower().lstrip("_")


N = len(T)
PACKED = [["t", *V1]] + [
    [str(t), *(" ".join(f"{v:g}" for v in joint) for joint in body)]
    for t, body in zip(T, JOINTS, strict=True)
]
MERGED = [["Time", *(cell for joint in V1 for cell in (joint, "", ""))], ["s", *"XYZ" * 20]]
SAME = {
    "clean": (text(table()),),
    "snake case": (text(table(snake)),),
    "shouting": (text(table("JOINT {} [{}] (m)".format)).upper(),),
    "axis first": (text(table("{1}_{0}".format)),),
    "side first": (text(table(joints=[j[-5:] + j[:-5] if "Right" in j else j for j in V1])),),
    "v2": (
        text(extended(extended(table(joints=V2), "NeckX", ["9"] * N), "HandTipRightX", ["9"] * N)),
    ),
    "v2 hand state": (text(extended(table(joints=V2), "HandRightState", ["4"] * N)),),
    "semicolons and decimal commas": (text(table(), ";").replace(".", ","),),
    "quoted decimal commas": (
        text([[f'"{c}"' for c in row] for row in table()]).replace(".", ","),
    ),
    "tabs": (text(table(), "\t"),),
    "spaces": (text(table(), "  "),),
    "trailing commas": (text(table(), end=",\r\n"),),
    "BOM, title, empty rows, footer": (
        "\ufeffsep=,\nTrial 3\n\n" + text(table(), end="\n,,\n") + "End\n",
    ),
    "columns reversed": (text([row[::-1] for row in table()]),),
    "extra column": (text(extended(table(), "Note", ['"a, b"'] * N)),),
    "millimetres": (text(table(values=JOINTS * 1000)),),
    "centimetres": (text(table(values=JOINTS * 100)),),
    "thousands": (text(table(values=JOINTS * 1000, number="{:,.0f}".format), ";"),),
    "thousands by points": (
        text(
            table(values=JOINTS * 1000, number="{:,.0f}".format, stamps=range(0, 50 * N, 50)), ";"
        ).replace(",", "."),
    ),
    "milliseconds since 1970": (text(table(time="timestamp", stamps=1.7e12 + 1000 * T)),),
    "ticks": (text(table(time="RelativeTime", stamps=1e7 * T)),),
    "clock": (text(table(stamps=[f"2024-05-01 10:00:{t:06.3f}" for t in T])),),
    "packed": (text(PACKED, ";"),),
    "merged header": (text(MERGED + table()[1:]),),
    "two header rows": (
        text([["", *(j for j in V1 for _ in "xyz")], ["time", *"xyz" * 20], *table()[1:]]),
    ),
    "picture and world": (text(extended(table("{}_world_{}".format), "Head_x", ["320"] * N)),),
    "totals": (text([*table(), ["Total", *["90"] * 60]]),),
    "no time": (text(table(time=None)), "--fps", "20"),
    "frame numbers": (text(table(time="Frame", stamps=range(7, 7 + N))), "--fps", "20"),
    "named time": (text(table(time="Zeit")), "--time-column", "zeit"),
    "utf-16": (text(table()).encode("utf-16"), "--encoding", "utf-16"),
    "y down": (text(table(values=JOINTS * [1, -1, 1])),),
    "a picture's axes": (text(table(values=JOINTS * [-1, -1, 1])),),
    "z negated": (text(table(values=JOINTS * [1, 1, -1])),),
    "local date": (text(table(stamps=[f"1/5/2024 11:59:{t:06.3f} PM" for t in T])),),
    "midnight": (text(table(stamps=["23:59:59.95", *(f"0:00:{t:.2f}" for t in T[:-1])])),),
    "device time": (text(table(time="device_timestamp_usec", stamps=1e6 * T)),),
    "z up": (text(table(values=JOINTS[..., [0, 2, 1]] * [-1, 1, 1])), "--axes=-x,z,y"),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_recording(run, form):
    recording, output = run(*SAME[form])
    assert recording, output
    assert [frame.t for frame in recording.frames] == pytest.approx(T, abs=1e-3)
    bodies = [body for frame in recording.frames for body in frame.bodies]
    assert np.array([body.joints for body in bodies]) == pytest.approx(JOINTS, abs=1e-3)
    assert all((body.state == 2).all() for body in bodies)


REFUSED = {
    "names Kinect joints": "a,b\n1,2\n",
    "no rows below": text(table()[:1]),
    "lacks HeadY": text(table()).replace("HeadY", "Hed"),
    "are both": text(extended(table(), "head_x", ["1"] * N)),
    'line 4, column "HipCenterY": "oops"': text(edited(table(), 3, 2, "oops")),
    "is cut off": text(table())[:-150],
    "more columns than the header": text(table()).replace(".", ","),
    'line 6, column "Time": time runs back': text(edited(table(), 5, 0, "0")),
    "is not a time": text(edited(table(), 5, 0, "noon")),
    "give --time-unit": text(table(stamps=range(N))),
    "repeats itself": text(table(stamps=T.astype(int))),
    "give --units": text(table(values=JOINTS * 39.4)),
    "line 3 has a joint more than 100 m": text(edited(table(), 2, 3, "2950")),
    "--axes": text(table(values=JOINTS[..., [0, 2, 1]])),
    "longer than 256 kB": "1," * 200_000,
    "--encoding": text(table()).encode("utf-16"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_cannot_be_told_is_refused_with_its_cause(run, cause):
    recording, output = run(REFUSED[cause])
    assert recording is None
    assert cause in output


def test_with_no_time_column_the_kinects_rate_is_assumed_and_said(run):
    recording, output = run(text(table(time=None)))
    assert recording.frames[3].t == 0.1
    assert "30 frames a second" in output


def test_blanks_and_states_mark_joints(run):
    rows = edited(table(), 1, 1 + 3 * Joint.FOOT_LEFT, "NaN")
    rows[2][1:] = [""] * 60
    for joint in V1:
        state = "Inferred" if joint == "Head" else "2"
        rows = extended(rows, f"{joint}TrackingState", [state] * N)
    first, second, *_ = run(text(rows))[0].frames
    assert first.bodies[0].state[[Joint.HEAD, Joint.FOOT_LEFT, Joint.SPINE]].tolist() == [1, 0, 2]
    assert second.bodies == ()


def test_seated_mode_has_untracked_legs(run):
    recording, output = run(text(table(joints=V1[2:12], values=JOINTS[:, 2:12])))
    assert "has no trunk" in output
    assert recording.frames[0].bodies[0].state.tolist() == [0] * 2 + [2] * 10 + [0] * 8


def test_rows_of_two_bodies_are_one_frame(run):
    rows = table(stamps=T.repeat(2), values=JOINTS.repeat(2, axis=0))
    recording, _ = run(text(extended(rows, "TrackingId", ["72057594037928936", "7"] * N)))
    assert [[body.id for body in frame.bodies] for frame in recording.frames] == [[1, 2]] * N


def test_bodies_of_one_frame_may_have_times_of_their_own(run):
    rows = table(stamps=(T[:, None] + [0, 0.001]).ravel(), values=JOINTS.repeat(2, axis=0))
    rows = extended(extended(rows, "user", "ab" * N), "frame", [str(n // 2) for n in range(2 * N)])
    assert [len(frame.bodies) for frame in run(text(rows))[0].frames] == [2] * N


def test_a_label_column_becomes_spans(run):
    names = [""] * 5 + ["Wave."] + ["wave"] * 5 + ["none", "0.0"] + ["0"] * (N - 13)
    recording, _ = run(text(extended(table(), "Gesture", names)), "--subject", "s1")
    assert (recording.labels, recording.subject) == ([Label("wave", 0.25, 0.5)], "s1")
