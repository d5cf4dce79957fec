"""Windows that stand in for people making a model's gestures, since it keeps no recordings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from appliance.core.skeleton import Floats
from appliance.recognition.model import Model
from appliance.recognition.svm import squared_distances
from appliance.simulation import figure
from appliance.training.data import synthetic
from appliance.training.data.datasets import Take
from appliance.training.fit.examples import Examples

_WINDOWS_A_TAKE = 40
_STYLES = 24  # groups of the figure's windows, from whose means the variation is measured


class VariedWindows(NamedTuple):
    named: Floats  # end on one of the movements named
    clear: Floats  # of any
    between: Floats


def varied_windows(
    model: Model, takes: Sequence[Take], names: Sequence[str], count: int, rng: np.random.Generator
) -> VariedWindows:
    batch = Examples(takes, names, mirrored_share=0.3).draw(count, rng)
    mapped, named = model.feature_map(batch.features), batch.kinds < len(names)
    close = batch.excused.any(axis=1)
    return VariedWindows(mapped[named], mapped[~named & ~close], mapped[~named & close])


def stand_ins(model: Model, gesture: str, count: int, rng: np.random.Generator) -> Floats:
    """The means that the model keeps of real people, varied as our figure's tries vary."""
    names = [gesture] if gesture in figure.GESTURES else figure.GESTURES
    takes = synthetic.performed(names, 1 + count // _WINDOWS_A_TAKE // len(names), rng)
    acted = varied_windows(model, takes, names, count, rng).named
    styles = squared_distances(acted, acted[: min(_STYLES, 1 + len(acted) // 10)]).argmin(axis=1)
    variation = acted.copy()
    for style in np.unique(styles):
        variation[styles == style] -= acted[styles == style].mean(axis=0)
    means = (
        model.taught[gesture].svm.centres if gesture in model.taught else model.clusters.of(gesture)
    )
    if not len(means):
        return acted
    varied = np.maximum(rng.choice(means, count) + rng.choice(variation, count), 0)
    return np.concatenate([means, varied, acted[: count // 3 if names == [gesture] else 0]])
