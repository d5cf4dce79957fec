import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.core.events import Gesture
from appliance.core.room import Occupant
from appliance.rules.polygons import checked_polygon, depth_in
from appliance.rules.rules import ZoneState
from tests.support.office import Office


def strip(left, right, **keys):
    return {"polygon": [[left, 0], [right, 0], [right, 4], [left, 4]], **keys}


ZONES = {"west": strip(-2, 0), "east": strip(0, 2)}
CORRIDOR = {"corridor": strip(3, 5, ignore=True)}
PUNCHES = (
    {"when": "punch", "zone": "west", "do": {"lamp": "toggle"}},
    {"when": "punch", "zone": "east", "do": {"fan": "toggle"}},
)


def at(*xs):
    return tuple(Occupant(n, None if x is None else (x, 2.0)) for n, x in enumerate(xs, 1))


def test_people_who_gesture_at_once_each_get_their_own_device():
    room = Office(*PUNCHES, zones=ZONES | {"all": strip(-3, 3)})
    room.people = at(-1, 1, 2.5, None)
    outcomes = room.sees(*(Gesture(0, "punch", 1, person) for person in (1, 2, 3, 4)))
    assert outcomes == ["lamp on", "fan on", "not in west", "not in east", "place unknown"]
    events = [(it.gesture.zone, it.gesture.position) for it in room.decisions]
    assert events == [("west", (-1, 2)), ("east", (1, 2)), ("all", (2.5, 2)), (None, None)]


def test_a_count_is_steady_at_a_border_and_through_a_short_loss():
    room, counts = Office(zones=ZONES).wait(1, at(-1)), set()
    for people in [at(-0.1), at(0.12), ()] * 1 + [at(-0.1), at(0.12)] * 10:
        counts.add(tuple(room.wait(1, people).rules.zones().values()))
    assert counts == {(ZoneState(True, 1), ZoneState(False, 0))}
    assert room.wait(4, at(0.2)).rules.zones()["west"] == ZoneState(False, 0)
    assert room.wait(4, None).rules.zones()["east"] == ZoneState(None, None)


def test_presence_and_vacancy_go_by_the_zone_and_wait_while_a_place_is_unknown():
    on = {"when": "presence", "zone": "west", "do": {"lamp": "on"}}
    off = {"when": "vacancy", "zone": "west", "do": {"lamp": "off"}}
    room = Office(on, off, zones=ZONES)
    assert room.wait(5, at(1)).told["lamp"] == []
    assert room.wait(1, at(-1)).wait(100, at(None)).told["lamp"] == [100]
    assert room.wait(29, at(1)).told["lamp"] == [100]
    assert room.wait(2, at(1)).told["lamp"] == [100, 0]


def test_a_renamed_zone_still_owes_its_lamp():
    off = {"when": "vacancy", "zone": "west", "do": {"lamp": "off"}}
    room = Office(off, zones=ZONES).wait(1, at(-1)).wait(10, people=0)
    room.configure(off | {"zone": "mine"}, zones={"mine": ZONES["west"]})
    assert room.wait(21, people=0).told["lamp"] == [0]


def test_in_an_ignored_zone_nobody_gestures_or_is_present_but_they_guard_what_moves():
    leave = {"when": "vacancy", "do": {"lamp": "off", "drawer": "close"}}
    room = Office({"when": "punch", "do": {"fan": "on"}}, leave, zones=CORRIDOR).wait(1, at(0))
    room.people = at(4)
    assert room.wait(100).does("punch") == []
    assert (room.rules.people, room.told) == (0, {"lamp": [0], "fan": [], "drawer": []})
    assert room.wait(6, people=0).wait(1).told["drawer"] == [0, None]
    room.people = at(None)
    assert room.does("punch") == ["perhaps in an ignored zone"]


def test_an_outside_sensor_keeps_a_zone_and_the_room_occupied():
    off = {"when": "vacancy", "zone": "west", "do": {"lamp": "off"}}
    room = Office(off, {"when": "vacancy", "do": {"drawer": "close"}}, zones=ZONES).wait(1, at(-1))
    room.wait(100, people=0, sensed={"west"})
    assert room.rules.zones()["west"] == ZoneState(True, 0)
    assert (room.rules.occupied, room.rules.people) == (True, 0)
    assert (room.told["lamp"], room.told["drawer"]) == ([], [])
    assert room.wait(31, people=0).told == {"lamp": [0], "fan": [], "drawer": [0]}


@pytest.mark.parametrize(
    ("corners", "cause"),
    [
        ([[0, 0], [1, 1]], "3 to 100 corners"),
        ([[0, 0], [2, 2], [2, 0], [0, 3]], "edges cross"),
        ([[0, 0], [1, 1], [2, 2]], "nobody could stand"),
        ([[0, 0]] * 3, "nobody could stand"),
        ([[0, 0], [200, 0], [200, 300]], "in metres"),
        ([[0, 0], [1, 5, 2], [0, 2]], "point for decimals"),
        ([[0, 0], [math.nan, 1], [0, 2]], "in metres"),
    ],
)
def test_outlines_that_are_no_zone(corners, cause):
    with pytest.raises(ValueError, match=cause):
        checked_polygon(corners)


@given(st.floats(-1, 3), st.floats(-1, 3))
def test_an_l_shape_holds_what_its_two_rectangles_hold(x, y):
    shape = checked_polygon([[0, 0], [2, 0], [2, 1], [1, 1], [1, 2], [0, 2], [0, 0]])
    if abs(depth := depth_in(shape, (x, y))) > 1e-9:
        assert (depth > 0) == (min(x, y) > 0 and max(x, y) < 2 and min(x, y) < 1)


def test_someone_who_lingers_unplaced_may_have_left_the_lamp_on():
    room = Office({"when": "vacancy", "zone": "west", "do": {"lamp": "off"}}, zones=ZONES)
    room.wait(1, at(-1)).wait(40, people=0).wait(100, at(None)).command("lamp", 100)
    assert room.wait(29, people=0).told["lamp"] == [0, 100]
    assert room.wait(2, people=0).told["lamp"] == [0, 100, 0]


def test_renaming_a_zone_is_no_arrival():
    on = {"when": "presence", "zone": "west", "do": {"lamp": "on"}}
    room = Office(on, zones=ZONES).wait(1, at(-1))
    room.configure(on | {"zone": "mine"}, zones={"mine": ZONES["west"]})
    assert room.wait(5, at(-1)).told["lamp"] == [100]


BELL = {"type": "button", "topic": "bell", "payloads": {"ring": "1"}}


@pytest.mark.parametrize(("zone", "device"), [("mine", "bell"), ("west", "gong")])
def test_a_rename_in_an_empty_room_repeats_no_press(zone, device):
    ring = {"when": "vacancy", "zone": "west", "do": {"bell": "ring"}}
    room = Office(ring, zones=ZONES, devices={"bell": BELL}).wait(1, at(-1)).wait(40, people=0)
    assert len(room.told["bell"]) == 1
    room.states, room.told = {device: room.states["bell"]}, {device: []}
    renamed = {"zones": {zone: ZONES["west"]}, "devices": {device: BELL}}
    room.configure(ring | {"zone": zone, "do": {device: "ring"}}, **renamed)
    assert room.wait(100, people=0).told[device] == []
    assert len(room.wait(1, at(-1)).wait(40, people=0).told[device]) == 1


@pytest.mark.parametrize("zones", [{"mine": ZONES["west"]}, {}], ids=["renamed", "removed"])
def test_coming_back_ends_what_a_former_zone_owed(zones):
    room = Office({"when": "vacancy", "zone": "west", "do": {"lamp": "off"}}, zones=ZONES)
    room.deaf = {"lamp"}
    room.wait(1, at(-1)).wait(40, people=0).configure(PUNCHES[0] | {"zone": None}, zones=zones)
    room.deaf, room.told["lamp"] = set(), []
    assert room.wait(600, at(-1)).told["lamp"] == []


def test_a_removed_zones_off_does_not_hold_back_later_dimming():
    room = Office({"when": "vacancy", "zone": "west", "do": {"lamp": "off"}}, zones=ZONES)
    room.wait(1, at(-1)).wait(40, people=0).wait(1, at(1))
    room.configure({"when": "vacancy", "do": {"lamp": 20}}, zones={})
    assert room.command("lamp", 100).wait(40, people=0).told["lamp"] == [0, 100, 20]
