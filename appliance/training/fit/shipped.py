"""The shipped model's recipe. `python -m appliance.training.fit.shipped FOLDER` rebuilds it."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.names import POINT, RAISE_HAND
from appliance.core.resources import SHIPPED_MODEL
from appliance.recognition.model import Model, save_model
from appliance.simulation.views import Viewpoint, seen_from
from appliance.training.data import corpus, synthetic
from appliance.training.data.clip import Clip
from appliance.training.data.datasets import Take
from appliance.training.data.takes import span
from appliance.training.fit.examples import Examples, LabelFacts
from appliance.training.fit.fitting import fit_network, fit_svms
from appliance.training.fit.perceptron import Perceptron, side_by_side
from appliance.training.fit.train import fit_clips

# The end-to-end tests play these people, so that they are strangers to the model.
LEFT_OUT = {("utd_mhad", "8"), ("msraction3d", "10"), ("precog", "12")}
_NETWORKS, _ROUNDS = 2, 22  # each is fooled by other movements, so together they are quieter
# How far each margin is lowered: some gestures lie much nearer to everyday movement than others.
_CAUTION = {
    "wave": -0.35, "two_hand_wave": -0.35, "punch": -0.25, "side_punch": 0, "kick": 0.05,
    "side_kick": 0.5, "bend": -0.2, "clap": 0.25, "throw": -0.2, "jog": -0.15,
    "swipe_left": -0.35, "swipe_right": -0.35, "circle": -0.2, "raise_arms": 0.15,
    RAISE_HAND: -0.35,
}  # fmt: skip
CAUTION = np.array([_CAUTION[name] for name in corpus.GESTURES], np.float32)
# Windows. Only their staying up tells raised hands from the start of a wave or a throw.
_PATIENCE = dict.fromkeys(corpus.GESTURES, 2) | {"raise_arms": 3, RAISE_HAND: 5}
_STROKES = ("punch", "side_punch", "swipe_left", "swipe_right")
_NOT_WITH_BOTH = (*_STROKES, "throw", "circle")
_FEATURES_KEPT = 768  # by each network, so that two cost a step little more than one
_SIDE_VIEWS = 0.2  # of the takes, which get the errors of a camera that is off to one side


def fit_shipped(public: Sequence[Take]) -> Model:
    """The live detector, from takes under the corpus's labels."""
    rng = np.random.default_rng(0)
    examples = shipped_examples(public, rng)
    return fit_on(examples, fit_networks(examples, rng), rng)


def fit_networks(examples: Examples, rng: np.random.Generator) -> list[Perceptron]:
    return [fit_network(examples, _ROUNDS, rng, kept=_FEATURES_KEPT) for _ in range(_NETWORKS)]


def fit_on(examples: Examples, networks: list[Perceptron], rng: np.random.Generator) -> Model:
    model = fit_svms(examples, side_by_side(networks), rng)
    svm = replace(model.svm, bias=model.svm.bias - CAUTION)
    return replace(model, svm=svm, patience=_PATIENCE)


def shipped_examples(public: Sequence[Take], rng: np.random.Generator) -> Examples:
    takes = [
        *public,
        *synthetic.performed(corpus.GESTURES, 220, rng),
        *synthetic.performed([RAISE_HAND], 400, rng),  # for the many ways of lowering it
        *synthetic.office_life(30, rng),
    ]
    takes = [_from_the_side(take, rng) if rng.random() < _SIDE_VIEWS else take for take in takes]
    # Pointing is no near miss: it is done all day, and at devices.
    near_misses = corpus.near_misses(takes) - {POINT}
    facts = LabelFacts(near_misses, corpus.LOOKALIKES, _NOT_WITH_BOTH, _STROKES)
    return Examples(takes, corpus.GESTURES, mirrored_share=0.5, facts=facts)


def _from_the_side(take: Take, rng: np.random.Generator) -> Take:
    viewpoint = Viewpoint("side", rng.uniform(-50, 50), errors=rng.uniform(0.4, 1))
    return replace(take, track=seen_from(take.track, viewpoint, rng))


def _with_clip_classifier(model: Model, takes: Iterable[Take]) -> Model:
    clips = [
        (label.label, Clip(track))
        for take in takes
        for label in take.labels
        if label.label in model.gestures and take.source != corpus.NEVER_SCORED
        if (track := take.track.between(*span(label)))
    ]
    return replace(model, clip_classifier=fit_clips("default", clips))


def rebuild(folder: Path) -> None:
    takes = [
        take
        for source in corpus.SOURCES
        for take in corpus.load_corpus(folder, source)
        if (take.source, take.subject) not in LEFT_OUT
    ]
    save_model(_with_clip_classifier(fit_shipped(takes), takes), SHIPPED_MODEL)
    print(f"Saved {SHIPPED_MODEL} ({SHIPPED_MODEL.stat().st_size / 1e6:.1f} MB)")


if __name__ == "__main__":
    try:
        rebuild(Path(sys.argv[1]))
    except ApplianceError as error:
        sys.exit(f"Error: {error}")
