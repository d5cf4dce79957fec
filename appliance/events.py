"""What recognition reports."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Gesture:
    t: float  # when the decision was made, on the frames' clock
    gesture: str
    confidence: float
    person: int

    def message(self) -> dict[str, str | float | int]:
        """The object published on MQTT and printed by `replay --json`."""
        return {
            "t": round(self.t, 3),
            "gesture": self.gesture,
            "confidence": round(self.confidence, 3),
            "person": self.person,
        }


@dataclass(frozen=True, slots=True)
class NearMiss:
    """A movement that looked like a gesture and was not reported. It drives nothing."""

    t: float
    gesture: str
    confidence: float
    person: int
    reason: str  # in words: "not sure enough", "right arm hidden"
