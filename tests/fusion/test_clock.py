import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.fusion.clock import SenderClock

TICKS = np.arange(300) / 30


def placed(sent, arrived):
    clock = SenderClock()
    times = [clock.place(*pair) for pair in zip(sent, arrived, strict=True)]
    return np.array(times, float)


def test_network_jitter_does_not_reach_the_times():
    arrived = 50 + TICKS + np.random.default_rng(0).exponential(0.01, len(TICKS)).clip(0, 0.03)
    times = placed(TICKS + 1.7e9, arrived)
    assert np.abs(times - TICKS - 50)[30:].max() < 0.004


@pytest.mark.parametrize("rate", [0.9995, 1.0005])
def test_a_drifting_sender_stays_in_step(rate):
    arrived = np.arange(0, 7200, 0.5)
    assert np.abs(placed(arrived * rate, arrived) - arrived).max() < 0.01


@pytest.mark.parametrize("jump", [-1000, -3, 3, 1000])
def test_a_sender_whose_clock_jumps_is_believed_again(jump):
    times = placed(TICKS + jump * (TICKS >= 5), TICKS)
    assert times[TICKS > 6.1] == pytest.approx(TICKS[TICKS > 6.1], abs=0.01)


def test_one_wild_timestamp_costs_no_other_frame():
    for wild in (1e9, -1e9):
        times = placed(np.where(TICKS == 5, wild, TICKS), TICKS)
        assert times[TICKS != 5] == pytest.approx(TICKS[TICKS != 5], abs=0.01)


def test_a_backlog_is_dropped():
    times = placed(TICKS, np.where((TICKS > 2) & (TICKS < 8), 8 + TICKS / 1e4, TICKS + 0.001))
    assert np.isnan(times[(TICKS > 2) & (TICKS < 6.9)]).all()
    assert not np.isnan(times[TICKS > 7.1]).any()


def test_repeats_and_nonsense_are_dropped():
    times = placed([1, 1, 0.9, math.nan, math.inf, 1.2], [5, 5.03, 5.06, 5.1, 5.15, 5.2])
    assert np.isnan(times).tolist() == [False, True, True, True, True, False]


@given(st.lists(st.tuples(st.floats(-3, 3), st.floats(0, 2)), max_size=80))
def test_times_increase_and_never_lie_ahead(steps):
    sent, arrived = np.cumsum(np.reshape(steps, (-1, 2)), axis=0).T
    times = placed(sent, arrived)
    kept = ~np.isnan(times)
    assert (np.diff(times[kept]) > 0).all()
    assert (times[kept] <= arrived[kept] + 1e-9).all()
