"""One conversation over many kinds of link, on a clock of our own."""

import itertools
import random
from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.devices.arduino.link import BRIEF_OUTAGE_S, MAX_WAITING, NO_ANSWER, BoardLink
from appliance.devices.arduino.protocol import Line, LineReader
from appliance.devices.device import Surroundings
from appliance.devices.memory import Remembered
from appliance.simulation.board import VirtualFirmware
from tests.support.control import DRAWER, LAMP, settings

DEVICES = settings("unused").devices


class Wire:
    def __init__(self, seed=0, loss=0.0, delay=0.0, width=1000):
        self.rng, self.loss, self.delay, self.width = random.Random(seed), loss, delay, width
        self.bytes = deque()

    def carry(self, data, now):
        for byte in data:
            damaged = self.rng.random() < self.loss
            for arriving in self.rng.randbytes(self.rng.randrange(3)) if damaged else [byte]:
                self.bytes.append((now, arriving))
        out = bytearray()
        while self.bytes and self.bytes[0][0] + self.delay <= now and len(out) < self.width:
            out.append(self.bytes.popleft()[1])
        return bytes(out)


class Talk:
    def __init__(self, seed=0, **wire):
        self.down, self.up = Wire(seed, **wire), Wire(-seed - 1, **wire)
        self.board, self.session, self.now = VirtualFirmware(), BoardLink("desk", 0), 0.0
        self.reports, self.tickets = [], itertools.count()
        self.around = Surroundings({"desk": None}, None, self.reports.append, None, None)
        self.lamp, self.drawer = (DEVICES[it].build(it, self.around) for it in ("lamp", "drawer"))
        self.drawer.recall(Remembered(value=1000))
        self.session.configure([self.lamp, self.drawer], 0)
        self.session.opened(0)

    def run(self, seconds, step=0.002):
        for _ in range(round(seconds / step)):
            self.now += step
            heard = self.board.feed(
                self.down.carry(self.session.poll(self.now), self.now), self.now
            )
            self.session.feed(self.up.carry(heard, self.now), self.now)
        return self

    def order(self, output, level):
        if level is None:
            self.session.stop(output, next(self.tickets), self.now)
        else:
            self.session.order(output, level, next(self.tickets), self.now)

    @property
    def changes(self):
        return [(pin, value) for _, pin, value in self.board.changes]


@pytest.mark.parametrize("wire", [{}, {"width": 1}, {"loss": 0.01}, {"delay": 0.15}], ids=str)
def test_each_command_acts_once_and_in_order(wire):
    talk = Talk(**wire)
    for output, level in (talk.lamp, 100), (talk.drawer, 100), (talk.lamp, 0), (talk.lamp, 20):
        talk.order(output, level)
    talk.run(6)
    assert talk.changes == [(LAMP, 255), (DRAWER, 120), (LAMP, 0), (LAMP, 51)]
    assert (talk.lamp.level, talk.drawer.level, talk.session.failed) == (20, 100, 0)


@given(st.integers(0, 10**6), st.floats(0, 0.1), st.floats(0, 1))
def test_on_any_link_a_command_acts_once_or_is_reported_as_failed(seed, loss, delay):
    talk = Talk(seed).run(0.1)
    talk.down.loss = talk.up.loss = loss
    talk.down.delay = delay
    for level in range(1, 11):
        talk.order(talk.lamp, level)
        talk.run(0.5, step=0.02)
    talk.run(5, step=0.02)
    talk.down.loss = talk.up.loss = talk.down.delay = 0
    talk.run(2, step=0.02)
    duties = [duty for _, duty in talk.changes]
    assert duties == sorted(set(duties))
    assert sorted(report.ticket for report in talk.reports) == [*range(10)]
    confirmed = {round((it.ticket + 1) * 2.55) for it in talk.reports if not it.failure}
    assert confirmed <= set(duties)
    assert talk.session.online
    assert talk.lamp.duty == talk.board.levels[LAMP]


@pytest.mark.parametrize("stall", [1.2, 1.9, 2.1, 3.9, 30])
def test_a_move_held_up_in_the_link_never_acts_late(stall):
    talk = Talk().run(1)
    talk.down.delay = 1000
    talk.order(talk.drawer, 100)
    talk.run(stall, step=0.01).down.delay = 0
    talk.run(5, step=0.01)
    assert (len(talk.changes), talk.session.failed) == ((1, 0) if stall < 2 else (0, 1))


def test_a_silent_board_is_reported_and_then_recovers():
    talk = Talk().run(1)
    talk.up.loss = 1
    talk.run(2)
    assert (talk.session.problem, talk.session.accepts(talk.now)) == (NO_ANSWER, False)
    talk.up.loss = 0
    assert talk.run(0.3).session.online


def test_a_move_that_the_board_stopped_is_not_taken_up_again():
    talk = Talk().run(1)
    talk.order(talk.drawer, 100)
    talk.run(0.1).now += 60  # the daemon was frozen
    talk.run(3)
    assert (talk.session.failed, talk.session.resets) == (1, 0)
    assert 80 < talk.drawer.level < 100


def test_a_move_is_not_taken_up_after_a_reset_that_came_while_the_daemon_was_frozen():
    talk = Talk().run(1)
    talk.order(talk.drawer, 100)
    talk.run(0.1).board.reset()
    talk.now += 28
    talk.run(3)
    assert (talk.changes, talk.session.failed) == ([(DRAWER, 120)], 1)


@pytest.mark.parametrize("reset", [True, False])
def test_an_off_that_the_board_missed_is_not_undone_by_its_return(reset):
    talk = Talk()
    talk.order(talk.lamp, 100)
    talk.run(1).down.loss = 1
    talk.order(talk.lamp, 0)
    talk.run(6).down.loss = 0
    assert "did not answer" in talk.reports[-1].failure
    if reset:
        talk.board.reset()
    lit = [talk.run(0.002).board.levels.get(LAMP) for _ in range(500)]
    assert (lit[-1], any(lit)) == (0, not reset)


def test_a_move_waits_for_its_release_and_holds_up_nothing_else():
    talk = Talk().run(1)
    talk.session.order(talk.drawer, 100, 7, talk.now, held=True)
    talk.order(talk.lamp, 100)
    assert talk.run(0.5).changes == [(LAMP, 255)]
    talk.session.release(7)
    assert talk.run(0.01).changes == [(LAMP, 255), (DRAWER, 120)]


def test_a_stop_takes_back_the_retry_after_a_reset():
    talk = Talk().run(1)
    talk.order(talk.drawer, 100)
    talk.run(0.3).board.reset()
    while talk.session.online:
        talk.run(0.002)
    talk.order(talk.drawer, None)
    assert talk.run(5).drawer.level < 30


def test_a_board_that_resets_before_it_can_answer_gets_two_tries():
    talk = Talk().run(1)
    talk.order(talk.drawer, 100)
    moves = 0
    for _ in range(3000):
        talk.board.changes.clear()
        data = talk.session.poll(talk.now)
        answer = talk.board.feed(data, talk.now)
        if talk.board.changes:
            moves += 1
            talk.board.reset()
        else:
            talk.session.feed(answer, talk.now)
        talk.now += 0.002
    assert (moves, talk.session.failed) == (2, 1)


@pytest.mark.parametrize(("outage", "duty"), [(10, 255), (BRIEF_OUTAGE_S + 1, 0)])
def test_lights_come_back_only_after_a_brief_outage(outage, duty):
    talk = Talk()
    talk.order(talk.lamp, 100)
    talk.run(1).session.closed("unplugged", talk.now)
    talk.board.reset()
    talk.now += outage
    talk.session.opened(talk.now)
    assert talk.run(1).board.levels[LAMP] == duty


def test_lights_that_keep_resetting_the_board_are_left_off():
    talk = Talk()
    talk.order(talk.lamp, 100)
    for _ in range(10):
        if talk.run(0.5).board.levels[LAMP]:
            talk.board.reset()
    assert (talk.session.resets, talk.lamp.level) == (6, 0)


def test_a_flood_is_bounded_and_the_last_command_wins():
    talk = Talk()
    talk.order(talk.drawer, 100)
    for level in [*range(100)] * 100:
        talk.order(talk.lamp, level)
    talk.run(3)
    assert len(talk.changes) <= MAX_WAITING + 1
    assert (talk.lamp.level, talk.drawer.level) == (99, 100)
    assert len(talk.reports) == 10_001


def test_other_firmware_is_never_driven():
    session = BoardLink("desk", 0)
    session.opened(0)
    for now in range(5):
        (line,) = LineReader().feed(session.poll(now))
        assert line.word == "hello"
        session.feed(Line(line.sequence, "hello", (2, 1)).encode(), now)
    assert "version 2" in session.problem
    assert not session.accepts(now)


def test_a_lamp_that_was_dimmed_and_is_now_on_a_relay_stops_pulsing():
    talk = Talk()
    talk.order(talk.lamp, 40)
    relay = DEVICES["lamp"].model_copy(update={"dimmable": False}).build("lamp", talk.around)
    talk.run(1).session.configure([relay], talk.now)
    assert talk.run(1).board.levels[LAMP] == 0


words = st.sampled_from(["ok", "bad", "idle", "hello", "what"])


@given(st.lists(st.tuples(words, st.lists(st.sampled_from([0, 1, 300, 9_999_999]), max_size=3))))
def test_nonsense_with_a_right_checksum_does_no_lasting_harm(replies):
    talk = Talk()
    for word, numbers in replies:
        talk.order(talk.drawer, 50)
        talk.now += 0.11
        for line in LineReader().feed(talk.session.poll(talk.now)):
            talk.session.feed(Line(line.sequence, word, tuple(numbers)).encode(), talk.now)
        assert talk.lamp.duty <= 255 and talk.drawer.angle <= 18000
    talk.run(3, step=0.02).order(talk.lamp, 100)
    assert talk.run(1, step=0.02).board.levels[LAMP] == 255


def test_a_blank_board_plugged_in_later_is_reported_as_such():
    talk = Talk(loss=1)
    talk.session.closed("there is no port", 0)
    talk.session.opened(0)
    assert talk.run(5, step=0.02).session.problem == NO_ANSWER
