import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.rules.zones import CLEAR_S
from tests.support.office import Office

OPEN = {"when": "swipe_right", "do": {"drawer": "open"}}
TOGGLE = {"when": "punch", "do": {"lamp": "toggle"}}


def test_a_gesture_toggles_with_a_cooldown():
    room = Office(TOGGLE)
    assert room.does("punch") == ["lamp on"]
    assert room.wait(1.5).does("punch") == ["cooling down"]
    assert room.wait(0.5).does("punch") == ["lamp off"]
    assert room.does("kick") == ["no rule"]
    assert room.told["lamp"] == [100, 0]


def test_dimming_and_coming_back_on_at_the_same_level():
    room = Office(
        TOGGLE | {"cooldown": 0},
        {"when": "clap", "do": {"lamp": 50}},
        {"when": "circle", "do": {"lamp": "brighter", "drawer": "25%"}},
    )
    outcomes = [room.does(gesture) for gesture in ("clap", "circle", "punch", "punch")]
    assert outcomes == [["lamp 50%"], ["lamp 70%", "drawer 25%"], ["lamp off"], ["lamp 70%"]]


def test_arming_is_by_the_same_person_shortly_before_and_is_used_up():
    room = Office(OPEN | {"armed_by": "wave", "cooldown": 0})
    assert room.does("swipe_right") == ["not armed"]
    assert room.does("wave") == ["armed swipe_right"]
    assert room.does("swipe_right", person=2) == ["not armed"]
    assert room.wait(6).does("swipe_right") == ["drawer open"]
    assert room.does("swipe_right") == ["not armed"]
    room.does("wave")
    assert room.wait(6.5).does("swipe_right") == ["not armed"]


def test_one_wave_arms_one_movement():
    close = {"when": "swipe_left", "do": {"drawer": "close"}}
    room = Office(OPEN | {"armed_by": "wave"}, close | {"armed_by": "wave"})
    room.does("wave")
    assert room.does("swipe_right") == ["drawer open"]
    assert room.wait(1).does("swipe_left") == ["not armed"]  # the hand on its way back


def test_a_gesture_can_arm_itself():
    room = Office(TOGGLE | {"armed_by": "punch", "cooldown": 0})
    assert [room.does("punch")[0] for _ in range(3)] == ["armed punch", "lamp on", "armed punch"]


def test_a_refused_command_starts_no_cooldown_and_no_timer():
    room = Office(TOGGLE | {"undo_after": 1})
    room.set("lamp", offline="board")
    assert room.does("punch") == ["board offline"]
    room.set("lamp", offline=None)
    assert room.does("punch") == ["lamp on"]


def test_undo_restores_the_level_and_a_repeat_puts_it_off():
    room = Office({"when": "clap", "do": {"lamp": "100"}, "undo_after": 10})
    room.command("lamp", 30)
    room.does("clap")
    room.wait(8).does("clap")
    assert room.wait(9.5).states["lamp"].level == 100
    assert room.wait(0.5).states["lamp"].level == 30


def test_a_later_command_cancels_the_undo():
    room = Office(TOGGLE | {"undo_after": 10})
    room.does("punch")
    room.command("lamp", 60)
    assert room.wait(20).told["lamp"] == [100, 60]


@pytest.mark.parametrize("people", [1, None])
def test_a_timer_moves_a_servo_only_once_the_room_is_seen_to_be_empty(people):
    room = Office(OPEN | {"undo_after": 5})
    room.does("swipe_right")
    room.wait(600, people).wait(CLEAR_S - 1, people=0).wait(1, people)
    assert room.told["drawer"] == [100]
    assert room.wait(CLEAR_S + 1, people=0).told["drawer"] == [100, 0]
    assert room.wait(5, people).told["drawer"] == [100, 0, None]  # stopped, in case it still moves


def test_a_timer_that_finds_the_board_offline_is_dropped():
    room = Office(OPEN | {"undo_after": 5})
    room.does("swipe_right")
    room.set("drawer", offline="board")
    room.wait(10, people=0).set("drawer", offline=None)
    assert room.wait(60, people=0).told["drawer"] == [100]


def test_presence_and_vacancy_ignore_short_absences_and_blind_cameras():
    room = Office(
        {"when": "presence", "do": {"lamp": "on"}}, {"when": "vacancy", "do": {"lamp": "off"}}
    )
    assert room.wait(100, people=0).told["lamp"] == []
    room.wait(1).wait(29, people=0).wait(1).wait(100, people=None).wait(1)
    assert room.told["lamp"] == [100]
    assert room.wait(100, people=0).wait(1, people=2).told["lamp"] == [100, 0, 100]


def test_a_pause_silences_presence_and_cancels_moves_but_lights_still_go_out():
    room = Office(
        {"when": "vacancy", "do": {"drawer": 50}},
        OPEN | {"undo_after": 5},
        TOGGLE | {"undo_after": 5},
    )
    room.wait(1).does("swipe_right")
    room.does("punch")
    room.wait(60, people=0, paused=True).wait(60, people=0)
    assert (room.told["drawer"], room.told["lamp"]) == ([100], [100, 0])


def test_a_reload_keeps_the_timers_of_unchanged_rules_only():
    room = Office(TOGGLE | {"undo_after": 5}, OPEN | {"undo_after": 5})
    room.does("punch")
    room.does("swipe_right")
    room.configure(OPEN, TOGGLE | {"undo_after": 5})
    room.wait(20, people=0)
    assert (room.told["lamp"], room.told["drawer"]) == ([100, 0], [100])


def test_a_reload_during_a_timer_s_move_still_stops_it_for_a_person():
    room = Office(OPEN | {"undo_after": 1})
    room.does("swipe_right")
    room.wait(CLEAR_S + 1, people=0).configure()
    assert room.wait(1).told["drawer"] == [100, 0, None]


steps = st.tuples(st.sampled_from([0.5, 2, 6, 40]), st.sampled_from([0, 0, 1, None]), st.booleans())


@given(st.lists(steps, min_size=10))
def test_nothing_but_a_gesture_moves_a_servo_unless_the_room_has_been_empty(script):
    vacancy = {"when": "vacancy", "do": {"drawer": "toggle"}, "empty_for": 0, "undo_after": 1}
    room, doubtful_at = Office(OPEN | {"undo_after": 1}, vacancy), 0.0
    for seconds, people, swipes in script:
        if people and swipes:
            room.does("swipe_right")
        for _ in range(round(seconds * 2)):
            room.told["drawer"] = [room.states["drawer"].level]
            room.wait(0.5, people)
            doubtful_at = doubtful_at if people == 0 else room.now
            assert room.now - doubtful_at >= CLEAR_S or set(room.told["drawer"][1:]) <= {None}


def test_a_drawer_that_has_never_been_moved_is_undone_to_closed():
    room = Office(OPEN | {"undo_after": 1}).set("drawer", level=None)
    room.does("swipe_right")
    assert room.wait(CLEAR_S + 1, people=0).told["drawer"] == [100, 0]
