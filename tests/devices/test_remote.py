"""Lights, switches, numbers and buttons on the broker: what is shown is what was confirmed."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.core.errors import ApplianceError
from appliance.devices.device import OfflineError
from tests.support import gadgets
from tests.support.remote import Remote

PLAIN = {"type": "mqtt", "topic": "lamp/set"}
DIMMED = PLAIN | {"dim": '{"brightness": {level}}', "dim_scale": 254}
HEARD = DIMMED | {"state_topic": "lamp"}
WHITE = {"color_temp": '{"color_temp": {mired}}', "kelvin": [2200, 4000]}
VOLUME = {"type": "number", "topic": "tv/volume", "min": -20, "max": 6, "step": 0.1, "unit": "dB"}
SLIDES = {"type": "button", "topic": "pc/keys", "payloads": {"Next": "right", "stop": "esc"}}
LIGHTS = gadgets.ZigbeeLight, gadgets.TasmotaLight, gadgets.ShellyLight
SWITCHES = gadgets.ZigbeeSwitch, gadgets.TasmotaSwitch, gadgets.ShellySwitch


def preset(kind, **more):
    gadget = kind("one")
    return Remote(gadget.keys(**more), gadget)


def payloads(remote):
    return [payload for _, payload in remote.published]


@pytest.mark.parametrize("kind", LIGHTS + SWITCHES)
def test_a_preset_asks_for_the_state_and_has_every_command_confirmed(kind):
    it = preset(kind)
    assert it.status["state"] == "off"
    steps = [("toggle", 100), ("on", 100), ("off", 0), ("off", 0)]
    if kind in LIGHTS:
        steps += [("39", 39), ("brighter", 59), ("toggle", 0), ("on", 59), ("100", 100), ("0", 0)]
    for text, level in steps:
        assert (it.do(text), it.gadget.level, it.state.level) == (None, level, level), text
    assert it.status["problem"] is None


@pytest.mark.parametrize("kind", LIGHTS + SWITCHES)
def test_what_a_dead_device_ignored_is_a_failure_and_the_next_toggle_does_the_same(kind):
    it = preset(kind)
    it.gadget.dead = True
    assert "check that it has power" in it.do("toggle")
    assert "did not answer" in it.do("off")
    assert (it.status["state"], it.status["failed"]) == ("off", 2)
    it.gadget.dead = False
    assert (it.do("toggle"), it.gadget.on, it.status["problem"]) == (None, True, None)


@pytest.mark.parametrize("kind", LIGHTS[:2])
def test_colour_temperature(kind):
    it = preset(kind, kelvin=[2200, 6500])
    assert (it.do("40% 2500K"), it.gadget.level, it.gadget.kelvin) == (None, 40, 2500)
    assert (it.do("warmer"), it.gadget.mireds) == (None, 455)
    assert (it.do("5000 k"), it.status["kelvin"], it.status["level"]) == (None, 5000, 40)
    assert (it.do("toggle 3000K"), it.gadget.on) == (None, False)
    with pytest.raises(ApplianceError, match="give 2200K to 6500K"):
        it.send("9000K")
    with pytest.raises(ApplianceError, match="not one of its commands"):
        it.send("402700K")


def test_a_command_that_a_hung_broker_never_got_changes_nothing():
    it = Remote(PLAIN)
    it.do("off")
    it.hung = True
    assert "the broker did not take it" in it.do("toggle")
    it.hung = False
    assert it.wait(1).status["state"] == "off"
    assert (it.do("toggle"), payloads(it)) == (None, ["OFF", "ON"])


def test_a_command_that_may_have_arrived_leaves_the_state_unknown():
    it = Remote(PLAIN)
    it.do("off")
    it.mute = True
    assert it.do("on")
    assert (it.status["state"], it.state.level) == (None, None)


def test_without_the_broker_it_says_so_and_forgets_what_it_may_miss():
    it = Remote(HEARD)
    it.says("ON")
    it.bank.connected(False)
    assert (it.state.offline, it.status["online"], it.status["state"]) == ("broker", False, None)
    with pytest.raises(OfflineError, match="broker offline"):
        it.send("off")
    it.bank.connected(True)
    assert (it.wait(1).status["state"], it.published) == (None, [])


def test_after_a_restart_only_a_device_that_cannot_report_is_taken_to_be_as_it_was():
    it = Remote(DIMMED)
    assert (it.status["state"], it.status["level"]) == (None, None)
    it.do("50")
    it.do("off")
    it = it.restarted()
    assert (it.status["state"], it.published) == ("off", [])
    assert (it.do("on"), it.status["level"]) == (None, 50)
    it = it.restarted(state_topic="lamp")
    assert (it.status["state"], it.state.level) == (None, None)
    it.send("toggle")
    assert payloads(it.wait(0.1)) == ["OFF"]
    assert Remote(DIMMED | {"topic": "other"}, shelf=it.shelf).status["state"] is None


def test_a_reload_keeps_what_was_reported_and_settles_what_was_under_way():
    it = Remote(HEARD)
    it.says('{"state": "ON", "brightness": 127}')
    ticket = it.send("off")
    assert ticket not in it.reload(at=[0, 1, 2]).reports
    assert "settings changed" in it.reload(dim_scale=127).reports[ticket]
    assert it.status["level"] == 100


def test_commands_in_a_row_each_get_one_report():
    it = Remote(HEARD)
    it.says("OFF")
    tickets = [it.send(str(level)) for level in range(1, 101)]
    it.wait(0.1).says('{"state": "ON", "brightness": 254}')
    assert it.reports.keys() == set(tickets)
    assert (it.reports[tickets[-1]], it.status["problem"]) == (None, None)
    assert "later command" in it.reports[tickets[50]]


def test_a_lamp_that_does_something_else_has_not_confirmed():
    it = Remote(HEARD)
    ticket = it.send("80")
    it.wait(0.1).says('{"state": "ON", "brightness": 20}')
    assert "reports something else" in it.wait(5).reports[ticket]
    assert it.state.level == 8


def test_a_state_topic_without_levels_confirms_a_level():
    it = Remote(HEARD)
    ticket = it.send("80")
    assert it.wait(0.1).says("ON")["level"] == 80
    assert it.reports[ticket] is None


@pytest.mark.parametrize(
    ("keys", "payload", "level"),
    [
        ({}, '{"linkquality": 9, "brightness": 127, "state": "ON"}', 50),
        ({}, '{"brightness": 127, "state": "OFF"}', 0),
        ({}, '{"brightness": 255, "state": "ON"}', 100),
        ({}, '{"brightness": 126.6}', 50),
        ({}, '{"POWER": "ON"}', 100),
        ({"dim_scale": 100}, '{"POWER1": "ON", "Dimmer": 30}', 30),
        ({"dim_scale": 100}, '{"id": 0, "output": true, "brightness": 30}', 30),
        ({}, '{"ison": true, "power": 0}', 100),
        *[({}, text, 100) for text in (" On\n", "1", "true", '"ON"', "\ufeffON")],
        *[({}, text, 0) for text in ("off", "0", "False")],
        ({}, "127", 50),
        ({"on": "up", "off": "down"}, "UP", 100),
        ({"on": '{"relay": 1}', "off": '{"relay": 0}'}, '{"relay": 0, "rssi": 3}', 0),
        ({"state_key": "POWER2"}, '{"POWER1": "ON", "POWER2": "OFF"}', 0),
        (
            {"state_key": "params.switch:0.output"},
            '{"params": {"switch:0": {"output": true}}}',
            100,
        ),
        ({"level_key": "Bri"}, '{"on": true, "bri": "127"}', 50),
    ],
)
def test_the_common_shapes_of_report(keys, payload, level):
    status = Remote(HEARD | keys).says(payload)
    assert (status["level"], status["problem"]) == (level, None)


@pytest.mark.parametrize(
    "payload",
    ['{"relay": "closed"}', '{"state": "BLINK"}', "\x1b[2J", '{"power": 0}', "x" * 20_000],
)
def test_a_report_that_is_not_understood_is_named_until_one_is(payload):
    it = Remote(HEARD)
    problem = it.says(payload)["problem"]
    assert "on lamp is not understood; " in problem
    assert problem.isprintable() and len(problem) < 300
    assert it.status["state"] is None
    assert it.says("ON")["problem"] is None
    assert it.says('{"Wifi": 3}')["problem"] is None


def test_a_level_far_over_the_scale_names_the_key():
    status = Remote(HEARD | {"dim_scale": 100}).says('{"state": "ON", "brightness": 200}')
    assert (status["level"], "set dim_scale" in status["problem"]) == (100, True)


def test_a_level_that_is_told_while_off_does_not_switch_it_on():
    it = Remote(HEARD)
    it.says('{"POWER": "OFF"}')
    assert it.says('{"Dimmer": 127}')["state"] == "off"
    assert it.says('{"POWER": "ON"}')["level"] == 50


def test_a_device_that_goes_offline_is_unknown_and_is_asked_on_its_return():
    it = preset(gadgets.TasmotaLight)
    status = it.says("Offline", "tele/one/LWT")
    assert (status["online"], status["state"], "offline" in status["problem"]) == (
        False,
        None,
        True,
    )
    it.gadget.on = True
    assert it.says("Online", "tele/one/LWT")["state"] == "on"


def test_level_0_can_mean_0():
    usual, zero = Remote(DIMMED), Remote(DIMMED | {"dim_to_zero": True})
    for it in usual, zero:
        for text in "0", "20", "dimmer", "off":
            it.do(text)
    assert payloads(usual) == ["OFF", '{"brightness": 51}', "OFF", "OFF"]
    assert payloads(zero)[::2] == ['{"brightness": 0}'] * 2
    assert payloads(zero)[-1] == "OFF"
    assert (zero.do("on"), payloads(zero)[-2:]) == (None, ["ON", '{"brightness": 51}'])


def test_a_number_steps_within_its_range_once_it_is_known():
    it = Remote(VOLUME)
    assert "send it a number first" in it.do("up")
    for text in "5,7 dB", "up", "UP", "up", "up", "down", "-20":
        assert it.do(text) is None
    assert payloads(it) == ["5.7", "5.8", "5.9", "6", "6", "5.9", "-20"]
    assert it.restarted().status["state"] == "-20"
    with pytest.raises(ApplianceError, match="give -20 to 6"):
        it.send("7")


def test_a_number_with_a_preset():
    it = preset(gadgets.ZigbeeThermostat)
    assert (it.do("up"), it.gadget.level, it.status["level"]) == (None, 20.5, 20.5)


def test_each_press_of_a_button_is_sent_once():
    it = Remote(SLIDES)
    assert [it.do(text) for text in ("next", "NEXT", "stop")] == [None] * 3
    assert payloads(it) == ["right", "right", "esc"]
    assert not it.abilities.repeatable("next")
    with pytest.raises(ApplianceError, match='did you mean "next"'):
        it.send("nxt")


def test_a_name_with_quotes_stays_text_in_a_preset_s_payload():
    it = Remote({"type": "mqtt", "preset": "Zigbee2MQTT", "id": "a", "channel": 'l"1'})
    it.send("50")
    assert json.loads(payloads(it.wait(0.1))[-1]) == {'state_l"1': "ON", 'brightness_l"1': 127}


KEYS = st.sampled_from(
    ["state", "brightness", "color_temp", "position", "moving", "value", "power"]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["ON", "up", "", "9"]),
    lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner),
    max_leaves=4,
)
REPORTS = VALUES.map(json.dumps) | st.binary() | st.just("[" * 9000)


@pytest.mark.parametrize("table", [HEARD | WHITE, VOLUME, {"type": "cover", "topic": "a"}])
@given(st.lists(REPORTS | st.none(), max_size=6))
def test_whatever_is_reported_each_command_is_settled_and_the_state_can_be_stored(table, script):
    it, tickets = Remote(table | {"state_topic": "lamp"}), set()
    for payload in script:
        if payload is None:
            tickets.add(it.send(it.abilities.words[len(tickets) % 2]))
        else:
            json.dumps(it.says(payload), allow_nan=False)
    it.now += 70
    assert it.wait(0.2).reports.keys() == tickets
    assert it.restarted().status["state"] is None
