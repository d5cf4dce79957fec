"""Each equation on a case worked out by hand."""

import itertools
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from scipy.stats import norm
from sklearn.cluster import affinity_propagation

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import ALL_TRACKED, Track, from_bones
from appliance.core.skeleton import Joint as J
from appliance.recognition.pose import retargeted
from appliance.training.methods.jiang import (
    MAX_POSTURES,
    JiangClassifier,
    affinity,
    crf,
    posture_sequence,
    postures,
    vocabulary,
)
from appliance.training.methods.jiang.contexts import (
    COLUMNS,
    SCALES,
    Votes,
    axis_probabilities,
    chi_square_points,
)
from tests.support.clips import STANDING_BONES, movement, movements, turned

STANDING = from_bones(STANDING_BONES)
EVERY_JOINT = np.ones(20, bool)


def forearm_at(degrees):
    bones = STANDING_BONES.copy()
    angle = np.radians(degrees)
    bones[J.WRIST_RIGHT] = 0.24 * np.array([0, -np.cos(angle), -np.sin(angle)])
    return from_bones(bones)


def test_alignment_puts_the_hips_on_x_and_keeps_the_vertical():
    joints = np.tile([1.0, 1.0, 3.0], (1, 20, 1))
    joints[0, [J.HIP_LEFT, J.HIP_RIGHT, J.HAND_RIGHT]] += [
        [0, 0, -0.1],
        [0, 0.1, 0.1],
        [0.4, 0.3, 0.2],
    ]
    assert_allclose(postures.aligned(joints)[0, J.HAND_RIGHT], [0.2, 0.3, -0.4], atol=1e-6)


def test_equations_1_and_2_move_a_joint_by_its_own_and_its_ancestors_corrections():
    joints = STANDING.copy()
    joints[J.SPINE], joints[J.SHOULDER_CENTER] = (0, 0.2, 0), (0.3, 0.6, 0)
    # The spine's bone becomes 0.08 long: (0, -0.12, 0). The next goes from 0.5 to 0.35 along
    # (0.6, 0.8, 0): (-0.09, -0.12, 0).
    moved = retargeted(joints) - joints
    assert_allclose(moved[1:3], [[0, -0.12, 0], [-0.09, -0.24, 0]], atol=1e-6)


def test_an_elbow_cannot_fold_flat():
    assert postures.possible(np.array([forearm_at(155), forearm_at(165)])).tolist() == [True, False]


def test_equation_3_replaces_an_impossible_posture_by_its_weighted_neighbours():
    joints = np.array([forearm_at(degrees) for degrees in (0, 175, 175, 90)])
    track = Track(1, np.arange(4) / 30, joints, np.tile(ALL_TRACKED, (4, 1)))
    mended = postures.repaired(track, track.t)
    # One step back and two ahead: 2/3 of (0, -0.24, 0) and 1/3 of (0, 0, -0.24).
    forearm = mended[1, J.WRIST_RIGHT] - mended[1, J.ELBOW_RIGHT]
    assert_allclose(forearm, [0, -0.16, -0.08], atol=1e-6)
    assert_allclose(postures.repaired(track[1:3], track.t[1:3]), joints[1:3], atol=1e-6)


def test_entropy_is_that_of_a_gaussian_above_mere_sway():
    sequence = np.zeros((2, 20, 3))
    sequence[:, J.HEAD] = [[0.2, 0.2, 0.2], [-0.2, -0.2, -0.2]]  # 0.12 m², three times the sway
    expected = np.zeros(20)
    expected[J.HEAD] = norm(scale=0.4).entropy() - norm(scale=0.2).entropy()
    assert_allclose(postures.entropies(sequence), expected)
    assert expected[J.HEAD] == pytest.approx(np.log(2))


def test_informative_joints_are_the_fewest_that_reach_85_percent():
    entropy = np.array([[10, 50, 4, 30, 6], [1, 1, 86, 6, 6]])
    chosen = postures.leading(entropy, postures.INFORMATIVE_SHARE)
    assert chosen.astype(int).tolist() == [[1, 1, 0, 1, 0], [0, 0, 1, 0, 0]]


def test_only_actions_whose_joints_are_all_active_compete_unless_there_is_none():
    informative = np.array([[1, 1, 0], [0, 1, 1]], bool)
    active = np.array([[1, 1, 0], [1, 1, 1], [1, 0, 0]], bool)
    assert postures.candidates(informative, active).astype(int).tolist() == [[1, 0], [1, 1], [1, 1]]


def test_equations_4_to_6_integrate_a_gaussian_over_each_bin():
    # Five bins are 0.4 m wide, and sigma is 2 sqrt(3) / 15 = 0.231 m. At 0.1 m the edges -0.2, 0.2
    # and 0.6 are -1.299, 0.433 and 2.165 sigmas away, where the CDF is 0.0970, 0.6675 and 0.9848.
    lower, chances = axis_probabilities(np.array([0.1, 0.9]), 5)
    assert lower.tolist() == [2, 4]
    assert_allclose(chances.T, [[0.5705, 0.3173], [0.5705, 0]], atol=2e-4)


def test_equations_7_and_8_count_a_joint_in_each_likely_bin():
    joints = np.zeros((1, 20, 3))
    joints[0, J.HEAD] = 0.15, 0.4, 0
    # y and z are in mid-bin, 0.614 each. x has 0.521 and 0.389: 0.196 and 0.146, both above 0.12.
    counts = Votes.cast(joints).histograms(np.arange(20) == J.HEAD).toarray()[0]
    fives = counts[20 * 27 : 20 * (27 + 125)].reshape(20, 5, 5, 5)
    assert np.argwhere(fives[J.SPINE]).tolist() == [[2, 3, 2], [3, 3, 2]]
    assert fives.sum() == 2 * 19  # around every joint but the head itself


def test_contexts_match_the_equations_written_out_in_full():
    joints = np.random.default_rng(0).uniform(-0.7, 0.7, (20, 3))
    offsets = joints[None] - joints[:, None]
    expected = []
    for bins in SCALES:
        sigma = 2 * 3**0.5 / (3 * bins)
        x, y, z = np.diff(
            norm.cdf(np.linspace(-1, 1, bins + 1), offsets[..., None], sigma)
        ).transpose(2, 0, 1, 3)
        chance = np.einsum("ikx,iky,ikz,ik->ikxyz", x, y, z, 1 - np.eye(20))
        expected.append((chance > 0.12).sum(axis=1).ravel())
    counts = Votes.cast(joints[None]).histograms(EVERY_JOINT).toarray()[0]
    assert len(counts) == COLUMNS == 9900
    assert np.abs(counts - np.concatenate(expected)).sum() <= 0.005 * counts.sum()  # table steps


@pytest.mark.parametrize("columns", [3, 10])
def test_pca_keeps_99_percent_of_the_variance(columns):
    rows = np.zeros((6, columns))
    rows[:3, :3] = np.diag(np.sqrt([0.5, 90, 9.5]))
    rows[3:] = -rows[:3]
    assert_allclose(np.abs(vocabulary.principal_axes(rows)), np.eye(columns)[[2, 1]], atol=1e-9)


def similarity_of(counts, others):
    points = chi_square_points(csr_array(np.array([counts, others], float))).toarray()
    return affinity.similarities(points[:1], points[1:]).item()


def test_equation_9_is_chi_square():
    # 4²/4 + 0 + 8²/10, over two numbers for each of three counts.
    assert similarity_of([4, 3, 9], [0, 3, 1]) == pytest.approx(-10.4 / 6)


def test_equation_9_is_near_chi_square_for_any_counts():
    for a, b in itertools.product(range(2, 20), repeat=2):
        chi_square = (a - b) ** 2 / (a + b)
        assert 0.59 * chi_square - 1e-9 <= -2 * similarity_of([a], [b]) <= chi_square + 1e-9


def test_every_frame_is_a_posture_up_to_a_limit():
    rng = np.random.default_rng(0)
    counts = [len(posture_sequence(movement("kick", rng, n).track)) for n in (1, 37, 1000)]
    assert counts == [1, 37, MAX_POSTURES]


def test_equations_12_and_14_penalise_exemplars_of_other_actions():
    classes = np.array([0, 1])
    similarity = affinity.penalised(np.full((2, 2), -1.0), classes, classes, 3, np.exp(-0.5))
    assert_allclose(similarity, [[-1, -2.5], [-2.5, -1]])


def test_links_below_the_median_are_cut_and_the_preference_is_the_median():
    links, strengths = affinity.strongest_links(np.array([[-1.0, 0, -9]]), np.array([1]), -4)
    assert links.tolist() == [[1, 0, 2]]
    assert strengths.tolist() == [[-4, -1, -np.inf]]


def clustered(points, classes=None):
    similarity = affinity.similarities(points, points)
    median = np.median(similarity)
    if classes is not None:
        similarity = affinity.penalised(similarity, classes, classes, -median, 0.1)
    return affinity.exemplars(*affinity.strongest_links(similarity, np.arange(len(points)), median))


def test_equations_10_and_11_choose_the_exemplars_of_least_cost():
    # The median is -42.5. The middle points cost 2 x 42.5 + 4; a third exemplar saves only 1.
    assert clustered(np.array([[0.0], [1], [2], [11], [12], [13]])).tolist() == [1, 4]


def test_equation_13_gives_each_action_exemplars_of_its_own():
    points = np.array([0, 1, 2, 0.1, 1.1, 2.1, 11, 12, 13, 11.1, 12.1, 13.1])[:, None]
    assert len(clustered(points)) == 2
    assert clustered(points, np.array([0, 0, 0, 1, 1, 1] * 2)).tolist() == [1, 4, 7, 10]


def test_sparse_messages_find_what_scikit_learns_dense_ones_do():
    rng = np.random.default_rng(0)
    points = rng.normal(0, 10, (12, 5)).repeat(25, axis=0) + rng.normal(size=(300, 5))
    dense, _ = affinity_propagation(
        affinity.similarities(points, points), damping=0.8, random_state=0
    )
    assert len(points) > affinity.NEIGHBOURS
    ours = clustered(points)
    assert (ours // 25).tolist() == (dense // 25).tolist() == list(range(12))
    costs = [
        affinity.similarities(points, points[each]).max(axis=1).sum() for each in (ours, dense)
    ]
    assert costs[0] == pytest.approx(costs[1], rel=0.01)


def test_the_rotation_search_matches_a_slightly_turned_posture():
    reaching = forearm_at(90)
    known = np.array([turned(reaching, -4), turned(reaching, 10)])
    counts = Votes.cast(np.array([reaching, *known])).histograms(EVERY_JOINT).toarray()
    assert similarity_of(counts[0], counts[1]) > similarity_of(counts[0], counts[2])
    every = np.ones((2, 20), bool)
    assert vocabulary.Vocabulary(known, every).words(reaching[None], every[:1]) == 1


def test_equations_15_to_17_give_the_share_of_the_actions_path():
    emissions = np.log([[[2, 1], [3, 1]]] * crf.PHASES)
    transitions = np.log([[4, 1], [1, 2]])
    # The four paths weigh 2x4x3 = 24, 2x1x1 = 2, 1x1x3 = 3 and 1x2x1 = 2.
    likelihood = crf.log_likelihoods(np.array([0, 1]), emissions[None], transitions[None])
    assert_allclose(np.exp(likelihood), [24 / 31])


def test_a_crf_tells_an_action_by_the_order_of_its_words():
    sentences = np.array(list(itertools.permutations(range(3))) * 4).repeat(3, axis=1)
    rising = (np.diff(sentences) >= 0).all(axis=1)
    tables = crf.train(sentences, rising[None], np.eye(3))
    likelihood = [crf.log_likelihoods(words, *tables).item() for words in sentences]
    assert (np.exp(likelihood) > 0.5).tolist() == rising.tolist()


def test_informative_joints_are_those_of_the_limb_that_moves():
    fitted = JiangClassifier().fit(*movements(2))
    joints = dict(zip(fitted.classes_, fitted.joints_, strict=True))
    assert {J.HAND_LEFT} <= set(np.flatnonzero(joints["left_out"])) <= {5, 6, 7}
    assert {J.FOOT_RIGHT} <= set(np.flatnonzero(joints["kick"])) <= {17, 18, 19}


def test_without_crfsuite_the_remedy_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pycrfsuite", None)
    with pytest.raises(ApplianceError, match=r"pip install.*\[papers\]"):
        JiangClassifier().fit(*movements(1))
