"""The makers' real library, with its software device and its playback."""

import threading
import time
from contextlib import closing

import numpy as np
import pytest

pytest.importorskip("pyrealsense2", reason="its makers publish no wheel for this machine")

from appliance.cameras import realsense_capture
from appliance.cameras.footage import is_footage, open_footage
from appliance.cameras.realsense import RealSenseCamera, RealSenseSettings
from appliance.cameras.realsense_capture import open_recording, shots
from appliance.cameras.sight import NO_DEPTH
from appliance.cameras.worker import Shot
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Joint
from tests.support.footage import SoftwareRealSense, millimetres
from tests.support.waiting import wait_for


def realsense(**keys):
    return RealSenseSettings(source="realsense", **keys)


@pytest.fixture
def cameras(monkeypatch):
    both = {serial: SoftwareRealSense(serial) for serial in ("012345678901", "922222222222")}
    devices = {serial: camera.device for serial, camera in both.items()}
    monkeypatch.setattr(realsense_capture, "plugged", devices.copy)
    return list(both.values())


@pytest.fixture(scope="module")
def recording(swiping, tmp_path_factory):
    path = tmp_path_factory.mktemp("realsense") / "swipe.db3"
    return SoftwareRealSense().record(path, map(millimetres, swiping))


def test_a_live_camera_finds_a_person_goes_blind_and_is_closed(cameras, swiping, monkeypatch):
    camera, covered, done = cameras[0], threading.Event(), threading.Event()

    def film():
        while not done.wait(1 / 30):
            image = millimetres(swiping[int(30 * time.monotonic()) % 20])
            camera.send(image * (not covered.is_set()))

    with closing(shots(serial="12345678901")) as stream:
        threading.Thread(target=film, daemon=True).start()
        try:
            (body,) = next(it.bodies for it in stream if isinstance(it, Shot) and it.bodies)
            assert [profile.fps() for profile in camera.sensor.get_active_streams()] == [30]
            assert 2.6 < body.joints[Joint.SPINE, 2] < 3.1
            covered.set()
            assert NO_DEPTH in stream
        finally:
            done.set()
    wait_for(lambda: not camera.sensor.get_active_streams())


def test_each_failure_to_open_names_its_cause(cameras):
    with pytest.raises(ApplianceError, match=r'several.*serial = "922222222222"'):
        next(shots())
    with pytest.raises(ApplianceError, match="not plugged in; choose"):
        next(shots(serial="3"))
    cameras[1].sensor.open(cameras[1].profile)
    with pytest.raises(ApplianceError, match="stop any other program"):
        next(shots(serial="922222222222"))


def test_the_library_is_asked_what_is_plugged_in():
    with pytest.raises(ApplianceError, match="plugged in"):
        next(shots(serial="3"))


def test_a_recording_gives_every_image_in_millimetres(recording, swiping):
    times, images = zip(*open_recording(recording).images(), strict=True)
    np.testing.assert_array_equal(images, [millimetres(raw) for raw in swiping])
    np.testing.assert_allclose(times, np.arange(len(swiping)) / 30, atol=1e-3)


def test_a_recording_is_imported(recording, swiping):
    assert is_footage(recording)
    frames = list(open_footage(recording).frames)
    assert (len(frames), len(frames[-1].bodies)) == (len(swiping), 1)


def test_a_recording_plays_in_a_worker_and_leaves_an_empty_room(recording):
    camera, frames = RealSenseCamera("front", realsense(file=recording)), []
    camera.start(frames.append)
    try:
        wait_for(lambda: any(frame.bodies for frame in frames) and not frames[-1].bodies)
    finally:
        camera.stop()
    assert camera.status().restarts == 0


@pytest.mark.parametrize("name", ["notes.bag", "notes.db3"])
def test_what_is_no_recording_is_named(tmp_path, name):
    (tmp_path / name).write_text("not a recording")
    with pytest.raises(ApplianceError, match=f"{name} is no RealSense recording"):
        open_footage(tmp_path / name)
