"""Arming, candidates and pointing."""

from appliance.core.events import Candidate, Pointing, Release
from appliance.core.room import Occupant
from appliance.rules.arming import LONGEST_HOLD_S
from tests.support.office import DEVICES, Office

OPEN = {"when": "swipe_right", "armed_by": "raise_hand", "do": {"drawer": "open"}}
CLOSE = {"when": "swipe_left", "armed_by": "raise_hand", "do": {"drawer": "close"}}
TOGGLE = {"when": "punch", "do": {"lamp": "toggle"}}
POINT = {"when": "point", "do": {"@target": "toggle"}}


def nearly(room, gesture, *rivals, person=1):
    return room.sees(Candidate(room.now, gesture, 0.3, person, "right", frozenset(rivals)))


def points(room, x):
    return room.sees(Pointing(room.now, 1, "left", (0, 1, 1.4), (x * 0.707, 0.707, 0)))


def test_the_wait_counts_from_when_the_hand_comes_down():
    room = Office(OPEN)
    room.does("raise_hand")
    room.wait(7).sees(Release(room.now, "raise_hand", 1))
    assert room.wait(6).rules.armed() == {1: ["swipe_right"]}
    assert room.wait(0.5).rules.armed() == {}
    assert room.does("swipe_right") == ["not armed"]
    assert room.decisions[0].outcomes[0].subject == "raise_hand"


def test_a_hand_that_never_comes_down_arms_nobody_for_good():
    room = Office(OPEN)
    room.does("raise_hand")
    assert room.wait(LONGEST_HOLD_S + 7).does("swipe_right") == ["not armed"]


def test_a_candidate_counts_only_for_whoever_is_armed_for_it_and_no_rival():
    room = Office(OPEN, CLOSE, TOGGLE)
    assert nearly(room, "swipe_right") == []
    room.does("raise_hand")
    assert nearly(room, "punch") == nearly(room, "swipe_right", person=2) == []
    assert nearly(room, "swipe_right", "swipe_left") == []
    assert nearly(room, "swipe_right", "punch") == ["drawer open"]
    assert (room.decisions[0].gesture.gesture, room.decisions[0].gesture.hand) == (
        "swipe_right",
        "right",
    )


def test_one_movement_is_one_command_whichever_report_comes_first():
    room = Office(OPEN, TOGGLE)
    room.does("raise_hand")
    assert room.does("punch") == ["lamp on"]
    assert nearly(room.wait(0.5), "swipe_right", "punch") == []
    assert nearly(room.wait(2), "swipe_right") == ["drawer open"]
    assert room.wait(0.5).does("punch") == []
    assert room.wait(1).does("punch") == ["lamp off"]


def test_an_armed_rule_takes_the_place_of_a_plain_one():
    room = Office(TOGGLE, OPEN | {"when": "punch"})
    room.does("raise_hand")
    assert room.does("punch") == ["drawer open"]
    assert room.wait(3).does("punch") == ["lamp on"]


def test_an_arming_lapses_when_it_is_in_doubt_whose_it_is():
    for later in (Occupant(2),), (Occupant(1, sure_since=0.7),):
        room = Office(OPEN)
        room.does("raise_hand")
        assert room.wait(1, later).wait(1).does("swipe_right") == ["not armed"]


def test_a_pause_or_a_lesson_drives_nothing_and_ends_an_arming():
    room = Office(OPEN, TOGGLE)
    room.does("raise_hand")
    assert room.does("punch", paused=True) + room.does("punch", teaching=True) == [
        "paused",
        "teaching",
    ]
    assert room.does("swipe_right") == ["not armed"]


def test_pointing_toggles_each_device_with_its_own_cooldown():
    room = Office(POINT)
    assert [points(room.wait(1), x) for x in (-1, 1, 1)] == [
        ["lamp on"],
        ["fan on"],
        ["cooling down"],
    ]
    assert room.decisions[0].gesture.target == "fan"
    assert room.wait(2).sees(Pointing(room.now, 1, "left", (0, 1, 1.4), (0, -1, 0))) == []


def test_pointing_chooses_the_device_for_the_next_gesture():
    room = Office({"when": "circle", "armed_by": "point", "do": {"@target": "brighter"}})
    assert points(room, -1) == ["armed circle"]
    assert room.wait(2).does("circle") == ["lamp 20%"]
    assert room.decisions[0].gesture.target == "lamp"
    points(room.wait(1), 1)
    assert room.wait(2).does("circle") == ["fan has no command brighter"]


def test_pointing_between_two_devices_does_nothing_and_says_so():
    room = Office(POINT, devices=DEVICES | {"fan": DEVICES["fan"] | {"at": [-2.2, 3, 1.4]}})
    assert points(room, -1) == ["lamp and fan are too close to tell apart"]
    assert room.decisions[0].gesture.target is None


def test_pointing_in_vain_takes_back_the_choice_before():
    dim = {"when": "circle", "armed_by": "point", "do": {"@target": "brighter"}}
    room = Office(dim, devices=DEVICES | {"drawer": DEVICES["drawer"] | {"at": [2.1, 3, 1.4]}})
    points(room, -1)
    points(room.wait(2), 1)
    assert room.wait(2).does("circle") == ["not armed"]


def test_a_punch_that_stays_out_is_no_pointing():
    room = Office(TOGGLE, POINT)
    room.does("punch")
    assert points(room.wait(0.5), -1) == []
