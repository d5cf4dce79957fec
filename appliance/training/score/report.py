"""One self-contained HTML page of an evaluation."""

import html
import io
from collections import Counter
from collections.abc import Mapping

from appliance.core.errors import ApplianceError
from appliance.core.outputs import Output
from appliance.training.score.scoring import NONE, Score

try:
    from matplotlib.figure import Figure
except ModuleNotFoundError:
    raise ApplianceError('a report needs matplotlib; run `pip install ".[report]"`') from None

SENSITIVITIES = (0.1, 0.3, 0.5, 0.7, 0.9)
_STYLE = """
body { font: 15px system-ui, sans-serif; margin: 2rem auto; max-width: 60rem; padding: 0 1rem }
table { border-collapse: collapse } td { border: 1px solid #ddd; text-align: center; width: 2.2em }
th { font-weight: normal; padding: .2em .5em; text-align: right }
thead th { writing-mode: sideways-lr; text-align: left } svg { max-width: 100%; height: auto }
"""


def write_clips_report(output: Output, text: str, confusion: Counter[tuple[str, str]]) -> None:
    _write(output, text, {"Confusion matrix": _matrix(confusion)})


def write_streams_report(
    output: Output, text: str, scores: Mapping[float, Score], sensitivity: float
) -> None:
    sections = {
        "Confusion matrix": _matrix(scores[sensitivity].confusion),
        "Recall against false triggers": _trade_off(scores),
        "Delays": _delays(scores[sensitivity]),
    }
    _write(output, text, sections)


def _write(output: Output, text: str, sections: dict[str, str]) -> None:
    body = "".join(f"<h2>{title}</h2>{content}" for title, content in sections.items())
    page = (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Evaluation</title>'
        f"<style>{_STYLE}</style><h1>Evaluation</h1><pre>{html.escape(text)}</pre>{body}</html>"
    )
    with output.writing() as file:
        file.write(page.encode())


def _matrix(confusion: Counter[tuple[str, str]]) -> str:
    names = sorted({name for pair in confusion for name in pair}, key=lambda n: (n == NONE, n))
    titles = [f"<th>{html.escape(name or '(none)')}</th>" for name in names]
    rows = []
    for label, title in zip(names, titles, strict=True):
        counts = [confusion[label, name] for name in names]
        cells = (
            f'<td style="background:rgb(40 120 220/{0.7 * n / max(sum(counts), 1):.2f})">{n or ""}'
            for n in counts
        )
        rows.append(f"<tr>{title}{''.join(cells)}")
    return (
        "<p>Rows are labels; columns are what was reported.</p>"
        f"<table><thead><tr><th></th>{''.join(titles)}</thead>{''.join(rows)}</table>"
    )


def _trade_off(scores: Mapping[float, Score]) -> str:
    figure = Figure((7, 3.5), layout="constrained")
    axes = figure.subplots()
    points = {s: (it.false_triggers_per_hour or 0, it.recall or 0) for s, it in scores.items()}
    axes.plot(*zip(*points.values(), strict=True), "o-")
    for sensitivity, point in points.items():
        axes.annotate(f"{sensitivity:g}", point, xytext=(5, -12), textcoords="offset points")
    axes.set(xlabel="false triggers an hour (each point is a sensitivity)", ylabel="recall")
    return _svg(figure)


def _delays(score: Score) -> str:
    figure = Figure((7, 3), layout="constrained")
    axes = figure.subplots()
    axes.hist([delay for _, delay in score.delays], bins=30)
    axes.set(xlabel="seconds after the label's end, or its point", ylabel="hits")
    return _svg(figure)


def _svg(figure: Figure) -> str:
    drawn = io.StringIO()
    figure.savefig(drawn, format="svg")
    return "<svg" + drawn.getvalue().partition("<svg")[2]
