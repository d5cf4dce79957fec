"""What the depth tracker's benchmarks share: who is scored, and a cache."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, wraps
from hashlib import sha256

import joblib

from appliance.core.resources import SHIPPED_MODEL
from appliance.recognition.model import Model, load_model
from appliance.simulation.rendering.bodies import SCORING_SHAPES, TRAINING_SHAPES
from appliance.training.data.corpus import load_corpus
from appliance.training.data.datasets import Take
from appliance.training.depth.real import SCORING_SUBJECTS, TRAINING_SUBJECTS
from appliance.vision.depth.network import WEIGHTS
from benchmarks import CACHE, DATA, ROOT

ARM_GESTURES = ("swipe_left", "wave", "clap", "swipe_right", "throw", "circle", "punch")


@dataclass(frozen=True)
class Split:
    subjects: tuple[str, ...]  # of UTD-MHAD
    shapes: range
    seed: int


SCORING = Split((*SCORING_SUBJECTS, "7", "8"), SCORING_SHAPES, 1000)
TUNING = Split(TRAINING_SUBJECTS, TRAINING_SHAPES, 2000)  # for choosing settings


@cache
def takes_of(split: Split) -> list[Take]:
    return [take for take in load_corpus(DATA, "utd_mhad") if take.subject in split.subjects]


@cache
def shipped_model() -> Model:
    return load_model(SHIPPED_MODEL)


def cached(function: Callable) -> Callable:
    """Keeps its results until the tracker, the renderer or these benchmarks change."""

    @wraps(function)
    def kept(*arguments):
        path = CACHE / "depth" / joblib.hash((function.__name__, arguments, _digest()))
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(function(*arguments)))
        return pickle.loads(path.read_bytes())

    return kept


@cache
def _digest() -> str:
    patterns = ["appliance/vision/depth/*.py", "appliance/simulation/rendering/*.py"]
    patterns += ["tests/support/depth_*.py", "benchmarks/depth*.py"]
    sources = [WEIGHTS, *sorted(path for pattern in patterns for path in ROOT.glob(pattern))]
    return sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
