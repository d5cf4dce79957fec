"""The layer on Microsoft's SDK, against a stand-in. scripts/check-windows runs this under Wine."""

import ctypes
import itertools
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from appliance.cameras.kinect import KinectSettings
from appliance.cameras.kinect_sdk import shots
from appliance.cameras.sight import FROZEN, NO_DEPTH, SETTLING
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import INFERRED, NOT_TRACKED, TRACKED, Joint

SECOND = r"usb\vid_045e&pid_02c2\5&b&0&2"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    if sys.platform == "win32":
        return "Kinect10.dll"  # scripts/check-windows has built it
    built = tmp_path_factory.mktemp("sdk") / "Kinect10.so"
    source = Path(__file__).with_name("kinect10.c")
    subprocess.run(["gcc", "-shared", "-fPIC", "-Wall", "-Werror", "-o", built, source], check=True)
    return str(built)


@pytest.fixture
def read(library):
    """Some shots. However that ends, every sensor must be shut down and released."""

    def read(count=1, **keys):
        with closing(shots(KinectSettings(source="kinect", **keys), library)) as stream:
            return list(itertools.islice(stream, count))

    yield read
    loaded = ctypes.CDLL(library)
    assert [ctypes.c_int.in_dll(loaded, name).value for name in ("references", "running")] == [0, 0]


def test_frames_are_decoded_and_time_outs_are_not(read):
    first, *_, last = taken = read(11)
    assert (first.t, last.t) == (5_000_000.033, 5_000_000.396)
    assert sum(shot.skipped for shot in taken) == 1
    assert first.floor == (0, 1, 0, 1.5)
    assert [body.id for body in first.bodies] == [1, 2]
    np.testing.assert_array_equal(first.bodies[1].joints, [[1, j / 16, 2.5] for j in range(20)])
    assert first.bodies[0].state.tolist() == [TRACKED] * 7 + [INFERRED] + [TRACKED] * 12


@pytest.mark.parametrize(
    ("name", "value", "problem"),
    [("DEPTH", "0", NO_DEPTH), ("DEPTH", "8191", NO_DEPTH), ("FROZEN", "1", FROZEN)],
)
def test_a_covered_or_frozen_sensor_gives_no_shots(read, monkeypatch, name, value, problem):
    monkeypatch.setenv("KINECT_NOBODY", "1")
    monkeypatch.setenv(f"KINECT_{name}", value)
    taken = read(65)
    assert set(taken) <= {SETTLING, problem}
    assert taken[-1] == problem


def test_a_large_empty_room_is_nobody_once_someone_could_have_been_found(read, monkeypatch):
    monkeypatch.setenv("KINECT_NOBODY", "1")
    first, *_, last = read(50)
    assert (first, last.bodies, last.floor) == (SETTLING, (), None)


def test_seated_mode_leaves_the_legs_untracked(read):
    assert read(seated=True)[0].bodies[0].state[Joint.KNEE_LEFT] == NOT_TRACKED


def test_one_of_several_is_chosen_by_its_connection(read, monkeypatch):
    monkeypatch.setenv("KINECT_SENSORS", "2")
    assert read(usb_port=SECOND)[0].bodies[0].id == 11
    for keys, cause in [
        ({}, "several"),
        ({"usb_port": "1"}, "not plugged"),
        ({"serial": "A"}, "no serial"),
    ]:
        with pytest.raises(ApplianceError, match=cause) as refusal:
            read(**keys)
        assert f"usb_port = '{SECOND.upper()}'" in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("SENSORS", "0", "no Kinect is plugged in"),
        ("UNPLUG_AT", "2", "not connected"),
        ("FAIL", "GetSensorCount:80004005", "0x80004005"),
        ("FAIL", "CreateSensorByIndex:83010585", "unplugged"),
        ("FAIL", "Status:03010001", "still starting"),
        ("FAIL", "Status:8301027F", "no power"),
        ("FAIL", "Status:83010006", "not a genuine"),
        ("FAIL", "Status:83010007", "bandwidth"),
        ("FAIL", "Initialize:83010009", "in use"),
        ("FAIL", "Initialize:830100AA", "engine is busy"),
        ("FAIL", "TrackingEnable:83010015", "not ready"),
        ("FAIL", "GetNextFrame:83010014", "not connected"),
    ],
)
def test_each_error_names_its_cause(read, monkeypatch, name, value, cause):
    monkeypatch.setenv(f"KINECT_{name}", value)
    with pytest.raises(ApplianceError, match=cause):
        read(5)


def test_a_missing_sdk_says_what_to_install():
    with pytest.raises(ApplianceError, match="install the Kinect for Windows SDK"):
        next(shots(KinectSettings(source="kinect"), "Kinect10-absent.dll"))
