import json
from collections import Counter
from pathlib import Path

import click

from appliance.cli._options import EXISTING, model_option, sensitivity_option
from appliance.core.outputs import PAGE, Output


@click.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING)
@model_option
@sensitivity_option
@click.option("--clips", is_flag=True, help="Name each labelled span, instead of finding it.")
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
    as_json: bool,
    report: Path | None,
) -> None:
    """Score a model on labelled recordings, in files or folders."""
    from appliance.cli._progress import progress
    from appliance.config.models import open_model
    from appliance.recordings.file import find_recordings, read_recording
    from appliance.training.score import evaluation, summary

    page = Output(report, PAGE) if report else None
    if page:
        from appliance.training.score import report as pages
    model = open_model(model_path)
    recordings = map(read_recording, progress(find_recordings(paths), "Scoring"))
    if clips:
        confusion, unknown = evaluation.score_clips(model, recordings)
        figures, text = summary.of_clips(confusion)
        if page:
            pages.write_clips_report(page, text, confusion)
    else:
        levels = sorted({sensitivity, *(pages.SENSITIVITIES if report else ())})
        scores, unknown = evaluation.score_streams(model, recordings, levels)
        figures, text = summary.of_streams(scores[levels.index(sensitivity)])
        if page:
            pages.write_streams_report(
                page, text, dict(zip(levels, scores, strict=True)), sensitivity
            )
    _note_unknown(unknown, "left out" if clips else "counted as everyday movement")
    click.echo(json.dumps(figures) if as_json else text)


def _note_unknown(labels: Counter[str], fate: str) -> None:
    if labels:
        names = ", ".join(f"{name} ({count})" for name, count in sorted(labels.items()))
        click.echo(f"Not gestures of this model, so {fate}: {names}.", err=True)
