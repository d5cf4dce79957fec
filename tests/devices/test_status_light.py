import pytest

from appliance.core.events import Gesture
from appliance.devices.device import Cue
from tests.support import gadgets
from tests.support.control import DEVICES, Running, settings
from tests.support.remote import Remote
from tests.support.waiting import wait_for

PIN = 4
STATUS = {"type": "status", "board": "desk", "pin": PIN}
RULES = [{"when": "punch", "armed_by": "wave", "do": {"lamp": "toggle"}, "cooldown": 0}]


def room(port, **more):
    return settings(port, devices=DEVICES | {"status": STATUS | more}, rules=RULES)


def does(control, name):
    return control.gesture(Gesture(control.now, name, 1.0, 1))


def test_it_shows_a_refusal_then_listening_then_done(virtual, tmp_path):
    def flashes():
        return [times for *_, times in virtual.blinks]

    with Running(room(virtual.port), tmp_path) as control:
        control.until_online()
        control.wait(1, people=1)
        assert does(control, "punch") == ["not armed"]
        assert wait_for(flashes)[0] == 10
        assert does(control, "wave") == ["armed punch"]
        control.until(lambda: flashes().count(1) > 1)  # renewed
        assert control.device("status")["state"] == "listening"
        assert does(control, "punch") == ["lamp on"]
        control.until(lambda: 2 in flashes())
        control.wait(10, people=1)
        control.until_state("status", "off")


@pytest.mark.parametrize("buzzer", [False, True])
def test_it_goes_out_by_itself_when_the_daemon_falls_silent(arduino, tmp_path, buzzer):
    with Running(room(arduino.port, buzzer=buzzer), tmp_path) as control:
        control.until_online()
        control.devices.listen(True)
        wait_for(lambda: len(arduino.edges(PIN)) > 1)
        arduino.to_board = lambda data: b""
        (length,) = wait_for(lambda: arduino.pulses(PIN))
        assert length / 1000 == pytest.approx(100 if buzzer else 1500, abs=5)


@pytest.mark.parametrize("kind", [gadgets.ZigbeeLight, gadgets.TasmotaLight])
def test_a_bulb_shows_colours(kind):
    bulb = kind("one")
    bulb.on = True  # from an earlier run
    it = Remote(bulb.keys(type="mqtt_status"), bulb)
    assert not bulb.on
    it.bank.listen(True)
    assert (it.wait(5).status["state"], bulb.on, bulb.colour) == ("listening", True, "#0000FF")
    it.bank.cue(Cue.FAILED)
    assert it.wait(0.1).gadget.colour == "#FF0000"
    assert it.wait(2).gadget.colour == "#0000FF"
    it.bank.listen(False)
    it.bank.cue(Cue.DONE)
    assert (it.wait(0.1).gadget.colour, bulb.on) == ("#00FF00", True)
    assert not it.wait(1).gadget.on


def test_a_buzzer_on_the_broker_beeps_once_and_a_late_sign_is_dropped():
    relay = gadgets.ShellySwitch("one")
    it = Remote(relay.keys(type="mqtt_status", buzzer=True), relay)
    it.bank.listen(True)
    assert it.wait(5).gadget.told == ["off", "on", "off"]
    it.hung = True
    it.bank.cue(Cue.FAILED)
    it.wait(5).hung = False
    assert it.wait(1).gadget.told == ["off", "on", "off", "off"]
