import io
import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from appliance.cli._options import EXISTING
from appliance.cli._progress import progress
from appliance.core.errors import ApplianceError
from appliance.core.outputs import RECORDING, Output
from appliance.core.skeleton import Frame
from appliance.recordings.file import SUFFIXES, Header, Label, write_lines
from appliance.recordings.importers.convert import Conversion, conversions
from appliance.recordings.importers.files import files_in
from appliance.recordings.importers.options import LENGTH_UNITS, Options
from appliance.recordings.mending import TIME_UNITS


def _axes(_context: click.Context, _option: click.Parameter, text: str | None) -> list[str] | None:
    if text is None:
        return None
    axes = re.findall(r"-?[a-z]", text.lower())
    if sorted(axis[-1] for axis in axes) != ["x", "y", "z"]:
        raise click.BadParameter("name x, y and z once each, such as --axes=-x,z,y")
    return axes


def _encoding(_context: click.Context, _option: click.Parameter, name: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError:
        raise click.BadParameter(f'"{name}" is unknown; try utf-16 or cp1252') from None
    return name


@click.command()
@click.argument("paths", nargs=-1, required=True, type=EXISTING)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="recordings",
    show_default=True,
    help="A folder, or for one recording a .jsonl or .jsonl.gz file.",
)
@click.option("--overwrite", is_flag=True, help="Replace recordings that exist.")
@click.option("--label", help="Label each whole recording as this gesture.")
@click.option("--subject", help="Who was recorded.")
@click.option("--units", type=click.Choice(list(LENGTH_UNITS)), help="Default: told by arm length.")
@click.option("--axes", callback=_axes, help="The file's axes for our x, y and z.")
@click.option("--fps", type=click.FloatRange(1, 1000), help="Time the rows by this rate.")
@click.option("--time-unit", type=click.Choice(list(TIME_UNITS)), help="Default: told by the rate.")
@click.option("--time-column", help="Its name or number.")
@click.option("--body-column", help="The column that tells people apart.")
@click.option("--label-column", help="The column that names each row's gesture.")
@click.option("--encoding", default="utf-8-sig", callback=_encoding, help="Default: UTF-8.")
def command(
    paths: tuple[Path, ...],
    output: Path,
    overwrite: bool,
    label: str | None,
    subject: str | None,
    **table_options: Any,
) -> None:
    """Convert other programs' skeletons (CSV, BVH, published collections) into recordings.

    PATHS are files, folders, or zip or tar archives.
    """
    written, failed = 0, 0
    with ExitStack() as stack:
        files = [file for path in paths for file in files_in(path, stack)]
        planned = _targets(conversions(files, Options(**table_options)), output, overwrite)
        for target, conversion in progress(planned, "Importing"):
            try:
                written += _convert(conversion, target, label, subject)
            except ApplianceError as error:
                failed += 1
                click.echo(f"Error: {conversion.source}: {error}", err=True)
    if written:
        where = output if len(planned) > 1 else planned[0][0].path
        click.echo(f"Wrote {written} recording{'s' * (written > 1)} to {where}")
    if failed or not written:
        raise click.exceptions.Exit(1)


def _targets(
    found: list[Conversion], output: Path, overwrite: bool
) -> list[tuple[Output, Conversion]]:
    """Refuses before anything is written."""
    if not found:
        raise ApplianceError(
            "found no skeletons; name CSV, BVH or .skeleton files, or a published collection's "
            "folder or archive"
        )
    is_file = output.name.lower().endswith(SUFFIXES)
    if is_file and len(found) > 1:
        raise ApplianceError(f"there are {len(found)} recordings; give -o a folder")
    targets: dict[Path, Conversion] = {}
    for conversion in found:
        target = output if is_file else output / f"{conversion.name}.jsonl"
        if target in targets:
            raise ApplianceError(
                f"{targets[target].source} and {conversion.source} would both become {target}; "
                "import them into separate folders"
            )
        if target.exists() and not overwrite:
            raise ApplianceError(f"{target} exists; choose another -o, or add --overwrite")
        targets[target] = conversion
    return [(Output(target, RECORDING), conversion) for target, conversion in targets.items()]


def _convert(
    conversion: Conversion, target: Output, label: str | None, subject: str | None
) -> bool:
    def note(text: str) -> None:
        click.echo(f"{conversion.source}: {text}", err=True)

    recording = conversion.read(note)
    if not any(frame.bodies for frame in recording.frames):
        note("left out, since nobody was tracked in it")
        return False
    frames = progress(recording.frames, conversion.name)
    rest = _labelled(frames, label) if label else itertools.chain(recording.labels, frames)
    write_lines(target, itertools.chain([Header(subject or recording.subject)], rest))
    return True


def _labelled(frames: Iterable[Frame], name: str) -> Iterator[Frame | Label]:
    start = None
    for frame in frames:
        start = frame.t if start is None else start
        yield frame
    if start is not None:
        yield Label(name, start, frame.t)
