"""Faults, end to end. Those of the serial link alone are in tests/devices."""

import json
import select
import signal
import socket
import time

import pytest

from appliance.core.skeleton import Frame
from appliance.recordings.file import encode
from tests.support.command import Command, run_daemon
from tests.support.mosquitto import Mosquitto
from tests.support.room import (
    CEILING,
    DRAWER,
    LAMP,
    MQTT_CAMERA,
    OPEN,
    Actor,
    acting,
    furniture,
    gestures,
    health,
)
from tests.support.waiting import wait_for

STATUS = "appliance/office/status"
BOARD = "appliance/office/board/desk/status"
SET_LAMP, LAMP_STATE = (f"appliance/office/device/lamp/{leaf}" for leaf in ("set", "state"))
SET_DRAWER, DRAWER_STATE = (f"appliance/office/device/drawer/{leaf}" for leaf in ("set", "state"))
FRAMES = "appliance/office/camera/front/frame"
DISCOVERY = "homeassistant/device/appliance_office/config"
# `appliance run`, with a way to bring about what cannot be from outside.
SABOTAGED = """
import signal, sys, threading, time
from appliance.cli import main
signal.signal(signal.SIGUSR1, lambda *_: exec(sys.argv[0]))
sys.argv.pop(0)
main()
"""


def sabotaged(code):
    return {"program": ("-c", SABOTAGED, code)}


def test_without_a_broker_serial_control_goes_on_and_later_all_returns(board, tmp_path):
    broker = Mosquitto(tmp_path)
    figure = '[cameras.front]\nsource = "simulated"\n'  # its script starts with a punch
    rule = '[[rules]]\nwhen = "punch"\ndo = { ceiling = "on" }\n'
    tables = broker.table + figure + CEILING + furniture(board.port) + rule
    with run_daemon(tmp_path, tables) as daemon:
        wait_for(lambda: board.level(LAMP) == 1)
        assert daemon.output.count("cannot reach the broker") == 1
        for was, command in ("on", "off"), ("off", "on"):
            with broker:  # each time with no memory
                heard = broker.listen()
                for topic, text in (STATUS, "online"), (BOARD, "online"), (LAMP_STATE, was):
                    heard.expect(topic, text)
                heard.publish(SET_LAMP, command)
                heard.expect(LAMP_STATE, command)
                assert board.level(LAMP) == (command == "on")
                assert heard.texts(DISCOVERY)
                assert "punch" not in gestures(heard)
                assert not heard.texts("hall/ceiling/set")
        with broker:
            heard = broker.listen()
            heard.expect(STATUS, "online")
            heard.publish(DISCOVERY, "", retain=True)
            heard.publish("homeassistant/status", "online")
            wait_for(lambda: "" in heard.texts(DISCOVERY) and heard.latest(DISCOVERY))


def test_what_is_retained_at_the_start_moves_nothing(broker, board, tmp_path):
    heard = broker.listen()
    heard.publish(SET_DRAWER, "open", retain=True)
    heard.publish(FRAMES, encode(acting("punch").frames("front")[0]), retain=True)
    with run_daemon(tmp_path, broker.table + MQTT_CAMERA + furniture(board.port)) as daemon:
        daemon.expect("drawer/set': it was retained")
        daemon.expect("dropped a frame: it was retained")
        heard.expect(BOARD, "online")
        heard.publish(SET_LAMP, " O N\n")
        heard.expect(LAMP_STATE, "on")
        assert board.pulses(DRAWER) == []
        assert health(heard)["people"] is None


def test_bad_messages_are_counted_and_dropped_and_the_next_good_one_works(broker, board, tmp_path):
    good = encode(acting("punch").frames("front")[0])
    bad = [
        good[:100],
        b"\xff\xfe\x00",
        good.replace(b'"t":0.0', b'"t":NaN'),
        b"9" * 5_000_000,
        b'{"x":' + b"[" * 100_000,
    ]
    backwards = [encode(Frame(time.monotonic() - n, "front", ())) for n in range(100, 110)]
    heard = broker.listen(STATUS, BOARD, LAMP_STATE, "appliance/office/+")
    with (
        run_daemon(tmp_path, broker.table + MQTT_CAMERA + furniture(board.port)) as daemon,
        Actor(heard.client.publish) as actor,
    ):
        heard.expect(BOARD, "online")
        wait_for(lambda: health(heard)["people"] == 1)
        for payload in bad:
            heard.publish(FRAMES, payload)
            heard.publish(SET_LAMP, payload)
        heard.publish("appliance/office/device/nothing/set", "on")
        for payload in backwards:
            heard.publish(FRAMES, payload)
        for _ in range(300):
            heard.client.publish(FRAMES, b"flood")
            heard.client.publish(SET_DRAWER, b"flood")
        actor.do("punch")
        heard.expect(LAMP_STATE, "on")
        assert health(heard)["cameras"]["front"]["dropped"] >= len(bad) + len(backwards) + 300
        assert health(heard)["broker"]["dropped"] == len(bad) + 1 + 300
        assert board.pulses(DRAWER) == []
        assert len(daemon.output.splitlines()) < 40


def test_an_unplugged_board_is_shown_offline_and_replays_nothing(broker, board, tmp_path):
    heard = broker.listen()
    with run_daemon(tmp_path, broker.table + furniture(board.port)) as daemon:
        heard.expect(BOARD, "online")
        board.unplug()
        heard.expect(BOARD, "offline")
        heard.publish(SET_DRAWER, "open")
        daemon.expect("drawer: board offline")
        board.plug()
        heard.expect(BOARD, "online")
        heard.publish(SET_LAMP, "on")
        heard.expect(LAMP_STATE, "on")
        assert board.pulses(DRAWER) == []


def test_after_a_kill_the_pause_and_the_lamp_return_and_the_drawer_stays(broker, board, tmp_path):
    heard, tables = broker.listen(), broker.table + MQTT_CAMERA + furniture(board.port)
    state = tmp_path / "state"
    with run_daemon(tmp_path, tables) as daemon:
        heard.expect(BOARD, "online")
        heard.publish(SET_LAMP, "on")
        heard.publish(SET_DRAWER, "open")
        heard.expect(DRAWER_STATE, "open")
        heard.publish("appliance/office/pause/set", "ON")
        wait_for(lambda: any(b'"paused": true' in f.read_bytes() for f in state.glob("[!.]*")))
        daemon.stop(signal.SIGKILL)
    heard.expect(STATUS, "offline")
    assert board.angles(DRAWER)[-1] == pytest.approx(OPEN, abs=1)
    board.unplug()
    board.plug()
    pulses = len(board.pulses(DRAWER))
    (state / "calibration.json").write_text('{"poses": 1, "came')
    with run_daemon(tmp_path, tables) as daemon, Actor(heard.client.publish) as actor:
        heard.expect(STATUS, "online")
        wait_for(lambda: board.level(LAMP) == 1 and health(heard)["people"] == 1)
        actor.do("punch")
        daemon.expect("): paused")
        heard.publish("appliance/office/pause/set", "off")
        heard.expect("appliance/office/pause/state", "off")
        assert gestures(heard) == []
        assert heard.latest(DRAWER_STATE) == "open"
        assert len(board.pulses(DRAWER)) == pulses
        assert board.level(LAMP) == 1
    assert (state / "calibration.json.unread").exists()
    heard.expect(STATUS, "offline")


def test_a_full_disk_and_a_jumping_wall_clock_stop_nothing(broker, board, tmp_path):
    fault = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); "
        "time.time = lambda: 1e6; print('sabotaged', flush=True)"
    )
    heard, tables = broker.listen(), broker.table + furniture(board.port)
    with run_daemon(tmp_path, tables, **sabotaged(fault)) as daemon:
        heard.expect(BOARD, "online")
        daemon.process.send_signal(signal.SIGUSR1)
        daemon.expect("sabotaged")
        heard.publish(SET_LAMP, "on")
        daemon.expect("cannot write to")
        heard.publish(SET_LAMP, "40%")
        heard.expect("appliance/office/device/lamp/level", "40")
        assert "cannot write to" in health(heard)["problems"][0]
        assert daemon.stop() == 0
    assert all(json.loads(file.read_bytes()) for file in (tmp_path / "state").iterdir())


def test_a_dead_thread_ends_the_daemon(broker, tmp_path):
    heard = broker.listen()
    fault = "from appliance.mqtt.room import Inbox; Inbox.put = None"  # breaks the broker's thread
    with run_daemon(tmp_path, broker.table + CEILING, **sabotaged(fault)) as daemon:
        heard.expect(STATUS, "online")
        daemon.process.send_signal(signal.SIGUSR1)

        def ended():
            heard.publish("appliance/office/device/ceiling/set", "on")
            return daemon.process.poll() is not None

        wait_for(ended)
        assert daemon.wait() == 1
        assert "a thread died" in daemon.output
        heard.expect(STATUS, "offline")


def test_systemd_hears_of_start_progress_reloads_and_a_hang(broker, tmp_path):
    heard, said = broker.listen(), []
    hang = "print('hanging', flush=True); time.sleep(1.5); print('going on', flush=True)"
    env = {"NOTIFY_SOCKET": str(tmp_path / "notify"), "WATCHDOG_USEC": "400000"}

    def hear(word):
        said.clear()
        while not said or word not in said[-1]:
            said.append(systemd.recv(1024).decode())

    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(env["NOTIFY_SOCKET"])
        systemd.settimeout(60)
        with run_daemon(tmp_path, broker.table + CEILING, env=env, **sabotaged(hang)) as daemon:
            hear("READY=1")
            assert len(said) == 1
            hear("WATCHDOG=1")
            config = tmp_path / "config.toml"
            sound = config.read_text()
            for text, verdict in ("typo = 1\n" + sound, "refused"), (sound, "running"):
                config.write_text(text.replace("ceiling]", "hall]"))
                heard.expect(STATUS, "online")
                heard.publish("appliance/office/device/ceiling/set", "toggle")
                daemon.process.send_signal(signal.SIGHUP)
                hear("RELOADING=1")
                hear("READY=1")
                assert verdict in said[-1]
            heard.expect("appliance/office/device/ceiling/state", "")
            assert heard.texts("hall/ceiling/set") == ["ON", "OFF"]
            components = heard.objects(DISCOVERY)[-1]["components"]
            assert components["light_ceiling"] == {"platform": "light"}
            assert components["light_hall"]["name"] == "Hall"

            daemon.process.send_signal(signal.SIGUSR1)
            daemon.expect("hanging")
            while select.select([systemd], [], [], 0)[0]:
                systemd.recv(1024)
            fed = select.select([systemd], [], [], 0.5)[0]
            assert not fed or "going on" in daemon.output
            hear("WATCHDOG=1")
            daemon.process.terminate()
            hear("STOPPING=1")
            assert daemon.wait() == 0


def test_two_appliances_share_a_broker_but_not_a_name_a_port_or_a_state(broker, board, tmp_path):
    heard, desk = broker.listen(), furniture(board.port)
    with (
        run_daemon(tmp_path / "office", broker.table + desk),
        run_daemon(tmp_path / "lab", broker.table + CEILING, name="lab"),
    ):
        heard.expect(BOARD, "online")
        with (
            run_daemon(tmp_path / "twin", broker.table + CEILING, name="office") as twin,
            run_daemon(tmp_path / "rival", desk, name="rival") as rival,
            Command("run", "--config", tmp_path / "office" / "config.toml") as again,
        ):
            twin.expect('another appliance named "office"')
            rival.expect(f"{board.port} is in use by another program")
            assert again.wait() == 1
            assert "another daemon is running" in again.output
            heard.expect("appliance/lab/status", "online")
            for topic in "office/device/ceiling", "lab/device/lamp":
                heard.publish(f"appliance/{topic}/set", "on")
            heard.publish("appliance/lab/device/ceiling/set", "off")
            heard.expect("hall/ceiling/set", "OFF")
        assert heard.texts("hall/ceiling/set") == ["OFF"]
        assert set(heard.texts(STATUS)) == {"online"}
        assert board.level(LAMP) == 0
