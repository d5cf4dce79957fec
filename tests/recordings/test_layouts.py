"""Other trackers' files. All are made up, in the layouts that real ones have."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from appliance.cli import cli
from appliance.core.skeleton import Joint
from appliance.recordings.file import Label, read_recording
from appliance.recordings.importers import files
from appliance.recordings.importers.joints import JOINTS, ORDERS, SPELLINGS
from appliance.training.data.datasets import load
from tests.support.footage import write_pngs
from tests.support.movement import recording_of

CASES = Path(__file__).parent / "cases"
KNOWN = {
    Joint.HIP_CENTER: (0, 0, 2.5),
    Joint.SPINE: (0, 0.1, 2.5),
    Joint.HEAD: (0, 0.65, 2.5),
    Joint.HAND_RIGHT: (0.24, -0.22, 2.47),
}
FOUR = [0, 0.0333, 0.0667, 0.1]


@pytest.fixture
def run(tmp_path):
    def run(source, *options, name="in.csv"):
        if isinstance(source, str):
            (tmp_path / name).write_text(source)
            source = tmp_path / name
        arguments = ["import", str(source), "-o", str(target := tmp_path / "out.jsonl"), *options]
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert target.exists() == (result.exit_code == 0)
        return (read_recording(target) if target.exists() else None), result.output

    return run


@pytest.mark.parametrize(
    ("name", "options", "times", "state"),
    [
        ("azure_one.csv", ["--axes=-x,-y,z"], FOUR, [2] * 11 + [0] + [2] * 8),
        ("azure_one.csv", [], FOUR, [2] * 11 + [0] + [2] * 8),
        ("timespan_conf.csv", [], [0, 0.067, 0.133, 0.2, 1.2], [2] * 12 + [1] * 8),
        ("openni_15_joints.csv", [], FOUR, [2] * 20),
        ("headerless_v2.csv", [], FOUR, [2] * 20),
        ("names_in_cells.csv", [], FOUR, [2] * 20),
        ("S001C001P099R001A023.skeleton", [], FOUR[:3], [2] * 20),
    ],
)
def test_the_cases(run, name, options, times, state):
    recording, output = run(CASES / name, *options)
    assert recording, output
    assert [frame.t for frame in recording.frames] == pytest.approx(times, abs=2e-4)
    for (body,) in (frame.bodies for frame in recording.frames):
        np.testing.assert_allclose(body.joints[[*KNOWN]], [*KNOWN.values()], atol=0.003)
        assert body.state.tolist() == state
    assert ("derived" in output) == name.startswith("openni")
    assert "passed over" not in output
    if name.endswith("skeleton"):
        assert (recording.subject, recording.labels) == ("99", [Label("A023", 0, 0.0667)])


def test_a_second_body_joins(run):
    frames = run(CASES / "azure_two.csv", "--axes=-x,-y,z")[0].frames
    assert [len(frame.bodies) for frame in frames] == [1, 1, 1, 2, 2, 2]
    first, second = frames[-1].bodies
    np.testing.assert_allclose(second.joints - first.joints, [[1, 0, 0]] * 20, atol=1e-4)


TRUE = np.array([frame.bodies[0].joints for frame in recording_of(["wave"]).frames[20:60:2]])
STAND_INS = {"nose": "head", "ear": "head", "index": "hand", "pinky": "hand", "unused": "head"}
ARMS = [Joint.HEAD, Joint.ELBOW_LEFT, Joint.ELBOW_RIGHT, Joint.HAND_LEFT, Joint.HAND_RIGHT]


def seen_by(tracker):
    """(frames, joints, 3) in that tracker's order, units and axes."""

    def ours(spelling):
        point = SPELLINGS[spelling][0]
        part = point.removesuffix("left").removesuffix("right")
        stand_in = STAND_INS.get(part, part)
        return JOINTS.index(stand_in if stand_in in JOINTS else stand_in + point[len(part) :])

    joints = TRUE[:, [ours(spelling) for spelling in ORDERS[tracker]]]
    if tracker == "MediaPipe":
        return (joints - TRUE[0, [Joint.HIP_LEFT, Joint.HIP_RIGHT]].mean(axis=0)) * [-1, -1, 1]
    factors = {"Azure Kinect": [-1e3, -1e3, 1e3], "NiTE": 1e3, "OpenNI": [-1e3, 1e3, 1e3]}
    return joints * factors.get(tracker, 1)


def lines(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [*filter(None, [header]), *rows])


def wide(name, after=("0.9",)):
    def layout(joints, names):
        kinds = ["x", "y", "z", "visibility"][: 3 + len(after)]
        header = name and ["time", *(name(n, i, k) for i, n in enumerate(names) for k in kinds)]
        cells = ([cell for xyz in body for cell in (*xyz, *after)] for body in joints)
        return lines(header, ([50 * n, *row] for n, row in enumerate(cells)))

    return layout


def long(header, row):
    return lambda joints, names: lines(
        header.split(),
        (row(n, j, names[j], xyz) for n, body in enumerate(joints) for j, xyz in enumerate(body)),
    )


def cells_named(joints, names):
    rows = (
        [n / 20, *(it for name, xyz in zip(names, body, strict=True) for it in (name, *xyz))]
        for n, body in enumerate(joints)
    )
    return lines(None, rows)


def vectors(form):
    def layout(joints, names):
        rows = ([n / 20, *(form.format(*xyz) for xyz in body)] for n, body in enumerate(joints))
        return lines(["time", *names], rows)

    return layout


LAYOUTS = {
    "unquoted vectors": vectors("({}, {}, {})"),
    "C#'s vectors": vectors('"<{}, {}, {}>"'),
    "named": wide(lambda name, _, kind: f"JOINT_{name.upper()}_{kind}"),
    "x0": wide(lambda _, number, kind: f"{kind}{number}"),
    "landmark_1_x": wide(lambda _, number, kind: f"landmark_{number + 1}_{kind}"),
    "no header": wide(None, ()),
    "no header, states": wide(None, (2,)),
    "no header, orientations": wide(None, (0.5, -0.5, 0.5, 0.5, "Tracked")),
    "no header, names in cells": cells_named,
    "a row a joint": long(
        "frame time joint x y z confidence",
        lambda n, _, name, xyz: [n, n / 20, name, *xyz, "High"],
    ),
    "a row a numbered joint": long(
        "timestamp jointType position.X position.Y position.Z orientation.X state",
        lambda n, number, _, xyz: [500_000 * n, number, *xyz, 0.1, 2],
    ),
    "a row a joint, each with its own time": long(
        "", lambda n, number, name, xyz: [f"10:00:{n / 20 + number / 1e5:08.5f}", name, *xyz]
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("tracker", ORDERS)
def test_every_tracker_in_every_layout(run, tracker, layout):
    recording, output = run(LAYOUTS[layout](seen_by(tracker).round(4), ORDERS[tracker]))
    assert recording, output
    times = [frame.t for frame in recording.frames]
    assert times == pytest.approx(np.arange(len(TRUE)) / 20, abs=1e-3), output
    joints = np.array([frame.bodies[0].joints for frame in recording.frames])
    errors = (joints - TRUE)[:, ARMS]
    assert np.abs(errors - errors[0, 0] * (tracker == "MediaPipe")).max() < 0.002, output
    assert np.abs(joints - joints[:, :1] - TRUE + TRUE[:, :1]).max() < 0.3
    assert joints[..., 2].min() > 1
    assert all((frame.bodies[0].state == 2).all() for frame in recording.frames)


def test_two_bodies_with_a_row_a_joint(run):
    rows = (
        [n / 20, body, name, *(xyz + np.array([body, 0, 0]))]
        for n, joints in enumerate(TRUE)
        for name, xyz in zip(JOINTS, joints, strict=True)
        for body in (0, 1)
    )
    frames = run(lines(["t", "person_id", "joint", *"xyz"], rows))[0].frames
    assert [len(frame.bodies) for frame in frames] == [2] * len(TRUE)
    np.testing.assert_allclose(frames[5].bodies[1].joints, TRUE[5] + [1, 0, 0], atol=1e-3)


def test_azure_kinects_json(run):
    frames = [
        {"timestamp_usec": 7 + 50_000 * n, "bodies": [{"body_id": 3, "joint_positions": it}][:n]}
        for n, it in enumerate(seen_by("Azure Kinect").tolist())
    ]
    empty, seen, *_ = run(json.dumps({"frames": frames}), name="in.json")[0].frames
    assert (empty.bodies, seen.t) == ((), 0.05)
    np.testing.assert_allclose(seen.bodies[0].joints, TRUE[1], atol=1e-3)


def test_a_space_after_each_comma(run):
    text = (CASES / "names_in_cells.csv").read_text().replace(",", ", ")
    assert len(run(text)[0].frames) == 4


def test_landmarks_in_the_picture_are_refused(run):
    picture = seen_by("MediaPipe") * 0.4 + [0.5, 0.6, 0]
    assert "pose_world_landmarks" in run(LAYOUTS["x0"](picture, ORDERS["MediaPipe"]))[1]


def arms_of(recording):
    return np.array([frame.bodies[0].joints[ARMS] for frame in recording.frames])


@pytest.mark.parametrize("tracker", [it for it in ORDERS if it != "MediaPipe"])
def test_joints_may_have_a_bare_line_each(run, tracker):
    text = lines(None, seen_by(tracker).round(4).reshape(-1, 3))
    assert "it is cut off" in run(text[: text.rindex("\n", 0, -1)])[1]
    recording, output = run(text)
    assert f"read as {tracker}" in output
    np.testing.assert_allclose(arms_of(recording), TRUE[:, ARMS], atol=0.002)


def test_one_hands_path_is_no_body(data, run):
    for take in load(data, "utd_mhad")[::4]:
        assert not run(lines(None, take.track.joints[:, Joint.HAND_RIGHT].round(4)))[0]


def test_cad_60s_columns(run):
    def cells(body):
        for number, xyz in enumerate(body[[3, 2, 1, 4, 5, 8, 9, 12, 13, 16, 17, 7, 11, 15, 19]]):
            yield from [*np.eye(3).ravel(), 1] * (number < 11)
            yield from [*(xyz * [-1e3, 1e3, 1e3]).round(1), int(number != 13)]

    rows = ([n + 1, *cells(body), ""] for n, body in enumerate(TRUE))
    recording, output = run(lines(None, rows) + "END\n", name="0512164529.txt")
    assert "read as CAD-60" in output
    np.testing.assert_allclose(arms_of(recording), TRUE[:, ARMS], atol=0.002)
    assert recording.frames[0].bodies[0].state[[Joint.FOOT_LEFT, Joint.FOOT_RIGHT]].tolist() == [
        0,
        2,
    ]


def test_an_empty_file_is_called_that(run):
    assert "is empty" in run("\n")[1]


def test_numbers_that_make_no_body_are_refused(run):
    noise = np.random.default_rng(0).normal(size=(20, 25, 3))
    assert "make no body" in run(LAYOUTS["no header"](noise, []))[1]


@pytest.mark.parametrize(
    ("axes", "word"),
    [("x,-y,z", "upside down"), ("x,y,-z", "inside out"), ("x,z,y", "not to be up")],
)
def test_a_wrong_skeleton_is_never_written_in_silence(run, axes, word):
    assert word in run(LAYOUTS["named"](TRUE, JOINTS), f"--axes={axes}")[1]


def test_a_column_that_is_passed_over_is_named(run):
    rows = LAYOUTS["named"](TRUE, JOINTS).splitlines()
    text = "\n".join([f"{rows[0]},Geste", *(f"{row},winken,7" for row in rows[1:])])
    assert 'passed over column "Geste", column 83' in run(text.replace("Geste", "Geste,", 1))[1]


def bvh(joint_channels):
    """A T-pose in inches that faces +z. In the second frame the right arm points forward."""

    def bone(name, offset, inner="End Site\n{\nOFFSET 0 1 0\n}\n", kind="JOINT"):
        moves = "6 Xposition Yposition Zposition" if joint_channels == 6 or kind == "ROOT" else "3"
        channels = f"CHANNELS {moves} Zrotation Xrotation Yrotation"
        offsets[name] = offset if moves != "3" else ""
        return f"{kind} rig:{name}\n{{\nOFFSET {offset}\n{channels}\n{inner}}}\n"

    def chain(*bones):
        return bone(*bones[0], chain(*bones[1:])) if len(bones) > 1 else bone(*bones[0])

    offsets = {}
    limbs = [
        chain(*((side + name, offset.replace("x", sign)) for name, offset in bones))
        for bones in (
            [
                ("Shoulder", "x2 15 0"),
                ("Arm", "x5 0 0"),
                ("ForeArm", "x11 0 0"),
                ("Hand", "x10 0 0"),
            ],
            [("UpLeg", "x4 0 0"), ("Leg", "0 -17 0"), ("Foot", "0 -16 0"), ("ToeBase", "0 -3 5")],
        )
        for side, sign in (("Left", ""), ("Right", "-"))
    ]
    trunk = bone(
        "Spine", "0 4 0", chain(("Neck", "0 17 0"), ("Head", "0 5 0")) + "".join(limbs[:2])
    )
    text = bone("Hips", "0 36 0", trunk + "".join(limbs[2:]), "ROOT")
    names = [line.partition(":")[2] for line in text.splitlines() if "rig:" in line]
    frames = (
        " ".join(f"{offsets[name]} 0 0 {angle * (name == 'RightArm')}" for name in names)
        for angle in (0, 90)
    )
    return f"HIERARCHY\n{text}MOTION\nFrames: 2\nFrame Time: 0.04\n" + "\n".join(frames)


@pytest.mark.parametrize("joint_channels", [3, 6])
def test_bvh_is_stood_before_a_camera(run, joint_channels):
    recording, output = run(bvh(joint_channels), name="in.bvh")
    assert recording, output
    assert [frame.t for frame in recording.frames] == [0, 0.04]
    wrists = [frame.bodies[0].joints[Joint.WRIST_RIGHT] for frame in recording.frames]
    expected = np.array([[28, 19, 0], [7, 19, -21]]) * 0.53 / 21 + [0, 0, 2.5]
    np.testing.assert_allclose(wrists, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.bvh", bvh(3)[:300], "Frame Time"),
        ("a.bvh", bvh(3)[:300] + "\nFrame Time: 1\n", "is not BVH"),
        ("a.bvh", bvh(3)[:-9], "one for each channel"),
        ("a.skeleton", next(CASES.glob("*.skeleton")).read_text()[:-200], "cut off"),
    ],
    ids=range(4),
)
def test_a_damaged_file_is_refused(run, name, text, cause):
    assert cause in run(text, name=name)[1]


def test_an_endless_line_in_an_archive_is_refused(run, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "1," * 2_000_000)
    assert "line 1 is longer" in run(tmp_path / "a.zip")[1]


def test_too_many_rows_are_refused(run, monkeypatch):
    monkeypatch.setattr(files, "MAX_ROWS", 3)
    assert "over 3 skeletons" in run(CASES / "azure_one.csv")[1]


def test_a_recording_in_frame_numbers_takes_its_rate(run):
    text = "".join(f'{{"t":{n},"bodies":[{{"joints":{TRUE[n].tolist()}}}]}}\n' for n in range(4))
    recording, _ = run(text, "--fps", "10", name="in.jsonl")
    assert [frame.t for frame in recording.frames] == [0, 0.1, 0.2, 0.3]


def test_depth_pictures_give_a_frame_each_even_of_an_empty_room(run, tmp_path):
    folder = write_pngs(tmp_path / "room", [np.full((120, 160), 3000, np.uint16)] * 3)
    recording, output = run(folder, "--focal", "140", "--fps", "10")
    assert [(frame.t, frame.bodies) for frame in recording.frames] == [
        (0, ()),
        (0.1, ()),
        (0.2, ()),
    ]
    assert "nobody was tracked" in output
