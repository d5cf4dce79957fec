"""Telling what each file is, and reading it as that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath

from appliance.core.errors import ApplianceError
from appliance.recordings.file import Recording
from appliance.recordings.importers import published
from appliance.recordings.importers.files import File, plain_file
from appliance.recordings.importers.table import Note, Options, read_table

_TABLE_SUFFIXES = {".csv", ".tsv"}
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
        elif path.name.lower() not in _LABEL_FILES and (
            file.named or path.suffix.lower() in _TABLE_SUFFIXES
        ):
            found.append(Conversion(path, path.stem, partial(read_table, file, options)))
    if not found:
        raise ApplianceError(
            "found no skeletons; name CSV files, or MSRAction3D's or UTKinect's folder or archive"
        )
    return found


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
