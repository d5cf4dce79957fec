import pytest
from pydantic import ValidationError

from appliance.devices.settings import problems
from appliance.rules.checks import RuleChecker
from appliance.rules.schedule import LocalTime
from appliance.rules.settings import RuleSettings
from tests.support.office import BOARD, Office

TOGGLE = {"when": "punch", "do": {"lamp": "toggle"}}
MONDAY, FRIDAY, SATURDAY, SUNDAY = 0, 4, 5, 6


@pytest.mark.parametrize(
    ("keys", "day", "hour", "fires"),
    [
        ({"hours": "08:00-18:30"}, MONDAY, 8, True),
        ({"hours": "8 \N{EN DASH} 18.30"}, MONDAY, 18.5, False),
        ({"hours": ["8-12", "13 to 17"]}, MONDAY, 12.5, False),
        ({"hours": "9-05:00"}, MONDAY, 4, True),
        ({"hours": "18-24"}, MONDAY, 23.9, True),
        ({"days": "Mon-Fri"}, SATURDAY, 12, False),
        ({"days": ["saturday", "SUN"]}, SUNDAY, 0, True),
        ({"days": "fri-mon"}, SUNDAY, 12, True),
        ({"hours": "22-6", "days": "fri"}, SATURDAY, 5, True),
        ({"hours": "22-6", "days": "fri"}, FRIDAY, 5, False),
    ],
)
def test_hours_and_days(keys, day, hour, fires):
    outcomes = Office(TOGGLE | keys).does("punch", local_time=LocalTime(day, int(hour * 60)))
    assert outcomes == ["lamp on" if fires else "out of hours"]


@pytest.mark.parametrize(
    "keys",
    [{"hours": it} for it in ("9", "9-9", "9-5", "9:00 - 5:30", "9am-5pm", "8-25", "", [])]
    + [{"days": it} for it in ("t", "", "mon-", [1])],
)
def test_hours_and_days_that_cannot_be_read(keys):
    with pytest.raises(ValidationError, match="; write"):
        RuleSettings(**TOGGLE | keys)


def test_only_while_another_device_is_known_to_be_on():
    room = Office(TOGGLE | {"only_if": {"fan": "ON"}})
    assert room.does("punch") == room.set("fan", level=None).does("punch") == ["fan is not on"]
    assert room.command("fan", 100).does("punch") == ["lamp on"]


def test_a_vacancy_out_of_hours_waits_for_them():
    room = Office({"when": "vacancy", "do": {"lamp": "off"}, "hours": "19-7"})
    assert room.wait(1).wait(100, people=0).told["lamp"] == []
    assert room.wait(1, people=0, local_time=LocalTime(0, 19 * 60)).told["lamp"] == [0]


def test_a_scene_is_its_commands_under_the_rule_s_own():
    rule = {"when": "clap", "scene": "film", "do": {"fan": "on"}}
    room = Office(rule, scenes={"film": {"lamp": 20, "fan": "off"}})
    assert room.does("clap") == ["lamp 20%", "fan on"]


@pytest.mark.parametrize(
    ("rule", "key", "cause"),
    [
        ({"when": "punch"}, ("do",), "it is missing"),
        (TOGGLE | {"zone": "dsk"}, ("zone",), 'did you mean "desk"'),
        (TOGGLE | {"zone": "hall"}, ("zone",), "is ignored"),
        (TOGGLE | {"scene": "flim"}, ("scene",), 'did you mean "film"'),
        (TOGGLE | {"only_if": {"fan": "up"}}, ("only_if", "fan"), "not a state"),
        ({"when": "presence", "scene": "film"}, ("scene",), "nothing moves unasked"),
        ({"when": "punch", "do": {"@target": "on"}}, ("do", "@target"), "nothing is pointed at"),
        ({"when": "point", "do": {"@target": "open"}}, ("do", "@target"), "no device with a place"),
    ],
)
def test_mistakes_across_tables(rule, key, cause):
    outline = {"polygon": [[0, 0], [1, 0], [0, 1]]}
    zones = {"desk": outline, "hall": outline | {"ignore": True}}
    room = Office(zones=zones, scenes={"film": {"drawer": "close"}}).settings
    checker = RuleChecker(room.devices, room.zones, room.scenes, ["punch"], has_broker=False)
    ((where, text),) = checker.problems([RuleSettings(**rule)])
    assert where == ("rules", 0, *key)
    assert cause in text


def test_a_gesture_that_was_once_taught_as_point_needs_no_places():
    checker = RuleChecker(
        Office(devices={"lamp": BOARD | {"pin": 5}}).settings.devices, {}, {}, ["point"], False
    )
    assert not list(checker.problems([RuleSettings(**TOGGLE | {"when": "point"})]))


@pytest.mark.parametrize("at", [[1, 2], [100, 250, 120], [1, 2, -3], "1, 2, 3"])
def test_places_that_are_none(at):
    with pytest.raises(ValidationError, match="in metres"):
        Office(devices={"lamp": BOARD | {"pin": 5, "at": at}})


def test_no_condition_rests_on_what_has_no_state():
    devices = {"lamp": BOARD | {"pin": 5}, "led": BOARD | {"pin": 7, "type": "status"}}
    checker = RuleChecker(Office(devices=devices).settings.devices, {}, {}, None, False)
    ((_, text),) = checker.problems([RuleSettings(**TOGGLE | {"only_if": {"led": "on"}})])
    assert "no state" in text


@pytest.mark.parametrize(
    "keys",
    [
        {"preset": "tasmota", "channel": 0},
        {"preset": "shelly", "channel": "l1"},
        {"preset": "shelly", "base_topic": "x"},
    ],
)
def test_a_preset_refuses_keys_that_would_reach_another_device(keys):
    with pytest.raises(ValidationError, match="; give"):
        Office(devices={"fan": {"type": "switch", "id": "a"} | keys})


def test_no_switch_gets_round_a_cover_s_guard():
    blinds = {"preset": "zigbee2mqtt", "id": "blinds"}
    devices = Office(
        devices={kind: blinds | {"type": kind} for kind in ("cover", "switch")}
    ).settings.devices
    assert [key for key, _ in problems({}, devices, True)] == [("devices", "switch", "id")]
