"""Telling what each file is, and reading it as that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath

from appliance.core.errors import ApplianceError
from appliance.recordings.file import SUFFIXES, Recording, open_recording
from appliance.recordings.importers.azure import read_azure
from appliance.recordings.importers.bvh import read_bvh
from appliance.recordings.importers.files import File, plain_file
from appliance.recordings.importers.ntu import read_ntu
from appliance.recordings.importers.options import Options
from appliance.recordings.importers.published import msrc12, utkinect
from appliance.recordings.importers.published.clips import COLLECTIONS
from appliance.recordings.importers.table import read_table
from appliance.recordings.mending import TIME_UNITS, Note

_READERS = {".csv": read_table, ".tsv": read_table, ".bvh": read_bvh, ".skeleton": read_ntu}
_LABEL_FILES = [name.lower() for name in utkinect.LABEL_FILES]


@dataclass(frozen=True, slots=True)
class Conversion:
    source: PurePath
    name: str
    read: Callable[[Note], Recording]


def conversions(files: Sequence[File], options: Options) -> list[Conversion]:
    """One for each file that holds skeletons."""
    by_path = {file.path: file for file in files}
    streams = [path for path in by_path if utkinect.NAME.fullmatch(path.name)]
    spans = _utkinect_labels(files, streams[0]) if streams else {}
    found = (_published(it, by_path, spans) or _other(it, options) for it in by_path.values())
    return [conversion for conversion in found if conversion]


def _published(
    file: File, by_path: Mapping[PurePath, File], spans: utkinect.Spans
) -> Conversion | None:
    path = file.path
    for collection in COLLECTIONS:
        if name := collection.match(file):
            return Conversion(path, name[1], partial(collection.read, file, name))
    if name := utkinect.NAME.fullmatch(path.name):
        return Conversion(path, name[1], partial(utkinect.read_stream, file, name, spans))
    if name := msrc12.NAME.fullmatch(path.name):
        beside = Path(path.with_suffix(msrc12.LABEL_SUFFIX))
        tags = by_path.get(beside) or (plain_file(beside) if beside.is_file() else None)
        return Conversion(path, name[1], partial(msrc12.read_stream, file, name, tags))
    return None


def _other(file: File, options: Options) -> Conversion | None:
    path, name, suffix = file.path, file.path.name.lower(), file.path.suffix.lower()
    if file.named and name.endswith(SUFFIXES):
        stem = PurePath(path.name.removesuffix(".gz")).stem
        return Conversion(path, stem, partial(_reread, Path(path), options))
    holds_labels = name in _LABEL_FILES or suffix == msrc12.LABEL_SUFFIX
    if suffix in _READERS or (file.named and not holds_labels):
        reader = (_READERS | {".json": read_azure}).get(suffix, read_table)
        return Conversion(path, path.stem, partial(reader, file, options))
    return None


def _reread(path: Path, options: Options, _note: Note) -> Recording:
    """A recording whose times are frame numbers, or in another unit."""
    if options.axes or options.units:
        raise ApplianceError("is a recording already, to which only --fps and --time-unit apply")
    each = 1 / options.fps if options.fps else TIME_UNITS.get(options.time_unit or "")
    return open_recording(path, each)


def _utkinect_labels(files: Sequence[File], stream: PurePath) -> utkinect.Spans:
    """From among the files, or else from beside the streams or their folder."""
    given = [file for name in _LABEL_FILES for file in files if file.path.name.lower() == name]
    folders = Path(stream).absolute().parents[:3]
    nearby = (folder / name for folder in folders for name in utkinect.LABEL_FILES)
    for file in given or map(plain_file, filter(Path.is_file, nearby)):
        try:
            return utkinect.read_labels(file)
        except ApplianceError as error:
            raise ApplianceError(f"{file.path}: {error}") from None
    return {}
