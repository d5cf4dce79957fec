"""What the pipeline hands to rules."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.core.skeleton import Frame
from appliance.fusion import Fusion
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.simulation.figure import perform
from appliance.simulation.views import simulate, three_cameras


def rooms_of(model, chunks):
    pipeline = Pipeline(Fusion(), Recognizer(model))
    return [room for chunk in chunks for room in pipeline.push(chunk).rooms]


@pytest.fixture(scope="module")
def visit(shipped):
    """An empty room; one who waves, then another who punches beside them; an empty room again."""
    wave, punch = perform("wave")[0], perform("punch")[0]
    aside = np.array([1.2, 0, 0], np.float32)
    people = [
        replace(wave, t=(wave.t + 1).round(4)),
        replace(punch, person=2, t=(punch.t + 1.5).round(4), joints=punch.joints + aside),
    ]
    views = [replace(view, errors=0.2, fps=None) for view in three_cameras()]
    seen = simulate(people, views, np.random.default_rng(0))
    before, after = np.arange(30) / 30, seen[-1].t + 0.1 + np.arange(60) / 30
    frames = [*(Frame(t, "front", ()) for t in before.tolist()), *seen]
    frames += [Frame(t, "front", ()) for t in after.tolist()]
    return frames, rooms_of(shipped, [frames])


def test_rooms_come_in_order_and_often_even_if_nobody_is_there(visit):
    frames, rooms = visit
    gaps = np.diff([frames[0].t, *(room.t for room in rooms), frames[-1].t])
    assert 0 <= gaps.min() <= gaps.max() <= 0.2
    assert rooms[0].people == rooms[-1].people == ()


def test_a_room_holds_the_people_of_its_own_moment(visit):
    _, rooms = visit
    assert next(room.t for room in rooms if room.people) == pytest.approx(1)
    assert next(room.t for room in rooms if len(room.people) == 2) == pytest.approx(1.5)
    events = [(room, event) for room in rooms for event in room.events]
    assert {"wave", "punch"} <= {getattr(event, "gesture", None) for _, event in events}
    for room, event in events:
        assert event.person in [occupant.person for occupant in room.people]
        assert 0 <= room.t - event.t < 0.1


def rounded(room):
    """Sums of floats depend on how many rows are worked out at once."""
    events = [replace(e, confidence=0) if hasattr(e, "confidence") else e for e in room.events]
    return replace(room, events=tuple(events))


@settings(max_examples=5)
@given(cuts=st.one_of(st.none(), st.lists(st.integers(0, 500), max_size=60)))
def test_chunks_change_no_room(shipped, visit, cuts):
    frames, whole = visit
    edges = range(len(frames) + 1) if cuts is None else [0, *sorted(cuts), len(frames)]
    rooms = rooms_of(shipped, (frames[a:b] for a, b in itertools.pairwise(edges)))
    assert list(map(rounded, rooms)) == list(map(rounded, whole))
