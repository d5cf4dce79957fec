"""The commands as users run them, against real mosquitto and the firmware in simavr."""

import json
import re
import signal
import urllib.request
from contextlib import contextmanager

import numpy as np
import pytest

from appliance.core.names import NOT_COMMANDS
from appliance.fusion import Fusion
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.recordings.file import Recording, read_recording, write_recording
from appliance.simulation.views import simulate, three_cameras
from appliance.training.data.datasets import load
from tests.support.command import Command, run_daemon
from tests.support.mosquitto import Mosquitto
from tests.support.room import (
    DRAWER,
    LAMP,
    MQTT_CAMERA,
    OPEN,
    acting,
    furniture,
    gestures,
    health,
    in_a_row,
)
from tests.support.simavr import Arduino
from tests.support.waiting import wait_for


@contextmanager
def playing(folder, track):
    """`appliance run` on a track as three simulated cameras would see it."""
    frames = simulate([track], three_cameras(), np.random.default_rng(0))
    write_recording(folder / "take.jsonl", Recording("", sorted(frames, key=lambda f: f.t), []))
    cameras = "".join(
        f'[cameras.{view.name}]\nsource = "replay"\nfile = "take.jsonl"\n'
        for view in three_cameras()
    )
    with Mosquitto(folder) as broker, Arduino(folder) as board:
        heard = broker.listen()
        with run_daemon(folder, broker.table + cameras + furniture(board.port)):
            yield heard, board


def at_a_computer(data):
    takes = load(data, "cad60")
    return next(take.track for take in takes if take.labels[0].label == "working_on_computer")


@pytest.fixture(scope="module")
def desk(data, tmp_path_factory):
    """Forty seconds long, so it plays while the other tests run."""
    with playing(tmp_path_factory.mktemp("desk"), at_a_computer(data)) as room:
        yield room


def test_a_strangers_punch_lights_the_lamp_and_wave_then_swipe_opens_the_drawer(
    data, desk, tmp_path
):
    # The shipped model is trained without this person.
    takes = {take.name: take.track for take in load(data, "utd_mhad")}
    track = in_a_row([takes[name] for name in ("a13_s8_t3", "a3_s8_t4", "a2_s8_t4")], pause=1.5)
    with playing(tmp_path, track) as (heard, board):
        heard.expect("appliance/office/device/drawer/state", "open")
        assert gestures(heard) == ["punch", "wave", "swipe_right"]
        assert board.level(LAMP) == 1
        assert board.angles(DRAWER)[-1] == pytest.approx(OPEN, abs=1)
        assert heard.latest("appliance/office/device/lamp/state") == "on"
        assert {"occupied": True, "people": 1} in heard.objects("appliance/office/presence")
        assert not [message for message in heard.messages if b"joints" in message.payload]
    assert not [path for path in (tmp_path / "state").iterdir() if b"joints" in path.read_bytes()]


def test_the_demo_says_what_it_is_serves_its_page_and_lights_the_lamp():
    with Command("demo") as demo:
        demo.expect("This is a simulation")
        demo.expect("Ctrl-C stops")
        address = re.search(r"http://127\.0\.0\.1:\S+", demo.output)[0]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(address) as page:
            assert page.status == 200
        demo.expect('"gesture": "punch"')
        demo.expect("appliance/demo/device/lamp/state  on")
        demo.expect("pin 5 is set to 255")
        assert demo.stop(signal.SIGINT) == 0
        assert "Traceback" not in demo.output


def test_a_bridged_camera_is_recognised_recorded_and_monitored(broker, tmp_path):
    heard = broker.listen()
    write_recording(tmp_path / "a.jsonl", Recording("", acting("punch").frames("any"), []))
    remote = tmp_path / "remote.toml"
    remote.write_text(
        f'name = "office"\n{broker.table}'
        '[cameras.front]\nsource = "replay"\nfile = "a.jsonl"\nloop = true'
    )
    room, saved = tmp_path / "room", tmp_path / "saved.jsonl.gz"
    with (
        run_daemon(room, broker.table + MQTT_CAMERA),
        Command("monitor", "--host", "127.0.0.1", "--port", broker.port, "--json") as monitor,
        Command("bridge", "--config", remote) as bridge,
        Command("record", saved, "--config", room / "config.toml", "--subject", "s1") as record,
    ):
        record.expect("Recording.")
        wait_for(lambda: "punch" in gestures(heard))
        monitor.expect("punch at")
        assert record.stop(signal.SIGINT) == bridge.stop() == monitor.stop() == 0
        heard.expect("appliance/office/camera/front/status", "offline")
        assert health(heard)["people"] is None
    shown = next(line for line in monitor.output.splitlines() if "punch at" in line)
    assert json.loads(shown).items() >= {"room": "office", "cameras": "1/1"}.items()
    recording = read_recording(saved)
    assert recording.subject == "s1"
    assert recording.frames[0].t == 0
    assert {frame.camera for frame in recording.frames if frame.bodies} == {"front"}


def test_someone_working_at_a_desk_gives_no_command(desk):
    heard, board = desk
    came_and_went = re.compile(r"True.*False")
    presence = "appliance/office/presence"
    wait_for(lambda: came_and_went.search(str(heard.objects(presence))), seconds=120)
    assert health(heard)["boards"]["desk"]["online"]
    assert set(gestures(heard)) <= {"bend", "jog", "raise_hand"}
    assert 1 not in [level for _, level in board.edges(LAMP) + board.edges(DRAWER)]


FALSE_PUNCH = pytest.mark.xfail(strict=True, reason="these cameras' errors make a faint punch")


@pytest.mark.parametrize("seed", [1, pytest.param(2, marks=FALSE_PUNCH), 3, 4])
def test_nor_do_they_through_cameras_with_other_errors(data, shipped, seed):
    frames = simulate([at_a_computer(data)], three_cameras(), np.random.default_rng(seed))
    events = Pipeline(Fusion(), Recognizer(shipped)).run(sorted(frames, key=lambda f: f.t))
    assert {event.gesture for event in events} <= NOT_COMMANDS
