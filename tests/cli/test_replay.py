import json
from pathlib import Path

from click.testing import CliRunner

from appliance.cli import cli
from appliance.recordings.file import Recording, write_recording
from tests.support.command import write_config
from tests.support.room import acting, furniture

RELEASED = Path(__file__).parents[1] / "config" / "format-1" / "config.toml"


def replayed(folder, config, moves, *options):
    write_recording(folder / "a.jsonl", Recording("", acting(*moves).frames("front"), []))
    arguments = ["replay", folder / "a.jsonl", "--config", config, "--json", *options]
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_first_release_s_config_means_what_it_did(tmp_path, monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))
    events = replayed(tmp_path, RELEASED, ["swipe_right", "punch", "wave", "swipe_right", "punch"])
    assert [(it["gesture"], it["outcomes"], it["commands"]) for it in events] == [
        ("swipe_right", ["not armed"], []),
        ("punch", ["lamp on"], [{"device": "lamp", "command": "toggle"}]),
        ("wave", ["armed swipe_right", "armed swipe_left"], []),
        ("swipe_right", ["drawer open"], [{"device": "drawer", "command": "open"}]),
        ("punch", ["lamp off"], [{"device": "lamp", "command": "toggle"}]),
    ]
    assert not (tmp_path / "state").exists()


def test_zones_hours_and_timers_are_rehearsed(tmp_path):
    tables = furniture("unused").replace(
        '"punch"', '"punch"\nzone = "near"\nhours = "8-18"\nundo_after = 2'
    )
    config = write_config(
        tmp_path, tables + "[zones.near]\npolygon = [[-1, 1], [1, 1], [1, 4], [-1, 4]]"
    )
    moves = ["drink", "punch", "drink"]
    punch, undo = replayed(tmp_path, config, moves, "--start", "2027-01-04 09:00", "--timers")
    assert (punch["zone"], punch["hand"], punch["outcomes"]) == ("near", "right", ["lamp on"])
    assert (undo["cause"], undo["commands"]) == ("undo", [{"device": "lamp", "command": "0"}])
    (punch,) = replayed(tmp_path, config, moves, "--start", "2027-01-04 19:00")
    assert punch["outcomes"] == ["out of hours"]
