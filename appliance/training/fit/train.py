"""A whole model from users' recordings."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.core.errors import ApplianceError
from appliance.core.names import NO_GESTURE, check_gesture_name
from appliance.recognition.model import Model
from appliance.recordings.file import Recording
from appliance.training.data import synthetic
from appliance.training.data.clip import Clip
from appliance.training.data.datasets import Take
from appliance.training.data.progress import Progress, quietly
from appliance.training.data.takes import Spellings, clips_in, takes_in
from appliance.training.fit.cuts import live_cuts
from appliance.training.fit.examples import Diet, Examples
from appliance.training.fit.fitting import fit_detector
from appliance.training.methods import estimator
from appliance.training.methods.naming import with_namer

MAX_GESTURES = 200  # the largest public collections have 120
_LEAST_ROUNDS, _LABELS_A_ROUND, _MOST_ROUNDS = 6, 200, 18
# Either hand counts, but where two labels are each other's mirror image, what was recorded wins.
_MIRRORED_SHARE = 0.2
# The time between a user's gestures is real, and all the office life is the figure's.
# Among few recordings, a mistake is mostly a gesture's own edge: dwelling on it costs recall.
_DIET = Diet((0.36, 0.3, 0.1, 0.24), (2, 2, 1, 10), untimely_cost=3, garbled_share=0, dwells=False)


def train(
    recordings: Iterable[Recording],
    method: str = "default",
    progress: Progress = quietly,
    seed: int = 0,
) -> Model:
    """Every label is a gesture. Unlabelled time, "none" and the figure's office life are not."""
    takes, clips = _read(recordings)
    gestures = _gestures_among(clips)
    rounds = min(_LEAST_ROUNDS + len(clips) // _LABELS_A_ROUND, _MOST_ROUNDS)
    # One gesture needs no naming, unless a paper's method was asked for, which then says why not.
    named = method != "default" or len(gestures) > 1
    (classifier,) = (
        fit_clips(it, clips) if named else {} for it in progress([method], "Naming clips")
    )
    rng = np.random.default_rng(seed)
    for_namer = ([], []) if method == "default" else ([*takes], [*clips])
    takes += synthetic.office_life(6, rng, progress)
    examples = Examples(takes, gestures, _MIRRORED_SHARE, diet=_DIET, progress=progress)
    takes.clear()  # hours of tracks, which the examples no longer need
    clips.clear()
    if unseen := examples.unseen():
        raise ApplianceError(
            f"every span labelled {', '.join(unseen)} is too short, or lies under another label; "
            "label the whole movement, once"
        )
    model = fit_detector(examples, rounds, rng, progress)
    model = replace(model, clip_classifier=classifier)
    return model if method == "default" else named_by(method, model, *for_namer, progress)


def named_by(
    method: str,
    detector: Model,
    takes: list[Take],
    clips: list[tuple[str, Clip]],
    progress: Progress = quietly,
) -> Model:
    """Whole clips stand in for a gesture that the detector never finds."""
    cuts = [*live_cuts(detector, progress(takes, "Cutting as the daemon does"))]
    found = {name for name, _ in cuts}
    cuts += [(name, Clip(clip.track)) for name, clip in clips if name not in found]
    return with_namer(replace(detector, method=method, live_classifier=fit_clips(method, cuts)))


def fit_clips(method: str, clips: list[tuple[str, Clip]]) -> dict[str, NDArray[Any]]:
    names, movements = zip(*clips, strict=True)
    return estimator(method).fit(list(movements), list(names)).to_arrays()


def _read(recordings: Iterable[Recording]) -> tuple[list[Take], list[tuple[str, Clip]]]:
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
    return takes, clips


def _gestures_among(clips: list[tuple[str, Clip]]) -> list[str]:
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
    return gestures
