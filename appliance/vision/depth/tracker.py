"""People's skeletons from depth pictures alone."""

import itertools
import math

import numpy as np

from appliance.core.skeleton import Body, Floats, Ints, Joint, Plane
from appliance.vision.depth.cloud import Cloud
from appliance.vision.depth.floor import find_floor
from appliance.vision.depth.lens import Lens
from appliance.vision.depth.network import NO_BELIEF, DepthNetwork, Look
from appliance.vision.depth.search import Search
from appliance.vision.depth.subject import WORTH_A_LOOK, Subject, place_of

MAX_PEOPLE = 16  # a camera; each costs a run of the network
_SEARCH_INTERVAL, _FLOOR_INTERVAL = 0.09, 2.0  # seconds
_OFF_CENTRE = 0.14  # metres; the network is at its best on a person in the middle of its crop
_SAME_PERSON = 0.25  # metres between two spines, or two necks
_TRUNK = [Joint.SPINE, Joint.SHOULDER_CENTER]


class DepthTracker:
    def __init__(self, lens: Lens) -> None:
        self.floor: Plane | None = None
        self._network, self._cloud = DepthNetwork(lens), Cloud(lens)
        self._search = Search(self._cloud.patch)
        self._subjects: list[Subject] = []
        self._ids = itertools.count(1)
        self._searched = self._levelled = -math.inf

    def push(self, depth: Ints, t: float) -> tuple[Body, ...]:
        """`depth` is uint16 millimetres, 0 for no reading, not mirrored. `t` is in seconds."""
        self._follow(depth, t)
        if t - self._searched >= _SEARCH_INTERVAL:
            points = self._cloud.points(depth)
            self._find(depth, t, points)
            self._searched = t
            if t - self._levelled >= _FLOOR_INTERVAL:
                self.floor, self._levelled = find_floor(points, self.floor), t
        for subject in self._subjects:
            if subject.id is None and subject.is_convincing:
                subject.id = next(self._ids)
        return tuple(body for subject in self._subjects if (body := subject.body(t)))

    def _follow(self, depth: Ints, t: float) -> None:
        looks = self._look_at(depth, self._subjects)
        for subject, look in looks.items():
            place = place_of(look)
            moved = look.person > WORTH_A_LOOK and math.dist(place, subject.place) > _OFF_CENTRE
            if subject.turns_round(t, look) or moved:
                (looks[subject],) = self._network.look(depth, [place], [subject.belief])
        # Where two have found the same person, it is whoever had less far to go.
        taken: list[Floats] = []
        for subject in sorted(looks, key=lambda it: (it.id is None, _step(it, looks[it]))):
            look = looks[subject]
            if not _is_among(look.joints, taken):
                subject.update(t, look)
                if look.person > WORTH_A_LOOK:
                    taken.append(look.joints)
        self._subjects = [subject for subject in self._subjects if not subject.is_lost(t)]

    def _find(self, depth: Ints, t: float, points: Floats) -> None:
        known = [body.joints for subject in self._subjects if (body := subject.body(t))]
        elapsed = t - self._searched
        places, changed = self._search.places(points, np.reshape(known, (-1, 3)), elapsed)
        glances = self._network.look(depth, list(places), [NO_BELIEF] * len(places))
        taken = [subject.joints for subject in self._subjects]
        for glance, new in sorted(zip(glances, changed, strict=True), key=lambda it: -it[0].person):
            if glance.person <= WORTH_A_LOOK or len(self._subjects) == MAX_PEOPLE:
                break
            if _is_among(glance.joints, taken):
                continue
            (centred,) = self._network.look(depth, [place_of(glance)], [NO_BELIEF])
            subject = Subject(t, centred, new)
            look = self._look_at(depth, [subject])[subject]
            if look.person > WORTH_A_LOOK and not _is_among(look.joints, taken):
                subject.update(t, look)
                self._subjects.append(subject)
                taken.append(look.joints)

    def _look_at(self, depth: Ints, subjects: list[Subject]) -> dict[Subject, Look]:
        places, beliefs = [it.place for it in subjects], [it.belief for it in subjects]
        return dict(zip(subjects, self._network.look(depth, places, beliefs), strict=True))


def _step(subject: Subject, look: Look) -> float:
    return math.dist(subject.place, look.joints[Joint.SPINE])


def _is_among(joints: Floats, others: list[Floats]) -> bool:
    return any(math.dist(joints[n], other[n]) < _SAME_PERSON for other in others for n in _TRUNK)
