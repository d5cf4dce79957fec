import shutil
import sys
import zipfile

import pytest

from appliance.core.errors import ApplianceError
from appliance.vision.colour.weights import DETECTOR, LANDMARKS, fetch_weights, find_weights


@pytest.fixture
def index(weights, tmp_path, monkeypatch):
    """A fresh installation whose pip sees only this folder."""
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setenv("CACHE_DIRECTORY", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    return tmp_path


def publish(index, files):
    with zipfile.ZipFile(index / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
        about = "mediapipe-0.10.21.dist-info"
        wheel.writestr(
            f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21"
        )
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0")
        for name, content in files.items():
            wheel.writestr(f"mediapipe/modules/{name}", content)


def test_damaged_weights_are_downloaded_again(weights, index):
    folder = shutil.copytree(weights, index / "share/gesture-appliance/pose")
    (folder / DETECTOR).write_bytes(b"cut off")
    assert find_weights() is None
    publish(index, {name: (weights / name).read_bytes() for name in (LANDMARKS, DETECTOR)})
    assert fetch_weights() == find_weights() == folder


def test_other_weights_are_refused(index):
    publish(index, {LANDMARKS: b"something else"})
    with pytest.raises(ApplianceError, match="wrong hash"):
        fetch_weights()
    assert not list(index.rglob("*.tflite"))


def test_with_no_network_the_remedy_is_given(index):
    with pytest.raises(ApplianceError, match="connect this machine"):
        fetch_weights()
