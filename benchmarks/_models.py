"""The shipped model's recipe, fitted with some people or some collection left out."""

from functools import cache

from appliance.recognition.model import Model, load_model, save_model
from appliance.training.data import corpus
from appliance.training.data.datasets import Take
from appliance.training.fit.shipped import fit_shipped
from benchmarks import CACHE, DATA


@cache
def public_takes() -> list[Take]:
    return [take for source in corpus.SOURCES for take in corpus.load_corpus(DATA, source)]


def model_without(fold: int | tuple[int, ...] = (), source: str = "") -> Model:
    """Fitted once, and then kept in the cache folder: delete that after changing the recipe."""
    folds = (fold,) if isinstance(fold, int) else fold
    path = CACHE / "-".join(["without", *map(str, folds), f"{source or 'people'}.joblib"])
    if not path.exists():
        takes = [t for t in public_takes() if corpus.fold(t) not in folds and t.source != source]
        save_model(fit_shipped(takes), path)
    return load_model(path)
