import json
import os
import zipfile

import pytest
from click.testing import CliRunner

from appliance.cli import cli
from appliance.config.file import load
from appliance.core.resources import SHIPPED_MODEL
from appliance.daemon.state import StateFolder


def run(*arguments, status=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def contents(folder):
    return {
        str(it.relative_to(folder)): it.read_bytes() for it in folder.rglob("*") if it.is_file()
    }


@pytest.fixture
def saved(tmp_path):
    """The backup of a room whose state and password lie outside its config's folder."""
    old, state = tmp_path / "old", tmp_path / "var"
    (state / "models").mkdir(parents=True)
    old.mkdir()
    (state / "models" / "taught-1.joblib").write_bytes(SHIPPED_MODEL.read_bytes())
    (state / "calibration.json").write_text("[1]")
    (state / "devices.json").write_text("[2]")
    (tmp_path / "password").write_text("secret")
    (tmp_path / "password").chmod(0o600)
    (old / "token").write_text("0123456789abcdef0123")
    (old / "config.toml").write_text(
        f'name = "office"  # by the lift\nstate_dir = "{state}"\n'
        f'model = "{state}/models/taught-1.joblib"\n[web]\ntoken_file = "token"\n'
        f'[mqtt]\nusername = "office"\npassword_file = "../password"\n'
    )
    run("backup", tmp_path / "room.zip", "-c", old / "config.toml")
    return tmp_path / "room.zip"


def test_a_room_moves_whole_and_needs_nothing_of_the_old_machine(saved, tmp_path):
    new = tmp_path / "new"
    run("restore", saved, "-c", new / "config.toml")
    config = load(new / "config.toml").config
    assert contents(config.state_folder) == contents(tmp_path / "var")
    used = config.model, config.state_folder, config.mqtt.password_file, config.web.token_file
    assert all(path.is_relative_to(new) for path in used)
    assert config.mqtt.password() == "secret"
    assert "# by the lift" in (new / "config.toml").read_text()
    assert {path.stat().st_mode & 0o777 for path in (saved, config.mqtt.password_file)} == {0o600}


def test_what_was_there_is_kept_and_its_state_folder_is_used(saved, tmp_path):
    new = tmp_path / "new"
    (new / "here").mkdir(parents=True)
    (new / "here" / "timers.json").write_text("of another room")
    (new / "config.toml").write_text('name = "fresh"\nstate_dir = "here"\ntypo = 1')
    if os.geteuid() == 0:
        os.chown(new / "here", 1234, 1234)
    before = set(contents(new).values())
    assert "config.old1.toml" in run("restore", saved, "-c", new / "config.toml")
    assert before <= set(contents(new).values())
    config = load(new / "config.toml").config
    assert (config.name, config.state_folder) == ("office", new / "here")
    assert not (new / "here" / "timers.json").exists()
    assert {it.stat().st_uid for it in config.model.parents[:2]} == {config.model.stat().st_uid}


def test_going_back_on_the_same_machine_keeps_where_things_are_now(saved, tmp_path):
    for name in "calibration.json", "devices.json":
        (tmp_path / "var" / name).write_text("later")
    run("restore", saved, "-c", tmp_path / "old" / "config.toml")
    state = contents(tmp_path / "var")
    assert (state["calibration.json"], state["devices.json"]) == (b"[1]", b"later")


def test_nothing_is_restored_under_a_running_daemon(saved, tmp_path):
    before, folder = contents(tmp_path), StateFolder(tmp_path / "var")
    folder.start()
    assert "stop it first" in run("restore", saved, "-c", tmp_path / "old/config.toml", status=1)
    folder.stop()
    assert contents(tmp_path) == before


@pytest.mark.parametrize("fault", ["cut", "flipped", "state/../../outside", "/outside", "later"])
def test_a_bad_backup_changes_nothing(saved, tmp_path, fault):
    whole = saved.read_bytes()
    if fault == "cut":
        saved.write_bytes(whole[:-100])
    elif fault == "flipped":
        saved.write_bytes(whole[:9000] + bytes([whole[9000] ^ 1]) + whole[9001:])
    else:
        with zipfile.ZipFile(saved, "w" if fault == "later" else "a") as archive:
            archive.writestr(
                "backup.json" if fault == "later" else fault, json.dumps({"format": 2})
            )
    before = contents(tmp_path)
    output = run("restore", saved, "-c", tmp_path / "old" / "config.toml", status=1)
    assert ("upgrade" if fault == "later" else "copy it again") in output
    assert contents(tmp_path) == before


def test_a_backup_replaces_no_other_kind_of_file(saved, tmp_path):
    config = tmp_path / "old" / "config.toml"
    assert "holds something else" in run("backup", config, "-c", config, status=1)
