"""A board in software, on a pseudo-terminal, for the demo and for soak tests."""

import os
import random
import select
import threading
import time
import tty
from collections import deque
from dataclasses import dataclass
from io import FileIO
from pathlib import Path

from appliance.devices.arduino.protocol import (
    DEGREE,
    DIMMING_PINS,
    FULL_DUTY,
    MAX_ANGLE,
    PINS,
    SILENCE_S,
    VERSION,
    Line,
    LineReader,
)

SETTLE_S = 0.3


@dataclass(slots=True)
class _Servo:
    least: int
    most: int
    angle: float
    target: int | None = None
    speed: int = 0
    settled: float = 0.0

    def advance(self, seconds: float) -> None:
        if self.target is None:
            return
        gap, reach = self.target - self.angle, self.speed * DEGREE * seconds
        self.angle += min(max(gap, -reach), reach)
        self.settled += max(seconds - abs(gap) / (self.speed * DEGREE), 0)
        if self.settled >= SETTLE_S:
            self.target = None


class VirtualFirmware:
    """Answers as the sketch does; a test holds the two to the same conversation."""

    def __init__(self) -> None:
        # (time, pin, duty or target in degrees) of each command that changed something
        self.changes: deque[tuple[float, int, float]] = deque(maxlen=1000)
        self.blinks: deque[tuple[float, int, int]] = deque(maxlen=1000)  # time, pin, how many
        self.reset()

    def reset(self) -> None:
        self.levels: dict[int, int] = {}
        self._servos: dict[int, _Servo] = {}
        self._reader = LineReader()
        self._fresh, self._in_session = True, False
        self._heard_at = 0.0

    def feed(self, data: bytes, now: float) -> bytes:
        replies = []
        for line in self._reader.feed(data):
            for servo in self._servos.values():
                servo.advance(min(now - self._heard_at, SILENCE_S))
            if now - self._heard_at > SILENCE_S or line.word == "hello":
                self._in_session = False
                for servo in self._servos.values():
                    servo.target = None
            self._heard_at = now
            replies.append(Line(line.sequence, *self._answer(line)).encode())
        return b"".join(replies)

    def _answer(self, line: Line) -> tuple[str, tuple[int, int]]:
        match line.word, *line.numbers:
            case ("hello",):
                return "hello", (VERSION, int(self._fresh))
            case "use", int(mask):
                self.levels = {pin: duty for pin, duty in self.levels.items() if mask >> pin & 1}
                self._servos = {pin: s for pin, s in self._servos.items() if mask >> pin & 1}
                self._fresh, self._in_session = False, True
                return "ok", (0, 0)
            case _ if not self._in_session:
                return "idle", (0, 0)
            case ("ping",):
                return "ok", (0, 0)
            case word, int(pin), *_ if pin in PINS and self._drive(
                str(word), pin, line.numbers[1:]
            ):
                if servo := self._servos.get(pin):
                    return "ok", (round(servo.angle), int(servo.target is not None))
                return "ok", (self.levels.get(pin, 0), 0)
        return "bad", (0, 0)

    def _drive(self, word: str, pin: int, numbers: tuple[int, ...]) -> bool:
        servo = self._servos.get(pin)
        duties = range(FULL_DUTY + 1) if pin in DIMMING_PINS else (0, FULL_DUTY)
        match word, numbers:
            case "light", (0 | 1, duty) if duty in duties:
                self._servos.pop(pin, None)
                self.levels.setdefault(pin, duty)
            case "servo", (least, most, angle) if least <= most <= MAX_ANGLE:
                self.levels.pop(pin, None)
                known = servo.angle if servo else angle
                self._servos[pin] = _Servo(least, most, min(max(known, least), most))
            case "set", (duty,) if pin in self.levels and duty in duties:
                if self.levels[pin] != duty:
                    self.changes.append((self._heard_at, pin, duty))
                self.levels[pin] = duty
            case "blink", (times, on_ms, off_ms) if (
                pin in self.levels and times <= 20 and max(on_ms, off_ms) <= 2000
            ):
                self.levels[pin] = 0
                self.blinks.append((self._heard_at, pin, times))
            case "move", (angle, speed) if (
                servo and servo.least <= angle <= servo.most and 1 <= speed <= 600
            ):
                if angle != (round(servo.angle) if servo.target is None else servo.target):
                    self.changes.append((self._heard_at, pin, angle / DEGREE))
                servo.target, servo.speed, servo.settled = angle, speed, 0.0
            case "stop", () if servo:
                servo.target = None
            case _:
                return word == "get" and not numbers
        return True


class VirtualBoard(VirtualFirmware):
    """Appears at `port`, a link to its pseudo-terminal."""

    def __init__(self, port: Path) -> None:
        super().__init__()
        self.port = port
        self.loss = 0.0  # the share of transmissions that are garbled, each way
        self._random = random.Random(0)
        self._unplugged = threading.Event()
        self._thread: threading.Thread | None = None

    def plug(self) -> None:
        if self._thread:
            return
        self.reset()
        ours, theirs = os.openpty()
        tty.setraw(theirs)
        os.set_blocking(ours, False)
        self.port.unlink(missing_ok=True)
        self.port.symlink_to(os.ttyname(theirs))
        self._unplugged.clear()
        self._thread = threading.Thread(
            target=self._serve, args=(ours, theirs), name="virtual board", daemon=True
        )
        self._thread.start()

    def unplug(self) -> None:
        if self._thread:
            self.port.unlink(missing_ok=True)
            self._unplugged.set()
            self._thread.join()
            self._thread = None

    start, stop = plug, unplug

    def _serve(self, ours: int, theirs: int) -> None:
        with FileIO(ours, "r+") as terminal, FileIO(theirs):
            while not self._unplugged.is_set():
                if select.select([terminal], [], [], 0.1)[0]:
                    data = self._garbled(terminal.read(1024) or b"")
                    terminal.write(self._garbled(self.feed(data, time.monotonic())))

    def _garbled(self, data: bytes) -> bytes:
        if not data or self._random.random() >= self.loss:
            return data
        at = self._random.randrange(len(data))
        return data[:at] + self._random.randbytes(self._random.randrange(3)) + data[at + 1 :]
