import threading

import serial

from appliance.config import models
from appliance.simulation.board import VirtualBoard
from tests.support.command import Command, write_config
from tests.support.mosquitto import Mosquitto
from tests.support.room import MQTT_CAMERA, acting, furniture
from tests.support.stepped import NO_BROKER, Stepped


def test_a_reload_in_mid_gesture_keeps_the_gesture_and_loads_no_model(
    virtual, tmp_path, monkeypatch
):
    with Stepped(tmp_path, NO_BROKER + MQTT_CAMERA + furniture(virtual.port)) as daemon:
        monkeypatch.delattr(models, "load_model")
        for number, frame in enumerate(acting("punch").frames("front")):
            daemon.show(frame.bodies)
            if number % 6 == 0:
                daemon.edit("[mqtt]", "# again\n[mqtt]")
        daemon.until_state("lamp", "on")


def test_a_gesture_s_own_sensitivity_is_applied_by_a_reload(tmp_path):
    with Stepped(tmp_path, "sensitivity = 0.5") as daemon:
        before = dict(daemon.pipeline.recognizer.thresholds)
        daemon.edit("= 0.5", "= 0.5\n[gestures.punch]\nsensitivity = 0.1")
        after = daemon.pipeline.recognizer.thresholds
    assert [name for name in before if after[name] > before[name]] == ["punch"]


def test_the_frame_thread_opens_no_port_and_joins_no_thread(virtual, tmp_path, monkeypatch):
    other, callers = VirtualBoard(tmp_path / "other"), []

    def spy(owner, name):
        real = getattr(owner, name)

        def noted(*arguments, **options):
            callers.append(threading.current_thread())
            return real(*arguments, **options)

        patch.setattr(owner, name, noted)

    other.start()
    with Stepped(tmp_path, furniture(virtual.port)) as daemon, monkeypatch.context() as patch:
        spy(serial.Serial, "open")
        spy(threading.Thread, "join")
        daemon.edit(str(virtual.port), str(other.port))
        daemon.until(lambda _: other.levels)
    other.stop()
    assert callers
    assert threading.current_thread() not in callers


def test_verbose_shows_serial_lines_and_messages_but_no_password(virtual, tmp_path):
    (tmp_path / "password").write_text("tulip-9")
    with Mosquitto(tmp_path, users={"office": "tulip-9"}) as broker:
        login = 'username = "office"\npassword_file = "password"\n'
        config = write_config(tmp_path, broker.table + login + furniture(virtual.port))
        heard = broker.listen(username="office", password="tulip-9")
        with Command("run", "--verbose", "--config", config) as daemon:
            heard.expect("appliance/office/board/desk/status", "online")
            heard.publish("appliance/office/device/lamp/set", "on")
            daemon.expect("set 5 255")
            daemon.expect("appliance/office/device/lamp/set")
    assert "tulip" not in daemon.output
