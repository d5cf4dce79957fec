"""The room at one moment, as the pipeline hands it to rules."""

import math
from dataclasses import dataclass

from appliance.core.events import Event, Place


@dataclass(frozen=True, slots=True)
class Occupant:
    person: int
    position: Place | None = None  # None if no camera whose place is trusted sees them
    sure_since: float = -math.inf  # before this, the number may have been somebody else's


@dataclass(frozen=True, slots=True)
class Room:
    t: float  # on the frames' clock
    people: tuple[Occupant, ...] = ()
    events: tuple[Event, ...] = ()  # those of this moment
    unmapped: str | None = None  # cause and remedy, while nobody's position can be trusted
