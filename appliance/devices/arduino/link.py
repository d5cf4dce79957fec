"""The conversation with one board. It does no I/O and reads no clock: bytes in, bytes out."""

import logging
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from appliance.devices.arduino.protocol import VERSION, Line, LineReader
from appliance.devices.outputs import Light, Output, Request, Servo

RESEND_S = 0.1  # an answer takes about 5 ms
HEARTBEAT_S = 0.25  # the firmware stops its servos after 1 s without one
FOLLOW_S = 0.05  # how often a moving servo is asked where it is
# Tries, not seconds, so that a stalled host does not blame the board. They outlast the firmware's
# patience, so that what is given up on here is refused there.
MAX_TRIES = 15
FRESH_S = 4.0  # a board is deaf for up to 2 s after a reset; an older order is stale
BRIEF_OUTAGE_S = 300.0  # covers a reboot; after longer, whoever wanted the light may have left
# A board that resets so often in a row, each time so soon, is being pulled down by its lights.
MAX_SHORT_LIVES, SHORT_LIFE_S = 5, 1.0
MAX_WAITING = 32
NO_ANSWER = "it does not answer; check the cable, or load the firmware with `appliance flash`"
_WEAK_POWER = "give servos and relays a power supply of their own"

log = logging.getLogger(__name__)


def wrong_version(version: int) -> str:
    return f"its firmware is version {version}, not {VERSION}; run `appliance flash`"


@dataclass(slots=True)
class _Order:
    output: Output
    level: int | None  # None stops a servo
    expires: float
    sent: bool = False
    retried: bool = False

    def request(self) -> Request:
        if self.level is None:
            return "stop", (self.output.settings.pin,)
        if isinstance(self.output, Servo):
            return self.output.go_to(self.level, gently=self.retried)
        return self.output.go_to(self.level)


@dataclass(slots=True)
class _Question:
    line: Line
    output: Output | None
    order: _Order | None


class BoardLink:
    """One request is out at a time, and is sent again until it is answered."""

    def __init__(self, name: str, now: float) -> None:
        self.name = name
        self.outputs: Sequence[Output] = ()
        self.online = False
        self.problem: str | None = None
        self.resets = 0
        self.failed = 0
        self.revision = 0  # rises whenever anything that users can see has changed
        self.unanswered = 0
        self._reader = LineReader()
        self._sequence = 0
        self._asked: _Question | None = None
        self._sent_at = -math.inf
        self._steps: deque[tuple[Request, Output | None]] = deque()  # of the greeting
        self._waiting: deque[_Order] = deque()
        self._moving: dict[Output, _Order] = {}
        self._patient_until = -math.inf
        self._online_at = now
        self._known = False  # whether a board that is fresh from a reset is news
        self._short_lives = 0
        self._online_since = now

    @property
    def pace(self) -> float:
        """How soon `poll` should be called again."""
        return FOLLOW_S if self._moving or not self.online or self.unanswered else HEARTBEAT_S

    def opened(self, now: float) -> None:
        self._known = False
        self.unanswered = 0
        if self.problem != NO_ANSWER:
            self.problem = None
        self._greet(now, patient=not self.problem)

    def closed(self, problem: str, now: float) -> None:
        self._greet(now, patient=False)
        self._report(problem)
        for order in (*self._moving.values(), *self._waiting):
            self._fail(order, "the board went offline")
        self._moving.clear()
        self._waiting.clear()
        self._expire(now)

    def hang_up(self, now: float) -> None:
        """A greeting stops the servos, so they rest where they were last reported."""
        self._greet(now, patient=False)

    def configure(self, outputs: Sequence[Output], now: float) -> None:
        for order in (*self._moving.values(), *self._waiting, self._asked and self._asked.order):
            if order and order.output not in outputs:
                self._withdraw(order.output)
                self._fail(order, "its settings changed")
        self.outputs = outputs
        self._greet(now, patient=self.accepts(now))

    def accepts(self, now: float) -> bool:
        return self.online or now < self._patient_until

    def order(self, output: Output, level: int | None, now: float) -> None:
        if level is None or len(self._waiting) >= MAX_WAITING:
            self._withdraw(output)
        if level is not None:
            self._waiting.append(_Order(output, level, now + FRESH_S))
        elif self.online:  # or else the greeting stops it
            self._waiting.appendleft(_Order(output, None, now + FRESH_S))
        if self.online and self._asked and not self._asked.order:
            self._asked = None  # a heartbeat is not worth waiting for

    def heading(self, output: Output) -> int:
        """The level that it will have once all orders are carried out."""
        asked = self._asked and self._asked.order
        for order in (*reversed(self._waiting), asked, self._moving.get(output)):
            if order and order.output is output:
                return output.level if order.level is None else order.level
        return output.level

    def moving_to(self, output: Output) -> int | None:
        order = self._moving.get(output)
        return order.level if order else None

    def poll(self, now: float) -> bytes:
        """What to write to the port now."""
        if self._asked and now - self._sent_at < RESEND_S:
            return b""
        if self.unanswered >= MAX_TRIES and not self.problem and now >= self._patient_until:
            self._greet(now, patient=False)
            self._report(NO_ANSWER)
        self._expire(now)
        self._asked = self._asked or self._next_question(now)
        if not self._asked:
            return b""
        self._sent_at = now
        self.unanswered += 1
        return self._asked.line.encode()

    def feed(self, data: bytes, now: float) -> None:
        for reply in self._reader.feed(data):
            asked = self._asked
            if not asked or reply.sequence != asked.line.sequence or len(reply.numbers) != 2:
                continue
            self.unanswered = 0
            if reply.word == "idle":
                self._greet(now, patient=True)
            elif (reply.word == "hello") != (asked.line.word == "hello"):
                continue  # an answer to an earlier daemon
            elif reply.word == "hello":
                self._greeted(reply.numbers[0], bool(reply.numbers[1]), now)
            else:
                self._answered(asked, reply, now)

    def _next_question(self, now: float) -> _Question | None:
        order, output = None, None
        if self._steps:
            request, output = self._steps.popleft()
        elif self._waiting:
            order = self._waiting.popleft()
            order.sent = True
            request, output = order.request(), order.output
        elif self._moving and now - self._sent_at >= FOLLOW_S:
            output = next(iter(self._moving))
            self._moving[output] = self._moving.pop(output)  # each in turn
            request = "get", (output.settings.pin,)
        elif now - self._sent_at >= HEARTBEAT_S * 0.9:  # so that waking early skips no beat
            request = "ping", ()
        else:
            return None
        self._sequence = self._sequence % 9999 + 1
        return _Question(Line(self._sequence, *request), output, order)

    def _greet(self, now: float, patient: bool) -> None:
        if self._asked and self._asked.order:
            self._waiting.appendleft(self._asked.order)
        self._asked = None
        self._steps = deque([(("hello", ()), None)])
        self._patient_until = now + FRESH_S if patient else -math.inf
        if self.online:
            self.online = False
            self.revision += 1
            for order in self._moving.values():
                order.expires = now + FRESH_S

    def _greeted(self, version: int, fresh: bool, now: float) -> None:
        if version != VERSION:
            self._patient_until = -math.inf
            self._report(wrong_version(version))
            return
        was_reset = fresh and self._known
        if was_reset:
            self.resets += 1
            self.revision += 1
            log.warning("board %s was reset; if it happens again, %s", self.name, _WEAK_POWER)
        self._short_lives += fresh
        if self._short_lives > MAX_SHORT_LIVES:
            self._forget_lights()
        self._take_up_moves(was_reset)
        self._known = False
        self._asked = None
        self._steps = deque((output.set_up(), output) for output in self.outputs)
        pins = sum(1 << output.settings.pin for output in self.outputs)
        self._steps.appendleft((("use", (pins,)), None))

    def _take_up_moves(self, was_reset: bool) -> None:
        """A move that a reset cut short gets one more try, at half speed, which draws less."""
        for output, order in self._moving.items():
            if any(later.output is output for later in self._waiting):
                continue
            if was_reset:
                self._waiting.appendleft(order)
            else:
                self._fail(order, "the link was interrupted, so the board stopped it")
        self._moving.clear()
        for order in [order for order in self._waiting if order.sent and was_reset]:
            if order.retried:
                self._waiting.remove(order)
                self._fail(order, f"it reset the board twice; {_WEAK_POWER}")
            order.retried, order.sent = True, False

    def _answered(self, asked: _Question, reply: Line, now: float) -> None:
        self._asked = None
        self._known = True
        output, order = asked.output, asked.order
        if reply.word != "ok":
            if order:
                self._fail(order, "the board refused it; run `appliance flash`")
        elif output:
            value, moving = reply.numbers
            if order or value != output.value or (not moving and output in self._moving):
                self.revision += 1
            output.value = min(value, output.MAX_VALUE)
            if order:
                output.problem = None
            if not moving:
                self._moving.pop(output, None)
            elif order:
                self._moving[output] = order
            if asked.line.word == "light" and isinstance(output, Light) and output.buzzing:
                self.order(output, 0, now)
        if not self._steps:
            self._online_at = now
            if not self.online:
                log.info("board %s is online", self.name)
                self.online, self.problem, self._online_since = True, None, now
                self._patient_until = -math.inf
                self.revision += 1
            if order or now - self._online_since > SHORT_LIFE_S:
                self._short_lives = 0

    def _withdraw(self, output: Output) -> None:
        self._waiting = deque(order for order in self._waiting if order.output is not output)
        if self._asked and self._asked.order and self._asked.output is output:
            self._asked = None
        if not self.online or output not in self.outputs:
            self._moving.pop(output, None)

    def _expire(self, now: float) -> None:
        while stale := next((order for order in self._waiting if now > order.expires), None):
            self._waiting.remove(stale)
            self._fail(stale, "the board did not answer in time")
        if not self.online and now - self._online_at > BRIEF_OUTAGE_S:
            self._forget_lights()

    def _forget_lights(self) -> None:
        for output in self.outputs:
            if isinstance(output, Light) and output.value:
                output.value = 0
                self.revision += 1

    def _fail(self, order: _Order, why: str) -> None:
        problem = f"the last command failed: {why}"
        if order.output.problem != problem:
            log.warning("%s: %s", order.output.name, problem)
        order.output.problem = problem
        self.failed += 1
        self.revision += 1

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("board %s is offline: %s", self.name, problem)
            self.problem = problem
            self.revision += 1
