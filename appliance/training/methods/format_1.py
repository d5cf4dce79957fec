"""Names clips with the classifiers in models of release 0.1, just as that release did.

Their weights suit other features than today's, so they cannot be converted without the clips.
"""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from appliance.core.skeleton import Flags, Floats, Ints, Track
from appliance.training.data.clip import Clip
from appliance.training.methods import motion
from appliance.training.methods.base import ClipClassifier
from appliance.training.methods.default import DefaultClassifier, upper
from appliance.training.methods.jiang import JiangClassifier, affinity
from appliance.training.methods.jiang.contexts import Votes
from appliance.training.methods.jiang.postures import repaired
from appliance.training.methods.jiang.vocabulary import TURNS

_CLOCK = (motion.COSINES[:3] * [[1], [2], [2]]).astype(np.float32)
_FAINT, _POSTURE_DROPPED = 0.1, 0.4
_POSTURES = 18


class _Default(DefaultClassifier):
    """Matrix logarithms, of the clip and of its mirror image."""

    FORMAT = 1

    def _features(self, clips: Sequence[Clip]) -> Floats:
        samples = motion.with_mirror_images(motion.sampled([clip.track for clip in clips]))
        moments = []
        for group, centre, axes in self._with_axes(motion.channel_groups(samples, motion.SMOOTH)):
            offsets = group - centre[:, None]
            offsets -= _POSTURE_DROPPED * offsets.mean(axis=-1, keepdims=True)
            clock = np.broadcast_to(_CLOCK, (len(group), *_CLOCK.shape))
            rows = np.concatenate([axes @ offsets, clock], axis=1) / motion.SAMPLES**0.5
            variances, modes = np.linalg.eigh(rows.mT @ rows)
            variances = np.maximum(variances, 1e-6)
            roots = rows @ modes * np.sqrt(np.log1p(variances / _FAINT) / variances)[:, None]
            moments.append(upper(roots @ roots.mT))
        own, mirror_image = np.split(np.stack(moments, axis=1), 2)
        return own + self.mirror * mirror_image


class _Jiang(JiangClassifier):
    """A fixed number of postures, matched by the square roots of their counts."""

    FORMAT = 1
    FITTED: ClassVar = {
        "joints": "bcj",
        "columns": "ih",
        "exemplars": "fwh",
        "emissions": "fcpws",
        "transitions": "fcss",
    }
    columns_: Ints

    def _sequence(self, track: Track) -> Floats:
        return repaired(track, np.linspace(track.t[0], track.t[-1], _POSTURES))

    def _sentences(self, sequences: Sequence[Floats], informative: Flags) -> list[Ints]:
        return [self._words(postures) for postures in sequences]

    def _words(self, postures: Floats) -> Ints:
        """(actions, postures): the clip as seen through each action's joints."""
        votes = Votes.cast(np.concatenate(postures @ TURNS[:, None]))
        counts = np.vstack(
            [votes.histograms(it)[:, self.columns_].toarray() for it in self.joints_]
        )
        similarity = affinity.similarities(np.sqrt(counts), self.exemplars_)
        by_turn = similarity.reshape(len(self.joints_), len(TURNS), len(postures), -1)
        words: Ints = by_turn.max(axis=1).argmax(axis=-1)
        return words


READERS: dict[str, type[ClipClassifier]] = {"default": _Default, "jiang": _Jiang}
