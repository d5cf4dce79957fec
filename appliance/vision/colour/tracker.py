"""People's skeletons from colour pictures. Distances are the network's guesses."""

import itertools
import math
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from appliance.core.skeleton import Body, Floats
from appliance.vision.colour.body import (
    FROM_LANDMARKS,
    HEAD,
    HIPS,
    LIMBS,
    MAX_PEOPLE,
    SHOULDERS,
    sdk_body,
)
from appliance.vision.colour.detector import PersonDetector, squares
from appliance.vision.colour.network import Crop, LandmarkNetwork, Landmarks, Picture
from appliance.vision.colour.steadying import Steadier

_LONGEST_SIDE = 960  # pixels; the networks see 256 of them
_LEAST_PRESENCE = _LEAST_VISIBILITY = 0.5
_CLOSE_LOOK = 1.2  # times a person's crop
_NEAREST, _FARTHEST = 0.5, 7.0  # metres; what looks smaller is a pattern or a photograph
_TRUNK = [HEAD, *SHOULDERS, *HIPS]
_UPPER_BODY = [HEAD, *LIMBS[:2].flat]
_DOUBTED_LEAN = 0.7  # a lean towards the camera is mostly the network's fancy
# Seconds.
_SEARCH_INTERVAL = 0.09  # between looks for newcomers, each at another square of the picture
_FIRST_RECHECK, _RECHECK_INTERVAL = 0.3, 1.0
_UNDETECTED_LIMIT = 10.0  # the landmark network can cling to a coat; the detector lets go
_SMOOTHING = np.array([0.5, 0.06])  # of the guessed distance, and of each part's depth from it


@dataclass(slots=True, eq=False)
class _Followed:
    id: int
    crop: Crop
    next_check: float
    confirmed: float | None = None  # when a close look last found them
    t: float = -math.inf
    distance: float = 0.0
    relief: Floats = field(default_factory=lambda: np.zeros(len(FROM_LANDMARKS)))
    steadier: Steadier = field(default_factory=Steadier)


class VideoTracker:
    floor = None  # a colour picture does not show it

    def __init__(self, weights: Path, field_of_view: float, mirrored: bool = False) -> None:
        self._detector, self._network = PersonDetector(weights), LandmarkNetwork(weights)
        self._half_width = math.tan(math.radians(field_of_view) / 2)
        self._mirrored = mirrored
        self._people: list[_Followed] = []
        self._ids = itertools.count(1)
        self._searches = itertools.count()
        self._next_search = -math.inf

    def push(self, image: Picture, t: float) -> tuple[Body, ...]:
        """`image` is BGR, as OpenCV delivers it."""
        picture = self._prepared(image)
        known, self._people, bodies = self._people, [], []
        for person in known + self._newcomers(t, picture, known):
            marks = self._network.locate(picture, person.crop)
            person.crop = marks.next_crop
            doubled = any(_same(person.crop, other.crop) for other in self._people)
            if marks.presence > _LEAST_PRESENCE and not doubled and self._holds(person, t, picture):
                self._people.append(person)
                body = self._body(person, t, marks, picture)
                if person.confirmed is not None and person.distance < _FARTHEST:
                    bodies.append(body)
        return tuple(bodies)

    def _prepared(self, image: Picture) -> Picture:
        if (scale := _LONGEST_SIDE / max(image.shape)) < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale)
        return cv2.cvtColor(cv2.flip(image, 1) if self._mirrored else image, cv2.COLOR_BGR2RGB)

    def _newcomers(self, t: float, picture: Picture, known: list[_Followed]) -> list[_Followed]:
        if t < self._next_search:
            return []
        self._next_search = t + _SEARCH_INTERVAL
        places = squares(*picture.shape[:2])
        found: list[_Followed] = []
        for crop in self._detector.crops(picture, places[next(self._searches) % len(places)]):
            new = not any(_same(crop, person.crop) for person in known)
            if new and len(known) + len(found) < MAX_PEOPLE:
                found.append(_Followed(next(self._ids), crop, t + _FIRST_RECHECK))
        return found

    def _holds(self, person: _Followed, t: float, picture: Picture) -> bool:
        """Whether the detector has lately agreed. Furniture seldom passes a second look."""
        if t >= person.next_check:
            person.next_check, crop = t + _RECHECK_INTERVAL, person.crop
            close = self._detector.crops(picture, Crop(crop.x, crop.y, _CLOSE_LOOK * crop.side))
            if any(_same(found, crop) for found in close):
                person.confirmed = t
            elif person.confirmed is None:
                return False
        return person.confirmed is None or t - person.confirmed < _UNDETECTED_LIMIT

    def _body(self, person: _Followed, t: float, marks: Landmarks, picture: Picture) -> Body:
        size = np.array(picture.shape[1::-1])
        pixels, metres = FROM_LANDMARKS @ marks.pixels, FROM_LANDMARKS @ marks.metres
        rays = (pixels - size / 2) * (2 * self._half_width / size.max())
        # A trunk that is so many metres in size, and looks so large, is this far away.
        spreads = [np.linalg.norm(points[_TRUNK, :2].std(axis=0)) for points in (metres, rays)]
        distance = float(np.clip(spreads[0] / (spreads[1] + 1e-6), _NEAREST, 2 * _FARTHEST))
        relief = metres[:, 2]
        lean = relief[SHOULDERS].mean() - relief[HIPS].mean()
        relief[_UPPER_BODY] -= _DOUBTED_LEAN * lean
        slowly, quickly = 1 - np.exp((person.t - t) / _SMOOTHING)
        person.t = t
        person.distance += slowly * (distance - person.distance)
        person.relief += quickly * (relief - person.relief)
        depths = np.maximum(person.distance + person.relief, _NEAREST / 2)
        parts = np.column_stack([rays, np.ones(len(rays))]) * depths[:, None]
        inside = ((pixels >= 0) & (pixels < size)).all(axis=1)
        seen = inside & (FROM_LANDMARKS @ marks.visibility > _LEAST_VISIBILITY)
        seen[LIMBS[2:, 1:]] = False  # legs' depths are so ill guessed that walking looks like kicks
        return sdk_body(person.id, person.steadier.push(t, parts), seen)


def _same(one: Crop, other: Crop) -> bool:
    """Whether two crops hold one person: near enough across the body, and roughly so along it."""
    side = max(one.side, other.side)
    return abs(one.x - other.x) < 0.1 * side and abs(one.y - other.y) < 0.3 * side
