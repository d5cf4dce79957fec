"""What an empty room is owed, and what it is spared, through the whole daemon."""

import pytest

from tests.support.room import DRAWER, LAMP, MQTT_CAMERA, furniture
from tests.support.stepped import NO_BROKER, Stepped

LAMP_OFF = '[[rules]]\nwhen = "vacancy"\nempty_for = 20\ndo = { lamp = "off" }\n'
OPEN = '[[rules]]\nwhen = "vacancy"\nempty_for = 6\ndo = { drawer = "open" }\n'


@pytest.fixture
def room(virtual):
    return NO_BROKER + MQTT_CAMERA + furniture(virtual.port)


def pins(board):
    return [(pin, value) for _, pin, value in board.changes]


@pytest.mark.parametrize("timer", ["vacancy", "undo"])
def test_a_restart_during_the_wait_leaves_no_lamp_on(room, virtual, tmp_path, timer):
    undone = room.replace('when = "punch"', 'when = "punch"\nundo_after = 20')
    tables = room + LAMP_OFF if timer == "vacancy" else undone
    with Stepped(tmp_path, tables) as daemon:
        daemon.act("punch")
        daemon.until_state("lamp", "on")
        daemon.empty(8)
    with Stepped(tmp_path, tables) as daemon:
        daemon.empty(15)
        daemon.until_state("lamp", "off")
    assert pins(virtual) == [(LAMP, 255), (LAMP, 0)]


def test_a_board_that_was_away_at_the_deadline_does_not_light_the_lamp_again(
    room, virtual, tmp_path
):
    with Stepped(tmp_path, room + LAMP_OFF) as daemon:
        daemon.act("punch")
        daemon.until_state("lamp", "on")
        virtual.unplug()
        daemon.until(lambda status: not status["boards"]["desk"]["online"])
        daemon.empty(25)
        virtual.plug()
        daemon.until(lambda status: status["boards"]["desk"]["online"])
        assert virtual.levels[LAMP] == 0


def test_no_move_starts_on_a_camera_s_last_frames(room, virtual, tmp_path):
    with Stepped(tmp_path, room + OPEN) as daemon:
        daemon.act("drink")
        daemon.empty(6)
        daemon.show(*[None] * 100, gap=0.1)
        assert daemon.status()["people"] is None
        daemon.command("lamp", "on")  # the board takes its commands in order
        daemon.until_state("lamp", "on")
        assert pins(virtual) == [(LAMP, 255)]
        daemon.empty(7)
        daemon.until_state("drawer", "open")


def test_what_a_trial_left_waiting_drives_nothing_once_it_is_over(room, virtual, tmp_path):
    with Stepped(tmp_path, 'mode = "observe"\n' + room + OPEN) as daemon:
        daemon.act("drink")
        daemon.empty(3)
        daemon.edit('"observe"', '"control"')
        daemon.empty(20)
        daemon.act("punch")
        daemon.until_state("lamp", "on")
    assert DRAWER not in dict(pins(virtual))


@pytest.mark.parametrize("timer", ["vacancy", "undo"])
def test_what_a_light_is_owed_waits_for_the_end_of_a_trial(room, virtual, tmp_path, timer):
    undone = room.replace('when = "punch"', 'when = "punch"\nundo_after = 20')
    tables = room + LAMP_OFF if timer == "vacancy" else undone
    with Stepped(tmp_path, 'mode = "control"\n' + tables) as daemon:
        daemon.act("punch")
        daemon.until_state("lamp", "on")
        daemon.edit('"control"', '"observe"')
        daemon.empty(40)
        daemon.command("drawer", "open")  # the board takes its commands in order
        daemon.until_state("drawer", "open")
        assert virtual.levels[LAMP] == 255
        daemon.edit('"observe"', '"control"')
        daemon.empty(1)
        daemon.until_state("lamp", "off")
