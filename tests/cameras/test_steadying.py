import numpy as np
import pytest

from appliance.vision.colour.body import LIMBS
from appliance.vision.colour.steadying import Steadier

HAND = LIMBS[0, -1]


def steadied(heights, fps=30):
    steadier, parts = Steadier(), np.zeros((len(heights), 17, 3))
    parts[:, HAND, 1] = heights
    return [steadier.push(n / fps, now)[HAND, 1] for n, now in enumerate(parts)]


def test_a_leap_of_one_image_is_removed():
    assert steadied([0, 0, 0, 0.5, 0, 0]) == [0] * 6


def test_steady_movement_is_one_image_late():
    assert steadied([0, 0, 0, 0.1, 0.2, 0.3])[-2:] == pytest.approx([0.1, 0.2])


def test_at_a_low_rate_a_wave_keeps_its_peaks():
    assert steadied([0, 0, 0.3, 0, 0.3, 0], fps=8) == [0, 0, 0.3, 0, 0.3, 0]
