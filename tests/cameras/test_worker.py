import os
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from functools import partial

import numpy as np
import pytest

from appliance.cameras.base import CameraStatus
from appliance.cameras.rig import Rig
from appliance.cameras.sight import Sight
from appliance.cameras.worker import WorkerCamera
from appliance.cameras.worker_feed import Feed
from appliance.core.errors import ApplianceError
from tests.support import camera_jobs
from tests.support.command import write_config
from tests.support.waiting import wait_for


@pytest.fixture(autouse=True)
def jobs_importable(monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)


@contextmanager
def running(job, **options):
    camera, frames = WorkerCamera("front", job, **options), []
    camera.start(frames.append)
    try:
        yield camera, frames
    finally:
        camera.stop()


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (camera_jobs.crashing, "status 11"),
        (camera_jobs.hanging, "fell silent"),
        (camera_jobs.failing, "ZeroDivisionError"),
    ],
)
def test_a_worker_that_goes_wrong_is_replaced(job, cause):
    with running(job, silence=0.5) as (camera, frames):
        wait_for(lambda: cause in (camera.status().problem or ""))
        wait_for(lambda: len({frame.t for frame in frames}) > 1)
        assert camera.status().restarts >= 1


def test_a_worker_whose_driver_hangs_ends_rather_than_trying_again():
    problems = set()
    with running(camera_jobs.stuck_in_the_driver) as (camera, _):
        wait_for(lambda: problems.add(camera.status().problem) or len(problems) > 2, seconds=30)
    assert sum("gets no images" in problem for problem in problems) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="doctor needs termios")
def test_doctor_waits_for_a_camera_that_is_still_starting(tmp_path, monkeypatch):
    from appliance.daemon import doctor

    monkeypatch.setattr(Rig, "_camera", lambda *_: WorkerCamera("front", camera_jobs.slow_to_start))
    monkeypatch.setattr(doctor, "CAMERA_START_S", 0)
    path = write_config(tmp_path, '[cameras.front]\nsource = "video"')
    *_, last = doctor.examine(path)
    assert (last.verdict, last.subject) == ("ok", "camera front")


def test_a_missing_camera_is_waited_for_and_closed_at_the_end(tmp_path):
    with running(partial(camera_jobs.absent_until, tmp_path / "plug")) as (camera, frames):
        wait_for(lambda: camera.status().problem == "not plugged in; plug it in")
        (tmp_path / "plug").touch()
        wait_for(lambda: len(frames) > 3)
    assert (tmp_path / "plug").read_text() == "closed"
    assert camera.status() == CameraStatus(None, restarts=0, skipped=len(frames))


@pytest.mark.skipif(sys.platform == "win32", reason="Wine's process ids are its own")
def test_a_hung_worker_does_not_outlive_a_killed_daemon():
    import psutil

    daemon = """
import os
from appliance.cameras.base import CameraStatus
from appliance.cameras.worker import WorkerCamera
from tests.support.camera_jobs import hanging
WorkerCamera("front", hanging).start(lambda frame: (print(frame.t, flush=True), os._exit(0)))
input()"""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", daemon], stdin=pipe, stdout=pipe) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
    wait_for(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_a_slow_tracker_gets_the_newest_image_and_counts_the_rest():
    feed, tracking, offered = Feed(30, "silent"), threading.Event(), threading.Event()

    def device():
        feed.offer(partial(np.zeros, (1, 1)))
        tracking.wait()
        for number in range(1, 10):
            feed.offer(partial(np.full, (1, 1), number))
        offered.set()
        raise ApplianceError("lost")

    class Slow:
        floor = (0, 1, 0, 2)

        def push(self, image, t):
            tracking.set()
            offered.wait()
            return (image.item(),)

    with closing(feed.shots(device, Slow(), Sight())) as shots:
        first, second = next(shots), next(shots)
        assert (first.bodies, second.bodies, second.skipped) == ((0,), (9,), 8)
        assert second.floor == Slow.floor
        with pytest.raises(ApplianceError, match="lost"):
            next(shots)


def test_a_device_that_sends_nothing_is_reported():
    with pytest.raises(ApplianceError, match="silent"):
        next(Feed(0.01, "silent").shots(lambda: None, None, None))
