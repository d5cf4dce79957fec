import json
from datetime import datetime, timedelta

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from appliance.cli import cli
from appliance.daemon import state
from appliance.daemon.event_log import FILE, read_log
from appliance.recognition.detector import threshold
from appliance.web.metrics import ailments, exposition
from tests.support.command import write_config
from tests.support.room import LAMP, MQTT_CAMERA, furniture
from tests.support.stepped import NO_BROKER, Stepped

NOON = (datetime.now() - timedelta(days=1)).astimezone().replace(hour=12)
TOGGLED = [{"device": "lamp", "command": "toggle"}]


def reported(config, *options):
    result = CliRunner().invoke(
        cli, ["report", "-c", str(config), *options], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return json.loads(result.output) if "--json" in options else result.output


def logged(folder, lines, tables=""):
    (folder / "state").mkdir(exist_ok=True)
    rows = (
        {"mode": "observe"} | line | {"at": (NOON + timedelta(hours=line.get("at", 0))).isoformat()}
        for line in lines
    )
    (folder / "state" / FILE).write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return write_config(folder, tables + furniture("unused"))


def punch(confidence=0.99, **keys):
    return {"gesture": "punch", "confidence": confidence, "commands": TOGGLED} | keys


def test_a_trial_drives_nothing_and_is_reported_after_a_restart(virtual, tmp_path):
    tables = NO_BROKER + MQTT_CAMERA + furniture(virtual.port)
    tables += '[[rules]]\nwhen = "vacancy"\nempty_for = 1\ndo = { drawer = "open" }\n'
    with Stepped(tmp_path, 'mode = "observe"\n' + tables) as trial:
        trial.act("punch", "drink")
        present = trial.now
        trial.empty(10)
        status = trial.status()
    assert not virtual.changes
    with Stepped(tmp_path, tables) as daemon:
        daemon.act("punch", "drink")
        daemon.until_state("lamp", "on")
    assert [pin for _, pin, _ in virtual.changes] == [LAMP]

    text = (tmp_path / "state" / FILE).read_text()
    assert all(it in text for it in ("would have: lamp on", "would have: drawer open"))
    assert "joints" not in text
    figures = reported(daemon.config_path, "--json")
    assert figures["timers"][1] == {"cause": "vacancy", "fired": 0, "would_have": 1}
    (row,) = figures["gestures"]
    assert (row["gesture"], row["fired"], row["would_have"]) == ("punch", 1, 1)
    assert figures["present_hours"] == pytest.approx(2 * present / 3600, abs=0.0015)

    families = text_string_to_metric_families(exposition(status).decode())
    samples = {(it.name, *it.labels.values()): it.value for f in families for it in f.samples}
    assert samples["appliance_gestures_total", "punch"] == 1
    assert samples["appliance_camera_online", "front"] == 1
    assert (samples["appliance_people",], samples["appliance_broker_online",]) == (0, 0)
    assert ["broker" in ailment for ailment in ailments(status)] == [True]


def test_counts_by_gesture_zone_and_hour_of_presence(tmp_path):
    lines = [
        {"at": -24 * 8, **punch()},
        {"present": 3600, "zones": {"desk": 1800}},
        punch(zone="desk"),
        {"gesture": "wave", "confidence": 0.9},
        {"at": 1, "present": 3600, "mode": "control"},
        {"at": 1, "mode": "control", **punch()},
    ]
    config = logged(tmp_path, lines)
    figures = reported(config, "--json")
    counts = ("events", "fired", "would_have", "per_hour")
    rows = [*figures["gestures"], *figures["zones"], *figures["hours"][12:14], figures["trial"]]
    assert [[row[key] for key in counts] for row in rows] == [
        [2, 1, 1, 1.0],
        [1, 0, 0, 0.0],
        [1, 0, 1, 2.0],
        [2, 0, 1, 1.0],
        [1, 1, 0, 1.0],
        [2, 0, 1, 1.0],
    ]
    assert "present for 2.0 h. Of 3 gestures, 1 gave a command and 1 more" in reported(config)


def test_proposals_are_valid_config_and_are_not_made_twice(tmp_path, shipped):
    faint = shipped.confidence(threshold(0.405))
    lines = [punch(faint, position=[1.2, 3.2])] * 3 + [punch(1.0, position=[-2, 1])]
    config = logged(tmp_path, lines)
    made = {it["kind"]: it for it in reported(config, "--json")["proposals"]}
    assert made["sensitivity"]["changes"] == [
        {"path": ["gestures", "punch", "sensitivity"], "value": 0.35}
    ]
    assert "3 of its 4" in made["sensitivity"]["text"]
    assert made["ignore"]["changes"][0]["value"]["polygon"] == [
        [0.5, 2.5],
        [2, 2.5],
        [2, 4],
        [0.5, 4],
    ]
    assert ("arming" in made) == ("raise_hand" in shipped.gestures)
    printed = reported(config).split("\n\n# ")[1:]
    tables = "".join(f"# {block}\n" for block in printed)
    config = logged(tmp_path, lines, tables)
    assert {it["kind"] for it in reported(config, "--json")["proposals"]} <= {"arming"}


def test_the_log_is_bounded_and_outlasts_a_torn_line(tmp_path, monkeypatch):
    monkeypatch.setattr(state, "MAX_APPENDED", 1000)
    (tmp_path / FILE).write_bytes(b'{"at": "20')
    for number in range(100):
        folder = state.StateFolder(tmp_path)
        folder.start()
        line = {"at": NOON.isoformat(), "mode": "control", "present": number}
        folder.append(FILE, json.dumps(line).encode())
        folder.stop()
        assert [line.present for line in read_log(tmp_path)][-1] == number
    assert 1000 < sum(path.stat().st_size for path in tmp_path.iterdir()) < 2200
