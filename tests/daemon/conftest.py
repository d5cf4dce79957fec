import pytest

from tests.support.mosquitto import Mosquitto
from tests.support.simavr import Arduino


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as running:
        yield running


@pytest.fixture
def board(tmp_path):
    with Arduino(tmp_path) as plugged:
        yield plugged
