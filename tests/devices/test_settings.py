import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from appliance.core.errors import ApplianceError
from appliance.devices.settings import problems
from appliance.rules.checks import RuleChecker
from tests.support.control import DEVICES, settings

LAMP, RELAY, DRAWER = (device.abilities for device in settings("unused").devices.values())


def found(**tables):
    config = settings("port", **tables)
    checker = RuleChecker(config.devices, {}, {}, ["punch", "wave"], False)
    return dict([*problems(config.boards, config.devices, False), *checker.problems(config.rules)])


def test_sound_settings_have_no_problems():
    assert (
        found(rules=[{"when": "punch", "armed_by": "wave", "do": {"lamp": 40, "relay": True}}])
        == {}
    )


def test_every_mistake_has_its_key_and_remedy():
    light = {"type": "light", "board": "desk"}
    mistakes = found(
        boards={"desk": {"port": "a"}, "door": {"port": "a"}},
        devices=DEVICES
        | {
            "twin": light | {"pin": "D5"},
            "strip": light | {"pin": 10, "dimmable": True},
            "lost": light | {"pin": "a0", "board": "dsek"},
            "flap": DEVICES["drawer"] | {"pin": 13},
            "ceiling": {"type": "mqtt", "topic": "a/b", "dim": "50"},
        },
        rules=[
            {"when": "Punch", "armed_by": "wav", "do": {"lmap": "on", "relay": 50, "drawer": "on"}},
            {"when": "presence", "armed_by": "wave", "do": {"drawer": "open"}},
            {"when": "punch", "armed_for": 3, "empty_for": 3, "do": {"lamp": 101}},
        ],
    )
    expected = {
        ("boards", "door", "port"): '"desk" has this port',
        ("devices", "twin", "pin"): 'already used by "lamp"',
        ("devices", "strip", "pin"): "cannot dim; wire it to pin 3, 5, 6 or 11",
        ("devices", "lost", "board"): 'did you mean "desk"',
        ("devices", "flap", "pin"): "use another pin",
        ("devices", "ceiling", "type"): "add an [mqtt] table",
        ("devices", "ceiling", "dim"): "put {level}",
        ("rules", 0, "when"): 'did you mean "punch"',
        ("rules", 0, "armed_by"): 'did you mean "wave"',
        ("rules", 0, "do", "lmap"): 'did you mean "lamp"',
        ("rules", 0, "do", "relay"): "wire it to pin 3, 5, 6 or 11 and set dimmable = true",
        ("rules", 0, "do", "drawer"): "open",
        ("rules", 1, "armed_by"): "remove armed_by",
        ("rules", 1, "do", "drawer"): "while someone is in view",
        ("rules", 2, "armed_for"): "add armed_by",
        ("rules", 2, "empty_for"): "remove it",
        ("rules", 2, "do", "lamp"): "from 0 to 100",
    }
    assert mistakes.keys() == expected.keys()
    assert all(words in mistakes[key] for key, words in expected.items())


BLINDS = {"type": "cover", "preset": "tasmota", "id": "east"}
LED = {"board": "desk", "pin": 13, "active_low": True}


@pytest.mark.parametrize(
    ("table", "key", "words"),
    [
        (LED | {"type": "light"}, "pin", "switches this on; use another pin"),
        (LED | {"type": "status"}, "pin", "switches this on; use another pin"),
        (BLINDS | {"type": "mqtt_status"}, "id", 'would drive "blinds", which moves'),
        ({"type": "mqtt_status", "topic": "cmnd/east/ShutterPosition1"}, "topic", "which moves"),
        ({"type": "cover", "topic": "a", "position": "50"}, "position", "put {position}"),
        ({"type": "mqtt", "topic": "a", "color_temp": "{mired}"}, "kelvin", "the lamp's range"),
        (
            {"type": "mqtt", "preset": "shelly", "id": "a", "kelvin": [2700, 6500]},
            "color_temp",
            "give",
        ),
    ],
)
def test_a_device_s_mistakes(table, key, words):
    devices = settings("port", devices={"blinds": BLINDS, "it": table}).devices
    ((where, text),) = problems({"desk": None}, devices, True)
    assert (where, words in text) == (("devices", "it", key), True)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (BLINDS | {"preset": "tasmotta"}, 'did you mean "tasmota"'),
        ({"type": "cover", "preset": "shelly"}, "add id"),
        ({"type": "cover", "id": "east"}, "add preset"),
        (BLINDS | {"type": "number"}, "add state_key"),
        (BLINDS | {"type": "number", "preset": "shelly"}, "no preset for a number"),
        (BLINDS | {"id": "#"}, "without . or #"),
        (BLINDS | {"type": "light"}, 'a light is type = "mqtt"'),
        ({"type": "number", "topic": "a", "min": 5, "max": 5}, "no room for a step"),
    ],
)
def test_a_table_that_cannot_work(table, words):
    with pytest.raises(ValidationError, match=words):
        settings("port", devices={"it": table})


def test_a_presence_rule_cannot_drive_blinds():
    mistakes = found(devices={"it": BLINDS}, rules=[{"when": "presence", "do": {"it": "open"}}])
    assert "while someone is in view" in mistakes["rules", 0, "do", "it"]


@pytest.mark.parametrize("pin", [0, 1, 20, "A6", True, 5.5, "five"])
def test_pins_that_cannot_be_driven(pin):
    with pytest.raises(ValidationError, match="use 2 to 13"):
        settings("port", devices={"lamp": DEVICES["lamp"] | {"pin": pin}})


@pytest.mark.parametrize(
    ("abilities", "text", "action"),
    [
        *[
            (LAMP, text, "on")
            for text in ("on", "ON", " On\r\n", '"on"', "\ufeffon", "\xa0o n", "true")
        ],
        *[(LAMP, text, 40) for text in ("40", " 40 % ", "40.0", "39,6", "+40")],
        (RELAY, "100", 100),
        (DRAWER, "CLOSE", "close"),
        (DRAWER, "Closed", "close"),
    ],
)
def test_commands_as_people_type_them(abilities, text, action):
    assert abilities.parse(text) == action


@pytest.mark.parametrize(
    "text", ["", "nan", "inf", "1e2", "-1", "255", "1 0", "on", "{", "9" * 10**6], ids=len
)
def test_a_doubtful_command_moves_no_servo(text):
    with pytest.raises(ApplianceError, match="; "):
        DRAWER.parse(text)


@given(st.text() | st.from_regex(r"[-+0-9.,% ]{1,8}", fullmatch=True))
def test_any_text_is_an_action_or_a_clear_error(text):
    try:
        assert LAMP.parse(text) in (*LAMP.words, *range(101))
    except ApplianceError as error:
        assert str(error).isprintable()
