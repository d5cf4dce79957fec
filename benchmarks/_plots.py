"""The pictures on the two papers' pages."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay

from benchmarks import CACHE
from benchmarks._clips import Outcome


def save(figure: Figure, name: str) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    figure.savefig(CACHE / name, dpi=70)
    print(f"\nDrawn: build/benchmarks/{name}")


def draw_confusions(outcomes: Mapping[str, Outcome], name: str) -> None:
    """Three to a row. Each row of a matrix is a true action, in percent."""
    rows = -(-len(outcomes) // 3)
    figure = Figure((17, 5.5 * rows), layout="constrained")
    for number, (title, result) in enumerate(outcomes.items(), 1):
        axes = figure.add_subplot(rows, 3, number, title=title)
        classes: Sequence[str] = np.unique(result.labels).tolist()
        shares = [
            [(result.names[result.labels == a] == b).mean() for b in classes] for a in classes
        ]
        matrix = ConfusionMatrixDisplay(100 * np.array(shares), display_labels=classes)
        matrix.plot(ax=axes, cmap="Blues", values_format=".0f", xticks_rotation=90, colorbar=False)
    save(figure, name)
