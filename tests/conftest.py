from pathlib import Path

import pytest
from hypothesis import settings

from appliance.core.resources import SHIPPED_MODEL
from appliance.recognition.model import load_model
from appliance.simulation.board import VirtualBoard
from tests.support.mosquitto import Mosquitto
from tests.support.simavr import Arduino

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The folder of public recordings."""
    if not DATA.is_dir():
        pytest.skip("needs the public recordings in ../shared/data, which are not in the project")
    return DATA


@pytest.fixture(scope="session")
def shipped():
    return load_model(SHIPPED_MODEL)


@pytest.fixture
def virtual(tmp_path):
    board = VirtualBoard(tmp_path / "virtual")
    board.start()
    yield board
    board.stop()


@pytest.fixture
def arduino(tmp_path):
    with Arduino(tmp_path) as board:
        yield board


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as running:
        yield running
