"""Other classifiers behind the same windows, detector and scorer, at equal false triggers."""

import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier
from scipy.special import logit
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import StandardScaler

from appliance.core.skeleton import Floats
from appliance.recognition.detector import Criteria
from appliance.recognition.features import describe
from appliance.recognition.limbs import VECTOR_COUNT
from appliance.recognition.recognizer import criteria_for
from appliance.training.data import corpus
from appliance.training.fit import shipped
from appliance.training.fit.examples import Examples
from appliance.training.fit.fitting import ROUND, fit_planes
from benchmarks._models import public_takes, takes_without
from benchmarks._streams import Tally, Watched, tally
from benchmarks._tables import print_table, share

Margins = Callable[[Floats], Floats]  # from windows of limbs

_COUNT = len(corpus.GESTURES)
_ROCKET_WINDOWS = 20_000  # of 10,000 features each: about what a ridge fit can hold in 4 GB
_FALSE_TRIGGERS = (2, 10)


def main() -> None:
    warnings.filterwarnings("ignore", module="aeon")  # of limbs at rest, which do not vary
    rng = np.random.default_rng(0)
    examples = shipped.shipped_examples(takes_without(fold=0), rng)
    networks = shipped.fit_networks(examples, rng)
    model = shipped.fit_on(examples, networks, rng)

    def own_answer(limbs: Floats) -> Floats:
        # Log-odds, brought to about the scale of an SVM's margins.
        chances = np.mean([network.chances(describe(limbs)) for network in networks], axis=0)
        odds: Floats = logit(chances[:, :_COUNT].clip(max=1 - 1e-6))
        return odds / 4 - shipped.CAUTION

    peers: dict[str, Callable[[], Margins]] = {
        "SVM on learned features (ours)": lambda: (
            lambda it: model.margins(model.feature_map(describe(it)))
        ),
        "the networks' own answer": lambda: own_answer,
        "plain SVM on the pooled features": lambda: _plain_svm(examples, rng),
        "MiniRocket": lambda: _minirocket(examples, rng),
    }
    header = ["", "false triggers an hour", "recall %", "mean recall %", "near misses that fire %"]
    rows = (
        [name, it.everyday, share(it.score.hits.total(), it.score.labels.total()),
         f"{100 * (it.score.mean_recall or 0):.1f}", share(it.fired, it.near_misses)]
        for name, fit in peers.items()
        for it in _at_equal_false_triggers(fit(), criteria_for(model))
    )  # fmt: skip
    print_table("People left out", header, rows)


def _plain_svm(examples: Examples, rng: np.random.Generator) -> Margins:
    batch = examples.draw(3 * ROUND, rng)
    scaler = StandardScaler().fit(batch.features)
    svm = fit_planes(examples, replace(batch, features=scaler.transform(batch.features)))
    return lambda limbs: svm(scaler.transform(describe(limbs))) - shipped.CAUTION


def _minirocket(examples: Examples, rng: np.random.Generator) -> Margins:
    def as_series(limbs: Floats) -> Floats:
        return limbs.reshape(len(limbs), VECTOR_COUNT * 3, -1)

    batch = examples.draw(_ROCKET_WINDOWS, rng, as_series)
    clear = (batch.kinds < _COUNT) | ~batch.excused.any(axis=1)
    peer = MiniRocketClassifier(estimator=RidgeClassifier(alpha=1e3), random_state=0)
    peer.fit(batch.features[clear], np.minimum(batch.kinds, _COUNT)[clear])
    return lambda it: peer.pipeline_.decision_function(as_series(it))[:, :_COUNT] - shipped.CAUTION


def _at_equal_false_triggers(margins: Margins, criteria: Criteria) -> list[Tally]:
    """At the lowest thresholds that keep to each count."""
    watched = [Watched(take, margins) for take in public_takes() if corpus.fold(take) == 0]
    everyday = [w for w in watched if any(corpus.is_everyday(w.take, it) for it in w.take.labels)]

    def at(level: float, among: list[Watched]) -> Tally:
        moved = replace(criteria, thresholds=[level] * _COUNT)
        return tally((it.take, it.events(np.asarray, corpus.GESTURES, moved)) for it in among)

    results = []
    for most in _FALSE_TRIGGERS:
        low, high = -0.8, 2.4
        while high - low > 0.01:
            middle = (low + high) / 2
            quiet = at(middle, everyday).score.false_triggers <= most
            low, high = (low, middle) if quiet else (middle, high)
        results.append(at(high, watched))
    return results
