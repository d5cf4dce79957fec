"""The figure's everyday movements that a model takes for gestures, once it is made eager."""

from functools import cache
from itertools import islice, product

import numpy as np

from appliance.core.names import NOT_COMMANDS
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.simulation.figure import EVERYDAY, perform

EAGER = 0.9


def eager(model):
    return dict.fromkeys(model.gestures, EAGER)


def heard(model, track):
    """Gestures, candidates and near misses."""
    events, near_misses = Recognizer(model, EAGER).push([track])
    return [*events, *near_misses]


@cache
def mistakes(model, kind, count, among=EVERYDAY, but=""):
    """So many (track, its Gesture or NearMiss), each of a take that fires nothing else."""

    def each():
        for seed, name in product(range(40), among):
            track = perform(name, np.random.default_rng(seed))[0]
            events = heard(model, track)
            event = next((it for it in events if type(it) is kind), None)
            alone = event and gestures_in(events) in ([], [event])
            if alone and event.gesture not in {but, *NOT_COMMANDS}:
                yield track, event

    found = list(islice(each(), count))
    assert len(found) == count
    return found


@cache
def plain_mistake(model):
    """(a move as the demo's figure does it, the one command that it gives at sensitivity 1)."""
    found = []
    for name in EVERYDAY:
        fired = gestures_in(Recognizer(model, 1).push([perform(name)[0]])[0])
        if len(fired) == 1 and fired[0].gesture not in NOT_COMMANDS:
            found.append((fired[0].confidence, name, fired[0].gesture))
    return max(found)[1:]
