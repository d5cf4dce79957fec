"""The lines that daemon and board exchange. docs/serial-protocol.md describes them."""

import binascii
import logging
import re
from dataclasses import dataclass

VERSION = 1
BAUD = 115_200
MAX_LINE = 48
FULL_DUTY = 255
DEGREE = 100  # angles travel in hundredths
MAX_ANGLE = 180 * DEGREE
SILENCE_S = 1.0  # a board that hears nothing for so long stops its servos
PINS = range(2, 20)  # 0 and 1 carry the serial link; 14 to 19 are A0 to A5
DIMMING_PINS = (3, 5, 6, 11)  # the servos take the timer of 9 and 10

log = logging.getLogger(__name__)

_LINE = re.compile(rb"(([0-9]{1,7}) ([a-z]{1,8})((?: [0-9]{1,7}){0,4}))\*([0-9A-F]{4})")


def _crc(body: bytes) -> bytes:
    return b"%04X" % binascii.crc_hqx(body, 0xFFFF)


@dataclass(frozen=True, slots=True)
class Line:
    sequence: int
    word: str
    numbers: tuple[int, ...] = ()

    def __str__(self) -> str:
        return " ".join(map(str, (self.sequence, self.word, *self.numbers)))

    def encode(self) -> bytes:
        body = str(self).encode()
        # The first newline parts this line from any noise before it.
        return b"\n%b*%b\n" % (body, _crc(body))


class LineReader:
    """Finds the sound lines in a stream of bytes, however it is cut up."""

    def __init__(self) -> None:
        self._rest = b""

    def feed(self, data: bytes) -> list[Line]:
        *whole, rest = (self._rest + data.replace(b"\r", b"")).split(b"\n")
        self._rest = rest[: MAX_LINE + 1]
        lines = []
        for text in filter(None, whole):
            match = _LINE.fullmatch(text) if len(text) <= MAX_LINE else None
            if match and _crc(match[1]) == match[5]:
                numbers = tuple(map(int, match[4].split()))
                lines.append(Line(int(match[2]), match[3].decode(), numbers))
            else:
                log.debug("not a sound line: %.100r", text)
        return lines
