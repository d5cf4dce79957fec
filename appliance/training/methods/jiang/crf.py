"""Section 4: a linear-chain CRF for each action, trained by CRFsuite and kept as two tables.

Each posture is in one of two states: this action, or any other.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Flags, Floats, Ints

PHASES = 3  # each part of a clip has weights of its own, which is how order counts
_STATES = ("action", "other")
_COMPONENTS = 32
# CRFsuite penalises all weights alike, so the smaller a feature, the less it is relied on.
_FEATURE_SIZE, _WORD_SIZE = 0.4, 0.2
_SETTINGS = {
    "c2": 0.5,
    "max_iterations": 40,
    "feature.minfreq": -1e9,  # the default drops features whose values sum to less than zero
    "feature.possible_states": True,
    "feature.possible_transitions": True,
}


def train(sentences: Sequence[Ints], members: Flags, contexts: Floats) -> tuple[Floats, Floats]:
    """(16, 17): for each action, scores of (phases, words, 2) and of (2, 2) steps.

    `members` flags each action's sentences, and `contexts` has a row for each word.
    """
    try:
        import pycrfsuite
    except ImportError:
        raise ApplianceError(
            'the method "jiang" trains with CRFsuite; run `pip install ".[papers]"`'
        ) from None

    items = _observations(contexts)
    observed = [pycrfsuite.ItemSequence(items[_phases(len(words)), words]) for words in sentences]
    emissions, transitions = [], []
    for positive in members:
        trainer = pycrfsuite.Trainer("lbfgs", _SETTINGS, verbose=False)
        for sequence, is_action in zip(observed, positive, strict=True):
            trainer.append(sequence, [_STATES[not is_action]] * len(sequence))
        with TemporaryDirectory() as folder:
            path = str(Path(folder) / "crf")
            trainer.train(path)
            with pycrfsuite.Tagger().open(path) as tagger:
                model = tagger.info()
        weight = model.state_features.get
        emissions += [
            sum(value * weight((name, state), 0.0) for name, value in item.items())
            for item in items.flat
            for state in _STATES
        ]
        transitions.append([[model.transitions.get((a, b), 0.0) for b in _STATES] for a in _STATES])
    return np.reshape(emissions, (len(members), *items.shape, len(_STATES))), np.array(transitions)


def log_likelihoods(words: Ints, emissions: Floats, transitions: Floats) -> Floats:
    """(15): ln p(every posture is the action), with Z by the forward recursion.

    The tables have a row for each action, and so may one clip's words.
    """
    actions = np.arange(len(emissions))[:, None]
    steps = emissions[actions, _phases(words.shape[-1]), words].swapaxes(0, 1)
    forward = steps[0]
    for step in steps[1:]:
        forward = np.logaddexp.reduce(forward[:, :, None] + transitions, axis=1) + step
    path = steps[..., 0].sum(axis=0) + (len(steps) - 1) * transitions[:, 0, 0]
    likelihoods: Floats = path - np.logaddexp.reduce(forward, axis=1)
    return likelihoods


def _phases(length: int) -> Ints:
    return PHASES * np.arange(length) // length


def _observations(contexts: Floats) -> NDArray[Any]:
    """(phases, words) of features by name: the word itself, and what its exemplar looks like."""
    components = (_FEATURE_SIZE * _components(contexts)).tolist()
    return np.array(
        [
            [
                {str(word): _WORD_SIZE} | {f"{phase} {axis}": it for axis, it in enumerate(values)}
                for word, values in enumerate(components)
            ]
            for phase in range(PHASES)
        ]
    )


def _components(contexts: Floats) -> Floats:
    """Each word's skeleton contexts on the vocabulary's leading axes, and a constant."""
    centred = contexts - contexts.mean(axis=0)
    variances, vectors = np.linalg.eigh(centred @ centred.T)
    kept = np.flatnonzero(variances > 1e-4)[-_COMPONENTS:]
    components = vectors[:, kept] * np.sqrt(variances[kept] * len(contexts) / variances.sum())
    return np.column_stack([components, np.ones(len(contexts))])
