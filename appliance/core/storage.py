"""Writing files so that a crash or a full disk leaves the old contents whole."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from appliance.core.errors import ApplianceError


def replacing(path: Path) -> AbstractContextManager[BinaryIO]:
    """Open a draft that takes the place of `path`, and its permissions, once it is on disk.

    For the appliance's own files. A path that a user names goes through `outputs.Output`.
    """
    if path.exists() and not path.is_file():
        raise ApplianceError(f"{path} is a device, pipe or folder; name a file")
    return drafting(path, lambda draft: draft.replace(path.resolve()))


@contextmanager
def drafting(path: Path, publish: Callable[[Path], object]) -> Iterator[BinaryIO]:
    """Open a hidden file beside `path`, and hand it to `publish` once it is on disk."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        publish(draft)
    finally:
        draft.unlink(missing_ok=True)
