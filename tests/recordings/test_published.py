"""The published collections, and folders and archives of files."""

import json
import os
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.io import savemat

from appliance.cli import cli
from appliance.recordings.file import Label, read_recording
from appliance.simulation.figure import perform
from appliance.training.data import datasets

UT_ROW = " ".join(["0.1 0.2 2.5"] * 20)


def run(*arguments):
    return CliRunner().invoke(cli, ["import", *map(str, arguments)], catch_exceptions=False)


def assert_same(path, take):
    recording = read_recording(path)
    frames = [frame for frame in recording.frames if frame.bodies]
    assert np.abs([frame.t for frame in frames] - take.track.t).max() < 1e-3
    assert np.abs([frame.bodies[0].joints for frame in frames] - take.track.joints).max() < 1e-3
    spans = sorted(take.labels, key=lambda label: label.start)
    assert [(it.start, it.end) for it in recording.labels] == [
        pytest.approx((it.start, it.end), abs=1e-3) for it in spans
    ]
    return recording, [label.label for label in spans]


@pytest.mark.parametrize("source", ["msraction3d", "utkinect"])
def test_an_archive_gives_the_public_recordings(data, tmp_path, source):
    assert run(data / "originals" / f"{source}.tar.xz", "-o", tmp_path).exit_code == 0
    takes = datasets.load(data, source)
    assert {path.stem for path in tmp_path.iterdir()} == {take.name for take in takes}
    for take in takes:
        recording, names = assert_same(tmp_path / f"{take.name}.jsonl", take)
        assert [label.label for label in recording.labels] == names
        assert recording.subject == take.subject


def test_precogs_csv_gives_its_public_recording(data, tmp_path):
    run(data / "originals" / "precog_Seq1_9.csv", "-o", tmp_path, "--label-column", 21)
    take = next(take for take in datasets.load(data, "precog") if take.name == "Seq1_9")
    assert_same(tmp_path / "precog_Seq1_9.jsonl", take)


@pytest.fixture
def utkinect(tmp_path):
    folder = tmp_path / "ut"
    (folder / "joints").mkdir(parents=True)
    rows = [f"{count} {UT_ROW}\n" for count in (60, 60, 90, 180, 300)]
    (folder / "joints" / "joints_s03_e01.txt").write_text("".join(rows))
    labels = "s03_e01\nwalk: 90 120 \ncarry:  NaN NaN\npush: 70 300\nend: 180 300\n"
    (folder / "actionLabel.txt").write_text(labels)
    return folder


@pytest.mark.parametrize("form", ["folder", "inner folder", "zip", "gztar"])
def test_utkinects_labels_are_found_and_timed(utkinect, tmp_path, form):
    folders = {"folder": utkinect, "inner folder": utkinect / "joints"}
    source = folders.get(form) or shutil.make_archive(tmp_path / "packed", form, utkinect)
    assert 'left out the label "push"' in run(source, "-o", tmp_path / "out").output
    recording = read_recording(tmp_path / "out" / "s03_e01.jsonl")
    assert [frame.t for frame in recording.frames] == [0, 0.5, 2, 4]
    assert [(it.label, it.start, it.end) for it in recording.labels] == [
        ("walk", 0.5, 1),
        ("end", 2, 4),
    ]


def test_an_existing_recording_is_kept_unless_asked(utkinect, tmp_path):
    target = tmp_path / "mine.jsonl"
    target.write_text("precious")
    assert "--overwrite" in run(utkinect, "-o", target).output
    assert target.read_text() == "precious"
    assert run(utkinect, "-o", target, "--overwrite").exit_code == 0


def test_a_bad_file_is_named_and_the_rest_are_imported(utkinect, tmp_path):
    (utkinect / "a01_s01_e01_skeleton3D.txt").write_text("0.1 0.2 2.5 1\n" * 30)
    result = run(utkinect, "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert "a01_s01_e01_skeleton3D.txt: ends in the middle of a frame" in result.output
    assert (tmp_path / "out" / "s03_e01.jsonl").exists()


@pytest.mark.parametrize("form", ["zip", "xztar"])
def test_a_cut_off_archive_is_refused(utkinect, tmp_path, form):
    archive = shutil.make_archive(tmp_path / "packed", form, utkinect)
    os.truncate(archive, 150)
    assert "download it again" in run(archive, "-o", tmp_path / "out").output


def rows(values):
    return "".join(" ".join(f"{it:.6f}" for it in row) + "\n" for row in values)


def with_ones(joints):
    return np.concatenate([joints, np.ones_like(joints[..., :1])], axis=-1)


def as_utd_mhad(folder, name, joints):
    head_first = joints[:, [3, 2, 1, 0, *range(4, 20)]].transpose(1, 2, 0).astype(float)
    savemat(folder / f"{name}_skeleton.mat", {"d_skel": head_first}, do_compression=True)


def as_nw_ucla(folder, name, joints):
    clip = {"file_name": name, "skeletons": joints.tolist(), "label": 1}
    (folder / f"{name}.json").write_text(json.dumps(clip))


def as_msr_daily(folder, name, joints):
    in_picture = np.full((20, 4), 0.5)
    bodies = (rows(np.stack([it, in_picture], 1).reshape(40, 4)) for it in with_ones(joints))
    text = "".join(f"40\n{body}" for body in bodies)
    (folder / f"{name}_skeleton.txt").write_text(f"{len(joints)} 20\n{text}")


KARD_JOINTS = [3, 2, 8, 9, 11, 4, 5, 7, 1, 16, 17, 18, 12, 13, 14]


def as_kard(folder, name, joints):
    mirrored_mm = joints[:, KARD_JOINTS] * [-1000, 1000, 1000]
    (folder / f"{name}_realworld.txt").write_text(rows(mirrored_mm.reshape(-1, 3)))
    (folder / f"{name}_screen.txt").write_text("320 240 2500\n" * 15)


CLIP_FILES = {
    "utd_mhad": (as_utd_mhad, "a3_s2_t1", "wave", 30),
    "nw_ucla": (as_nw_ucla, "a11_s02_e00_v03", "throw", 15),
    "msr_daily": (as_msr_daily, "a16_s02_e01", "sit_down", 30),
    "kard": (as_kard, "a02_s02_e03", "high_arm_wave", 30),
}


@pytest.fixture(params=CLIP_FILES)
def clip(request, tmp_path):
    """A made-up file in a collection's layout, and what it should give."""
    write, name, label, fps = CLIP_FILES[request.param]
    joints = perform("wave")[0].joints
    (folder := tmp_path / "in").mkdir()
    write(folder, name, joints)
    return min(folder.iterdir()), joints, Label(label, 0, (len(joints) - 1) / fps)


@pytest.mark.parametrize("packed", [False, True])
def test_a_clip_gets_its_joints_label_and_subject(clip, tmp_path, packed):
    path, joints, label = clip
    source = shutil.make_archive(tmp_path / "all", "zip", path.parent) if packed else path.parent
    assert run(source, "-o", tmp_path / "out.jsonl").exit_code == 0
    recording = read_recording(tmp_path / "out.jsonl")
    errors = np.abs(datasets.only_track(recording.frames).joints - joints)
    assert errors[:, KARD_JOINTS if "realworld" in path.name else slice(None)].max() < 1e-3
    assert errors.max() < 0.15
    [found] = recording.labels
    assert (found.label, found.end) == (label.label, pytest.approx(label.end, abs=1e-3))
    assert recording.subject == "2"


@pytest.mark.parametrize("kept", [0, 0.01, 0.505])
def test_a_cut_off_clip_is_refused(clip, tmp_path, kept):
    path, _, _ = clip
    os.truncate(path, int(kept * path.stat().st_size))
    result = run(path, "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert "download it again" in result.output


@pytest.mark.parametrize("source", CLIP_FILES)
def test_action_numbers_and_rates_are_the_public_recordings(data, tmp_path, source):
    takes = {take.labels[0].label: take for take in datasets.load(data, source)}.values()
    for take in takes:
        CLIP_FILES[source][0](tmp_path, take.name, take.track.joints)
    assert run(tmp_path, "-o", tmp_path / "out" / source).exit_code == 0
    imported = {take.name: take for take in datasets.load(tmp_path / "out", source)}
    for take in takes:
        ours = imported[take.name]
        assert [it.label for it in ours.labels] == [it.label for it in take.labels]
        assert (ours.subject, ours.details) == (take.subject, take.details)
        assert np.diff(ours.track.t[:2]) == pytest.approx(np.diff(take.track.t).min(), abs=2e-3)


def test_msr_dailys_frames_may_hold_nobody_or_two(tmp_path):
    body = "0.1 0.2 2.5 1\n0.5 0.5 9000 1\n" * 20
    other = "1 1 3 1\n" * 40
    (tmp_path / "a01_s01_e01_skeleton.txt").write_text(f"2 20\n0\n80\n{body}{other}")
    run(tmp_path, "-o", tmp_path / "out.jsonl")
    nobody, first = (it.bodies for it in read_recording(tmp_path / "out.jsonl").frames)
    assert not nobody
    assert [it.joints[19].tolist() for it in first] == [pytest.approx([0.1, 0.2, 2.5])]


def test_msraction3ds_screen_coordinates_are_not_taken_for_msr_daily(tmp_path):
    (tmp_path / "a20_s01_e01_skeleton.txt").write_text("120 80 600 1\n" * 20)
    assert "use MSRAction3DSkeletonReal3D" in run(tmp_path, "-o", tmp_path / "out").output


@pytest.fixture
def msrc12(tmp_path):
    (folder := tmp_path / "data").mkdir()
    lines = [f"2000000000{' 0' * 80}\n", f"2000500000{' 0.1 0.2 2.5 1' * 20}\n"]
    (folder / "P2_1_1A_p07.csv").write_text("".join(lines))
    tags = "XQPCTick;Tag\r\n99762468750;G1  lift outstretched arms\r\n99774937500;G12 Kick\r\n"
    (folder / "P2_1_1A_p07.tagstream").write_text(tags)
    return folder


@pytest.mark.parametrize("form", ["folder", "stream alone", "both files", "zip"])
def test_msrc12s_tags_are_found_and_timed(msrc12, tmp_path, form):
    files = sorted(msrc12.iterdir())
    sources = {"folder": [msrc12], "stream alone": files[:1], "both files": files}
    sources["zip"] = [shutil.make_archive(tmp_path / "packed", "zip", msrc12)]
    assert run(*sources[form], "-o", tmp_path / "out.jsonl").exit_code == 0
    recording = read_recording(tmp_path / "out.jsonl")
    assert [(it.t, len(it.bodies)) for it in recording.frames] == [(0, 0), (0.5, 1)]
    assert recording.labels == [Label("lift_arms", 0.25, 0.25), Label("kick", 0.5, 0.5)]
    assert recording.subject == "7"


def test_missing_or_mistyped_tags_are_named(msrc12, tmp_path):
    tags = msrc12 / "P2_1_1A_p07.tagstream"
    tags.write_text("XQPCTick;Tag\n99762468750;G13 Hop\n")
    assert "line 2 of P2_1_1A_p07.tagstream" in run(msrc12, "-o", tmp_path / "out").output
    tags.unlink()
    assert "has no labels" in run(msrc12, "-o", tmp_path / "out").output
