"""What came of a gesture or a timer."""

from dataclasses import dataclass
from enum import StrEnum, auto

from appliance.core.events import Gesture
from appliance.devices.actions import Command


class Verdict(StrEnum):
    """Beside each, what an outcome's `subject` and `detail` hold."""

    SENT = auto()  # the device, and the state asked for; not confirmed yet
    DONE = auto()  # the same
    WOULD = auto()  # the same, in observe mode
    FAILED = auto()  # the device, and why
    OFFLINE = auto()  # the device, and what is offline: "board" or "broker"
    CANNOT = auto()  # the device pointed at, and the command that it lacks
    ARMED = auto()  # the gesture that will now work
    NOT_ARMED = auto()  # the arming gesture
    COOLING_DOWN = auto()
    ELSEWHERE = auto()  # the zone that the person is not in
    UNPLACED = auto()  # a zone rule, and the person's place is not known
    MAYBE_IGNORED = auto()  # their place is not known, and may be in an ignored zone
    OUT_OF_HOURS = auto()
    UNMET = auto()  # the device of an only_if, and the state that it is not in
    TOO_CLOSE = auto()  # two devices in line with the arm
    PAUSED = auto()
    TEACHING = auto()
    NO_RULE = auto()


class Result(StrEnum):
    """A whole decision in one word."""

    FAILED = auto()
    DONE = auto()
    WOULD = auto()
    ARMED = auto()
    NOTHING = auto()


# The first that applies. Someone who meant their gesture should hear of every let-down.
_RESULTS = {
    Result.FAILED: (
        Verdict.FAILED,
        Verdict.OFFLINE,
        Verdict.CANNOT,
        Verdict.NOT_ARMED,
        Verdict.COOLING_DOWN,
        Verdict.UNPLACED,
        Verdict.TOO_CLOSE,
    ),
    Result.DONE: (Verdict.DONE,),
    Result.WOULD: (Verdict.WOULD,),
    Result.ARMED: (Verdict.ARMED,),
}


class Cause(StrEnum):
    GESTURE = auto()
    PRESENCE = auto()
    VACANCY = auto()
    UNDO = auto()
    GUARD = auto()  # stops a move that nobody asked for, once the room is not seen to be empty


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Verdict
    subject: str = ""
    detail: str = ""
    command: Command | None = None


@dataclass(eq=False)
class Decision:
    """An outcome that is SENT is replaced once its device has answered."""

    t: float
    cause: Cause
    outcomes: list[Outcome]
    gesture: Gesture | None = None
    zone: str | None = None

    @property
    def commands(self) -> list[Command]:
        return [outcome.command for outcome in self.outcomes if outcome.command]

    @property
    def result(self) -> Result:
        return next((it for it in _RESULTS if self.has(*_RESULTS[it])), Result.NOTHING)

    def has(self, *verdicts: Verdict) -> bool:
        return any(outcome.verdict in verdicts for outcome in self.outcomes)
