import json
import subprocess
import sys
from dataclasses import replace

import pytest
from click.testing import CliRunner

from appliance.cli import cli
from appliance.recognition.model import load_model
from appliance.recordings.file import Label, write_recording
from appliance.training.score.evaluation import score_streams
from tests.support.movement import recording_of

OURS = ["flap", "time_out", "kick"]


def run(*arguments, status=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def saved(path, recording):
    write_recording(path, recording)
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recordings")
    for seed in range(3):
        recording = recording_of(OURS * 2, seed)
        if seed == 2:
            labels = [
                replace(it, label=it.label.title().replace("_", " ")) for it in recording.labels
            ]
            recording = replace(recording, labels=labels)
        saved(folder / "train" / f"{seed}.jsonl.gz", recording)
    saved(folder / "test.jsonl", recording_of([*OURS, "type", *OURS], seed=7))
    return folder


@pytest.mark.parametrize("method", ["default", "kuo", "jiang"])
def test_train_then_evaluate(folder, method):
    model, test = folder / f"{method}.joblib", folder / "test.jsonl"
    run("train", folder / "train", "--method", method, "-o", model)
    assert load_model(model).gestures == tuple(sorted(OURS))
    assert bool(load_model(model).live_classifier) == (method != "default")
    streams = json.loads(run("evaluate", test, "--model", model, "--json").stdout)
    assert (streams["recall"], streams["precision"], streams["false_triggers_per_hour"]) == (
        1,
        1,
        0,
    )
    clips = json.loads(run("evaluate", test, "--model", model, "--clips", "--json").stdout)
    assert (clips["accuracy"], clips["clips"]) == (1, 6)


def test_a_seed_settles_the_model(folder):
    def weights(seed):
        run("train", folder / "train", "--seed", seed, "-o", folder / "seeded.joblib")
        return load_model(folder / "seeded.joblib").svm.weights.tobytes()

    assert weights(1) == weights(1) != weights(2)


def test_scoring_streams_does_without_scikit_learn(folder):
    command = [sys.executable, "-X", "importtime", "-m", "appliance", "evaluate", "test.jsonl"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    assert "appliance.recognition" in done.stderr
    assert "sklearn" not in done.stderr


def test_sensitivities_scored_together_score_as_each_alone(shipped):
    recording = recording_of(["wave", "flap", "punch", "time_out", "clap"] * 5, seed=4)
    together, _ = score_streams(shipped, [recording], [0.5, 0, 1])
    assert together == [score_streams(shipped, [recording], [it])[0][0] for it in (0.5, 0, 1)]
    assert together[1].events != together[2].events


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    """Subject 10 alone claps."""
    folder = tmp_path_factory.mktemp("people")
    for subject in (1, 2, 10):
        recording = recording_of(OURS * 2 + ["clap"] * (subject == 10), subject)
        saved(folder / f"{subject}.jsonl", replace(recording, subject=str(subject)))
    return folder


def test_cross_validation_scores_everyone_once_without_having_seen_them(people):
    figures = json.loads(run("evaluate", people, "--clips", "--folds", 2, "--json").stdout)
    assert [fold["subjects"] for fold in figures["folds"]] == [["1", "10"], ["2"]]
    assert (figures["clips"], figures["correct"]) == (19, 18)
    assert figures["accuracy_by_gesture"]["clap"] == 0


def test_a_split_by_subject_trains_on_the_others(people):
    figures = json.loads(run("evaluate", people, "--test-subjects", "010", "--json").stdout)
    assert (figures["labels"], figures["hits"]) == (7, 6)
    assert figures["recall_by_gesture"]["clap"] == 0


def test_a_split_that_cannot_be_made_is_refused(people, folder):
    for arguments, status, message in [
        ([folder / "train", "--folds", 2], 1, "name no subject"),
        ([people, "--test-subjects", "1,2,10"], 1, "leave some"),
        ([people, "--test-subjects", "3"], 1, 'no subject is "3"'),
        ([people, "--folds", 2, "--test-subjects", "1"], 2, "only one of"),
        ([people, "--method", "kuo"], 2, "are for"),
    ]:
        assert message in run("evaluate", *arguments, status=status).stderr


PLACED = ["hand", "position", "zone", "target"]


def test_replay_prints_a_line_a_gesture_and_starts_each_file_afresh(tmp_path):
    path = saved(tmp_path / "a.jsonl", recording_of(["type", "wave"]))
    first, second = map(json.loads, run("replay", path, path, "--json").stdout.splitlines())
    assert first == second
    assert list(first) == ["file", "t", "gesture", "confidence", "person", *PLACED]
    assert (first["file"], first["gesture"], first["person"]) == (str(path), "wave", 1)


def test_evaluate_counts_unlabelled_commands_and_writes_a_report(tmp_path):
    recording = recording_of(["wave", "punch"])
    wave, punch = recording.labels
    labels = [replace(wave, label="High arm wave"), Label("<b>other", punch.start, punch.end)]
    path = saved(tmp_path / "a.jsonl", replace(recording, labels=labels))
    result = run("evaluate", path, "--json", "--report", tmp_path / "report.html")
    figures = json.loads(result.stdout)
    assert (figures["recall"], figures["precision"], figures["false_triggers"]) == (1, 0.5, 1)
    assert "<b>other (1)" in result.stderr
    page = (tmp_path / "report.html").read_text()
    assert (page.count("<svg"), page.count("<table")) == (2, 1)


def test_teach_and_forget_keep_the_model_that_was_there(tmp_path):
    model = tmp_path / "mine.joblib"
    lesson = saved(tmp_path / "a.jsonl", recording_of(["flap"] * 5, seed=1, labelled=False))
    assert "Found 5 repetitions" in run("teach", "flap", lesson, "-o", model).stdout
    later = saved(tmp_path / "b.jsonl", recording_of(["flap", "wave"], seed=2))
    assert (
        json.loads(run("evaluate", later, "--model", model, "--clips", "--json").stdout)["accuracy"]
        == 1
    )
    run("forget", "flap", "--model", model, "-o", model)
    assert "flap" not in load_model(model).gestures
    assert "flap" in load_model(tmp_path / "mine.old1.joblib").gestures


def test_mistakes_get_a_sentence(tmp_path):
    bare = saved(tmp_path / "bare.jsonl", recording_of(["wave"], labelled=False))
    wave = recording_of(["wave"])
    brief = saved(tmp_path / "brief.jsonl", replace(wave, frames=wave.frames[30:32]))
    output = tmp_path / "out.joblib"
    for arguments, message in [
        (["train", bare, "-o", output], "no labelled movement"),
        (["train", brief, "-o", output], "too short"),
        (["evaluate", bare, "--clips"], "no labelled span"),
        (["replay", bare, "--model", bare], "not a gesture model"),
        (["forget", "wav", "-o", output], 'did you mean "wave"'),
        (["forget", "wave", "-o", bare / "out.joblib"], "check the path"),
    ]:
        assert message in run(*arguments, status=1).stderr
    assert not output.exists()
