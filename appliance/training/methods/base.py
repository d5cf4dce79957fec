"""What the clip classifiers share: their labels and their stored form."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import ALL_TRACKED, JOINT_COUNT, Floats, Ints, Track
from appliance.training.data.clip import Clip

Arrays = dict[str, NDArray[Any]]
BATCH = 64  # clips described at a time, which bounds memory


class ClipClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A scikit-learn estimator whose samples are clips and whose fitted state is plain arrays."""

    FORMAT: ClassVar[int] = 1
    MAX_CLIPS: ClassVar[int] = 5000  # of more, a sample is used: solvers hold every pair of clips
    # Each fitted attribute, less its final underscore: numpy's kind of data, then a letter for
    # each axis. Axes with the same letter have the same length, and "c" counts the classes.
    FITTED: ClassVar[dict[str, str]]
    classes_: NDArray[Any]

    @abstractmethod
    def _fit(self, clips: Sequence[Clip], targets: Ints) -> None: ...

    @abstractmethod
    def _scores(self, clips: Sequence[Clip]) -> Floats: ...

    def fit(self, clips: Sequence[Clip], labels: ArrayLike) -> Self:
        self.classes_, targets = np.unique(labels, return_inverse=True)
        if targets.shape != (len(clips),):
            raise ApplianceError(f"the labels do not suit {len(clips)} clips; give one for each")
        if len(self.classes_) < 2:
            raise ApplianceError("there is nothing to tell apart; label at least two gestures")
        chosen = at_most(self.MAX_CLIPS, targets)
        clips = _with_samples([clips[row] for row in chosen])
        if not any(np.ptp(clip.track.joints, axis=0).any() for clip in clips):
            raise ApplianceError("nothing moves in the labelled spans; check the labels' times")
        self._fit(clips, targets[chosen])
        return self

    def decision_function(self, clips: Sequence[Clip]) -> Floats:
        """(clips, classes): the greatest score names the clip."""
        if not hasattr(self, "classes_"):
            raise NotFittedError("this classifier has learned nothing yet; call fit first")
        if len(clips) == 0:
            return np.zeros((0, len(self.classes_)))
        batches = (clips[start : start + BATCH] for start in range(0, len(clips), BATCH))
        return np.concatenate([self._scores(_with_samples(batch)) for batch in batches])

    def predict(self, clips: Sequence[Clip]) -> NDArray[Any]:
        best = self.decision_function(clips).argmax(axis=1)
        names: NDArray[Any] = self.classes_[best]
        return names

    def to_arrays(self) -> Arrays:
        fitted = {name: getattr(self, f"{name}_") for name in self.FITTED}
        fitted["classes"] = self.classes_.astype(str)
        stored = {"format": self.FORMAT, **self.get_params(), **fitted}
        return {name: np.asarray(value) for name, value in stored.items()}

    def from_arrays(self, arrays: Mapping[str, NDArray[Any]]) -> Self:
        settings = {name: np.asarray(value).dtype.kind for name, value in self.get_params().items()}
        fitted = {"classes": "Uc", **self.FITTED}
        try:
            _check(arrays, {"format": "i"})
            if arrays["format"] != self.FORMAT:
                raise ValueError(f"format {arrays['format']} is unknown to this release")
            _check(arrays, settings | fitted)
            self.set_params(**{name: arrays[name].item() for name in settings})
            for name in fitted:
                setattr(self, f"{name}_", arrays[name])
            self.predict([_trial_clip()])  # shows whether the arrays fit the features
        except (ValueError, IndexError, ArithmeticError) as error:
            raise ApplianceError(
                f"the model's clip classifier cannot be used ({error}); copy or train it again"
            ) from None
        return self


def at_most(count: int, targets: Ints) -> Ints:
    """Up to `count` rows in their order, drawn from each class in turn so that rare ones stay."""
    turn = np.zeros(len(targets))
    rng = np.random.default_rng(0)
    for target, size in enumerate(np.bincount(targets)):
        turn[targets == target] = rng.permutation(size)
    return np.sort(np.argsort(turn, kind="stable")[:count])


def _with_samples(clips: Sequence[Clip]) -> Sequence[Clip]:
    if not all(isinstance(clip, Clip) for clip in clips):
        raise ApplianceError("the samples must be clips; appliance.make_clip makes one of an array")
    if not all(len(clip.track) for clip in clips):
        raise ApplianceError("nobody is tracked in a labelled span; move or remove that label")
    return clips


def _check(arrays: Mapping[str, NDArray[Any]], layouts: Mapping[str, str]) -> None:
    lengths: dict[str, int] = {}
    for name, layout in layouts.items():
        array, kind, axes = arrays.get(name), layout[0], layout[1:]
        if not isinstance(array, np.ndarray) or array.dtype.kind != kind or array.ndim != len(axes):
            raise ValueError(f'"{name}" is missing or of the wrong kind')
        if array.shape != tuple(map(lengths.setdefault, axes, array.shape)):
            raise ValueError(f'"{name}" has the wrong shape')
        if kind == "f" and not np.isfinite(array).all():
            raise ValueError(f'"{name}" is not finite')


def _trial_clip() -> Clip:
    joints = np.random.default_rng(0).random((4, JOINT_COUNT, 3), np.float32)
    return Clip(Track(0, np.arange(4) / 15, joints, np.tile(ALL_TRACKED, (4, 1))))
