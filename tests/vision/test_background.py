import numpy as np
import pytest

from appliance.vision.depth.background import Background

PATCH = np.s_[100:140, 100:140]
NOBODY = np.zeros((240, 320), bool)


def scene(patch):
    """A wall at 4 m, with something else in one place."""
    depth = np.full((240, 320), 4, np.float32)
    depth[PATCH] = patch
    return depth


def after(first, then, seconds, people=NOBODY):
    background = Background(0, scene(first))
    for t in np.arange(0, seconds, 0.25):
        background.learn(t, scene(then), people)
    return background


def test_a_thing_put_down_joins_the_room_after_five_seconds():
    assert after(4, 2, seconds=4).foreground(scene(2))[PATCH].all()
    assert not after(4, 2, seconds=6).foreground(scene(2)).any()


def test_a_person_never_does():
    assert after(4, 2, seconds=80, people=scene(2) < 3).foreground(scene(2))[PATCH].all()


@pytest.mark.parametrize(("behind", "seconds"), [(4, 1), (np.inf, 6)])
def test_where_a_thing_was_taken_away_someone_can_be_seen(behind, seconds):
    assert after(2, behind, seconds).foreground(scene(3))[PATCH].all()
