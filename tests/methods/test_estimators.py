"""What all three clip classifiers promise."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

from appliance.core.errors import ApplianceError
from appliance.recognition.pose import mirrored
from appliance.training.data.clip import Clip
from appliance.training.methods import METHODS, default, estimator, restore
from appliance.training.methods.base import at_most
from benchmarks._clips import KUO_TEN, collection
from tests.support.clips import movements, turned

CLIPS, LABELS = movements(2, seed=1)


@pytest.fixture(scope="module", params=METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(method):
    return estimator(method).fit(*movements(4))


def changed(clip, joints):
    return Clip(replace(clip.track, joints=joints.astype(np.float32)))


def test_names_new_clips_wherever_and_however_tall_the_person_is(fitted):
    elsewhere = [changed(clip, 0.7 * turned(clip.track.joints, 50) + 1) for clip in CLIPS]
    assert fitted.predict(CLIPS).tolist() == fitted.predict(elsewhere).tolist() == LABELS


def test_scikit_learn_can_cross_validate_it(method):
    clips, names = movements(4)
    numbers = np.unique(names, return_inverse=True)[1]
    assert cross_val_score(estimator(method), clips, numbers, cv=2).tolist() == [1, 1]


def test_plain_arrays_restore_the_same_scores(method, fitted):
    arrays = fitted.to_arrays()
    assert {array.dtype.kind for array in arrays.values()} <= set("fibU")
    restored = restore(method, arrays)
    assert_allclose(restored.decision_function(CLIPS), fitted.decision_function(CLIPS))
    assert restored.get_params() == fitted.get_params()


def damaged(arrays):
    yield arrays | {"format": np.array(3)}
    for name, array in arrays.items():
        yield {key: value for key, value in arrays.items() if key != name}
        yield arrays | {name: array[None]}
        yield arrays | {name: array.astype(object)}
        if array.ndim:
            yield arrays | {name: array[:-1]}
            yield arrays | {name: array[..., :0]}
        if array.dtype.kind == "f":
            yield arrays | {name: np.asarray(array * np.nan)}


def test_damaged_arrays_get_one_clear_message(method, fitted):
    for arrays in damaged(fitted.to_arrays()):
        with pytest.raises(ApplianceError, match="train it again"):
            restore(method, arrays)


@pytest.mark.filterwarnings("error")
def test_single_frames_and_collapsed_skeletons_get_finite_scores(fitted):
    odd = [Clip(CLIPS[0].track[:1]), changed(CLIPS[0], 0 * CLIPS[0].track.joints)]
    assert np.isfinite(fitted.decision_function(odd)).all()
    assert len(fitted.predict([])) == 0


@pytest.mark.filterwarnings("error")
def test_one_clip_of_each_of_two_gestures_is_enough(method):
    fitted = estimator(method).fit(CLIPS[:3:2], LABELS[:3:2])
    assert fitted.predict(CLIPS[:4]).tolist() == LABELS[:4]


def test_mistakes_are_explained(method, fitted):
    with pytest.raises(ApplianceError, match="at least two"):
        estimator(method).fit(CLIPS[:2], LABELS[:2])
    with pytest.raises(ApplianceError, match="one for each"):
        estimator(method).fit(CLIPS, LABELS[:-1])
    with pytest.raises(ApplianceError, match="make_clip"):
        fitted.predict([CLIPS[0].track.joints])
    with pytest.raises(NotFittedError):
        estimator(method).predict(CLIPS)
    with pytest.raises(ApplianceError, match="nobody is tracked"):
        fitted.predict([Clip(CLIPS[0].track[:0])])
    with pytest.raises(ApplianceError, match="nothing moves"):
        estimator(method).fit([Clip(CLIPS[0].track[:1])] * 2, ["a", "b"])
    with pytest.raises(ApplianceError, match="default, kuo, jiang"):
        estimator("base")


def test_a_sample_of_too_many_clips_keeps_the_rare_gestures():
    targets = np.array([0] * 50 + [1] * 2)
    assert np.bincount(targets[at_most(10, targets)]).tolist() == [8, 2]
    assert at_most(60, targets).tolist() == list(range(52))


def test_moments_saturate_along_each_principal_direction():
    rows = np.random.default_rng(0).normal(size=(43, 20))
    variances, axes = np.linalg.eigh(rows @ rows.T)
    expected = axes * (variances / (variances + default.FAINT)) @ axes.T
    assert_allclose(default.saturated_moments(rows), expected[np.triu_indices(43)], atol=1e-9)


def test_a_clips_scores_do_not_depend_on_its_neighbours(fitted):
    clips = [CLIPS[0], Clip(CLIPS[3].track[:1]), *CLIPS[5:], Clip(CLIPS[2].track[:2])]
    alone = np.vstack([fitted.decision_function([clip]) for clip in clips])
    assert_allclose(fitted.decision_function(clips), alone, atol=1e-3)


@pytest.mark.parametrize(("mirror", "alike"), [(1.0, True), (0.4, False)])
def test_a_mirror_image_counts_as_much_as_the_default_is_told(mirror, alike):
    fitted = default.DefaultClassifier(mirror=mirror).fit(*movements(4))
    own, other = fitted.decision_function(
        [CLIPS[0], changed(CLIPS[0], mirrored(CLIPS[0].track.joints))]
    )
    assert np.allclose(own, other, atol=0.05) == alike


def test_the_defaults_arrays_are_small_and_hold_no_row_for_a_clip():
    few, many = (
        estimator("default").fit(movements(each)[0], np.arange(4 * each) % 14).to_arrays()
        for each in (4, 9)
    )
    assert [array.shape for array in few.values()] == [array.shape for array in many.values()]
    assert sum(array.nbytes for array in many.values()) < 1.5e6


@pytest.mark.parametrize(("name", "least"), [("default", 0.93), ("kuo", 0.75), ("jiang", 0.77)])
def test_names_real_clips_of_people_it_has_not_seen(data, name, least):
    training, test = collection("msraction3d").only(KUO_TEN).odd_subjects_train()
    fitted = estimator(name).fit(training.clips, training.labels)
    assert fitted.score(test.clips, test.labels) >= least
