"""Each equation on a case worked out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.svm import SVC

from appliance.core.skeleton import INFERRED, NOT_TRACKED, TRACKED
from appliance.core.skeleton import Joint as J
from appliance.training.data.clip import Clip
from appliance.training.methods import kuo
from tests.support.clips import movements, turned


@pytest.fixture
def posture():
    """Two metres from head to mid-feet, with the hip centre at (1, 0, 3)."""
    joints = np.zeros((1, 20, 3))
    joints[0, J.HEAD] = 0, 1, 0
    joints[0, [J.FOOT_LEFT, J.FOOT_RIGHT]] = (-0.3, -1, 0.1), (0.3, -1, -0.1)
    joints[0, [J.SHOULDER_LEFT, J.SHOULDER_RIGHT]] = (-0.2, 0.6, 0), (0.2, 0.6, 0)
    joints[0, J.HAND_RIGHT] = 0.6, 0.6, -0.4
    return joints + np.array([1, 0, 3])


def test_equations_1_and_2_measure_from_the_hips_in_heights(posture):
    joints = kuo.normalised(posture)[0]
    assert_allclose(joints[[J.HEAD, J.HAND_RIGHT]], [[0, 0.5, 0], [0.3, 0.3, -0.2]], atol=1e-12)


def test_equation_3_gives_n_f_and_s(posture):
    basis = kuo.basis_vectors(kuo.normalised(posture))[0]
    assert_allclose(basis, [[0, 0, 0.16], [-0.1, -0.8, 0], [-0.2, 0, 0]], atol=1e-12)


def test_equations_4_to_8_are_inner_products(posture):
    projected = kuo.projections(kuo.normalised(posture))
    assert projected.shape == (1, 20, 3)
    # The hand's vector is (0.2, 0, -0.2), and the head's is (-0.1, 0.2, 0).
    assert_allclose(projected[0, J.HAND_RIGHT], [-0.032, -0.02, -0.04])
    assert_allclose(projected[0, J.HEAD], [0, -0.15, 0.02], atol=1e-12)


def test_the_basis_turns_with_the_body_in_every_frame(posture):
    frames = np.concatenate([posture, 0.6 * turned(posture, 70) + 2])
    first, second = kuo.projections(kuo.normalised(frames))
    assert_allclose(first, second, atol=1e-6)


def test_the_filter_keeps_trajectories_whose_variance_is_above_the_threshold():
    trajectories = np.array([[[1.0, 1.0, 5.0]], [[1.3, 1.2, 5.0]]])  # variances .0225, .01, 0
    assert_allclose(kuo.salient(trajectories, 0.02), [[[1, 0, 0]], [[1.3, 0, 0]]])


def test_equation_11_weighs_each_frame_by_its_tracked_joints():
    states = np.full((3, 3, 20), TRACKED, np.uint8)
    states[1, 0, 15:], states[2, 0, 5:] = INFERRED, NOT_TRACKED  # 20, 15 and 5 are left
    states[0, 1] = INFERRED
    states[:, 2] = INFERRED
    expected = [[0.5, 0.375, 0.125], [0, 0.5, 0.5], [1 / 3] * 3]
    assert_allclose(kuo.occlusion_weights(states).T, expected)


def test_equations_9_and_10_put_the_weighted_views_one_after_another():
    trajectories = np.array([[1, 2], [10, 20]]).reshape(1, 2, 2, 1, 1)
    weights = np.array([[[0.75, 0.5], [0.25, 0.5]]])
    assert_allclose(kuo.concatenated(trajectories, weights), [[0.75, 1, 2.5, 10]])


@pytest.mark.parametrize("classes", [2, 4])
def test_the_stored_machines_vote_as_libsvm_does(classes):
    rng = np.random.default_rng(0)
    clips, _ = movements(12)
    labels = rng.integers(classes, size=len(clips)).astype(str)  # hard, so that votes are close
    others, _ = movements(12, seed=1)
    ours = kuo.KuoClassifier().fit(clips, labels)
    libsvm = SVC(C=ours.cost).fit(ours.rows(clips), labels)
    assert ours.predict(others).tolist() == libsvm.predict(ours.rows(others)).tolist()


def with_a_false_view(clips, others):
    """The side camera guesses all joints, and guesses another movement."""
    for other in others:
        other.track.state[:] = INFERRED
    pairs = zip(clips, others, strict=True)
    return [Clip(a.track, {"front": a.track, "side": b.track}) for a, b in pairs]


def test_a_view_with_no_tracked_joint_adds_nothing():
    clips, labels = movements(3)
    fitted = kuo.KuoClassifier().fit(with_a_false_view(clips, movements(3, 1)[0][::-1]), labels)
    front, side = np.hsplit(fitted.rows(with_a_false_view(clips, movements(3, 2)[0])), 2)
    assert front.any(axis=1).all()
    assert not side.any()


def test_a_model_of_three_views_names_the_fused_track_alone():
    clips, labels = movements(4)
    filmed = [Clip(clip.track, dict.fromkeys("abc", clip.track)) for clip in clips]
    fitted = kuo.KuoClassifier().fit(filmed, labels)
    assert fitted.cameras_.tolist() == ["a", "b", "c"]
    assert fitted.score(*movements(3, seed=1)) == 1


def test_a_camera_counts_only_while_it_sees_the_person():
    clips, labels = movements(2)
    filmed = [Clip(clip.track, {"a": clip.track, "b": clip.track[:8]}) for clip in clips]
    second = (
        kuo.KuoClassifier().fit(filmed, labels).rows(filmed).reshape(8, 2, kuo.FRAMES, -1)[:, 1]
    )
    assert second[:, 0].any(axis=1).all()
    assert not second[:, -1].any()
