from functools import cache, partial

import pytest

from tests.support.depth_room import Room, load_clip


@pytest.fixture(scope="session")
def clip(data):
    return cache(partial(load_clip, data))


@pytest.fixture(scope="session")
def office():
    return Room()
