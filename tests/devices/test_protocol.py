import binascii
import random
import subprocess
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from appliance.devices.arduino.firmware import SKETCH
from appliance.devices.arduino.protocol import Line, LineReader

numbers = st.integers(0, 99_999)
lines = st.builds(
    Line, numbers, st.sampled_from(["ok", "abcdefgh"]), st.lists(numbers, max_size=4).map(tuple)
)


def test_the_checksum_is_crc_16_ccitt_false():
    assert binascii.crc_hqx(b"123456789", 0xFFFF) == 0x29B1  # its published check value
    assert Line(1, "hello").encode() == b"\n1 hello*%04X\n" % binascii.crc_hqx(b"1 hello", 0xFFFF)


@given(st.lists(st.tuples(st.binary(max_size=200), lines)), st.integers(1, 64))
def test_lines_are_found_among_noise_however_the_stream_is_cut(parts, size):
    stream, reader = b"".join(noise + line.encode() for noise, line in parts), LineReader()
    found = [line for at in range(0, len(stream), size) for line in reader.feed(stream[at:][:size])]
    assert found == [line for _, line in parts]


def test_no_flipped_bit_gets_through():
    line = Line(12, "move", (9, 12000, 90)).encode()
    for bit in range(8, len(line) * 8):
        damaged = (int.from_bytes(line) ^ 1 << len(line) * 8 - 1 - bit).to_bytes(len(line))
        assert LineReader().feed(damaged) == []


def test_an_endless_line_takes_no_memory():
    reader = LineReader()
    for _ in range(1000):
        reader.feed(b"9" * 1000)
    assert len(reader._rest) < 100
    assert reader.feed(Line(1, "ping").encode()) == [Line(1, "ping")]


def fuzzed_line(rng):
    """Mostly with a right checksum, or the grammar would never be reached."""
    fields = [rng.randrange(10 ** rng.randrange(1, 9)) for _ in range(rng.randrange(1, 7))]
    fields.insert(1, "abcdefghij"[: rng.randrange(11)])
    body = bytearray(" ".join(map(str, fields)).encode())
    for _ in range(rng.choice((0, 0, 1, 3))):
        at = rng.randrange(len(body) + 1)
        scraps = b"", b" ", b"*", b"\0", b"-", b"\r", b"\xff", b"7" * 300, rng.randbytes(2)
        body[at : at + rng.randrange(3)] = rng.choice(scraps)
    crc = binascii.crc_hqx(body.replace(b"\r", b""), 0xFFFF) ^ (rng.random() < 0.05)
    return b"%b*%04X%b" % (body, crc, rng.choice((b"\n",) * 8 + (b"\r\n", b"")))


def test_the_firmware_parses_as_the_daemon_does_and_stays_in_bounds(tmp_path):
    program, source = tmp_path / "reader", Path(__file__).with_name("line_reader.cpp")
    checks = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-no-pie"]
    subprocess.run(["g++", *checks, "-I", SKETCH.parent, source, "-o", program], check=True)
    rng = random.Random(0)
    stream = b"".join(fuzzed_line(rng) for _ in range(50_000)) + rng.randbytes(200_000)
    found = subprocess.run(
        [program],
        input=stream,
        capture_output=True,
        check=True,
        env={"ASAN_OPTIONS": "detect_leaks=0"},
    )
    expected = [(line.sequence, line.word, *line.numbers) for line in LineReader().feed(stream)]
    assert found.stdout.decode().splitlines() == [" ".join(map(str, line)) for line in expected]
    assert 5_000 < len(expected) < 45_000
