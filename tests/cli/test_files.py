"""No command loses a file of the user's, or its own work."""

import gzip
import os
import signal
import stat
from contextlib import closing

import pytest
from click.testing import CliRunner

from appliance.cli import cli
from appliance.core.errors import ApplianceError
from appliance.core.outputs import MODEL, PAGE, Output
from appliance.core.resources import SHIPPED_MODEL
from appliance.recordings.file import Header, read_recording, write_recording
from appliance.recordings.live import LiveRecording
from tests.support.command import Command, write_config
from tests.support.movement import recording_of
from tests.support.waiting import wait_for

WAVE = recording_of(["wave"])
NAMES = ["take.jsonl", "take.jsonl.gz"]
WRITERS = {
    "evaluate": ["evaluate", "{source}", "--report"],
    "train": ["train", "{source}", "-o"],
    "teach": ["teach", "flap", "{source}", "-o"],
    "forget": ["forget", "wave", "-o"],
}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("name", [*NAMES, "new.jsonl", "bare", "notes.txt", "pipe", "link.html"])
@pytest.mark.parametrize("command", WRITERS)
def test_no_command_replaces_a_file_of_another_kind(tmp_path, command, name):
    for recording in [*NAMES, "bare"]:
        write_recording(tmp_path / recording, WAVE)
    (tmp_path / "notes.txt").write_text("precious")
    (tmp_path / "link.html").symlink_to("take.jsonl")
    os.mkfifo(tmp_path / "pipe")
    before = contents(tmp_path)
    arguments = [word.format(source=tmp_path / "take.jsonl") for word in WRITERS[command]]
    result = CliRunner().invoke(cli, [*arguments, str(tmp_path / name)], catch_exceptions=False)
    assert (result.exit_code, name in result.stderr) == (1, True)
    assert contents(tmp_path) == before
    assert stat.S_ISFIFO((tmp_path / "pipe").stat().st_mode)


def test_a_model_is_known_by_its_contents_whatever_its_name(tmp_path):
    (tmp_path / "mine").write_bytes(SHIPPED_MODEL.read_bytes())
    Output(tmp_path / "mine", MODEL)
    with pytest.raises(ApplianceError, match="is a model"):
        Output(tmp_path / "mine", PAGE)


@pytest.mark.parametrize("existed", [False, True])
def test_a_file_made_meanwhile_and_the_work_are_both_kept(tmp_path, existed):
    path = tmp_path / "a.html"
    if existed:
        path.write_text("old")
    output = Output(path, PAGE)
    path.write_text("theirs")
    with pytest.raises(ApplianceError, match=r"a\.new1\.html"), output.writing() as file:
        file.write(b"ours")
    assert contents(tmp_path) == {path: b"theirs", tmp_path / "a.new1.html": b"ours"}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("how", "kept"), [("before", 6), ("renamed", 6), ("written over", 3)])
def test_a_take_gives_way_to_a_file_of_its_name(tmp_path, name, how, kept):
    path, other = tmp_path / name, tmp_path / "other"
    other.write_text("theirs")
    with closing(LiveRecording(path, Header("anna"))) as take:
        for index, frame in enumerate(WAVE.frames[:6]):
            if (how, index) in [("before", 0), ("renamed", 3)]:
                other.replace(path)
            elif (how, index) == ("written over", 3):
                path.write_text("theirs")
            take.add(frame)
    assert path.read_text() == "theirs"
    recording = read_recording(tmp_path / name.replace("take", "take.new1"))
    assert (len(recording.frames), recording.subject) == (kept, "anna")


def record(folder, name, **options):
    write_recording(folder / "wave.jsonl", WAVE)
    camera = '[cameras.front]\nsource = "replay"\nfile = "wave.jsonl"\nloop = true'
    return Command("record", folder / name, "--config", write_config(folder, camera), **options)


def test_a_killed_take_opens_under_its_name(tmp_path):
    path = tmp_path / NAMES[1]
    with record(tmp_path, path.name) as command:
        wait_for(lambda: path.exists() and path.stat().st_size > 2000)
        command.stop(signal.SIGKILL)
    assert len(read_recording(path).frames) > 3
    assert gzip.decompress(path.read_bytes()).endswith(b"\n")


@pytest.mark.parametrize("name", NAMES)
def test_a_full_disk_keeps_what_was_recorded(tmp_path, name):
    limited = (
        "import resource, sys; sys.dont_write_bytecode = True; from appliance.cli import main; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000)); main()"
    )
    with record(tmp_path, name, program=("-c", limited)) as command:
        assert command.wait() == 1
    assert f"Saved {len(read_recording(tmp_path / name).frames)} frames" in command.output
    assert "make room" in command.output
    assert "Traceback" not in command.output
