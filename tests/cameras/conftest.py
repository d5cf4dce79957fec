import pytest

from appliance.vision.colour.weights import fetch_weights
from tests.vision.conftest import clip, office

__all__ = ["clip", "office"]  # fixtures


@pytest.fixture(scope="session")
def weights():
    return fetch_weights()


@pytest.fixture(scope="session")
def swiping(clip, office):
    """Raw depth images of a real person who stands, and then swipes to the left."""
    images = clip("a1_s2_t1")
    return [office.raw(image) for image in [images[0]] * 20 + [*images]]
