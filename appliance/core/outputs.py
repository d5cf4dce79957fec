"""The files that commands write for their users. None takes the place of anything else."""

import errno
import itertools
import os
import re
import stat
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from appliance.core.errors import ApplianceError
from appliance.core.storage import drafting

_HEAD = 4096  # bytes that tell a file's kind


@dataclass(frozen=True, slots=True)
class FileKind:
    name: str
    suffixes: tuple[str, ...]
    signature: bytes  # a pattern for its first bytes, unpacked if they are gzip or zlib


RECORDING = FileKind(
    "a recording", (".jsonl", ".jsonl.gz"), rb'[^{]{0,9}\{[^\n]*"(recording|bodies|label)"'
)
MODEL = FileKind("a model", (".joblib",), rb"\x80.{0,60}gesture-appliance model")
PAGE = FileKind("a web page", (".html", ".htm"), rb"(?i)\s*<!doctype html")
BACKUP = FileKind("a backup", (".zip",), rb"PK\x03\x04")
_KINDS = RECORDING, MODEL, PAGE, BACKUP


class Output:
    """Make it before the work starts: it refuses a path that cannot take a file of this kind."""

    def __init__(self, path: Path, kind: FileKind, may_replace: bool = True) -> None:
        self.path = path
        self._found = _identity(path)
        if self._found and not stat.S_ISREG(path.stat().st_mode):
            raise ApplianceError(f"{path} is a device, pipe or folder; name a file")
        has_contents = self._found and path.stat().st_size
        held = (_kind_by_contents(path) if has_contents else None) or _kind_by_name(path)
        if held != kind and (held or has_contents):
            what = f"{'is' if has_contents else 'would be taken for'} {held.name}" if held else ""
            raise ApplianceError(
                f"{path} {what or 'holds something else'}, and this writes {kind.name}; give "
                f"a new name that ends in {kind.suffixes[0]}"
            )
        if self._found and not may_replace:
            raise ApplianceError(f"{path} exists; name a new file, or remove that one")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            code = errno.EACCES if folder.is_dir() else errno.ENOTDIR
            raise OSError(code, os.strerror(code), str(folder))

    @contextmanager
    def writing(self) -> Iterator[BinaryIO]:
        """Whole or not at all. If the path has changed meanwhile, the work is saved beside it."""
        with drafting(self.path, self._publish) as file:
            yield file

    def _publish(self, draft: Path) -> None:
        target = self.path.resolve()
        if _identity(target) == self._found and (self._found or claim(target)):
            draft.replace(target)
            return
        draft.replace(spare := claim_beside(self.path, "new"))
        raise ApplianceError(
            f"{self.path} was made or changed meanwhile, and is left as it is; this is in {spare}"
        )


def claim(path: Path) -> bool:
    """Makes an empty file, unless anything has that name."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def claim_beside(path: Path, tag: str) -> Path:
    """Makes the first of name.tag1.suffix, name.tag2.suffix and so on that is free."""
    suffix = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    stem = path.name.removesuffix(suffix)
    return next(
        filter(claim, (path.with_name(f"{stem}.{tag}{n}{suffix}") for n in itertools.count(1)))
    )


def _identity(path: Path) -> tuple[int, int, int] | None:
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns


def _kind_by_name(path: Path) -> FileKind | None:
    return next((kind for kind in _KINDS if path.name.lower().endswith(kind.suffixes)), None)


def _kind_by_contents(path: Path) -> FileKind | None:
    with path.open("rb") as file:
        head = file.read(_HEAD)
    with suppress(zlib.error):
        head = zlib.decompressobj(32 + zlib.MAX_WBITS).decompress(head, _HEAD) or head
    return next((kind for kind in _KINDS if re.match(kind.signature, head, re.DOTALL)), None)
