"""A whole model, from users' recordings or from the public collections."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.names import NO_GESTURE, check_gesture_name
from appliance.recognition.model import Model
from appliance.recordings.file import Recording
from appliance.simulation.views import Viewpoint, seen_from
from appliance.training.data import corpus, synthetic
from appliance.training.data.datasets import Take
from appliance.training.data.takes import (
    Spellings,
    clips_in,
    span,
    takes_in,
)
from appliance.training.fit.examples import Examples, LabelFacts
from appliance.training.fit.feature_map import Progress
from appliance.training.fit.fitting import FULL_ROUNDS, fit_detector, quietly
from appliance.training.methods import Clip, estimator
from appliance.training.methods.naming import with_namer

MAX_GESTURES = 200  # the largest public collections have 120
_LEAST_ROUNDS, _LABELS_A_ROUND = 6, 200
# Either hand counts, but where two labels are each other's mirror image, what was recorded wins.
_MIRRORED_SHARE = 0.2
# Trackers get legs wrong far more often than arms, so these need a wider margin.
_CAUTION = {"kick": 0.1, "side_kick": 0.1}
_SIDE_VIEWS = 0.2  # of the takes, which get the errors of a camera that is off to one side


def train(
    recordings: Iterable[Recording],
    method: str = "default",
    progress: Progress = quietly,
    seed: int = 0,
) -> Model:
    """Every label is a gesture. Unlabelled time, "none" and the figure's office life are not."""
    takes: list[Take] = []
    clips: list[tuple[str, Clip]] = []
    for recording in map(Spellings().tidied, recordings):
        found = takes_in(recording)
        takes += found
        clips += [
            (label.label, clip)
            for label, clip in clips_in(recording, found)
            if clip and label.label != NO_GESTURE
        ]
    gestures = sorted({name for name, _ in clips})
    if not gestures:
        raise ApplianceError(
            'no labelled movement was found; add lines such as {"label": "wave", "start": 1.0, '
            '"end": 2.4}, in seconds on the frames\' clock, or use `appliance teach`'
        )
    if len(gestures) > MAX_GESTURES:
        raise ApplianceError(
            f"there are {len(gestures)} different labels and the limit is {MAX_GESTURES}; give "
            "every repetition of a gesture the same label"
        )
    for name in gestures:
        check_gesture_name(name)
    # One gesture needs no naming, unless a paper's method was asked for, which then says why not.
    named = method != "default" or len(gestures) > 1
    classifier = _fit_clips(method, clips) if named else {}
    office = synthetic.office_life(8, np.random.default_rng(seed))
    examples = Examples([*takes, *office], gestures, _MIRRORED_SHARE)
    if unseen := examples.unseen():
        raise ApplianceError(
            f"every span labelled {', '.join(unseen)} is too short, or lies under another label; "
            "label the whole movement, once"
        )
    rounds = min(_LEAST_ROUNDS + len(clips) // _LABELS_A_ROUND, FULL_ROUNDS)
    model = fit_detector(examples, rounds, progress, seed)
    return with_namer(replace(model, method=method, clip_classifier=classifier))


def train_fourteen(public: Sequence[Take]) -> Model:
    """The shipped model's live detector, from takes under the corpus's labels."""
    model = fit_detector(examples_of_fourteen(public), FULL_ROUNDS)
    caution = np.array([_CAUTION.get(name, 0) for name in model.gestures], np.float32)
    return replace(model, svm=replace(model.svm, bias=model.svm.bias - caution))


def examples_of_fourteen(public: Sequence[Take]) -> Examples:
    rng = np.random.default_rng(0)
    takes = [
        *map(corpus.for_training, public),
        *synthetic.performed(corpus.GESTURES, 150, rng),
        *synthetic.office_life(30, rng),
    ]
    takes = [_from_the_side(take, rng) if rng.random() < _SIDE_VIEWS else take for take in takes]
    facts = LabelFacts(corpus.near_misses(takes), corpus.LOOKALIKES, corpus.ONE_HANDED)
    return Examples(takes, corpus.GESTURES, mirrored_share=0.5, facts=facts)


def with_clip_classifier(model: Model, takes: Iterable[Take]) -> Model:
    clips = [
        (label.label, Clip(track))
        for take in takes
        for label in take.labels
        if label.label in model.gestures and (track := take.track.between(*span(label)))
    ]
    return replace(model, clip_classifier=_fit_clips("default", clips))


def _from_the_side(take: Take, rng: np.random.Generator) -> Take:
    viewpoint = Viewpoint("side", rng.uniform(-50, 50), errors=rng.uniform(0.4, 1))
    return replace(take, track=seen_from(take.track, viewpoint, rng))


def _fit_clips(method: str, clips: list[tuple[str, Clip]]) -> dict[str, np.ndarray]:
    names, movements = zip(*clips, strict=True)
    return estimator(method).fit(list(movements), list(names)).to_arrays()
