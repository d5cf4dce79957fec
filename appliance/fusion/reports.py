"""What fusion tells its callers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from appliance.core.events import Place, Point
from appliance.core.skeleton import Body, Track
from appliance.fusion.geometry import Pose
from appliance.fusion.sightings import Spell


@dataclass(frozen=True, slots=True, eq=False)
class Person:
    id: int
    position: Place | None  # of the chest, if a camera whose place is trusted sees it
    cameras: tuple[str, ...]
    still: bool  # has not moved since it appeared: perhaps a coat on a chair
    quality: float  # 0 to 1: how well the best view shows their arms


@dataclass(frozen=True, slots=True)
class CameraPlace:
    position: Point
    heading: float  # degrees: 0 looks along y, and 90 along x


@dataclass(frozen=True, slots=True, eq=False)
class ViewedBody:
    body: Body
    person: int
    weight: float  # this view's share of the person, 0 to 1
    swapped: bool  # left and right, or front and back, were put right


@dataclass(frozen=True, slots=True, eq=False)
class CameraView:
    t: float
    bodies: tuple[ViewedBody, ...]


@dataclass(frozen=True, slots=True, eq=False)
class PlacedBody:
    """One view of somebody, by a camera whose place is trusted."""

    body: Body
    pose: Pose  # takes its joints to the room's x, height and y
    sides_swapped: bool


@dataclass(frozen=True, slots=True, eq=False)
class Presence:
    """Somebody at one moment."""

    person: int
    position: Place | None
    bodies: list[PlacedBody]
    proven: Mapping[Spell, frozenset[Spell]]  # each view, and those surely of the same person
    mover: Spell  # the view that has made most of their samples' latest movement
    traced: bool  # whether the position is surely that of the one who moved


@dataclass(frozen=True, slots=True, eq=False)
class Census:
    t: float
    people: tuple[Presence, ...] = ()
    unmapped: str | None = None


@dataclass(slots=True, eq=False)
class Fused:
    """What some frames came to. There is a row for each frame that was used."""

    tracks: list[Track] = field(default_factory=list)
    times: list[float] = field(default_factory=list)  # never decreasing, even if a frame is late
    censuses: list[Census] = field(default_factory=list)  # the latest as of that frame
    counted: list[int] = field(default_factory=list)  # the rows that took a new census
    made_by: dict[int, list[int]] = field(default_factory=dict)  # the row of each track's samples
