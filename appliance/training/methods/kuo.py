"""Kuo, Chang and Sun (2017): joints projected on a time-variant basis, weighted views, an SVM.

Numbers in brackets are the paper's equations. docs/kuo.md lists what we had to choose.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from appliance.core.skeleton import TRACKED, Floats, Ints, Joint, States, Track, resampled
from appliance.training.data.clip import Clip
from appliance.training.methods.base import ClipClassifier

FRAMES = 32
MAX_VIEWS = 8  # of more cameras, those that see the most clips are used
_LEAST_HEIGHT = 1e-3  # m; keeps a collapsed skeleton finite
_LOST = 0.2  # s without a sample
_FEET = [Joint.FOOT_LEFT, Joint.FOOT_RIGHT]


def normalised(joints: Floats) -> Floats:
    """(1, 2): from the hip centre, in units of that frame's distance from head to mid-feet."""
    height = np.linalg.norm(joints[:, Joint.HEAD] - joints[:, _FEET].mean(axis=1), axis=-1)
    from_hips = joints - joints[:, None, Joint.HIP_CENTER]
    scaled: Floats = from_hips / np.maximum(height, _LEAST_HEIGHT)[:, None, None]
    return scaled


def basis_vectors(joints: Floats) -> Floats:
    """(3): (frames, 3, 3) with rows N, F and S, which are neither unit nor all orthogonal."""
    origin = joints[:, Joint.SHOULDER_RIGHT]
    shoulder = joints[:, Joint.SHOULDER_LEFT] - origin
    foot = joints[:, _FEET].mean(axis=1) - origin
    return np.stack([np.cross(shoulder, foot), foot, shoulder], axis=1)


def projections(joints: Floats) -> Floats:
    """(4-8): (frames, 20, 3), each joint's vector from the right shoulder, dotted with N, F, S."""
    return (joints - joints[:, None, Joint.SHOULDER_RIGHT]) @ basis_vectors(joints).mT


def salient(trajectories: Floats, threshold: float) -> Floats:
    """(..., frames, 20, 3) with the trajectories that vary no more than `threshold` at zero."""
    kept: Floats = trajectories * (trajectories.var(axis=-3, keepdims=True) > threshold)
    return kept


def occlusion_weights(states: States) -> Floats:
    """(11): (..., views, frames), each view's share of that frame's tracked joints."""
    tracked = (states == TRACKED).sum(axis=-1)
    tracked += ~tracked.any(axis=-2, keepdims=True)  # where nothing is tracked, all count alike
    weights: Floats = tracked / tracked.sum(axis=-2, keepdims=True)
    return weights


def concatenated(trajectories: Floats, weights: Floats) -> Floats:
    """(9, 10): one row a clip, from (clips, views, frames, 20, 3) and (clips, views, frames)."""
    return (trajectories * weights[..., None, None]).reshape(len(trajectories), -1)


class KuoClassifier(ClipClassifier):
    """`threshold` is the paper's v_T. Without `scaled`, N, F and S keep their own lengths."""

    FITTED: ClassVar = {
        "cameras": "Uv",
        "centre": "fjx",
        "scale": "fx",
        "gamma": "f",
        "support": "fsd",
        "dual": "fps",
        "intercepts": "fp",
    }

    def __init__(
        self,
        threshold: float = 0.02,
        scaled: bool = True,
        weighted: bool = True,
        cost: float = 10.0,
    ) -> None:
        self.threshold = threshold
        self.scaled = scaled
        self.weighted = weighted
        self.cost = cost

    def rows(self, clips: Sequence[Clip]) -> Floats:
        """What the fitted SVM is given for each clip."""
        return self._rows(*self._observe(clips))

    def _fit(self, clips: Sequence[Clip], targets: Ints) -> None:
        seen = Counter(name for clip in clips if len(clip.views) > 1 for name in clip.views)
        self.cameras_ = np.sort([name for name, _ in seen.most_common(MAX_VIEWS)] or [""])
        trajectories, states = self._observe(clips)
        self.centre_ = trajectories.mean(axis=(0, 1, 2)) * self.scaled
        spread = (trajectories - self.centre_).std(axis=(0, 1, 2, 3)) + 1e-9
        self.scale_ = spread if self.scaled else np.ones_like(spread)
        rows = self._rows(trajectories, states)
        self.gamma_ = 1 / (rows.shape[1] * rows.var() + 1e-12)
        svm = SVC(C=self.cost, kernel="precomputed").fit(
            rbf_kernel(rows, gamma=self.gamma_), targets
        )
        self.support_ = rows[svm.support_]
        self.dual_, self.intercepts_ = _pairwise_machines(svm)

    def _scores(self, clips: Sequence[Clip]) -> Floats:
        """LIBSVM's vote among all pairs of classes."""
        kernel = rbf_kernel(self.rows(clips), self.support_, gamma=float(self.gamma_))
        first, second = np.triu_indices(len(self.classes_), 1)
        winners = np.where(kernel @ self.dual_.T + self.intercepts_ > 0, first, second)
        votes: Floats = np.eye(len(self.classes_))[winners].sum(axis=1)
        return votes

    def _observe(self, clips: Sequence[Clip]) -> tuple[Floats, States]:
        """Projections and joint states of every clip and camera, at FRAMES common times."""
        trajectories, states = [], []
        for clip in clips:
            times = np.linspace(clip.track.t[0], clip.track.t[-1], FRAMES)
            for camera in self.cameras_:
                view = _view(clip, camera)
                trajectories.append(resampled(view.t, projections(normalised(view.joints)), times))
                states.append(_states(view, times))
        shape = (len(clips), len(self.cameras_), FRAMES, -1)
        return np.reshape(trajectories, (*shape, 3)), np.reshape(states, shape)

    def _rows(self, trajectories: Floats, states: States) -> Floats:
        kept = salient((trajectories - self.centre_) / self.scale_, self.threshold)
        weights = occlusion_weights(states if self.weighted else np.zeros_like(states))
        return concatenated(kept, weights.astype(np.float32))


def _view(clip: Clip, camera: str) -> Track:
    """Projections are the same from any viewpoint, so the fused track can fill a missing view."""
    return clip.views.get(camera) or clip.track


def _states(view: Track, times: Floats) -> States:
    """Those of the nearest sample. While the camera has lost the person, nothing is tracked."""
    gaps = np.abs(view.t[:, None] - times)
    states: States = view.state[gaps.argmin(axis=0)] * (gaps.min(axis=0) < _LOST)[:, None]
    return states


def _pairwise_machines(svm: SVC) -> tuple[Floats, Floats]:
    """LIBSVM's packed coefficients as a row for each pair of classes. Positive means the first."""
    owner = np.repeat(svm.classes_, svm.n_support_)
    rows = [
        svm.dual_coef_[second - 1] * (owner == first) + svm.dual_coef_[first] * (owner == second)
        for first, second in itertools.combinations(svm.classes_, 2)
    ]
    sign = -1 if len(rows) == 1 else 1  # scikit-learn turns a two-class machine around
    return sign * np.array(rows), sign * svm.intercept_
