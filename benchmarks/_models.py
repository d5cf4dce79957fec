"""The shipped model's recipe, fitted with some people or some collections left out."""

from functools import cache

from appliance.recognition.model import Model, load_model, save_model
from appliance.training.data import corpus
from appliance.training.data.datasets import Take
from appliance.training.fit.shipped import fit_shipped
from benchmarks import CACHE, DATA


@cache
def _all_takes() -> list[Take]:
    return [take for source in corpus.SOURCES for take in corpus.load_corpus(DATA, source)]


def public_takes() -> list[Take]:
    """Those that may be scored."""
    return [take for take in _all_takes() if take.source != corpus.NEVER_SCORED]


def takes_without(fold: int | None = None, source: str = "") -> list[Take]:
    """Those to fit to. `source` may join several collections with "+"."""
    return [
        take
        for take in _all_takes()
        if take.source not in source.split("+")
        if corpus.fold(take) != fold or take.source == corpus.NEVER_SCORED
    ]


def model_without(fold: int | None = None, source: str = "") -> Model:
    """Fitted once, and then kept in the cache folder: delete that after changing the recipe."""
    left_out = [f"fold{fold}"] * (fold is not None) + [source] * bool(source)
    path = CACHE / f"without-{'-'.join(left_out)}.joblib"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        save_model(fit_shipped(takes_without(fold, source)), path)
    return load_model(path)
