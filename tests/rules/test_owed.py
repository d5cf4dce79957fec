"""No lamp stays on in an empty room, whatever comes between."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.core.room import Occupant
from appliance.rules.schedule import LocalTime
from appliance.rules.zones import CLEAR_S
from tests.support.office import DEVICES, Office

ON = {"when": "presence", "do": {"lamp": "on"}}
OFF = {"when": "vacancy", "do": {"lamp": "off"}, "empty_for": 60}
BRIEFLY = {"when": "punch", "do": {"lamp": "on"}, "undo_after": 60}

UPSETS = {
    "restart": lambda room: room.restart(),
    "long outage": lambda room: room.restart(after=7200),
    "edit": lambda room: room.configure(OFF | {"empty_for": 50}),
    "pause": lambda room: room.wait(100, people=0, paused=True),
    "board away": lambda room: (
        room.set("lamp", offline="board").wait(100, people=0).set("lamp", offline=None)
    ),
    "camera out": lambda room: room.wait(3, people=None),
}


@pytest.mark.parametrize("upset", UPSETS)
@pytest.mark.parametrize("rules", [(ON, OFF), (BRIEFLY,)], ids=["vacancy", "undo"])
def test_the_lamp_goes_off_once_whatever_happens_during_the_wait(rules, upset):
    room = Office(*rules)
    room.wait(1).does("punch")
    UPSETS[upset](room.wait(30, people=0))
    assert room.wait(31, people=0).told["lamp"] == [100, 0]
    assert room.restart().wait(600, people=0).told["lamp"] == [100, 0]


@given(st.lists(st.tuples(st.sampled_from(list(UPSETS)), st.integers(0, 40)), max_size=8))
def test_no_run_of_upsets_leaves_it_on_or_moves_the_drawer_twice(script):
    room = Office(ON, OFF, {"when": "vacancy", "do": {"drawer": "toggle"}}).wait(1)
    for upset, seconds in script:
        UPSETS[upset](room).wait(seconds, people=0)
    room.wait(70, people=0)
    assert (room.told["lamp"][:2], room.states["lamp"].level) == ([100, 0], 0)
    assert room.told["drawer"] in ([], [100], [100, None])


def test_a_camera_that_keeps_dropping_out_delays_no_lamp_but_holds_the_drawer():
    room = Office(ON, OFF | {"do": {"lamp": "off", "drawer": "open"}}).wait(1)
    for _ in range(13):
        room.wait(1, people=None).wait(4, people=0)
    assert room.told == {"lamp": [100, 0], "fan": [], "drawer": []}
    assert room.wait(61, people=0).told["drawer"] == [100]


def test_the_lamp_stays_on_while_the_room_cannot_be_seen_and_for_a_moment_after():
    room = Office(ON, OFF).wait(1).wait(600, people=None).wait(CLEAR_S - 1, people=0)
    assert room.restart(after=600).wait(CLEAR_S - 1, people=0).told["lamp"] == [100]


def test_a_lamp_that_does_not_answer_is_told_again_until_someone_comes():
    room = Office(ON, OFF).wait(1)
    room.deaf = {"lamp"}
    room.wait(200, people=0).deaf = set()
    assert room.wait(300, people=0).told["lamp"] == [100, 0]
    room.wait(1).deaf = {"lamp"}
    room.wait(61, people=0).wait(1).deaf = set()
    assert room.wait(600).told["lamp"] == [100, 0, 100]


def test_a_lamp_switched_on_by_hand_in_an_empty_room_stays_on():
    room = Office(ON, OFF).wait(1).wait(100, people=0).command("lamp", 40)
    room.configure(OFF | {"empty_for": 50}).wait(100, people=0).restart().wait(100, people=0)
    assert room.told["lamp"] == [100, 0, 40]


def test_a_restart_is_no_arrival():
    room = Office(ON).wait(1).command("lamp", 0)
    assert room.restart().wait(10).told["lamp"] == [100, 0]


def test_one_undo_over_another_returns_to_how_it_was_before_both():
    room = Office(BRIEFLY, {"when": "clap", "do": {"lamp": 50}, "undo_after": 10})
    room.does("punch")
    room.wait(5).does("clap")
    assert room.wait(100).told["lamp"] == [100, 50, 0]


def test_nothing_that_moves_is_owed_after_a_restart():
    close = {"when": "vacancy", "do": {"drawer": "close"}}
    room = Office({"when": "punch", "do": {"drawer": "open"}, "undo_after": 20}, close)
    room.does("punch")
    assert room.wait(10, people=0).restart().wait(600, people=0).told["drawer"] == [100]


def test_late_frames_or_a_stalled_daemon_start_no_move():
    room = Office({"when": "vacancy", "do": {"drawer": "open"}, "empty_for": 0}).wait(1)
    room.wait(CLEAR_S - 1, people=0).wait(1.5, people=0, fresh=False).wait(CLEAR_S - 1, people=0)
    room.now += 28
    assert room.wait(CLEAR_S - 1, people=0).told["drawer"] == []
    assert room.wait(2, people=0).wait(0.5, people=0, fresh=False).told["drawer"] == [100, None]


def test_a_move_that_is_over_is_not_stopped_when_someone_comes():
    room = Office({"when": "vacancy", "do": {"drawer": "open"}}).wait(1).wait(40, people=0)
    assert room.set("drawer", moving=False).wait(1).told["drawer"] == [100]


def test_a_vacancy_s_move_comes_with_its_lights_or_else_waits_for_no_cooldown():
    both = OFF | {"do": {"lamp": "off", "drawer": "open"}, "cooldown": 3600}
    room = Office(both | {"only_if": {"lamp": "on"}}).command("lamp", 100).wait(1)
    assert room.wait(61, people=0).told["drawer"] == [100]
    room = Office(both).wait(1).wait(10, people=0).wait(1, people=None)
    assert room.wait(61, people=0).told["drawer"] == [100]


DIM = {"when": "vacancy", "do": {"lamp": 20}, "empty_for": 30}


def test_of_two_stages_an_earlier_never_follows_a_later():
    room = Office(DIM, OFF).wait(1).wait(100, people=0)
    room.configure(DIM | {"empty_for": 45}, OFF).wait(100, people=0)
    assert room.told["lamp"] == [20, 0]
    room = Office(OFF, DIM).wait(1).wait(100, people=0, paused=True)
    assert room.wait(100, people=0).told["lamp"] == [0]


def test_an_edit_repeats_no_toggle():
    toggle = OFF | {"do": {"fan": "toggle"}}
    room = Office(toggle).wait(1).wait(70, people=0).configure(toggle | {"empty_for": 90})
    assert room.wait(100, people=0).told["fan"] == [100]


def test_a_renamed_lamp_keeps_its_undo():
    room = Office(BRIEFLY)
    room.does("punch")
    room.states, room.told = room.states | {"mine": room.states["lamp"]}, {"mine": []}
    room.configure(devices={"mine": DEVICES["lamp"]})
    assert room.wait(61).told == {"mine": [0]}


def test_a_late_undo_switches_nothing_on_and_nothing_off_over_people():
    room = Office(BRIEFLY | {"do": {"lamp": "off"}}).command("lamp", 100)
    room.does("punch")
    assert room.restart(after=86400).wait(60, people=0).told["lamp"] == [100, 0]
    room = Office(BRIEFLY)
    room.does("punch")
    room.deaf = {"lamp"}
    room.wait(600, people=0).deaf = set()
    assert room.wait(600).wait(1, people=0).wait(9, people=None).told["lamp"] == [100]
    assert room.wait(CLEAR_S, people=0).told["lamp"] == [100, 0]


def test_one_empty_frame_after_a_long_blindness_is_no_vacancy():
    room = Office(OFF).wait(1).wait(10, people=0).wait(700, people=None)
    assert room.wait(0.5, people=0).wait(1).told["lamp"] == []


def test_what_was_set_by_its_own_switch_is_not_undone():
    room = Office(BRIEFLY | {"do": {"lamp": 20, "drawer": "open"}}).command("lamp", 100)
    room.does("punch")
    room.set("lamp", level=0).set("drawer", level=50).wait(100, people=0)
    assert (room.told["lamp"], room.told["drawer"]) == ([100, 20], [100])


def test_blinds_whose_position_was_not_known_have_no_undo():
    blinds = {"blinds": {"type": "cover", "topic": "blinds"}}
    room = Office(BRIEFLY | {"do": {"blinds": "open"}}, devices=blinds).set("blinds", level=None)
    room.does("punch")
    assert room.wait(100, people=0).told["blinds"] == [100]


def test_nothing_lights_a_lamp_that_another_vacancy_has_switched_off():
    zones = {"desk": {"polygon": [[0, 0], [2, 0], [0, 2]]}}
    room = Office(DIM | {"zone": "desk"}, OFF, zones=zones).wait(1, (Occupant(1, (0.5, 0.5)),))
    assert room.wait(100, people=0, paused=True).wait(9, people=0).told["lamp"] == [0]
    room = Office(DIM | {"hours": "8-18", "empty_for": 60}, OFF | {"hours": "18-8"}).wait(1)
    room.wait(100, people=0, local_time=LocalTime(4, 20 * 60))
    assert room.wait(100, people=0).told["lamp"] == [0]


def test_an_undo_outlasts_a_restart_in_which_the_level_is_not_known_at_first():
    room = Office(BRIEFLY | {"do": {"lamp": 100}}).command("lamp", 30)
    room.does("punch")
    room.restart(after=400).set("lamp", level=None).wait(9, people=0).set("lamp", level=100)
    assert room.wait(1, people=0).told["lamp"] == [30, 100, 30]
    room.does("punch")
    assert room.set("lamp", level=0).restart().wait(100).told["lamp"] == [30, 100, 30, 100]
