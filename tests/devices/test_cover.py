"""A cover counts as moving until it is known to be at rest, since the guard stops nothing else."""

import pytest

from tests.support import gadgets
from tests.support.remote import Remote

BLIND = {"type": "cover", "topic": "blind/set", "travel_time": 20}
TELLING = gadgets.TasmotaCover, gadgets.ShellyCover


def preset(kind):
    gadget = kind("one")
    gadget.travel_time = 10
    return Remote(gadget.keys(travel_time=20), gadget)


@pytest.mark.parametrize("kind", [gadgets.ZigbeeCover, *TELLING])
def test_it_is_moving_from_the_command_for_as_long_as_the_motor_runs(kind):
    it = preset(kind)
    for text, level in ("open", 100), ("30", 30), ("toggle", 0), ("close", 0):
        ticket = it.send(text)
        assert it.state.moving
        while it.wait(0.1).gadget.direction:
            assert (it.state.moving, it.state.level) == (True, level)
        assert it.wait(1).state.moving == (kind not in TELLING)
        assert (it.reports[ticket], it.gadget.level, it.status["level"]) == (None, level, level)
        assert not it.wait(22).state.moving
    assert (it.status["state"], it.status["problem"]) == ("closed", None)


@pytest.mark.parametrize("kind", [gadgets.ZigbeeCover, *TELLING])
def test_stop_and_turning_back(kind):
    it = preset(kind)
    it.send("open")
    it.wait(6).send("close")
    assert it.wait(2).do("stop") is None
    assert (it.state.moving, it.gadget.direction, it.status["problem"]) == (False, 0, None)
    assert it.status["level"] == it.gadget.level == pytest.approx(40, abs=3)


@pytest.mark.parametrize("kind", TELLING)
def test_a_move_that_ends_short_fails_after_all(kind):
    it = preset(kind)
    it.gadget.obstacle = 45.5
    ticket = it.send("open")
    assert (it.wait(1).reports[ticket], it.status["state"]) == (None, "opening")
    assert "stopped at 46%" in it.wait(5).reports[ticket]


@pytest.mark.parametrize("kind", [gadgets.ZigbeeCover, *TELLING])
def test_a_dead_cover_is_not_shown_as_moving_but_is_still_guarded(kind):
    it = preset(kind)
    it.gadget.dead = True
    ticket = it.send("open")
    assert it.wait(10).state.moving
    assert it.status["state"] in ("closed", None)
    assert "did not answer" in it.wait(15).reports[ticket]


def test_with_no_feedback_it_moves_for_its_travel_time_and_is_unknown_after_a_stop():
    it = Remote(BLIND)
    assert (it.do("open"), it.status["state"]) == (None, "opening")
    assert it.wait(19).state.moving
    assert (it.wait(4).state.moving, it.status["state"]) == (False, "open")
    it.do("close")
    assert Remote(BLIND, shelf=type(it.shelf)(it.shelf)).status["state"] is None
    it.do("stop")
    assert (it.wait(30).state.moving, it.status["state"], it.state.level) == (False, None, None)


def test_a_stop_takes_back_a_move_and_outlasts_a_broker_that_hangs():
    it = Remote(BLIND)
    it.do("close")
    it.hung = True
    it.send("open")
    assert "broker" in it.do("stop")
    assert it.state.moving
    it.hung = False
    assert [payload for _, payload in it.wait(1).published] == ["CLOSE", "STOP"]


def test_a_reload_that_changes_it_stops_its_move():
    it = Remote(BLIND)
    it.do("close")
    assert it.reload(at=[0, 1, 2]).state.moving
    assert it.reload(travel_time=30).published[-1] == ("blind/set", "STOP")


def test_its_own_topics_and_scale():
    more = {"position": "{position}", "set_position_topic": "blind/pos", "inverted": True}
    it = Remote(BLIND | more | {"state_topic": "blind"})
    it.send("30")
    assert it.wait(0.1).published == [("blind/pos", "70")]
    for payload, state in ("70", "open"), ("closing", "closing"), ("closed", "closed"):
        assert it.says(payload)["state"] == state
    assert "set position_key" in it.says("250")["problem"]
