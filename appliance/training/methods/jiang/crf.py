"""Section 4: a linear-chain CRF for one action, trained by CRFsuite and kept as two tables.

Each posture is in one of two states: this action, or any other.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Flags, Floats, Ints

PHASES = 3  # each part of a clip has weights of its own, which is how order counts
_STATES = ("action", "other")
_COMPONENTS = 32
# CRFsuite penalises all weights alike. Small features and a small penalty leave the transitions
# nearly free, so that the chain judges a clip as a whole and not posture by posture.
_FEATURE_SIZE = 0.1
_SETTINGS = {
    "c2": 0.003,
    "max_iterations": 100,
    "feature.minfreq": -1e9,  # the default drops features whose values sum to less than zero
    "feature.possible_states": True,
    "feature.possible_transitions": True,
}


def train(sentences: Ints, positive: Flags, exemplars: Floats) -> tuple[Floats, Floats]:
    """(16, 17): from (clips, time) words, scores of (phases, words, 2) and of (2, 2) steps."""
    try:
        import pycrfsuite
    except ImportError:
        raise ApplianceError(
            'the method "jiang" trains with CRFsuite; run `pip install ".[papers]"`'
        ) from None

    features = _FEATURE_SIZE * _components(exemplars, np.unique(sentences))
    names = [[f"{phase} {axis}" for axis in range(features.shape[1])] for phase in range(PHASES)]
    items = [[dict(zip(row, word, strict=True)) for word in features.tolist()] for row in names]
    phases = _phases(sentences).tolist()
    trainer = pycrfsuite.Trainer("lbfgs", _SETTINGS, verbose=False)
    for sentence, is_action in zip(sentences.tolist(), positive, strict=True):
        observed = [items[phase][word] for phase, word in zip(phases, sentence, strict=True)]
        trainer.append(observed, [_STATES[not is_action]] * len(observed))
    with TemporaryDirectory() as folder:
        path = str(Path(folder) / "crf")
        trainer.train(path)
        with pycrfsuite.Tagger().open(path) as tagger:
            model = tagger.info()
    weights = [
        [[model.state_features.get((name, state), 0.0) for state in _STATES] for name in row]
        for row in names
    ]
    transitions = [[model.transitions.get((a, b), 0.0) for b in _STATES] for a in _STATES]
    return features @ np.array(weights), np.array(transitions)


def log_likelihood(sentences: Ints, emissions: Floats, transitions: Floats) -> Floats:
    """(15): for each clip, ln p(every posture is the action), with Z by the forward recursion."""
    steps = emissions[_phases(sentences), sentences].swapaxes(0, 1)
    forward = steps[0]
    for step in steps[1:]:
        forward = np.logaddexp.reduce(forward[:, :, None] + transitions, axis=1) + step
    path = steps[..., 0].sum(axis=0) + (len(steps) - 1) * transitions[0, 0]
    likelihood: Floats = path - np.logaddexp.reduce(forward, axis=1)
    return likelihood


def _phases(sentences: Ints) -> Ints:
    phases: Ints = PHASES * np.arange(sentences.shape[1]) // sentences.shape[1]
    return phases


def _components(exemplars: Floats, used: Ints) -> Floats:
    """Each word's skeleton contexts on the leading axes of the words in use, and a constant."""
    centred = exemplars - exemplars[used].mean(axis=0)
    gram = centred @ centred[used].T
    variances, vectors = np.linalg.eigh(gram[used])
    kept = np.flatnonzero(variances > 1e-4)[-_COMPONENTS:]
    components = gram @ vectors[:, kept] / np.sqrt(variances[kept] * variances.sum() / len(used))
    return np.column_stack([components, np.ones(len(exemplars))])
