"""Rows of bodies, gathered into frames."""

import itertools
from collections.abc import Iterator
from operator import itemgetter

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Body, Floats, Frame, Ints
from appliance.recordings.file import DEFAULT_CAMERA, MAX_BODIES, LazyFrames
from appliance.recordings.importers.bodies import Bodies
from appliance.recordings.mending import Note


def frames_of(bodies: Bodies, t: Floats, ids: Ints, note: Note) -> LazyFrames:
    """Rows of one time are one frame. Times never go back; bodies are numbered as they appear."""
    shown = np.flatnonzero(np.concatenate([state.any(axis=1) for _, state in bodies.chunks()]))
    frame = np.cumsum(np.diff(t, prepend=t[0]) > 0)
    kept = np.sort(shown[np.unique(frame[shown] << 32 | ids[shown], return_index=True)[1]])
    if len(kept) < len(shown):
        note(
            f"left out {len(shown) - len(kept)} rows that repeat the time of an earlier one; if "
            "they are other people's, name the --body-column"
        )
    if np.bincount(frame[kept], minlength=1).max() > MAX_BODIES:
        raise ApplianceError(f"a frame has over {MAX_BODIES} bodies; choose another --body-column")
    _, firsts, which = np.unique(ids[kept], return_index=True, return_inverse=True)
    numbers = np.zeros(len(t), int)
    numbers[kept] = firsts.argsort().argsort()[which] + 1

    def make() -> Iterator[Frame]:
        each = (body for chunk in bodies.chunks() for body in zip(*chunk, strict=True))
        rows = zip(map(float, t), map(int, numbers), each, strict=True)
        for time, group in itertools.groupby(rows, itemgetter(0)):
            seen = tuple(Body(number, *body) for _, number, body in group if number)
            yield Frame(time, DEFAULT_CAMERA, seen)

    return LazyFrames(make, int(frame[-1]) + 1, [DEFAULT_CAMERA], (float(t[0]), float(t[-1])))
