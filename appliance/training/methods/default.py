"""Our own clip classifier: a least-squares SVM on log-moments of the live model's channels."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from sklearn.linear_model import Ridge

from appliance.core.skeleton import Floats, Ints
from appliance.training.methods.base import BATCH, Clip, ClipClassifier, at_most
from appliance.training.methods.motion import channel_groups, log_moments

_CLIPS_FOR_AXES = 256
_POSTURE_KEPT = 0.6  # of a clip's mean, which tells as much of the person as of the movement
_USUAL_SPREAD = 0.3  # a channel with this standard deviation is scaled to 1
_GROUP_WEIGHTS = (0.37, 0.37, 0.26)


class DefaultClassifier(ClipClassifier):
    """`cost` is the SVM's C, for features of unit total variance.

    Each group of channels is reduced to `components` axes. A clip's mirror image is added to
    it with the weight `mirror`: below 1, so that left and right can still be told apart.
    """

    FITTED: ClassVar = {"centre": "fh", "axes": "fah", "weights": "fdc", "intercepts": "fc"}

    def __init__(self, cost: float = 10.0, components: int = 96, mirror: float = 0.4) -> None:
        self.cost = cost
        self.components = components
        self.mirror = mirror

    def _fit(self, clips: Sequence[Clip], targets: Ints) -> None:
        groups = channel_groups([clips[i].track for i in at_most(_CLIPS_FOR_AXES, targets)])
        self.centre_ = np.concatenate([group.mean(axis=(0, 2)) for group in groups])
        self.axes_ = np.hstack([_principal_axes(group, self.components) for group in groups])

        starts = range(0, len(clips), BATCH)
        features = np.concatenate([self._features(clips[i : i + BATCH]) for i in starts])
        mean = features.mean(axis=0)
        features -= mean
        variances = np.einsum("ngf,ngf->g", features, features) / len(features) + 1e-6
        scale = np.sqrt(_GROUP_WEIGHTS / variances).astype(np.float32)[:, None]
        features *= scale
        # The least-squares SVM, each class against the rest, is ridge regression on signs.
        signs = 2 * np.eye(len(self.classes_), dtype=np.float32)[targets] - 1
        svm = Ridge(1 / self.cost, copy_X=False).fit(features.reshape(len(clips), -1), signs)
        self.weights_ = (svm.coef_.reshape(-1, *mean.shape) * scale).reshape(len(svm.coef_), -1).T
        self.intercepts_ = svm.intercept_ - mean.ravel() @ self.weights_

    def _scores(self, clips: Sequence[Clip]) -> Floats:
        features = self._features(clips).reshape(len(clips), -1)
        scores: Floats = features @ self.weights_ + self.intercepts_
        return scores

    def _features(self, clips: Sequence[Clip]) -> Floats:
        """(clips, groups, features)."""
        groups = channel_groups([clip.track for clip in clips])
        ends = np.cumsum([group.shape[1] for group in groups])[:-1]
        parts = zip(groups, np.split(self.centre_, ends), np.hsplit(self.axes_, ends), strict=True)
        moments = [log_moments(axes @ _centred(group, centre)) for group, centre, axes in parts]
        own, mirror_image = np.split(np.stack(moments, axis=1), 2)
        return own + self.mirror * mirror_image


def _centred(group: Floats, centre: Floats) -> Floats:
    offsets = group - centre[:, None]
    centred: Floats = offsets - (1 - _POSTURE_KEPT) * offsets.mean(axis=-1, keepdims=True)
    return centred


def _principal_axes(group: Floats, count: int) -> Floats:
    """(count, channels). Channels go half way to equal variance: a quiet one is mostly noise."""
    scale = 1 / (np.sqrt(_USUAL_SPREAD * group.std(axis=(0, 2))) + 1e-3)
    rows = _centred(group, group.mean(axis=(0, 2))).mT.reshape(-1, len(scale)) * scale
    axes: Floats = np.linalg.eigh(rows.T @ rows)[1][:, -count:].T * scale
    return axes
