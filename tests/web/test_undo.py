"""Undo takes back a whole change, and nothing that was done by hand."""

import json
import shutil
import tomllib

from appliance.core.resources import SHIPPED_MODEL
from appliance.web.changes import MAX_CHANGES, Change, Changes
from tests.support.page import serving

KICK = '[[rules]]\nwhen = "kick"\ndo = { lamp = "off" }\n\n'


def forget(served, name):
    rules = [it for it in served.api("saved")["rules"] if name in (it["when"], it.get("armed_by"))]
    served.api("teach/forget", {"name": name, "rules": rules})


def undo(served):
    step = served.api("saved")["undo"]
    served.api("undo", {"id": step["id"], "rules": step["rules"]})
    return step["what"]


def bound(served):
    return [rule["when"] for rule in served.api("catalogue")["rules"]]


def test_it_outlasts_a_restart_and_hand_edits_and_an_armed_rule_never_loses_its_arming(tmp_path):
    with serving(tmp_path, tables="[gestures.wave]\nsensitivity = 0.4\n") as served:
        forget(served, "clap")
        forget(served, "wave")
        assert bound(served) == ["punch"]
    with serving(tmp_path, again=True) as served:
        served.edit("[[rules]]", f"{KICK}[[rules]]")
        assert [undo(served), undo(served)] == ["removing wave", "removing clap"]
        assert served.api("catalogue")["undo"] is None
        assert bound(served) == ["kick", "punch", "swipe_right"]
    config = tomllib.loads(served.config.read_text())
    assert (config.get("model"), config["gestures"]) == (None, {"wave": {"sensitivity": 0.4}})
    assert not list(tmp_path.glob("state/models/*.joblib"))


def test_a_model_named_by_hand_is_left_alone(served):
    forget(served, "clap")
    step = served.api("saved")["undo"]
    served.edit(tomllib.loads(served.config.read_text())["model"], str(SHIPPED_MODEL))
    by_hand = served.config.read_text()
    assert "changed by hand" in served.request("/api/undo", {"id": step["id"]}).text
    assert served.config.read_text() == by_hand


def test_the_first_releases_changes_can_be_undone_also_after_a_move(served):
    (models := served.config.parent / "state/models").mkdir()
    for number in 1, 2:
        shutil.copy(SHIPPED_MODEL, models / f"taught-{number}.joblib")
    one, two = (f"/elsewhere/models/taught-{number}.joblib" for number in (1, 2))
    steps = [
        {"what": "teaching punch", "file": one, "before": None, "added": "punch"},
        {"what": "removing bow", "file": two, "before": one, "added": None},
    ]
    (models / "changes.json").write_text(json.dumps({"version": 1, "changes": steps}))
    served.edit("name =", f'model = "{models}/taught-2.joblib"\nname =')
    assert undo(served) == "removing bow"
    assert [path.name for path in models.glob("*.joblib")] == ["taught-1.joblib"]
    assert undo(served) == "teaching punch"
    assert bound(served) == ["swipe_right"]


def test_only_the_models_that_something_names_are_kept(tmp_path):
    changes, numbers = Changes(tmp_path), range(1, MAX_CHANGES + 6)
    for path in (*map(changes.model_path, numbers), tmp_path / "mine.joblib"):
        path.touch()
    changes.keep(
        [Change(n, "", *(str(changes.model_path(m)) for m in (n - 1, n))) for n in numbers]
    )
    changes.clear_away('# model = "taught-2.joblib"')
    assert [n for n in numbers if not changes.model_path(n).exists()] == [1, 3, 4]
    assert (tmp_path / "mine.joblib").exists()
