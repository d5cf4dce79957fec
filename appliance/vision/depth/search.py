"""Where to look for a person next. A look costs a run of the network, so they are rationed."""

from dataclasses import dataclass

import numpy as np

from appliance.core.skeleton import Flags, Floats
from appliance.vision.depth import blobs
from appliance.vision.depth.geometry import area, cloud, distances, grown, solid

_STIR_AREA = 0.01  # square metres of foreground that are worth a search
_STIR_REACH = 1.1  # metres from a head to the movement that gives it away
_SAME_PLACE = 0.25
# Seconds.
_START_UP = 3.0  # for so long the background may hold people who have not moved
_INTERVAL = 0.09
_FIRST_WAIT, _LONGEST_WAIT = 0.15, 1.2  # before another look at a place where nobody was
_MEMORY = 3.0


@dataclass(slots=True, eq=False)
class _Place:
    head: Floats
    in_background: bool
    due: float = -np.inf
    wait: float = _FIRST_WAIT / 2


class Search:
    def __init__(self) -> None:
        self._started: float | None = None
        self._due = -np.inf
        self._places: list[_Place] = []

    def candidate(
        self, t: float, depth: Floats, foreground: Flags, taken: Flags
    ) -> tuple[Flags, Floats] | None:
        """The pixels and hips of the likeliest candidate that is due for a look, if any."""
        self._started = t if self._started is None else self._started
        if t < self._due:
            return None
        self._due = t + _INTERVAL
        starting = t - self._started < _START_UP
        free = ~grown(taken, 2)
        stir = solid(foreground & free)
        if not starting and area(depth[stir]) < _STIR_AREA:
            return None
        self._places = [place for place in self._places if t - place.due < _MEMORY]

        heads = blobs.heads(np.where(stir, depth, np.inf)) + blobs.tops(depth, stir)
        places = [self._place(head, in_background=False) for head in heads]
        # Whoever was here at the start, or was never recognised, is part of the background.
        stirring = cloud(depth, stir)
        for head in sorted(blobs.heads(np.where(free, depth, np.inf)), key=lambda head: head[2]):
            if starting or distances(stirring, head[None]).min() < _STIR_REACH:
                places.append(self._place(head, in_background=True))
        place = min(places, key=lambda place: place.due, default=None)
        if place is None or place.due > t:
            self._due += 2 * _INTERVAL
            return None
        place.wait = min(2 * place.wait, _LONGEST_WAIT)
        place.due = t + place.wait
        within = np.isfinite(depth) & ~blobs.level(depth) if place.in_background else foreground
        pixels, hips = blobs.body_below(place.head, depth, within & free)
        return (pixels, hips) if blobs.is_large(depth, pixels) else None

    def _place(self, head: Floats, in_background: bool) -> _Place:
        for place in self._places:
            near = np.linalg.norm(place.head - head) < _SAME_PLACE
            if near and place.in_background == in_background:
                place.head = head
                return place
        self._places.append(_Place(head, in_background))
        return self._places[-1]
