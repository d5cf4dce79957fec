"""Who is who, within a camera and across cameras."""

import gc
import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.core.geometry import body_frame
from appliance.core.skeleton import Body, Frame, Joint, Track
from appliance.fusion import Fusion
from appliance.simulation.views import simulate, three_cameras
from appliance.training.data import datasets
from tests.support.stick import REST, everywhere, figure, film

HANDS = {"left": Joint.HAND_LEFT, "right": Joint.HAND_RIGHT}


def height(track, joint):
    """Above the shoulders."""
    origin, basis = body_frame(track.joints)
    return np.vecdot(track.joints[:, joint] - origin[:, 0], basis[:, 1])


def lifters(tracks, arm="right"):
    """Those whose hand rises above their head."""
    return [track for track in tracks if height(track, HANDS[arm]).max() > 0.25]


def calibrated():
    fusion = Fusion()
    fusion.push(film(everywhere(figure(8, walk=0.7))))
    return Fusion(fusion.poses())


def test_a_lone_camera_passes_through_gaps_jumps_and_all():
    track = figure(20, walk=0.5, lifts=[1])[np.r_[0:60, 200:300:3, 500:600]]
    track.joints[80:] += 2
    (fused,) = Fusion().push(track.frames("only"))
    assert np.array_equal(fused.t, track.t)
    assert np.array_equal(fused.joints, track.joints)


@pytest.mark.parametrize("source", ["utkinect", "msraction3d", "nw_ucla", "two_kinects"])
def test_real_recordings_keep_one_person_and_every_sample(data, source):
    for take in datasets.load(data, source)[::7]:
        (fused,) = Fusion().push(take.track.frames("only"))
        assert len(fused) == len(take.track), take.name


@pytest.mark.parametrize(
    "new_id",
    [lambda t, id: id + 10 * int(t), lambda t, id: id if t < 2 else 3 - id, lambda t, id: 0],
    ids=["changing", "exchanged", "all the same"],
)
def test_people_keep_their_identity_whatever_the_trackers_ids_do(new_id):
    people = figure(4, at=(-0.5, 3)), figure(4, person=2, at=(0.5, 3))
    frames = film({"front": people}, change=lambda _, t, b: replace(b, id=new_id(t, b.id)))
    tracks = Fusion().push(frames)
    assert [len(track) for track in tracks] == [120, 120]
    assert all(np.ptp(track.joints[:, 0, 0]) < 0.01 for track in tracks)


def test_a_new_id_somewhere_else_is_somebody_else():
    frames = film({"front": [figure(2), figure(2, person=2, at=(1.5, 3), start=2)]})
    assert len(Fusion().push(frames)) == 2


@pytest.mark.parametrize("start", [Fusion, calibrated])
def test_one_person_seen_three_times_is_one(start):
    fusion = start()
    (track,) = fusion.push(film(everywhere(figure(4, lifts=[1]))))
    assert len(track) == 120
    (person,) = fusion.people()
    assert (person.cameras, person.still) == (("front", "left", "right"), False)
    assert sum(view.bodies[0].weight for view in fusion.views().values()) == pytest.approx(1)


@pytest.mark.parametrize("start", [Fusion, calibrated])
@pytest.mark.parametrize("other_arm", ["left", "right"])
def test_two_people_moving_at_once_are_two(start, other_arm):
    one = figure(4, at=(-0.6, 3), lifts=[1])
    other = figure(4, person=2, at=(0.6, 3), lifts=[1], arm=other_arm)
    fusion = start()
    tracks = fusion.push(film({"front": [one, other], "left": [other, one], "right": [other, one]}))
    assert len(fusion.people()) == 2
    arms = sorted(arm for arm in HANDS for _ in lifters(tracks, arm))
    assert arms == sorted(["right", other_arm])


def test_the_same_movement_in_two_known_places_is_two_people():
    one, other = figure(4, at=(-2.6, 2.5), lifts=[1]), figure(4, at=(2.6, 2.5), lifts=[1])
    assert len(lifters(calibrated().push(film({"right": [one], "left": [other]})))) == 2


@pytest.mark.parametrize("start", [Fusion, calibrated])
@pytest.mark.parametrize("seen_by", ["front", "right"])
def test_a_coat_that_other_cameras_see_takes_nothing_away(start, seen_by):
    person, coat = figure(7, lifts=[3, 5]), figure(7, person=2, at=(1.2, 3.5))
    fusion = start()
    (lifter,) = lifters(fusion.push(film(everywhere(coat) | {seen_by: [person]})))
    truth = height(person.between(lifter.t[0], 7), Joint.HAND_RIGHT)
    assert lifter.t[0] < 3
    assert height(lifter, Joint.HAND_RIGHT)[-100:] == pytest.approx(
        truth[-100:], abs=0.15
    )  # a frame late
    assert sorted(someone.still for someone in fusion.people()) == [False, True]


def test_an_idle_bystander_in_another_part_of_the_room_takes_nothing_away():
    person = figure(33, lifts=[3, 30])
    bystander = figure(33, person=2, lifts=[0], arm="left")
    tracks = Fusion().push(film({"front": [bystander], "right": [person]}))
    (lifter,) = lifters([track.between(30, 33) for track in tracks if track.t[-1] > 31])
    highest = height(person, Joint.HAND_RIGHT).max()
    assert height(lifter, Joint.HAND_RIGHT).max() == pytest.approx(highest, abs=0.05)


def test_a_camera_that_lags_unknown_to_its_clock_makes_no_second_person():
    prompt = figure(8, lifts=[1, 2.5, 4, 5.5])
    late = replace(prompt, t=prompt.t + 0.35)
    assert len(Fusion().push(film({"front": [prompt], "left": [late]}))) == 1


def test_identity_passes_from_camera_to_camera():
    track = figure(9, walk=0.6)
    views = {"front": [track[:100]], "left": [track[80:190]], "right": [track[170:]]}
    (fused,) = Fusion().push(film(views))
    assert np.abs(np.diff(fused.joints, axis=0)).max() < 0.06
    assert np.diff(fused.t).max() < 0.07


def test_people_leave():
    fusion = Fusion()
    fusion.push(film(everywhere(figure(1))))
    fusion.push([Frame(2.5, "front", ())])
    assert fusion.people() == []
    assert not any(view.bodies for view in fusion.views().values())


def test_bodies_without_a_position_are_nobody():
    state = np.full(20, 2, np.uint8)
    bodies = tuple(Body(1, np.full((20, 3), value, np.float32), state) for value in (0, np.nan))
    assert Fusion().push([Frame(0, "front", bodies)]) == []


@pytest.fixture(scope="module")
def busy_room():
    people = [figure(6, walk=0.7, lifts=[1]), figure(4, person=2, at=(1, 3), lifts=[2], start=1)]
    frames = simulate(people, three_cameras(occluded=0.4), np.random.default_rng(1))
    return frames, Fusion().push(frames)


@settings(max_examples=4)
@given(cuts=st.lists(st.integers(0, 500), max_size=60))
def test_chunks_change_nothing(busy_room, cuts):
    frames, whole = busy_room
    fusion, edges = Fusion(), [0, *sorted(cuts), len(frames)]
    pieces = [t for a, b in itertools.pairwise(edges) for t in fusion.push(frames[a:b])]
    assert {piece.person for piece in pieces} == {track.person for track in whole}
    for track in whole:
        joined = Track.joined([piece for piece in pieces if piece.person == track.person])
        for part in ("t", "joints", "state"):
            assert np.array_equal(getattr(joined, part), getattr(track, part))


@pytest.mark.filterwarnings("error")
@settings(max_examples=25)
@given(seed=st.integers(0, 10_000))
def test_any_frames_give_well_formed_tracks(seed):
    rng = np.random.default_rng(seed)

    def body():
        shapes = REST + np.array([0, 0, 3]), np.ones((20, 3)), rng.uniform(-100, 100, (20, 3))
        joints = shapes[rng.choice(3, p=[0.7, 0.15, 0.15])] * (rng.random((20, 1)) > 0.1)
        state = rng.integers(rng.choice([0, 2]), 3, 20) * (rng.random() > 0.1)
        return Body(int(rng.integers(3)), joints.astype(np.float32), state.astype(np.uint8))

    fusion = Fusion()
    times = np.cumsum(rng.choice([-0.9, 0, 0.02, 0.1, 1.1], 60, p=[0.08, 0.1, 0.5, 0.22, 0.1]))
    frames = [
        Frame(t, f"camera{rng.integers(3)}", tuple(body() for _ in range(rng.integers(3))))
        for t in times.tolist()
    ]
    for track in fusion.push(frames):
        assert (np.diff(track.t) > 0).all()
        assert np.isfinite(track.joints).all()
        assert (track.joints.dtype, track.state.dtype) == (np.float32, np.uint8)
    present = {person.id for person in fusion.people()}
    assert {seen.person for view in fusion.views().values() for seen in view.bodies} <= present


def test_endless_ids_and_camera_names_take_no_more_memory():
    fusion, rng = Fusion(), np.random.default_rng(0)
    state = np.full(20, 2, np.uint8)

    def held_after(steps):
        for step in steps:
            body = Body(step, (REST + rng.uniform(-50, 50, 3)).astype(np.float32), state)
            fusion.push([Frame(step * 0.4, "front" if step % 2 else f"camera{step}", (body,))])
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before, after = held_after(range(100)), held_after(range(100, 300))
    finally:
        tracemalloc.stop()
    assert after - before < 20_000


def test_people_who_stand_alike_are_told_apart_by_their_neighbours():
    spots = (-1, 3), (0.2, 2.6), (0.9, 3.9)
    people = [figure(0.5, person=number, at=spot) for number, spot in enumerate(spots)]
    fusion = Fusion()
    fusion.push(film({"front": people, "left": people[::-1], "right": people[1:] + people[:1]}))
    views = fusion.views().values()
    assert len({(seen.body.id, seen.person) for view in views for seen in view.bodies}) == 3
