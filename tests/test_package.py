"""The project as users get it: installed outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from appliance.recordings.file import write_recording
from tests.support.command import Command
from tests.support.movement import recording_of

ROOT = Path(__file__).resolve().parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]


def from_a_wheel(folder):
    subprocess.run([*UV, "build", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def from_git(_folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy of the project is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [from_a_wheel, from_git])
def test_an_installed_copy_has_its_model_firmware_and_demo(tmp_path, monkeypatch, source):
    site = tmp_path / "site"
    install = ["pip", "install", "--no-deps", "--python", sys.executable, "--target", site]
    subprocess.run([*UV, *install, source(tmp_path)], check=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(os.environ, "PYTHONPATH", str(site))

    show = "from appliance.core.resources import BUNDLED; print(BUNDLED)"
    bundled = Path(subprocess.check_output([sys.executable, "-c", show], text=True).strip())
    assert bundled.is_relative_to(site)
    assert list(bundled.glob("firmware/**/*.ino"))
    write_recording(tmp_path / "a.jsonl", recording_of(["punch"]))
    with Command("replay", "a.jsonl") as replay:
        replay.expect("punch")
    with Command("demo", "--port", "0") as demo:
        demo.expect("http://")
