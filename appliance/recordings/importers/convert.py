"""Telling what each file is, and reading it as that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath

from appliance.core.errors import ApplianceError
from appliance.recordings.file import SUFFIXES, Recording, open_recording
from appliance.recordings.importers import published
from appliance.recordings.importers.azure import read_azure
from appliance.recordings.importers.bvh import read_bvh
from appliance.recordings.importers.files import File, plain_file
from appliance.recordings.importers.ntu import read_ntu
from appliance.recordings.importers.options import Options
from appliance.recordings.importers.table import read_table
from appliance.recordings.mending import TIME_UNITS, Note

_READERS = {".csv": read_table, ".tsv": read_table, ".bvh": read_bvh, ".skeleton": read_ntu}
_LABEL_FILES = [name.lower() for name in published.UT_LABEL_FILES]


@dataclass(frozen=True, slots=True)
class Conversion:
    source: PurePath
    name: str
    read: Callable[[Note], Recording]


def conversions(files: Sequence[File], options: Options) -> list[Conversion]:
    """One for each file that holds skeletons."""
    files = list({file.path: file for file in files}.values())
    streams = [file for file in files if published.UT_STREAM.fullmatch(file.path.name)]
    labels = _ut_labels(files, streams[0].path) if streams else {}
    found = []
    for file in files:
        path = file.path
        if name := published.MSR_CLIP.fullmatch(path.name):
            read = partial(published.read_msr_clip, file, name)
            found.append(Conversion(path, name[1], read))
        elif name := published.UT_STREAM.fullmatch(path.name):
            read = partial(published.read_ut_stream, file, name, labels)
            found.append(Conversion(path, name[1], read))
        elif file.named and path.name.lower().endswith(SUFFIXES):
            stem = PurePath(path.name.removesuffix(".gz")).stem
            found.append(Conversion(path, stem, partial(_reread, Path(path), options)))
        elif path.suffix.lower() in _READERS or (
            file.named and path.name.lower() not in _LABEL_FILES
        ):
            reader = (_READERS | {".json": read_azure}).get(path.suffix.lower(), read_table)
            found.append(Conversion(path, path.stem, partial(reader, file, options)))
    return found


def _reread(path: Path, options: Options, _note: Note) -> Recording:
    """A recording whose times are frame numbers, or in another unit."""
    if options.axes or options.units:
        raise ApplianceError("is a recording already, to which only --fps and --time-unit apply")
    each = 1 / options.fps if options.fps else TIME_UNITS.get(options.time_unit or "")
    return open_recording(path, each)


def _ut_labels(files: Sequence[File], stream: PurePath) -> published.UtLabels:
    """From among the files, or else from beside the streams or their folder."""
    given = [file for name in _LABEL_FILES for file in files if file.path.name.lower() == name]
    folders = Path(stream).absolute().parents[:3]
    nearby = (folder / name for folder in folders for name in published.UT_LABEL_FILES)
    for file in given or map(plain_file, filter(Path.is_file, nearby)):
        try:
            return published.read_ut_labels(file)
        except ApplianceError as error:
            raise ApplianceError(f"{file.path}: {error}") from None
    return {}
