import pytest


@pytest.fixture
def board(arduino):
    return arduino
