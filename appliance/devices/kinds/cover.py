"""`type = "cover"`: blinds, a curtain or a screen on the broker."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import Field

from appliance.devices import entities
from appliance.devices.actions import (
    FRESH_S,
    FULL,
    MOVE_WORDS,
    STOP,
    Abilities,
    Action,
    DeviceState,
    Level,
)
from appliance.devices.device import DeviceStatus, Entity, Neighbours, Problem, Surroundings, Text
from appliance.devices.memory import Remembered
from appliance.devices.remote import reading
from appliance.devices.remote.device import CONFIRMED_WITHIN_S, CommandedDevice, Errand, Messages
from appliance.devices.remote.parcel import Fate, Parcel
from appliance.devices.remote.settings import ReportingSettings, ReportKeys, Topic, lacks_place

CLOSE_ENOUGH = 3  # percent
_POSITION_KEYS = ("position", "current_pos", "current_position", "pos")
_MOTION_KEYS = ("moving", "motor_state", "state")
_ENDS = {"open": FULL, "closed": 0, "close": 0}
_MOVING = dict.fromkeys(("opening", "up", "1"), "opening")
_MOVING |= dict.fromkeys(("closing", "down", "-1"), "closing")
_RESTING = ("stop", "stopped", "0", *_ENDS)


class CoverSettings(ReportingSettings):
    type: Literal["cover"]
    open: Text = "OPEN"
    close: Text = "CLOSE"
    stop: Text = "STOP"
    position: str | None = None  # the payload, with {position} where the percentage goes
    set_position_topic: Topic | None = None
    inverted: bool = False  # its own 100 is closed
    position_key: ReportKeys = ()
    motion_key: ReportKeys = ()
    travel_time: Annotated[float, Field(gt=0, le=600)] = 60.0  # seconds, from end to end

    @property
    def abilities(self) -> Abilities:
        no_levels = None if self.position else "set position to a payload with {position} in it"
        return Abilities(MOVE_WORDS, no_levels, moves=True, looks_like="cover", off_level=None)

    @property
    def command_topics(self) -> set[str]:
        return {self.topic, self.set_position_topic or self.topic}

    def problems(self, name: str, others: Neighbours) -> Iterator[Problem]:
        yield from super().problems(name, others)
        yield from lacks_place("position", self.position, "{position}")

    def _entities(self, topic: Callable[[str], str]) -> dict[str, Entity]:
        return {"": entities.cover(topic, self.abilities)}

    def build(self, name: str, around: Surroundings) -> "Cover":
        return Cover(name, self, around)


@dataclass(slots=True)
class _Trip:
    """A move that is not known to have ended."""

    ends: float  # at the latest
    goal: Level | None = None  # of a move of ours, confirmed and not stopped
    ticket: int | None = None


class Cover(CommandedDevice):
    """It is at rest when it says so, or after its travel time. A position alone proves nothing:
    some bridges report the target as soon as they are told it."""

    settings: CoverSettings

    _motion: str | None = None  # as it reports: "opening" or "closing"
    _trip: _Trip | None = None
    _started_at: Level | None = None
    _stopper: Parcel | None = None

    def state(self) -> DeviceState:
        state = replace(super().state(), moving=bool(self._errands or self._trip))
        return replace(state, level=self._trip.goal) if self._trip and not self._errands else state

    def status(self) -> DeviceStatus:
        status, goal = super().status(), self._trip.goal if self._trip else None
        told = None if goal is None or self._at(goal) else self._way_to(goal)
        if status["online"]:
            status["state"] = self._motion or told or status["state"]
        return status

    def send(self, action: Action, ticket: int) -> None:
        stopper = self._stopper
        if action == STOP:
            self._stop(ticket)
        else:
            super().send(action, ticket)
            self._started_at = self.level
        if stopper:
            stopper.withdrawn = True

    def abandon(self) -> None:
        """Nothing would be left to guard its move."""
        if self._errands or (self._trip and self._trip.ticket):
            self._stop(None)
        super().abandon()

    def remembered(self) -> Remembered:
        sure = self.level is not None and not self.state().moving
        return Remembered(value=self._presumed, sure=sure)

    def tick(self, now: float) -> bool:
        changed, trip = super().tick(now), self._trip
        if not trip or now < trip.ends:
            return changed
        self._trip = self._motion = None
        if not self._state_topic:
            self._know(trip.goal)
        return True

    @property
    def _patience(self) -> float:
        """One that does not tell when it moves may report only on arrival."""
        return CONFIRMED_WITHIN_S + (0 if self.settings.motion_key else self.settings.travel_time)

    @property
    def _remedy(self) -> str:
        return "set position_key to the key that holds its position"

    def _stop(self, ticket: int | None) -> None:
        """It takes back what has not left, and waits for a broker that is away."""
        for errand in list(self._errands):
            self._end(errand, superseded=True)
        if self._trip:
            self._trip = _Trip(self._trip.ends)
        now, settings = self._around.clock(), self.settings
        self._stopper = Parcel(settings.topic, settings.stop, now + settings.travel_time, True)
        self._around.post(self._stopper)
        level = None if self._trip else self.level
        self._errands.append(Errand(ticket, STOP, level, [self._stopper], now))

    def _messages(self, action: Action, level: Level | None) -> Messages:
        settings = self.settings
        if not settings.position or level in (0, FULL):
            return [(settings.topic, settings.open if level else settings.close)]
        payload = settings.position.replace("{position}", str(self._turned(level or 0)))
        return [(settings.set_position_topic or settings.topic, payload)]

    def _turned(self, position: float) -> int:
        return round(FULL - position if self.settings.inverted else position)

    def _at(self, goal: Level) -> bool:
        return self.level is not None and abs(self.level - goal) <= CLOSE_ENOUGH

    def _way_to(self, goal: Level) -> str:
        return "opening" if goal == FULL or goal > self._presumed else "closing"

    def _take_in(self, report: Any) -> bool:
        settings = self.settings
        usual = [*reading.key_of("{position}", settings.position), *_POSITION_KEYS]
        position = reading.number(reading.sole(report, settings.position_key or usual))
        said = reading.field(report, settings.motion_key or _MOTION_KEYS)
        motion = report if isinstance(report, str) else str(said).lower()
        if position is not None and -CLOSE_ENOUGH <= position <= FULL + CLOSE_ENOUGH:
            self._know(min(max(self._turned(position), 0), FULL))
        elif (end := _ENDS.get(str(reading.sole(report, ["state"])))) is not None:
            self._know(end)
        elif motion in _MOVING:
            self._know(None)
        elif motion not in _RESTING:
            return False
        if motion in _MOVING:
            self._motion = _MOVING[motion]
            self._trip = self._trip or _Trip(self._around.clock() + settings.travel_time)
        elif motion in _RESTING and self._motion:  # only one that tells of moving is believed
            self._come_to_rest()
        return True

    def _come_to_rest(self) -> None:
        trip, self._trip, self._motion = self._trip, None, None
        if not trip or trip.goal is None or self.level is None or self._errands:
            return
        if not self._at(trip.goal):
            self.settle(trip.ticket, f"it stopped at {self.level}%; check that it is free to move")

    def _shows(self, errand: Errand) -> bool:
        goal, start = errand.level or 0, self._started_at
        if self._at(goal) or (errand.answered and self._motion == self._way_to(goal)):
            return True
        if self._motion or self.level is None or start is None:
            return False
        return abs(goal - self.level) < abs(goal - start)

    def _confirmed(self, errand: Errand) -> bool:
        if errand.action == STOP:
            return errand.all_are(Fate.TAKEN) and not self._motion
        return super()._confirmed(errand)

    def _conclude(self, errand: Errand, confirmed: bool) -> None:
        says_it_rests = self.settings.motion_key and errand.answered and not self._motion
        if errand.action == STOP:
            self._trip = None if confirmed else self._trip
        elif says_it_rests and self._at(errand.level or 0):
            self._trip = None
        else:  # one that is not confirmed may be moving all the same
            ends = errand.made + FRESH_S + self.settings.travel_time
            self._trip = _Trip(ends, errand.level if confirmed else None, errand.ticket)
            self.level = self.level if self._state_topic else None

    def _lose_state(self) -> None:
        super()._lose_state()
        self._motion = None
