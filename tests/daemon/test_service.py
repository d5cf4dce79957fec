"""Queues, logs and stored state."""

import json
import logging
import random
import signal
import threading
import time

import numpy as np
import pytest

from appliance.cameras.live import in_time_order
from appliance.cameras.mqtt import MqttCameraSettings
from appliance.cameras.rig import MAX_WAIT, MAX_WAITING, Rig
from appliance.core.skeleton import Frame
from appliance.daemon.logs import BURST_OTHERWISE, WINDOW, RateLimit
from appliance.daemon.loop import Daemon
from appliance.daemon.state import StateFolder
from appliance.recordings.file import encode
from appliance.simulation.views import simulate, three_cameras
from tests.support.command import Command, write_config
from tests.support.room import acting


def test_a_flooding_camera_pushes_out_only_its_own_frames_and_old_ones_are_dropped():
    now = 0.0
    rig = Rig(threading.Event(), lambda: now)
    rig.configure(dict.fromkeys(["calm", "wild"], MqttCameraSettings(source="mqtt")))()
    calm, wild = rig.mqtt_cameras().values()
    calm.receive(encode(Frame(1e9, "wild", ())), retained=False)
    for _ in range(1000):
        now += 0.001
        wild.receive(encode(Frame(now, "wild", ())), retained=False)
    assert [frame.camera for frame in rig.take()] == ["calm"] + ["wild"] * MAX_WAITING
    assert rig.status()["wild"]["dropped"] == 1000 - MAX_WAITING
    calm.receive(encode(Frame(1e9 + now, "calm", ())), retained=False)
    now += MAX_WAIT + 0.1
    assert rig.take() == []
    assert rig.status()["calm"].items() >= {"online": False, "dropped": 1}.items()


def test_frames_of_a_slow_camera_are_put_in_time_order():
    arrivals = [Frame(n / 10 - (n % 2), "ab"[n % 2], ()) for n in range(200)]
    assert [frame.t for frame in in_time_order(iter(arrivals))] == sorted(f.t for f in arrivals)


def test_a_repeated_warning_is_held_back_and_then_counted():
    now = 0.0
    limit = RateLimit(lambda: now)

    def record(line):
        return logging.LogRecord("", logging.WARNING, "a.py", line, "bad %s", ("frame",), None)

    assert sum(limit.filter(record(1)) for _ in range(1000)) == BURST_OTHERWISE
    assert limit.filter(record(2))
    now += WINDOW
    assert limit.filter(later := record(1))
    assert later.getMessage() == "bad frame (990 more like this were left out)"


WRITING_FOREVER = """
import itertools, pathlib, sys, time
from appliance.daemon.state import StateFolder
state = StateFolder(pathlib.Path(sys.argv[1]))
state.start()
for n in itertools.count():
    state.save("a.json", [n] * 50_000)
    time.sleep(0.001)
    if (state.path / "a.json").exists():
        print("written", flush=True)
"""


def test_a_kill_in_mid_write_damages_nothing(tmp_path):
    for _ in range(5):
        with Command(tmp_path, program=("-c", WRITING_FOREVER)) as writer:
            writer.expect("written")
            time.sleep(random.uniform(0, 0.05))
            writer.stop(signal.SIGKILL)
        assert len(json.loads((tmp_path / "a.json").read_bytes())) == 50_000
    state = StateFolder(tmp_path)
    state.start()
    state.stop()
    assert [path.name for path in tmp_path.iterdir()] == ["a.json"]


def test_camera_positions_outlast_a_restart(broker, tmp_path):
    views, now = three_cameras(), 0.0
    config = write_config(
        tmp_path, broker.table + "".join(f'[cameras.{v.name}]\nsource = "mqtt"\n' for v in views)
    )
    with Daemon(config, lambda: now) as daemon:
        for frame in simulate([acting("walk", "walk", "walk")], views, np.random.default_rng(0)):
            now = max(now, frame.t)
            daemon.rig.arrive(frame)
            daemon.step(0)
        learned = daemon.pipeline.fusion.poses()["cameras"]
    assert learned.keys() == {view.name for view in views}
    with Daemon(config) as daemon:
        for name, pose in daemon.pipeline.fusion.poses()["cameras"].items():
            assert pose["position"] == pytest.approx(learned.pop(name)["position"], abs=0.01)
    assert not learned
