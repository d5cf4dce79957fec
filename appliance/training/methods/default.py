"""Our own clip classifier: the live model's channels, pooled over the clip, and a linear SVM."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from sklearn.svm import SVC

from appliance.recognition.features import channels
from appliance.recognition.limbs import on_body, raw_vectors
from appliance.skeleton import Floats, Ints, resampled
from appliance.training.methods.base import Clip, ClipClassifier

_SAMPLES = 32


class DefaultClassifier(ClipClassifier):
    FITTED: ClassVar = {"weights": "fdc", "intercepts": "fc"}

    def __init__(self, cost: float = 10.0) -> None:
        self.cost = cost

    def _fit(self, clips: Sequence[Clip], targets: Ints) -> None:
        rows = _describe(clips)
        centre, scale = rows.mean(axis=0), (rows.std(axis=0) + 0.01) * rows.shape[1] ** 0.5
        rows = (rows - centre) / scale
        gram = rows @ rows.T
        svms = [
            SVC(C=self.cost, kernel="precomputed").fit(gram, targets == target)
            for target in range(len(self.classes_))
        ]
        weights = np.array([svm.dual_coef_[0] @ rows[svm.support_] / scale for svm in svms]).T
        self.weights_ = weights.astype(np.float32)
        self.intercepts_ = np.array([svm.intercept_[0] for svm in svms]) - centre @ weights

    def _scores(self, clips: Sequence[Clip]) -> Floats:
        scores: Floats = _describe(clips) @ self.weights_ + self.intercepts_
        return scores


def _describe(clips: Sequence[Clip]) -> Floats:
    tracks = (clip.track for clip in clips)
    joints = [resampled(k.t, k.joints, np.linspace(k.t[0], k.t[-1], _SAMPLES)) for k in tracks]
    values = channels(on_body(raw_vectors(np.array(joints)).transpose(0, 2, 3, 1)))
    levels = [values.reshape(*values.shape[:2], bins, -1) for bins in (1, 2, 4)]
    pooled = [pool(level, axis=-1) for level in levels for pool in (np.min, np.max, np.mean)]
    return np.concatenate(pooled, axis=-1).reshape(len(clips), -1)
