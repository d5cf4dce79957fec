"""The sketch itself, in simavr, spoken to line by line."""

import itertools
import random
import time

import pytest
import serial

from appliance.core.errors import ApplianceError
from appliance.devices.arduino.firmware import upload
from appliance.devices.arduino.protocol import VERSION, Line, LineReader
from appliance.simulation.board import VirtualFirmware
from tests.support.waiting import wait_for

ALL_PINS = 2**20 - 4


@pytest.fixture
def ask(arduino):
    reader, sequences = LineReader(), itertools.count(1)

    def ask(word, *numbers, noise=b""):
        line = Line(next(sequences), word, numbers)
        port.write(noise)
        for _ in range(600):
            port.write(line.encode())
            while data := port.read_until(b"\n"):
                for reply in reader.feed(data):
                    if reply.sequence == line.sequence:
                        return reply.word, *reply.numbers
        raise AssertionError(f"no answer to {line}")

    with serial.Serial(str(arduino.port), timeout=0.1) as port:
        assert ask("hello") == ("hello", VERSION, 1)
        ask("use", ALL_PINS)
        yield ask


def until_at_rest(ask, pin):
    wait_for(lambda: ask("get", pin)[2] == 0)


def test_lights_switch_and_dim_in_either_polarity(arduino, ask):
    for pin, active_low in (3, 0), (5, 1), (6, 0), (11, 1):
        ask("light", pin, active_low, 0)
        assert arduino.level(pin) == active_low
        ask("set", pin, 255)
        assert arduino.level(pin) == 1 - active_low
        assert ask("set", pin, 64) == ("ok", 64, 0)
        expected = pytest.approx(0.75 if active_low else 0.25, abs=0.01)
        wait_for(lambda pin=pin, expected=expected: arduino.duty(pin) == expected)


def test_an_active_low_relay_does_not_click_when_set_up(arduino, ask):
    ask("light", 14, 1, 0)
    assert [level for _, level in arduino.edges(14)] == [1]


@pytest.mark.parametrize("active_low", [0, 1])
def test_a_blink_ends_by_itself(arduino, ask, active_low):
    ask("light", 4, active_low, 0)
    assert ask("blink", 4, 2, 80, 120) == ("ok", 0, 0)
    wait_for(lambda: len(arduino.edges(4)) == 5)
    times, levels = zip(*arduino.edges(4), strict=True)
    assert [level ^ active_low for level in levels] == [0, 1, 0, 1, 0]
    lengths = [(b - a) / 1000 for a, b in itertools.pairwise(times[1:])]
    assert lengths == pytest.approx([80, 120, 80], abs=5)


def test_a_servo_ramps_from_where_it_was_and_then_rests(arduino, ask):
    ask("servo", 9, 1000, 12000, 4000)
    time.sleep(0.1)
    assert arduino.pulses(9) == []
    ask("move", 9, 12000, 200)
    until_at_rest(ask, 9)
    ask("ping")
    angles = arduino.angles(9)
    assert angles[0] == pytest.approx(44, abs=1)
    assert angles[-1] == pytest.approx(120, abs=1)
    assert max(b - a for a, b in itertools.pairwise(angles)) < 4 + 1.5
    starts = [at for at, level in arduino.edges(9) if level]
    assert all(19_000 < b - a < 23_000 for a, b in itertools.pairwise(starts))
    time.sleep(0.2)
    assert arduino.angles(9) == angles


def test_several_servos_get_the_standard_pulse_widths(arduino, ask):
    widths = {2: (0, 544), 10: (9000, 1472), 19: (18000, 2400)}
    for pin, (angle, _) in widths.items():
        ask("servo", pin, 0, 18000, angle)
        ask("move", pin, angle, 90)
    for pin, (_, width) in widths.items():
        until_at_rest(ask, pin)
        assert len(arduino.pulses(pin)) >= 14
        assert all(pulse == pytest.approx(width, abs=12) for pulse in arduino.pulses(pin))


def test_what_is_out_of_bounds_is_refused(arduino, ask):
    ask("servo", 9, 1000, 12000, 1000)
    ask("light", 4, 0, 0)
    for request in [
        *[("move", 9, 12001, 90), ("move", 9, 999, 90), ("move", 9, 65536 + 5000, 90)],
        *[("move", 9, 5000, 0), ("move", 9, 5000, 601), ("move", 4, 5000, 90), ("set", 9, 255)],
        *[("set", 4, 128), ("set", 256 + 4, 255), ("light", 1, 0, 255), ("light", 20, 0, 255)],
        *[("servo", 8, 0, 18001, 0), ("set", 4), ("dance", 4), ("blink", 9, 1, 9, 9)],
    ]:
        assert ask(*request)[0] == "bad", request
    assert (arduino.pulses(9), arduino.level(4), arduino.level(8)) == ([], 0, None)


def test_when_the_host_goes_silent_servos_stop_and_lights_stay(arduino, ask):
    ask("light", 4, 0, 255)
    ask("servo", 9, 0, 18000, 0)
    ask("move", 9, 18000, 20)
    wait_for(lambda: len(arduino.pulses(9)) >= 45)
    counts = []
    wait_for(lambda: counts.append(len(arduino.pulses(9))) or counts[-50:-49] == counts[-1:])
    assert arduino.angles(9)[-1] == pytest.approx(20, abs=3)
    assert ask("move", 9, 18000, 20)[0] == "idle"
    assert (arduino.level(4), arduino.level(9)) == (1, 0)


def test_after_a_reset_nothing_is_driven_until_it_is_set_up_again(arduino, ask):
    ask("servo", 9, 0, 18000, 0)
    ask("move", 9, 18000, 20)
    arduino.reset()
    wait_for(lambda: ask("move", 9, 18000, 20)[0] == "idle")
    assert ask("hello") == ("hello", VERSION, 1)
    assert arduino.level(9) is None


def test_a_light_that_leaves_the_config_goes_off(arduino, ask):
    ask("light", 4, 1, 255)
    ask("use", 0)
    assert (arduino.level(4), ask("set", 4, 255)[0]) == (1, "bad")


def test_noise_moves_nothing(arduino, ask):
    rng = random.Random(1)
    ask("servo", 9, 0, 18000, 0)
    ask("light", 4, 0, 0)
    for _ in range(60):
        line = bytearray(
            rng.choice([Line(7, "move", (9, 9000, 90)), Line(7, "set", (4, 255))]).encode()
        )
        line[rng.randrange(1, len(line) - 1)] ^= 1 << rng.randrange(8)
        assert ask("ping", noise=bytes(line) + rng.randbytes(rng.randrange(80)))[0] == "ok"
    assert (arduino.pulses(9), len(arduino.edges(4))) == ([], 1)


def test_the_virtual_board_answers_as_the_firmware_does(ask):
    rng, virtual = random.Random(2), VirtualFirmware()
    virtual.feed(Line(0, "use", (ALL_PINS,)).encode(), 0)
    pins, duties, angles = (1, 4, 5, 5, 9, 9, 20), (0, 100, 255, 256), (0, 4000, 18000, 18001)
    shapes = {
        "light": (pins, (0, 1, 2), duties),
        "servo": (pins, (0, 4000), angles, angles),
        "set": (pins, duties),
        "blink": (pins, (0, 2, 21), (50, 2001), (50,)),
        "get": (pins,),
        "stop": (pins,),
        "move": (pins, angles, (0, 601)),  # refused: where a moving servo is depends on the time
        "use": ((ALL_PINS, ALL_PINS, 1 << 5),),
        "ping": (),
    }
    seen = set()
    for word in [*rng.choices(list(shapes), k=200), "hello", "ping", "set"]:
        numbers = tuple(map(rng.choice, shapes.get(word, ())))
        (reply,) = LineReader().feed(virtual.feed(Line(1, word, numbers).encode(), 0))
        assert ask(word, *numbers) == (reply.word, *reply.numbers), (word, numbers)
        seen.add(reply.word)
    assert seen == {"ok", "bad", "hello", "idle"}


def test_a_flash_that_fails_shows_what_each_attempt_said(tmp_path, monkeypatch):
    (tmp_path / "avrdude").write_text('#!/bin/sh\necho "no sync at $7"; exit 1')
    (tmp_path / "avrdude").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ApplianceError, match=r"(?s)no sync at 115200.*no sync at 57600"):
        upload(tmp_path / "image.hex", str(tmp_path / "port"))
