"""Who is believed, and for how long, given what the network says."""

import numpy as np
import pytest

from appliance.core.skeleton import INFERRED
from appliance.simulation.figure import perform
from appliance.vision.depth.network import Look
from appliance.vision.depth.subject import Subject

POSE = perform("wave")[0].joints[0]
FRONT = np.array([0, 0, -1], np.float32)


def look(person, hidden=0.0, facing=FRONT, shift=0.0):
    return Look(person, facing, POSE + np.float32([shift, 0, 0]), np.ones(20), hidden)


def believed():
    subject = Subject(0, look(9), new=True)
    subject.id = 1
    return subject


@pytest.mark.parametrize(
    ("seen", "new", "convinces"),
    [
        (look(5.5), True, True),
        (look(3), True, False),
        (look(5.5, hidden=0.7), True, False),
        (look(5.5), False, False),
        (look(9, hidden=0.5), False, True),
    ],
)
def test_fragments_and_old_scenery_must_look_more_like_a_person(seen, new, convinces):
    subject = Subject(0, seen, new)
    for t in np.arange(0, 1, 0.1):
        subject.update(t, seen)
    assert subject.is_convincing == convinces


@pytest.mark.parametrize(("person", "sway", "stays"), [(8, 0, True), (1, 0.2, True), (3, 0, False)])
def test_only_what_is_both_doubtful_and_motionless_is_given_up(person, sway, stays):
    subject = believed()
    for t in range(300):
        subject.update(t, look(person, shift=sway * (t // 40 % 2)))
    assert subject.is_lost(299) != stays


def test_someone_briefly_hidden_is_inferred_then_withheld_then_lost():
    subject = believed()
    assert (subject.body(0.1).state == INFERRED).all()
    assert subject.body(1) is None and not subject.is_lost(1)
    assert subject.is_lost(3)


def test_a_few_looks_do_not_turn_someone_round_but_a_second_of_them_does():
    subject, turned = believed(), []
    for n in range(1, 60):
        seen = look(9, facing=FRONT if n < 30 else -FRONT)
        turned.append(subject.turns_round(n / 30, seen))
        subject.update(n / 30, seen)
    assert 38 < turned.index(True) < 55
