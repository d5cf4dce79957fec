"""`type = "servo"`: a hobby servo on a board's pin. It cannot tell where it is."""

import time
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from appliance.devices import entities
from appliance.devices.actions import (
    FRESH_S,
    FULL,
    MOVE_WORDS,
    STOP,
    Abilities,
    Action,
    DeviceState,
)
from appliance.devices.arduino.output import Request
from appliance.devices.arduino.pins import LED_PIN, PinDevice, PinSettings
from appliance.devices.arduino.protocol import DEGREE, MAX_ANGLE, SILENCE_S
from appliance.devices.device import DeviceStatus, Entity, Neighbours, Problem, Surroundings
from appliance.devices.memory import Remembered

Degrees = Annotated[int, Field(ge=0, le=180)]


class ServoSettings(PinSettings):
    type: Literal["servo"]
    closed: Degrees
    open: Degrees
    speed: Annotated[int, Field(ge=1, le=600)] = 90  # degrees a second

    @model_validator(mode="after")
    def _has_room_to_move(self) -> Self:
        if self.closed == self.open:
            raise ValueError("closed and open are the same angle; give the two ends of its travel")
        return self

    @property
    def abilities(self) -> Abilities:
        return Abilities(MOVE_WORDS, moves=True, looks_like="servo")

    def problems(self, name: str, others: Neighbours) -> Iterator[Problem]:
        yield from super().problems(name, others)
        if self.pin == LED_PIN:
            yield ("pin",), "the board pulses pin 13 at each reset, moving a servo; use another pin"

    def entities(self, topic: Callable[[str], str]) -> dict[str, Entity]:
        return {"": entities.cover(topic, self.abilities)}

    def build(self, name: str, around: Surroundings) -> "Servo":
        return Servo(name, self, around)


class _Knowledge(Enum):
    SURE = auto()
    GUESSED = auto()
    INTERRUPTED = auto()  # the board knows where the move ended, unless it has been reset
    NEW = auto()  # the board may know, from a daemon whose state is lost


class Servo(PinDevice):
    PATIENCE_S = FRESH_S
    MOVES = True

    settings: ServoSettings

    def __init__(self, name: str, settings: ServoSettings, around: Surroundings) -> None:
        super().__init__(name, settings, around)
        self.angle = self._angle_at(0)
        self._knowledge = _Knowledge.NEW
        self._lost_target = self.angle  # of the move that was interrupted

    @property
    def level(self) -> int:
        closed, opened = self._angle_at(0), self._angle_at(FULL)
        return min(max(round((self.angle - closed) / (opened - closed) * FULL), 0), FULL)

    @property
    def _sure(self) -> bool:
        return self._knowledge is _Knowledge.SURE

    def state(self) -> DeviceState:
        with self.board.session() as link:
            bound = link.bound_for(self)
            level = self.level if bound is None and self._sure else bound
            moving = link.under_way(self)
            return DeviceState(level, FULL, self._offline(link), moving, self.level)

    def status(self) -> DeviceStatus:
        with self.board.session() as link:
            goal, level = link.moving_to(self), self.level
            if not self._sure:
                return self._status(link.online, None, None)
            state = self.abilities.state_word(level)
            if goal is not None:
                state = "opening" if goal > level or goal == level != 0 else "closing"
            return self._status(link.online, state, level)

    def send(self, action: Action, ticket: int) -> None:
        level = self.abilities.state_after(action, self.state()).level
        with self.board.session() as link:
            if action == STOP:  # it also takes back what has not been sent, so it is never refused
                link.stop(self, ticket, time.monotonic())
                return
            self._check_online(link)
            link.order(self, int(level or 0), ticket, time.monotonic(), held=True)
        self._around.store(lambda: self._release(ticket))

    def remembered(self) -> Remembered:
        with self.board.session() as link:
            if (level := link.last_target(self)) is not None:
                target = self._angle_at(level)
                coasts_to = self._coasted(target)
                return Remembered(value=self.angle, target=target, coasts_to=coasts_to)
            if self._knowledge is _Knowledge.INTERRUPTED:
                return Remembered(value=self.angle, target=self._lost_target)
            return Remembered(value=self.angle, sure=self._sure)

    def recall(self, memory: Remembered) -> None:
        self.angle = min(max(int(memory.value or 0), 0), MAX_ANGLE)
        self._knowledge = _Knowledge.SURE if memory.sure else _Knowledge.GUESSED
        if memory.sure and memory.target is not None:
            self._knowledge, self._lost_target = _Knowledge.INTERRUPTED, memory.target

    def set_up(self, fresh: bool) -> Request:
        if fresh and not self._sure:
            self._knowledge = _Knowledge.GUESSED
        ends = [self._angle_at(0), self._angle_at(FULL)]
        if self._knowledge in (_Knowledge.GUESSED, _Knowledge.NEW):
            self.angle = min(max(self.angle, min(ends)), max(ends))
        else:  # it may rest beyond ends that have been changed, and must not jump from there
            ends.append(self.angle)
        return "servo", (self.pin, min(ends), max(ends), self.angle)

    def go_to(self, level: int, gently: bool) -> Request:
        speed = self.settings.speed
        return "move", (self.pin, self._angle_at(level), (speed + 1) // 2 if gently else speed)

    def confirm(self, word: str, value: int, moving: bool) -> None:
        board_knew = self._knowledge is _Knowledge.NEW and value != self.angle
        if moving or board_knew or self._knowledge is _Knowledge.INTERRUPTED:
            self._knowledge = _Knowledge.SURE
        self.angle = min(value, MAX_ANGLE)

    def lose_track(self, level: int | None, coasted: bool) -> None:
        if level is not None and self._sure:
            self._knowledge, self._lost_target = _Knowledge.INTERRUPTED, self._angle_at(level)
            if coasted:
                self.angle = self._coasted(self._lost_target)

    def _release(self, ticket: int) -> None:
        with self.board.session() as link:
            link.release(ticket)

    def _angle_at(self, level: int) -> int:
        closed, opened = self.settings.closed, self.settings.open
        return round((closed + (opened - closed) * level / FULL) * DEGREE)

    def _coasted(self, target: int) -> int:
        """Where the board stops a move, having heard nothing more."""
        reach = round(self.settings.speed * DEGREE * SILENCE_S)
        return min(max(target, self.angle - reach), self.angle + reach)
