import threading
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from appliance.cli import cli
from appliance.config.file import load
from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture
from appliance.daemon import kept_features
from appliance.daemon.backup import back_up
from appliance.daemon.kept_features import FOLDER, read_kept
from appliance.daemon.report import report
from appliance.recognition.model import load_model, save_model
from appliance.recognition.recognizer import gestures_in
from appliance.recognition.svm import FeatureMap
from appliance.simulation.figure import perform
from tests.support.mistakes import EAGER, heard, mistakes
from tests.support.room import MQTT_CAMERA, in_a_row
from tests.support.stepped import NO_BROKER, Stepped
from tests.support.waiting import wait_for

OBSERVE, CONTROL, KEEP = 'mode = "observe"\n', 'mode = "control"\n', "keep_features = true\n"
ROOM = f"sensitivity = {EAGER}\n{NO_BROKER}{MQTT_CAMERA}"


def play(daemon, *tracks):
    daemon.show(*(frame.bodies for frame in in_a_row(tracks).frames("front")))
    daemon.empty(3)


def kept(folder):
    return list((folder / "state" / FOLDER).glob("*.npz"))


def teach_trial(folder, *options):
    arguments = ["--trial", "-c", folder / "config.toml", "-o", folder / "mine.joblib", *options]
    return CliRunner().invoke(cli, ["teach", "none", *map(str, arguments)])


@pytest.fixture
def trial(tmp_path):
    """A folder whose trial saw one punch."""
    with Stepped(tmp_path, OBSERVE + KEEP + ROOM) as daemon:
        daemon.act("punch")
    assert len(kept(tmp_path)) == 1
    return tmp_path


def test_a_trials_false_triggers_are_unlearned_after_a_restart(shipped, tmp_path):
    tracks = [track for track, _ in mistakes(shipped, Gesture, 3)]
    for session in tracks, [perform("punch")[0]]:
        with Stepped(tmp_path, OBSERVE + KEEP + ROOM) as daemon:
            for track in session:
                play(daemon, track)
    figures = report(load(daemon.config_path))["trial"]
    assert figures["kept"] == len(kept(tmp_path)) >= 3

    result = teach_trial(tmp_path)
    assert "Learned as not a gesture" in result.output
    assert '1 of the movements are too like a real "punch"' in result.output
    assert not kept(tmp_path)
    model = load_model(tmp_path / "mine.joblib")
    with Stepped(tmp_path, 'model = "mine.joblib"\n' + OBSERVE + KEEP + ROOM) as daemon:
        for track in tracks:
            play(daemon, track)
    assert not kept(tmp_path)
    assert gestures_in(heard(model, perform("punch")[0]))[0].gesture == "punch"


def test_only_a_name_and_features_are_kept_and_no_backup_has_them(trial, shipped):
    with np.load(kept(trial)[0]) as stored:
        assert set(stored) == {"gesture", "mapped"}
        assert stored["mapped"].shape[1] == len(shipped.svm.weights)
    assert not any(FOLDER in it for it in back_up(trial / "config.toml", trial / "room.zip"))


@pytest.mark.parametrize(
    ("keys", "paused"), [(OBSERVE, False), (CONTROL + KEEP, False), (OBSERVE + KEEP, True)]
)
def test_nothing_is_kept_unless_it_was_asked_for_in_a_running_trial(tmp_path, keys, paused):
    with Stepped(tmp_path, keys + ROOM) as daemon:
        daemon.pause(paused)
        daemon.act("punch")
        assert daemon.gestures == 1
    assert not (tmp_path / "state" / FOLDER).exists()
    assert "keep_features = true" in teach_trial(tmp_path).output


def test_switching_it_off_deletes_them(trial):
    with Stepped(trial, OBSERVE + KEEP + ROOM) as daemon:
        daemon.act("punch")
        daemon.edit(KEEP, "")
        wait_for(lambda: not (trial / "state" / FOLDER).exists())
    assert not kept(trial)


def test_they_outlast_their_trial_until_the_next_begins(trial):
    with Stepped(trial, CONTROL + KEEP + ROOM) as daemon:
        assert [trace.gesture for trace in daemon.kept_features().traces] == ["punch"]
    with Stepped(trial, OBSERVE + KEEP + ROOM):
        pass
    assert not kept(trial)


def test_only_the_newest_are_kept_and_a_slow_disk_holds_up_no_frame(trial, monkeypatch):
    monkeypatch.setattr(kept_features, "MAX_EVENTS", 2)
    free, write = threading.Event(), kept_features.replacing
    monkeypatch.setattr(kept_features, "replacing", lambda path: free.wait(60) and write(path))
    with Stepped(trial, OBSERVE + KEEP + ROOM) as daemon:
        daemon.act("clap", "drink", "kick")
        assert len(kept(trial)) == 1
        free.set()
    assert [it.gesture for it in read_kept(load(daemon.config_path)).traces] == ["clap", "kick"]


def test_a_refused_lesson_loses_nothing_and_a_torn_file_is_passed_over(trial):
    (whole,) = kept(trial)
    whole.with_name(f"0{whole.name}").write_bytes(whole.read_bytes()[:200])
    result = teach_trial(trial)
    assert result.exit_code != 0
    assert 'too like a real "punch"' in result.output
    assert whole.exists()
    assert not (trial / "mine.joblib").exists()


def test_they_serve_a_model_that_was_taught_since_but_not_one_trained_anew(trial, shipped):
    loaded = load(trial / "config.toml")
    assert read_kept(replace(loaded, model=shipped.without("kick"))).traces
    first, *others = shipped.feature_map.layers
    anew = replace(shipped, feature_map=FeatureMap((replace(first, bias=first.bias + 1), *others)))
    save_model(anew, trial / "anew.joblib")
    assert "run another trial" in teach_trial(trial, "--model", trial / "anew.joblib").output
    with pytest.raises(ApplianceError, match="run another trial"):
        read_kept(replace(loaded, model=anew))
    assert kept(trial)
