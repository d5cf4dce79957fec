"""The files that the user named, or that lie in the folders and archives named."""

import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, TextIO

from appliance.core.errors import ApplianceError
from appliance.recordings.file import SUFFIXES

MAX_BYTES = 4 * 2**30
MAX_ROWS = 2_000_000  # bodies: eighteen hours of one person
MAX_LINES = 35 * MAX_ROWS  # as each joint may have one
MAX_LINE = 256 * 1024  # characters
_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")
_UNPACK_YOURSELF = (".rar", ".7z", ".gz", ".xz", ".bz2")
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, RuntimeError)


@dataclass(frozen=True, slots=True)
class File:
    path: PurePath  # through the archive, if it is in one
    size: int
    open: Callable[[], IO[bytes] | None]
    named: bool = False  # by the user, so that it must not be passed over in silence

    @contextmanager
    def lines(self, encoding: str = "utf-8-sig") -> Iterator[Iterator[str]]:
        with self.text(encoding) as text:
            yield _limited(text)

    @contextmanager
    def text(self, encoding: str) -> Iterator[TextIO]:
        try:
            with self.binary() as stream, io.TextIOWrapper(stream, encoding, newline="") as text:
                yield text
        except UnicodeError:
            raise ApplianceError(
                f"not {encoding.removesuffix('-sig')} text; save it as CSV in UTF-8, or name its "
                "encoding with --encoding (such as utf-16 or cp1252)"
            ) from None

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        if self.size > MAX_BYTES:
            raise ApplianceError(f"larger than {MAX_BYTES >> 30} GB; split it into shorter files")
        try:
            with self.open() or io.BytesIO() as stream:
                yield stream
        except _DAMAGE as error:
            raise ApplianceError(f"cannot be unpacked ({error}); unpack it yourself") from None


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise ApplianceError(f"has over {MAX_ROWS:,} skeletons; split it into shorter files")


def _limited(text: TextIO) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise ApplianceError(
                f"line {number} is longer than {MAX_LINE >> 10} kB; give each frame a line"
            )
        if number > MAX_LINES:
            raise ApplianceError(f"has over {MAX_LINES:,} lines; split it into shorter files")
        yield line


def plain_file(path: Path, named: bool = False) -> File:
    return File(path, path.stat().st_size, lambda: path.open("rb"), named)


def files_in(path: Path, stack: ExitStack) -> list[File]:
    """Archives are read where they are, and stay open until the stack closes."""
    name = path.name.lower()
    try:
        if path.is_dir():
            found = [plain_file(inside) for inside in sorted(path.rglob("*")) if inside.is_file()]
        elif name.endswith(".zip"):
            zipped = stack.enter_context(zipfile.ZipFile(path))
            found = [
                File(_within(path, member.filename), member.file_size, partial(zipped.open, member))
                for member in zipped.infolist()
                if not member.is_dir()
            ]
        elif name.endswith(_TAR_SUFFIXES):
            tar = stack.enter_context(tarfile.open(path))  # noqa: SIM115
            found = [
                File(_within(path, member.name), member.size, partial(tar.extractfile, member))
                for member in tar
                if member.isfile()
            ]
        elif name.endswith(_UNPACK_YOURSELF) and not name.endswith(SUFFIXES):
            raise ApplianceError(f"{path} is not a zip or tar archive; unpack it first")
        else:
            return [plain_file(path, named=True)]
    except _DAMAGE:
        raise ApplianceError(f"{path} is cut off or is no archive; download it again") from None
    return [file for file in found if not file.path.name.startswith(".")]


def _within(archive: Path, member: str) -> PurePath:
    return archive / member.lstrip("/")
