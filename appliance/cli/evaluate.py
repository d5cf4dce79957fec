import json
import re
from collections import Counter
from pathlib import Path

import click
from click.core import ParameterSource

from appliance.cli._options import EXISTING, model_option, sensitivity_option
from appliance.cli._progress import progress
from appliance.cli._training import labelled_recordings, method_option, seed_option
from appliance.core.outputs import PAGE, Output


@click.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING)
@model_option
@sensitivity_option
@click.option("--clips", is_flag=True, help="Name each labelled span, instead of finding it.")
@click.option("--test-subjects", metavar="A,B,...", help="Train on the others, and score these.")
@click.option(
    "--folds",
    "fold_count",
    type=click.IntRange(2),
    help="Cross-validate: deal the subjects into this many folds, and train without each.",
)
@method_option
@seed_option
@click.option("--json", "as_json", is_flag=True, help="Print the figures as one JSON object.")
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write an HTML page: confusion matrix, recall against false triggers, delays.",
)
def command(
    paths: tuple[Path, ...],
    model_path: Path,
    sensitivity: float,
    clips: bool,
    test_subjects: str | None,
    fold_count: int | None,
    method: str,
    seed: int,
    as_json: bool,
    report: Path | None,
) -> None:
    """Score a model on labelled recordings, in files or folders.

    With --test-subjects or --folds, trains on some of the people and scores on the others.
    """
    trains = _trains()
    if page := Output(report, PAGE) if report else None:
        from appliance.training.score import report as pages
    from appliance.config.models import open_model
    from appliance.training.score import evaluation, summary

    levels = [*dict.fromkeys([sensitivity, *(pages.SENSITIVITIES if page else ())])]
    recordings = labelled_recordings(paths, "Reading" if trains else "Scoring")
    if trains:
        from appliance.training.score import folds

        every = list(recordings)
        named = filter(None, re.split(r"\s*[,;]\s*", test_subjects or ""))
        groups = folds.dealt(every, fold_count) if fold_count else folds.split(every, named)
        if clips:
            confusions = list(folds.clips_by_fold(every, groups, method, progress))
            confusion, each = sum(confusions, Counter()), map(summary.of_clips, confusions)
        else:
            by_fold = list(folds.streams_by_fold(every, groups, levels, method, seed, progress))
            scores = [*map(folds.pooled, zip(*by_fold, strict=True))]
            each = map(summary.of_streams, (first for first, *_ in by_fold))
    elif clips:
        confusion, unknown = evaluation.score_clips(open_model(model_path), recordings)
        _note_unknown(unknown, "left out")
    else:
        scores, unknown = evaluation.score_streams(open_model(model_path), recordings, levels)
        _note_unknown(unknown, "counted as everyday movement")

    result = summary.of_clips(confusion) if clips else summary.of_streams(scores[0])
    if trains:
        figure = "accuracy" if clips else "recall"
        result = summary.with_folds(result, [*zip(groups, each, strict=True)], figure)
    figures, text = result
    click.echo(json.dumps(figures) if as_json else text)
    if page and clips:
        pages.write_clips_report(page, text, confusion)
    elif page:
        by_level = dict(sorted(zip(levels, scores, strict=True)))
        pages.write_streams_report(page, text, by_level, sensitivity)


def _trains() -> bool:
    """Refuses an option that would be ignored."""
    source = click.get_current_context().get_parameter_source
    model, tested, folds, method, seed = (
        source(name) is not ParameterSource.DEFAULT
        for name in ("model_path", "test_subjects", "fold_count", "method", "seed")
    )
    if model + tested + folds > 1:
        raise click.UsageError("give only one of --model, --test-subjects and --folds")
    if (method or seed) and not (tested or folds):
        raise click.UsageError("--method and --seed are for --test-subjects or --folds")
    return tested or folds


def _note_unknown(labels: Counter[str], fate: str) -> None:
    if labels:
        names = ", ".join(f"{name} ({count})" for name, count in sorted(labels.items()))
        click.echo(f"Not gestures of this model, so {fate}: {names}.", err=True)
