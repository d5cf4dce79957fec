"""The published collections, and folders and archives of files."""

import os
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from appliance.cli import cli
from appliance.recordings.file import read_recording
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
