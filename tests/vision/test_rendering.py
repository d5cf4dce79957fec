"""The renderer against geometry, and against a real Kinect."""

import numpy as np
import pytest

from appliance.simulation.rendering.bodies import SCORING_SHAPES
from appliance.simulation.rendering.canvas import Canvas
from appliance.simulation.rendering.furniture import FLOOR
from appliance.simulation.rendering.meshes import lump
from appliance.simulation.rendering.stage import Performer, Tripod
from appliance.training.depth import real


def test_a_floor_that_runs_behind_the_camera_is_drawn_where_it_is():
    tripod = Tripod.aimed((0, 2, 0), (1, 0, 2))
    canvas = Canvas(tripod.lens, tripod.view)
    canvas.draw(FLOOR)
    rows, columns = np.indices(canvas.nearness.shape)
    points = tripod.lens.points(columns, rows, 1 / canvas.nearness)
    assert np.abs(points @ tripod.floor[:3] + tripod.floor[3]).max() < 0.001


def test_a_ball_shows_its_near_side_with_x_to_the_left():
    canvas = Canvas(real.CLIP_LENS, np.eye(4, dtype=np.float32))
    canvas.draw(lump((0.5, 0, 3), (1, 1, 1)))
    assert 1 / canvas.nearness.max() == pytest.approx(2.5, abs=0.03)
    assert np.nonzero(canvas.nearness)[1].max() <= 160


def test_a_body_on_the_sdk_s_skeleton_covers_the_real_person(data):
    rng, tripod = np.random.default_rng(0), Tripod(np.eye(4, dtype=np.float32))
    overlaps, gaps = [], []
    for take in real.filmed_takes(data, real.SCORING_SUBJECTS)[::10]:
        filmed = real.clip(data, take.name)[0].astype(int)
        performer = Performer.cast(take.track.joints[:1], rng, SCORING_SHAPES)
        (rendered,) = tripod.film([], [performer], [0], rng)
        both = (filmed > 0) & (rendered > 0)
        overlaps.append(both.sum() / np.count_nonzero(filmed + rendered))
        gaps.append(np.median((rendered - filmed)[both]))
    assert np.mean(overlaps) > 0.72 and abs(np.mean(gaps)) < 30
