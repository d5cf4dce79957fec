"""Jiang, Kong, Bebis and Huo (2015): skeleton contexts of informative joints, and CRFs.

Numbers in brackets are the paper's equations. docs/jiang.md lists what we had to choose.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar

import numpy as np

from appliance.core.skeleton import Flags, Floats, Ints, Track
from appliance.training.data.clip import Clip
from appliance.training.methods.base import ClipClassifier, at_most
from appliance.training.methods.jiang import crf, postures, vocabulary

MAX_POSTURES = 200  # of a longer clip, this many evenly spread are used
MAX_CLUSTERED = 10_000  # of more postures, a sample is: each is compared with every other
ACTIVE_SHARE = 0.99
_RULED_OUT = -1e6  # below any log likelihood


def posture_sequence(track: Track) -> Floats:
    """(frames, 20, 3)"""
    frames = np.linspace(0, len(track) - 1, min(len(track), MAX_POSTURES)).round().astype(int)
    return postures.repaired(track, track.t[frames])


class JiangClassifier(ClipClassifier):
    """Without `informative`, all joints count. `gamma` is the paper's cross-class penalty."""

    FORMAT = 2
    MAX_CLIPS = 2000  # every action's CRF is trained on all of them
    FITTED: ClassVar = {
        "joints": "bcj",
        "exemplars": "fwjx",
        "exemplar_joints": "bwj",
        "emissions": "fcpws",
        "transitions": "fcss",
    }

    def __init__(self, informative: bool = True, gamma: float = 0.99) -> None:
        self.informative = informative
        self.gamma = gamma

    def _fit(self, clips: Sequence[Clip], targets: Ints) -> None:
        sequences, entropy = self._observe(clips)
        members = np.arange(len(self.classes_))[:, None] == targets
        self.joints_ = self._leading(members @ entropy, postures.INFORMATIVE_SHARE)
        informative = self._informative(clips, entropy)

        clip_of = _clip_of_each_posture(sequences)
        rows = at_most(MAX_CLUSTERED, targets[clip_of])
        clustered, joints = np.concatenate(sequences)[rows], informative[clip_of[rows]]
        chosen, contexts = vocabulary.learn(clustered, joints, targets[clip_of[rows]], self.gamma)
        self.exemplars_, self.exemplar_joints_ = clustered[chosen], joints[chosen]
        self._vocabulary = vocabulary.Vocabulary(self.exemplars_, self.exemplar_joints_)

        sentences = self._sentences(sequences, informative)
        self.emissions_, self.transitions_ = crf.train(sentences, members, contexts)

    def _scores(self, clips: Sequence[Clip]) -> Floats:
        sequences, entropy = self._observe(clips)
        likelihoods = [
            crf.log_likelihoods(words, self.emissions_, self.transitions_)
            for words in self._sentences(sequences, self._informative(clips, entropy))
        ]
        candidates = postures.candidates(self.joints_, self._leading(entropy, ACTIVE_SHARE))
        return np.array(likelihoods) + _RULED_OUT * ~candidates

    def _observe(self, clips: Sequence[Clip]) -> tuple[list[Floats], Floats]:
        sequences = [self._sequence(clip.track) for clip in clips]
        return sequences, np.array([postures.entropies(each) for each in sequences])

    def _sequence(self, track: Track) -> Floats:
        return posture_sequence(track)

    def _informative(self, clips: Sequence[Clip], entropy: Floats) -> Flags:
        """Each clip's own joints describe it: those of its action would give its name away."""
        return self._leading(entropy, postures.INFORMATIVE_SHARE)

    def _leading(self, entropy: Floats, share: float) -> Flags:
        return postures.leading(entropy, share) if self.informative else np.ones_like(entropy, bool)

    def _sentences(self, sequences: Sequence[Floats], informative: Flags) -> list[Ints]:
        clip_of = _clip_of_each_posture(sequences)
        words = self._vocabulary.words(np.concatenate(sequences), informative[clip_of])
        return np.split(words, np.flatnonzero(np.diff(clip_of)) + 1)

    @cached_property
    def _vocabulary(self) -> vocabulary.Vocabulary:
        return vocabulary.Vocabulary(self.exemplars_, self.exemplar_joints_)


def _clip_of_each_posture(sequences: Sequence[Floats]) -> Ints:
    return np.arange(len(sequences)).repeat([len(each) for each in sequences])
