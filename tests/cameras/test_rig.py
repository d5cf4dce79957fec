"""What the rig makes of cameras that see, go blind, fall silent or keep another time."""

import json
import threading

import pytest

from appliance.cameras.mqtt import MqttCameraSettings, encode_problem
from appliance.cameras.rig import Rig

FLOOR = (0.0, 1.0, 0.0, 1.5)


class Senders:
    """A rig of MQTT cameras, on a clock that the test turns."""

    def __init__(self, *names):
        self.now = 0.0
        self.rig = Rig(threading.Event(), lambda: self.now)
        self.rig.configure(dict.fromkeys(names, MqttCameraSettings(source="mqtt")))()
        self.cameras = self.rig.mqtt_cameras()

    def send(self, seconds, *names, t=lambda now: now):
        taken = []
        for _ in range(round(30 * seconds)):
            self.now += 1 / 30
            frame = {"t": t(self.now), "bodies": [], "floor": FLOOR}
            for name in names:
                self.cameras[name].receive(json.dumps(frame).encode(), retained=False)
            taken += self.rig.take()
        return taken


def test_all_are_watching_only_while_each_has_just_delivered():
    assert not Senders().rig.all_watching()
    room = Senders("front", "left")
    room.send(1, "front")
    assert not room.rig.all_watching()
    room.send(1, "front", "left")
    assert room.rig.all_watching()
    room.send(0.6, "front")
    assert not room.rig.all_watching()


def test_a_sender_that_goes_blind_is_offline_at_once_and_says_why():
    room = Senders("front")
    room.send(1, "front")
    room.cameras["front"].receive(encode_problem("it is dark;\n light the room"), retained=False)
    assert not room.rig.all_watching()
    blind = {"online": False, "problem": "it is dark; light the room", "dropped": 0}
    assert room.rig.status()["front"].items() >= blind.items()
    room.send(0.1, "front")
    assert room.rig.status()["front"].items() >= {"online": True, "problem": None}.items()


def test_the_floor_comes_through():
    assert {frame.floor for frame in Senders("front").send(0.2, "front")} == {FLOOR}


@pytest.mark.parametrize(
    ("t", "cause"),
    [
        (lambda now: 1000 * now, "milliseconds"),
        (lambda now: 1e6 * now, "milliseconds, or a smaller unit"),
        (lambda now: round(30 * now), "frame numbers"),
        (lambda now: 1.8e12 + 1000 * now, "seconds"),
        (lambda now: 7, "keeps no time"),
        (lambda now: -now, "keeps no time"),
    ],
)
def test_a_sender_whose_times_are_not_seconds_is_told_so(t, cause):
    room = Senders("front")
    room.send(3, "front", t=t)
    status = room.rig.status()["front"]
    assert not status["online"]
    assert cause in status["problem"]
    room.send(2, "front")
    assert room.rig.status()["front"]["online"]


def test_a_slow_sender_of_seconds_is_not_taken_for_one_of_frame_numbers():
    room = Senders("front")
    for _ in range(8):
        room.now += 1
        assert room.send(1 / 30, "front")
