"""Writing a recording as it is made, so that it is whole, under its name, after every frame."""

import os
import time
import zlib
from contextlib import suppress
from pathlib import Path

from appliance.core.errors import ApplianceError
from appliance.core.outputs import claim, claim_beside
from appliance.core.skeleton import Frame
from appliance.recordings.lines import Header, encode
from appliance.recordings.survey import is_compressed

_SYNC_EVERY = 5.0  # seconds that a power cut may lose


class LiveRecording:
    """The file is made at the first frame. If another has its name, `path` moves beside it."""

    def __init__(self, path: Path, header: Header) -> None:
        self.path = path
        self._header = encode(header) + b"\n"
        self._descriptor: int | None = None
        self._synced = time.monotonic()

    def add(self, frame: Frame) -> None:
        line = encode(frame) + b"\n"
        if self._descriptor is None or not self._is_ours(self._descriptor):
            self._descriptor = self._move(self._descriptor)
        self._append(self._descriptor, line if self._length else self._header + line)
        if time.monotonic() - self._synced > _SYNC_EVERY:
            os.fsync(self._descriptor)
            self._synced = time.monotonic()

    def close(self) -> None:
        if self._descriptor is not None:
            os.fsync(self._descriptor)
            os.close(self._descriptor)

    def _is_ours(self, descriptor: int) -> bool:
        with suppress(FileNotFoundError):
            named = self.path.stat()
            return os.path.samestat(named, os.fstat(descriptor)) and named.st_size == self._size
        return False

    @property
    def _size(self) -> int:
        return self._length + len(self._ending)

    def _move(self, old: int | None) -> int:
        """To a file of our own, with what was recorded unless that has been written over."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not claim(self.path):
            self.path = claim_beside(self.path, "new")
        new = os.open(self.path, os.O_RDWR | getattr(os, "O_BINARY", 0))
        if old is not None and os.fstat(old).st_size == self._size:
            os.lseek(old, 0, os.SEEK_SET)
            while block := os.read(old, 2**20):
                _write_all(new, block)
        else:
            self._length, self._ending = 0, b""
            self._packer = zlib.compressobj(4, wbits=31) if is_compressed(self.path) else None
        if old is not None:
            os.close(old)
        return new

    def _append(self, descriptor: int, data: bytes) -> None:
        ending = b""
        if self._packer:
            # gzip's ending goes after every frame, and the next frame is written over it.
            data = self._packer.compress(data) + self._packer.flush(zlib.Z_SYNC_FLUSH)
            ending = self._packer.copy().flush()
        try:
            os.lseek(descriptor, self._length, os.SEEK_SET)
            _write_all(descriptor, data + ending)
        except OSError as error:
            os.ftruncate(descriptor, self._size)
            os.lseek(descriptor, self._length, os.SEEK_SET)
            _write_all(descriptor, self._ending)
            if not self._length:
                self.path.unlink()
            raise ApplianceError(f"{self.path}: {error.strerror}; make room") from None
        self._length, self._ending = self._length + len(data), ending


def _write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[os.write(descriptor, data) :]
