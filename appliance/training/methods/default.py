"""Our own clip classifier: a least-squares SVM on which channels of a clip move together."""

from collections.abc import Sequence
from functools import cache
from typing import ClassVar

import numpy as np
from sklearn.linear_model import Ridge

from appliance.core.skeleton import Floats, Ints
from appliance.training.data.clip import Clip
from appliance.training.methods.base import BATCH, ClipClassifier, at_most
from appliance.training.methods.motion import (
    COSINES,
    SAMPLES,
    SMOOTH,
    channel_groups,
    sampled,
    with_mirror_images,
)

FAINT = 0.3  # variance below which a direction of movement fades out
POSTURE_KEPT = 0.6  # of a clip's mean, which tells as much of the person as of the movement
# A channel is kept as the sizes of its slowest cosines: first its mean, and then such that the
# squares add up to its variance.
_SIZES = np.r_[1, np.full(19, 2**0.5)]
_SPECTRUM = (SMOOTH @ COSINES[: len(_SIZES)].T * _SIZES / SAMPLES).astype(np.float32)
# A constant and two slow cosines. Their products with a channel tell its mean and when it moved.
_CLOCK = np.diag(_SIZES).astype(np.float32)[:3]
_CLIPS_FOR_AXES = 256
_USUAL_SPREAD = 0.3  # a channel with this standard deviation is scaled to 1
_GROUP_WEIGHTS = (0.37, 0.37, 0.26)


class DefaultClassifier(ClipClassifier):
    """`cost` is the SVM's C, for features of unit total variance.

    Each group of channels is reduced to `components` axes. A clip's mirror image is added to
    it with the weight `mirror`: below 1, so that left and right can still be told apart.
    """

    FORMAT = 2
    FITTED: ClassVar = {"centre": "fh", "axes": "fah", "weights": "fdc", "intercepts": "fc"}

    def __init__(self, cost: float = 10.0, components: int = 96, mirror: float = 0.4) -> None:
        self.cost = cost
        self.components = components
        self.mirror = mirror

    def _fit(self, clips: Sequence[Clip], targets: Ints) -> None:
        samples = sampled([clips[i].track for i in at_most(_CLIPS_FOR_AXES, targets)])
        groups = channel_groups(with_mirror_images(samples), _SPECTRUM)
        centres, axes, signs = zip(*(_axes(g, self.components) for g in groups), strict=True)
        self.centre_, self.axes_ = np.concatenate(centres), np.hstack(axes)
        # Each feature of a mirror image is the clip's own or its negative, so it is a weight.
        with_mirror = 1 + self.mirror * upper(np.array([np.outer(each, each) for each in signs]))

        features = np.empty((len(clips), *with_mirror.shape), np.float32)
        for start in range(0, len(clips), BATCH):
            features[start : start + BATCH] = self._features(clips[start : start + BATCH])
        mean = features.mean(axis=0)
        features -= mean
        variances = np.vecdot(np.einsum("ngf,ngf->gf", features, features), with_mirror**2)
        sizes = np.sqrt(_GROUP_WEIGHTS / (variances / len(features) + 1e-6))
        scale = (with_mirror * sizes[:, None]).astype(np.float32)
        features *= scale
        # The least-squares SVM, each class against the rest, is ridge regression on signs.
        sides = 2 * np.eye(len(self.classes_), dtype=np.float32)[targets] - 1
        svm = Ridge(1 / self.cost, copy_X=False).fit(features.reshape(len(clips), -1), sides)
        self.weights_ = (svm.coef_.reshape(-1, *mean.shape) * scale).reshape(len(svm.coef_), -1).T
        self.intercepts_ = svm.intercept_ - mean.ravel() @ self.weights_

    def _scores(self, clips: Sequence[Clip]) -> Floats:
        features = self._features(clips).reshape(len(clips), -1)
        scores: Floats = features @ self.weights_ + self.intercepts_
        return scores

    def _features(self, clips: Sequence[Clip]) -> Floats:
        """(clips, groups, features)."""
        groups = channel_groups(sampled([clip.track for clip in clips]), _SPECTRUM)
        rows = np.empty((len(clips), len(groups), len(self.axes_) + len(_CLOCK), len(_SIZES)), "f4")
        rows[:, :, len(self.axes_) :] = _CLOCK
        for number, (group, centre, axes) in enumerate(self._with_axes(groups)):
            rows[:, number, : len(axes)] = axes @ _centre(group, centre)
        return saturated_moments(rows)

    def _with_axes(self, groups: list[Floats]) -> list[tuple[Floats, Floats, Floats]]:
        ends = np.cumsum([group.shape[1] for group in groups])[:-1]
        centres, axes = np.split(self.centre_, ends), np.hsplit(self.axes_, ends)
        return list(zip(groups, centres, axes, strict=True))


def saturated_moments(rows: Floats) -> Floats:
    """The upper triangle of M / (M + FAINT), where M holds the products of all pairs of rows.

    That says which channels move together, and little about how far or how often, which is a
    matter of style. Cosines are fewer than rows, so the small matrix is the one to invert.
    """
    columns = np.ascontiguousarray(rows.mT)
    inverse = np.linalg.inv(columns @ rows + FAINT * np.eye(rows.shape[-1], dtype=rows.dtype))
    return upper(rows @ (inverse @ columns))


def upper(matrices: Floats) -> Floats:
    flat = matrices.reshape(*matrices.shape[:-2], -1)
    return flat.take(_upper_cells(matrices.shape[-1]), axis=-1)


@cache
def _upper_cells(size: int) -> Ints:
    return np.flatnonzero(np.tri(size).T)


def _centre(group: Floats, centre: Floats) -> Floats:
    """In place."""
    group[..., 0] = POSTURE_KEPT * (group[..., 0] - centre)
    return group


def _axes(group: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """Of clips and then their mirror images: the mean, principal axes, and their signs in a mirror.

    Channels, and then axes, go part of the way to equal variance: a quiet one is mostly noise.
    """
    centre = group[..., 0].mean(axis=0)
    spread = np.sqrt(np.maximum(np.vecdot(group, group).mean(axis=0) - centre**2, 0))
    scale = 1 / (np.sqrt(_USUAL_SPREAD * spread) + 1e-3)
    rows = _centre(group, centre).mT.reshape(-1, len(scale)) * scale
    variances, axes = np.linalg.eigh(rows.T @ rows / len(group))
    own, mirror_image = np.split(rows @ axes[:, -count:], 2)
    signs = np.r_[np.sign(np.vecdot(own.T, mirror_image.T)), np.ones(len(_CLOCK))]
    evening = (np.abs(variances[-count:]) / _USUAL_SPREAD + 0.03) ** -0.15
    return centre, (axes[:, -count:] * evening).T * scale, signs
