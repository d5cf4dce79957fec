"""Classifiers of clips that are already cut: our default, and the two papers' methods."""

import importlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.recognition.model import METHODS
from appliance.training.methods.base import ClipClassifier

__all__ = ["METHODS", "ClipClassifier", "estimator", "restore"]


def estimator(method: str) -> ClipClassifier:
    """An unfitted classifier with the method's usual settings."""
    if method not in METHODS:
        raise ApplianceError(f'the method "{method}" is unknown; use one of {", ".join(METHODS)}')
    module = importlib.import_module(f"{__name__}.{method}")
    classifier: ClipClassifier = getattr(module, f"{method.title()}Classifier")()
    return classifier


def restore(method: str, arrays: Mapping[str, np.ndarray[Any, Any]]) -> ClipClassifier:
    """The fitted classifier whose `to_arrays()` gave these."""
    classifier = estimator(method)
    if classifier.FORMAT > 1 and np.array_equal(arrays.get("format", 0), 1):
        from appliance.training.methods.format_1 import READERS

        classifier = READERS[method]()
    return classifier.from_arrays(arrays)
