import pytest

from appliance.control.virtual import VirtualBoard
from tests.support.simavr import Arduino


@pytest.fixture
def arduino(tmp_path):
    with Arduino(tmp_path) as board:
        yield board


@pytest.fixture
def virtual(tmp_path):
    board = VirtualBoard(tmp_path / "virtual")
    board.start()
    yield board
    board.stop()
