import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import Any

import click

from appliance.cameras.footage import is_footage, open_footage
from appliance.cli._options import EXISTING
from appliance.cli._progress import progress
from appliance.core.errors import ApplianceError
from appliance.core.outputs import RECORDING, Output
from appliance.core.skeleton import Frame
from appliance.recordings.file import SUFFIXES, Header, Label, write_lines
from appliance.recordings.importers.convert import Conversion, conversions
from appliance.recordings.importers.files import files_in
from appliance.recordings.importers.options import LENGTH_UNITS, Options
from appliance.recordings.mending import TIME_UNITS, Note


@dataclass(frozen=True, slots=True)
class _Contents:
    frames: Iterable[Frame]
    labels: list[Label]
    subject: str | None = None


@dataclass(frozen=True, slots=True)
class _Job:
    source: PurePath
    name: str
    read: Callable[[Note], _Contents | None]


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
@click.option("--fps", type=click.FloatRange(1, 1000), help="Time rows or pictures by this rate.")
@click.option("--focal", type=click.FloatRange(10, 100_000), help="Of pictures, in pixels.")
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
    focal: float | None,
    **table_options: Any,
) -> None:
    """Convert skeletons (CSV, BVH, published collections) or pictures into recordings.

    PATHS are files, folders, or zip or tar archives. A video, a RealSense recording, a fakenect
    dump or a folder of 16-bit depth PNGs is tracked.
    """
    options = Options(**table_options)
    pictures = [path for path in paths if is_footage(path)]
    if focal and not pictures:
        raise click.UsageError("--focal is for videos and depth pictures, and none was named")
    jobs = [
        _Job(it, it.resolve().stem, partial(_tracked, it, focal, options.fps)) for it in pictures
    ]
    written, failed = 0, 0
    with ExitStack() as stack:
        files = [file for path in paths if path not in pictures for file in files_in(path, stack)]
        jobs += [_Job(it.source, it.name, partial(_read, it)) for it in conversions(files, options)]
        planned = _targets(jobs, output, overwrite)
        for target, job in progress(planned, "Importing"):
            try:
                written += _convert(job, target, label, subject)
            except ApplianceError as error:
                failed += 1
                click.echo(f"Error: {job.source}: {error}", err=True)
    if written:
        where = output if len(planned) > 1 else planned[0][0].path
        click.echo(f"Wrote {written} recording{'s' * (written > 1)} to {where}")
    if failed or not written:
        raise click.exceptions.Exit(1)


def _read(conversion: Conversion, note: Note) -> _Contents | None:
    recording = conversion.read(note)
    if not any(frame.bodies for frame in recording.frames):
        note("left out, since nobody was tracked in it")
        return None
    return _Contents(
        progress(recording.frames, conversion.name), recording.labels, recording.subject
    )


def _tracked(path: Path, focal: float | None, fps: float | None, note: Note) -> _Contents:
    footage = open_footage(path, focal, fps)

    def frames() -> Iterator[Frame]:
        anybody = False
        for frame in progress(footage.frames, path.name, footage.length):
            anybody = anybody or bool(frame.bodies)
            yield frame
        if not anybody:
            note("nobody was tracked in it")

    return _Contents(frames(), [])


def _targets(found: list[_Job], output: Path, overwrite: bool) -> list[tuple[Output, _Job]]:
    """Refuses before anything is written."""
    if not found:
        raise ApplianceError(
            "found no skeletons; name CSV, BVH or .skeleton files, a published collection's "
            "folder or archive, a video, or a folder of depth PNGs"
        )
    is_file = output.name.lower().endswith(SUFFIXES)
    if is_file and len(found) > 1:
        raise ApplianceError(f"there are {len(found)} recordings; give -o a folder")
    if not is_file and output.exists() and not output.is_dir():
        raise ApplianceError(f"{output} is no folder; give -o a folder, or a name ending in .jsonl")
    targets: dict[Path, _Job] = {}
    for job in found:
        target = output if is_file else output / f"{job.name}.jsonl"
        if target in targets:
            raise ApplianceError(
                f"{targets[target].source} and {job.source} would both become {target}; "
                "import them into separate folders"
            )
        if target.exists() and not overwrite:
            raise ApplianceError(f"{target} exists; choose another -o, or add --overwrite")
        targets[target] = job
    return [(Output(target, RECORDING), job) for target, job in targets.items()]


def _convert(job: _Job, target: Output, label: str | None, subject: str | None) -> bool:
    if not (read := job.read(lambda text: click.echo(f"{job.source}: {text}", err=True))):
        return False
    first: list[Header | Label] = [Header(subject or read.subject), *([] if label else read.labels)]
    rest = _labelled(read.frames, label) if label else read.frames
    write_lines(target, itertools.chain(first, rest))
    return True


def _labelled(frames: Iterable[Frame], name: str) -> Iterator[Frame | Label]:
    start = None
    for frame in frames:
        start = frame.t if start is None else start
        yield frame
    if start is not None:
        yield Label(name, start, frame.t)
