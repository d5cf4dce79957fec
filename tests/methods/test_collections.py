"""The benchmarks' data, as someone with only a clone has it."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from appliance.cli import cli
from appliance.core.errors import ApplianceError
from appliance.recordings.file import Label, Recording, write_recording
from appliance.training.data.datasets import load
from benchmarks import ROOT
from tests.support.clips import movements


def test_an_imported_download_gives_the_same_takes(data, tmp_path):
    download = data / "originals" / "utkinect.tar.xz"
    CliRunner().invoke(cli, ["import", str(download), "-o", str(tmp_path / "utkinect")])
    for ours, theirs in zip(load(tmp_path, "utkinect"), load(data, "utkinect"), strict=True):
        assert (ours.name, ours.subject, ours.details) == (
            theirs.name,
            theirs.subject,
            theirs.details,
        )
        assert np.abs(ours.track.joints - theirs.track.joints).max() < 1e-3
        assert {it.label for it in ours.labels} == {it.label for it in theirs.labels}


def test_names_tell_the_person_take_and_view(tmp_path):
    (tmp_path / "own").mkdir()
    recording = Recording("", movements(1)[0][0].track.frames("a"), [Label("wave", 0, 1)])
    write_recording(tmp_path / "own" / "a01_s07_e02_v03.jsonl", recording)
    write_recording(tmp_path / "own" / "b_t4.jsonl.gz", replace(recording, subject="9"))
    told = [(take.subject, take.details) for take in load(tmp_path, "own")]
    assert told == [("7", {"take": 2, "view": 3}), ("9", {"take": 4})]
    write_recording(tmp_path / "own" / "c.jsonl", recording)
    with pytest.raises(ApplianceError, match="--subject"):
        load(tmp_path, "own")


def test_without_its_data_a_benchmark_says_so_in_a_sentence(tmp_path):
    command = [sys.executable, "-m", "benchmarks", "jiang"]
    environment = os.environ | {"APPLIANCE_DATA": str(tmp_path)}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    sentence = f"Skipped: {tmp_path / 'msraction3d'} is missing; docs/data.md says where to get it."
    _title, said, _time = filter(None, done.stdout.splitlines())
    assert (done.returncode, done.stderr, said) == (0, "", sentence)
