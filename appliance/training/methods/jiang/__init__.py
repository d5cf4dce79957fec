"""Jiang, Kong, Bebis and Huo (2015): skeleton contexts of informative joints, and CRFs.

Numbers in brackets are the paper's equations. docs/jiang.md lists what we had to choose.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from appliance.core.skeleton import Flags, Floats, Ints
from appliance.training.methods.base import Clip, ClipClassifier
from appliance.training.methods.jiang import crf, postures, vocabulary

POSTURES = 18  # a clip, whatever its length and frame rate
ACTIVE_SHARE = 0.99
_RULED_OUT = -1e6  # below any log likelihood


def posture_sequences(clips: Sequence[Clip]) -> Floats:
    """(clips, POSTURES, 20, 3), evenly spread over each clip."""
    tracks = (clip.track for clip in clips)
    return np.array([postures.repaired(k, np.linspace(k.t[0], k.t[-1], POSTURES)) for k in tracks])


class JiangClassifier(ClipClassifier):
    """Without `informative`, all joints count. `gamma` is the paper's cross-class penalty."""

    MAX_CLIPS = 2000  # every posture is compared with every other
    FITTED: ClassVar = {
        "joints": "bcj",
        "columns": "ih",
        "exemplars": "fwh",
        "emissions": "fcpws",
        "transitions": "fcss",
    }

    def __init__(self, informative: bool = True, gamma: float = 0.99) -> None:
        self.informative = informative
        self.gamma = gamma

    def _fit(self, clips: Sequence[Clip], targets: Ints) -> None:
        sequences = posture_sequences(clips)
        members = np.arange(len(self.classes_))[:, None] == targets
        entropy = members @ postures.entropies(sequences)
        self.joints_ = self._leading(entropy, postures.INFORMATIVE_SHARE)
        classes = targets.repeat(POSTURES)
        self.columns_, self.exemplars_ = vocabulary.learn(
            np.concatenate(sequences), self.joints_[classes], classes, self.gamma
        )
        models = [
            crf.train(sentences, positive, self.exemplars_)
            for sentences, positive in zip(self._sentences(sequences), members, strict=True)
        ]
        self.emissions_, self.transitions_ = map(np.array, zip(*models, strict=True))

    def _scores(self, clips: Sequence[Clip]) -> Floats:
        sequences = posture_sequences(clips)
        models = zip(self._sentences(sequences), self.emissions_, self.transitions_, strict=True)
        likelihoods = np.column_stack([crf.log_likelihood(*model) for model in models])
        active = self._leading(postures.entropies(sequences), ACTIVE_SHARE)
        return likelihoods + _RULED_OUT * ~postures.candidates(self.joints_, active)

    def _leading(self, entropy: Floats, share: float) -> Flags:
        return postures.leading(entropy, share) if self.informative else np.ones_like(entropy, bool)

    def _sentences(self, sequences: Floats) -> Ints:
        """(actions, clips, POSTURES): every clip in words, seen through each action's joints."""
        found = vocabulary.words(
            np.concatenate(sequences), self.joints_, self.columns_, self.exemplars_
        )
        return found.reshape(len(found), -1, POSTURES)
