"""The conversation with one board. It does no I/O and reads no clock: bytes in, bytes out."""

import logging
import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from appliance.devices.arduino.output import PinOutput, Request
from appliance.devices.arduino.protocol import SILENCE_S, VERSION, Line, LineReader

RESEND_S = 0.1  # an answer takes about 5 ms
HEARTBEAT_S = SILENCE_S / 4
FOLLOW_S = 0.05  # how often a moving servo is asked where it is
# Tries, not seconds, so that a stalled host does not blame the board. They outlast the firmware's
# patience, so that what is given up on here is refused there.
MAX_TRIES = 15
DEAF_S = 4.0  # twice the longest that a board is deaf after a reset
HOLD_S = 1.0  # the longest that a move waits for the disk
BRIEF_OUTAGE_S = 300.0  # covers a reboot; after longer, whoever wanted the light may have left
# A board that resets so often in a row, each time so soon, is being pulled down by its lights.
MAX_SHORT_LIVES, SHORT_LIFE_S = 5, 1.0
MAX_WAITING = 32
NO_ANSWER = "it does not answer; check the cable, or load the firmware with `appliance flash`"
_WEAK_POWER = "give servos and relays a power supply of their own"
_CHECK_CABLE = "check its cable, and try again"

log = logging.getLogger(__name__)


def wrong_version(version: int) -> str:
    return f"its firmware is version {version}, not {VERSION}; run `appliance flash`"


@dataclass(slots=True, eq=False)
class _Order:
    output: PinOutput
    level: int | None  # None stops a servo
    ticket: int | None
    expires: float
    held_until: float = -math.inf
    sent: bool = False
    confirmed: bool = False
    retried: bool = False

    def request(self) -> Request:
        if self.level is None:
            return "stop", (self.output.pin,)
        return self.output.go_to(self.level, gently=self.retried)


@dataclass(slots=True)
class _Question:
    line: Line
    output: PinOutput | None
    order: _Order | None


class BoardLink:
    """One request is out at a time, and is sent again until it is answered.

    Each order is settled with its output, as confirmed or failed, within its patience.
    """

    def __init__(self, name: str, now: float) -> None:
        self.name = name
        self.outputs: Sequence[PinOutput] = ()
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
        self._steps: deque[tuple[Request, PinOutput | None]] = deque()  # of the greeting
        self._waiting: deque[_Order] = deque()
        self._moving: dict[PinOutput, _Order] = {}
        self._patient_until = now + DEAF_S
        self._online_at = now
        self._known = False  # whether a board that is fresh from a reset is news
        self._short_lives = 0
        self._online_since = now

    @property
    def pace(self) -> float:
        """How soon `poll` should be called again."""
        return HEARTBEAT_S if self.online and self.idle and not self.unanswered else FOLLOW_S

    @property
    def idle(self) -> bool:
        return not any(self._orders())

    def opened(self, now: float) -> None:
        self._known = False
        self.unanswered = 0
        if self.problem != NO_ANSWER:
            self.problem = None
        self._greet(now, patient=not self.problem)

    def closed(self, problem: str, now: float) -> None:
        self.abandon(now)
        self._report(problem)

    def abandon(self, now: float) -> None:
        self.hang_up(now)
        for order in list(self._orders()):
            self._fail(order, f"the board went offline; {_CHECK_CABLE}")
        self._expire(now)

    def hang_up(self, now: float) -> None:
        """A greeting stops the servos."""
        self._greet(now, patient=False)

    def configure(self, outputs: Sequence[PinOutput], now: float) -> None:
        if list(outputs) == list(self.outputs):
            return
        self.outputs = outputs
        self._greet(now, patient=self.accepts(now))
        for order in [order for order in self._orders() if order.output not in outputs]:
            self._fail(order, "its settings changed; try again")

    def accepts(self, now: float) -> bool:
        return self.online or now < self._patient_until

    def order(
        self, output: PinOutput, level: int, ticket: int | None, now: float, held: bool = False
    ) -> None:
        """One that is held waits for its `release`."""
        if len(self._waiting) >= MAX_WAITING:
            self._withdraw(output)
        expires, held_until = now + output.PATIENCE_S, now + HOLD_S if held else -math.inf
        self._waiting.append(_Order(output, level, ticket, expires, held_until))
        self._skip_heartbeat()

    def release(self, ticket: int) -> None:
        for order in self._waiting:
            if order.ticket == ticket:
                order.held_until = -math.inf
        self._skip_heartbeat()

    def stop(self, output: PinOutput, ticket: int | None, now: float) -> None:
        self._withdraw(output)
        self._waiting.appendleft(order := _Order(output, None, ticket, now + DEAF_S))
        if not self.accepts(now):
            self._fail(order, f"the board is offline, and stops by itself; {_CHECK_CABLE}")
        self._skip_heartbeat()

    def wind_down(self, now: float) -> None:
        """Stop what moves, so as to learn where it rests."""
        for output in {order.output for order in self._orders() if order.output.MOVES}:
            self.stop(output, None, now)

    def under_way(self, output: PinOutput) -> bool:
        return any(self._orders(output))

    def bound_for(self, output: PinOutput) -> int | None:
        """The level that its latest order asks for."""
        return next((order.level for order in self._orders(output)), None)

    def last_target(self, output: PinOutput) -> int | None:
        """The same, but a stop counts only once it is confirmed."""
        return next((it.level for it in self._orders(output) if it.level is not None), None)

    def heading(self, output: PinOutput) -> int:
        """The level that it will have once all orders are carried out."""
        return output.level if (level := self.bound_for(output)) is None else level

    def moving_to(self, output: PinOutput) -> int | None:
        order = self._moving.get(output)
        return order.level if order else None

    def poll(self, now: float) -> bytes:
        """What to write to the port now."""
        if self._asked and now - self._sent_at < RESEND_S:
            return b""
        if self._moving and now - self._sent_at > SILENCE_S:  # we were frozen
            for output, order in self._moving.items():
                output.lose_track(order.level, coasted=True)
        if self.unanswered >= MAX_TRIES and not self.problem and now >= self._patient_until:
            self._greet(now, patient=False)
            self._report(NO_ANSWER)
        self._expire(now)
        self._asked = self._asked or self._next_question(now)
        if not self._asked:
            return b""
        self._sent_at = now
        self.unanswered += 1
        log.debug("board %s > %s", self.name, self._asked.line)
        return self._asked.line.encode()

    def feed(self, data: bytes, now: float) -> None:
        for reply in self._reader.feed(data):
            log.debug("board %s < %s", self.name, reply)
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

    def _orders(self, output: PinOutput | None = None) -> Iterator[_Order]:
        """Those not yet carried out, the latest first."""
        asked = self._asked.order if self._asked else None
        orders = *reversed(self._waiting), asked, *self._moving.values()
        return (order for order in orders if order and output in (None, order.output))

    def _skip_heartbeat(self) -> None:
        if self.online and self._asked and not self._asked.order:
            self._asked = None

    def _next_question(self, now: float) -> _Question | None:
        order, output = None, None
        if self._steps:
            request, output = self._steps.popleft()
        elif order := next((it for it in self._waiting if now >= it.held_until), None):
            self._waiting.remove(order)
            order.sent = True
            request, output = order.request(), order.output
        elif self._moving and now - self._sent_at >= FOLLOW_S:
            output = next(iter(self._moving))
            self._moving[output] = self._moving.pop(output)  # each in turn
            request = "get", (output.pin,)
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
        self._patient_until = now + DEAF_S if patient else -math.inf
        if not self.online:
            return
        self.online = False
        self.revision += 1
        for order in self._moving.values():
            order.expires = self._online_at + DEAF_S
        for order in self._orders():
            if order.sent:
                order.output.lose_track(order.level, coasted=False)
            if self.bound_for(order.output) == 0:
                order.output.stay_off()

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
            self._forget_levels()
        self._known = False
        self._asked = None
        self._take_up_moves(was_reset)
        self._steps = deque((output.set_up(fresh), output) for output in self.outputs)
        pins = sum(1 << output.pin for output in self.outputs)
        self._steps.appendleft((("use", (pins,)), None))

    def _take_up_moves(self, was_reset: bool) -> None:
        """A move that a reset cut short gets one more try, at half speed, which draws less."""
        interrupted, self._moving = self._moving, {}
        for output, order in interrupted.items():
            if self.under_way(output):
                continue
            if was_reset:
                self._waiting.appendleft(order)
            else:
                self._fail(order, "the link was interrupted, so the board stopped it; try again")
        for order in [order for order in self._waiting if order.sent and was_reset]:
            if order.retried:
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
            self._carried_out(output, order, asked.line.word, *reply.numbers)
            if not order and output.astray and not self.under_way(output):
                self.order(output, 0, None, now)
        if not self._steps:
            self._online_at = now
            if not self.online:
                log.info("board %s is online", self.name)
                self.online, self.problem, self._online_since = True, None, now
                self._patient_until = -math.inf
                self.revision += 1
            if order or now - self._online_since > SHORT_LIFE_S:
                self._short_lives = 0

    def _carried_out(
        self, output: PinOutput, order: _Order | None, word: str, value: int, moving: int
    ) -> None:
        output.confirm(word, value, bool(moving))
        self.revision += 1
        if order and not order.confirmed:
            order.confirmed = True
            output.settle(order.ticket)
        if not moving:
            self._moving.pop(output, None)
        elif order:
            self._moving[output] = order

    def _withdraw(self, output: PinOutput) -> None:
        """A move that runs is left to the order that follows, if that can be sent."""
        for order in list(self._orders(output)):
            if not (self.online and order is self._moving.get(output)):
                self._drop(order)
                if not order.confirmed:
                    output.supersede(order.ticket)

    def _drop(self, order: _Order) -> None:
        if order in self._waiting:
            self._waiting.remove(order)
        elif self._asked and self._asked.order is order:
            self._asked = None
        elif self._moving.get(order.output) is order:
            del self._moving[order.output]
        self.revision += 1

    def _expire(self, now: float) -> None:
        for order in (*self._waiting, *(() if self.online else self._moving.values())):
            if now > order.expires:
                self._fail(order, f"the board did not answer in time; {_CHECK_CABLE}")
        if not self.online and now - self._online_at > BRIEF_OUTAGE_S:
            self._forget_levels()

    def _forget_levels(self) -> None:
        for output in self.outputs:
            before = output.level
            output.forget()
            self.revision += output.level != before

    def _fail(self, order: _Order, why: str) -> None:
        self._drop(order)
        order.output.settle(order.ticket, why)
        self.failed += 1

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("board %s is offline: %s", self.name, problem)
            self.problem = problem
            self.revision += 1
