"""What recognition reports. Times are on the frames' clock."""

from dataclasses import dataclass
from typing import Literal

Hand = Literal["left", "right", "both"]
Place = tuple[float, float]  # metres on the room's floor
Point = tuple[float, float, float]  # a place, and a height


@dataclass(frozen=True, slots=True)
class Gesture:
    """Recognition says what and who; rules add where, and at what."""

    t: float  # when the decision was made
    gesture: str
    confidence: float
    person: int
    hand: Hand | None = None
    position: Place | None = None
    zone: str | None = None
    target: str | None = None

    def message(self) -> dict[str, object]:
        """The object published on MQTT and printed by `replay --json`."""
        return {
            "t": round(self.t, 3),
            "gesture": self.gesture,
            "confidence": round(self.confidence, 3),
            "person": self.person,
            "hand": self.hand,
            "position": self.position and [round(metres, 2) for metres in self.position],
            "zone": self.zone,
            "target": self.target,
        }


@dataclass(frozen=True, slots=True)
class Candidate:
    """A movement that counts only if its person is armed for it, and for none of its rivals."""

    t: float
    gesture: str
    confidence: float
    person: int
    hand: Hand | None = None
    rivals: frozenset[str] = frozenset()  # the gestures that fit the movement better


@dataclass(frozen=True, slots=True)
class Release:
    """A gesture that is held, such as a raised hand, has ended."""

    t: float
    gesture: str
    person: int


@dataclass(frozen=True, slots=True)
class Pointing:
    """A straight arm, held still. It is the gesture `point` if a device lies that way."""

    t: float
    person: int
    hand: Hand
    origin: Point
    direction: Point  # of length 1, in the room's coordinates


@dataclass(frozen=True, slots=True)
class NearMiss:
    """A movement that looked like a gesture and was not reported. It drives nothing."""

    t: float
    gesture: str
    confidence: float
    person: int
    reason: str  # in words: "not sure enough", "right arm hidden"


Event = Gesture | Candidate | Release | Pointing
