"""A message on its way to the broker."""

from dataclasses import dataclass
from enum import Enum, auto


class Fate(Enum):
    WAITING = auto()
    DROPPED = auto()  # it never left
    SENT = auto()  # and may or may not have arrived
    TAKEN = auto()


@dataclass(slots=True, eq=False)
class Parcel:
    """The broker's thread sets its fate. Its sender may withdraw it until then."""

    topic: str
    payload: str | bytes
    expires: float  # on the monotonic clock
    lasting: bool = False  # it puts something to rest, so it waits for a broker that is away
    withdrawn: bool = False
    fate: Fate = Fate.WAITING

    def due(self, now: float) -> bool:
        return now < self.expires and not self.withdrawn
