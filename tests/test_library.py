"""`import appliance`, and the examples on its page."""

import ast
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import appliance
from appliance.recordings.file import write_recording
from appliance.training.data import synthetic
from tests.support.clips import movements

PAGE = (Path(__file__).parents[1] / "docs" / "library.md").read_text()
EXAMPLES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
PRINTED = [
    r"\d\.\d s: wave by person \d\n",
    "wave\n",
    r"DefaultClassifier: 100%\nKuoClassifier: (100|[5-9]\d)%\nJiangClassifier: 100%\n",
    "wave\n",
]
JOINTS = movements(1)[0][0].track.joints


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (folder / "recordings").mkdir()
    takes = synthetic.performed(["wave", "bend"], 3, np.random.default_rng(0))
    for name in ("wave", "bend"):
        for person, take in enumerate(it for it in takes if it.labels[0].label == name):
            recording = replace(take.recording(), subject=str(person))
            write_recording(folder / "recordings" / f"{name}{person}.jsonl", recording)
    [wave, *_] = (take for take in takes if take.labels[0].label == "wave")
    write_recording(folder / "session.jsonl", wave.recording())
    np.save(folder / "wave.npy", wave.track.joints)
    return folder


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_an_example_runs_as_it_stands(folder, monkeypatch, capsys, number):
    monkeypatch.chdir(folder)
    exec(EXAMPLES[number], {})
    assert re.fullmatch(PRINTED[number], capsys.readouterr().out)


def test_every_name_is_there_typed_and_documented():
    source = ast.parse(Path(appliance.__file__).read_text())
    typed = {it.asname for it in ast.walk(source) if isinstance(it, ast.alias) and it.asname}
    assert typed == set(appliance.__all__) < set(dir(appliance))
    for name in appliance.__all__:
        assert getattr(appliance, name).__name__ == name
        assert re.search(rf"`(appliance\.)?{name}\b", PAGE)
    assert re.match(r"\d+\.\d+", appliance.__version__)
    assert not hasattr(appliance, "Recognizer")


def test_nothing_is_imported_before_it_is_needed():
    program = (
        "import sys, appliance; assert 'numpy' not in sys.modules; "
        "appliance.StreamingRecognizer(); "
        "assert not {'sklearn', 'appliance.training'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_frames_give_the_same_events_singly_or_together(folder):
    frames = appliance.read_recording(folder / "session.jsonl").frames
    recognizer = appliance.StreamingRecognizer()
    singly = [(it.t, it.gesture) for frame in frames for it in recognizer.push(frame)]
    together = appliance.StreamingRecognizer().push(iter(frames))
    assert singly == [(it.t, it.gesture) for it in together] != []
    with pytest.raises(appliance.ApplianceError, match="a recogniser for each recording"):
        recognizer.push(frames)


def test_a_span_that_shows_nobody_is_left_out_with_a_warning(folder, tmp_path):
    recording = appliance.read_recording(folder / "session.jsonl")
    extra = [appliance.Label("late", 900, 901), appliance.Label("None", 0, 0.5)]
    write_recording(tmp_path / "a.jsonl", replace(recording, labels=recording.labels + extra))
    with pytest.warns(UserWarning, match='"late" at 900 s'):
        assert appliance.read_clips(tmp_path).labels == ["wave"]


def test_empty_skeletons_are_nobody_and_the_callers_array_is_not_kept():
    joints = JOINTS[:4].copy()
    joints[0], joints[2] = 0, np.nan
    clip = appliance.make_clip(joints, [0, 1, 2, 4])
    frame = appliance.make_frame(0, joints, ids=[5, 6, 7, 8])
    joints[:] = 0
    assert clip.track.t.tolist() == [1, 4]
    assert [body.id for body in frame.bodies] == [6, 8]
    assert np.array_equal(frame.bodies[0].joints, JOINTS[1])
    assert appliance.make_frame(0, []).bodies == ()


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("make_clip", [JOINTS.reshape(-1, 60)], r"give \(n, 20, 3\)"),
        ("make_clip", [np.ones((9, 25, 3))], r"give \(n, 20, 3\)"),
        ("make_clip", [100 * JOINTS], "in metres"),
        ("make_clip", [np.where(np.arange(20)[:, None] == 7, np.nan, JOINTS)], "lacks some"),
        ("make_clip", [0 * JOINTS], "nobody is tracked"),
        ("make_clip", [JOINTS[:2], [1, 1]], "rising order"),
        ("make_clip", [JOINTS[:2], [1]], "one for each"),
        ("make_frame", [np.nan, JOINTS[0]], "in seconds"),
        ("make_frame", [0, np.tile(JOINTS[0], (17, 1, 1))], "a frame for each moment"),
        ("StreamingRecognizer", ["model.joblib", 50], "from 0 to 1"),
    ],
)
def test_mistakes_are_explained(name, arguments, message):
    with pytest.raises(appliance.ApplianceError, match=message):
        getattr(appliance, name)(*arguments)
