"""All that a room has stored, as one zip file: its config, the files that names, and its state."""

import itertools
import os
import shutil
import socket
import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from appliance.config.errors import ConfigError
from appliance.config.file import INSTALLED, load_without_model, named_files, state_folder_of
from appliance.core.errors import ApplianceError
from appliance.core.outputs import BACKUP, Output, claim_beside
from appliance.core.storage import replacing
from appliance.daemon import owed
from appliance.daemon.state import in_use
from appliance.devices import memory

MAX_BYTES = 4 * 2**30  # a room has about 20 MB, unless a camera plays a video file
MAX_FILES = 500
_MANIFEST, _CONFIG = "backup.json", "config.toml"
_SET_ASIDE = "before-restore"
_PRESENT_STATE = {f"state/{memory.FILE}", f"state/{owed.FILE}"}  # no backup knows it better


class _Manifest(msgspec.Struct):
    format: Literal[1]
    host: str
    state_folder: str
    paths: list[tuple[list[str], str]]  # a key of the config, and the member that it names


@dataclass(slots=True)
class Restored:
    state_folder: Path
    set_aside: list[Path] = field(default_factory=list)


def back_up(config_path: Path, path: Path) -> list[str]:
    """Returns the members' names."""
    output, config = Output(path, BACKUP), load_without_model(config_path)
    state, home = config.state_folder.resolve(), config_path.absolute().parent.resolve()
    sources = {_CONFIG: config_path}
    if state.exists():
        os.listdir(state)  # noqa: PTH208 (rglob would pass over a folder that cannot be read)
    sources |= {f"state/{it.relative_to(state)}": it for it in _stored(state, path.resolve())}
    paths = []
    for key, file in named_files(config_path):
        file = file.resolve()
        if file.is_relative_to(state):
            member = f"state/{file.relative_to(state)}"
        elif file.is_relative_to(home):
            member = f"files/{file.relative_to(home)}"
        else:
            member = f"files/{'-'.join(key)}/{file.name}"
        sources[member] = file
        paths.append((list(key), member))
    _check_size([source.stat().st_size for source in sources.values()], "the room")
    manifest = _Manifest(1, socket.gethostname(), str(state), paths)
    with output.writing() as draft:
        os.fchmod(draft.fileno(), 0o600)  # it holds passwords and keys
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.writestr(_MANIFEST, msgspec.json.encode(manifest))
            for member, source in sources.items():
                archive.write(source, member)
    return list(sources)


def restore(path: Path, config_path: Path) -> Restored:
    """Whatever is in the way is kept under another name."""
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size([member.file_size for member in archive.infolist()], str(path))
            if archive.testzip():
                raise zipfile.BadZipFile
            manifest = msgspec.json.decode(archive.read(_MANIFEST), type=_Manifest)
            return _unpack(archive, manifest, config_path.absolute())
    except msgspec.ValidationError:
        raise ApplianceError(f"{path} is a backup of a later format; upgrade first") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, ValueError, TOMLKitError):
        raise ApplianceError(
            f"{path} is cut off, damaged or not made by `appliance backup`; copy it again"
        ) from None


def _unpack(archive: zipfile.ZipFile, manifest: _Manifest, config_path: Path) -> Restored:
    home = config_path.parent
    document = tomlkit.parse(archive.read(_CONFIG).decode("utf-8-sig"))
    state = _choose_state_folder(document, config_path)
    if in_use(state):
        raise ApplianceError(
            f"a daemon is running with {state}; stop it first (systemctl stop gesture-appliance)"
        )
    members = set(archive.namelist()) - {_MANIFEST, _CONFIG}
    targets = {member: _target(member, home, state) for member in members}
    for (*tables, key), member in manifest.paths:
        table: Any = reduce(getitem, tables, document)
        if home / table[key] != (target := targets[member]):
            # The page names its models by their whole paths, and its Undo looks for those.
            table[key] = str(target if member.startswith("state/") else target.relative_to(home))
    keep = {config_path, Path(archive.filename or "").absolute()}
    if (manifest.host, manifest.state_folder) == (socket.gethostname(), str(state.resolve())):
        keep |= {targets.pop(it) for it in _PRESENT_STATE & members if targets[it].exists()}
    restored, old = Restored(state), [it for it in _stored(state) if it not in keep]
    owners = {target: _owner(target) for target in (config_path, *targets.values())}
    # Nothing takes its place until all is written.
    with ExitStack() as drafts:
        for member, target in (*targets.items(), (_CONFIG, config_path)):
            draft = drafts.enter_context(replacing(target))
            os.fchmod(draft.fileno(), (archive.getinfo(member).external_attr >> 16) & 0o644 | 0o600)
            if member == _CONFIG:
                draft.write(tomlkit.dumps(document).encode())
            else:
                with archive.open(member) as source:
                    shutil.copyfileobj(source, draft)
            draft.flush()
        if old:
            restored.set_aside.append(_move_aside(old, state))
        for target in owners:
            if target.exists():
                restored.set_aside.append(target.replace(claim_beside(target, "old")))
    if os.geteuid() == 0:  # the service's own account must be able to use them
        for target, (folder, found) in owners.items():
            for made in itertools.takewhile(folder.__ne__, (target, *target.parents)):
                os.chown(made, found.st_uid, found.st_gid)
    return restored


def _choose_state_folder(document: tomlkit.TOMLDocument, config_path: Path) -> Path:
    """That of a config which is there already. A backup names no place outside the config's."""
    try:
        present = state_folder_of(config_path.read_text(encoding="utf-8-sig"), config_path)
    except (OSError, UnicodeError, ConfigError):
        present = None
    if config_path == INSTALLED:
        document.pop("state_dir", None)
    elif not _stays_inside(PurePosixPath(str(document.get("state_dir", ".")))):
        document["state_dir"] = "state"
    own = state_folder_of(tomlkit.dumps(document), config_path)
    if present and present != own:
        document["state_dir"] = str(present)
    return present or own


def _target(member: str, home: Path, state: Path) -> Path:
    top, *rest = (name := PurePosixPath(member)).parts
    if not (rest and _stays_inside(name)):
        raise ValueError(member)
    return {"files": home, "state": state}[top].joinpath(*rest)


def _stays_inside(path: PurePosixPath) -> bool:
    return not (path.is_absolute() or ".." in path.parts or str(path).startswith("~"))


def _stored(state: Path, but: Path | None = None) -> Iterator[Path]:
    for path in sorted(state.rglob("*")):
        hidden = any(part.startswith((".", _SET_ASIDE)) for part in path.relative_to(state).parts)
        if not hidden and path != but and stat.S_ISREG(path.lstat().st_mode):
            yield path


def _move_aside(files: list[Path], state: Path) -> Path:
    folders = (state / f"{_SET_ASIDE}-{number}" for number in itertools.count(1))
    aside = next(folder for folder in folders if not folder.exists())
    for file in files:
        moved = aside / file.relative_to(state)
        moved.parent.mkdir(parents=True, exist_ok=True)
        file.replace(moved)
    return aside


def _owner(path: Path) -> tuple[Path, os.stat_result]:
    folder = next(parent for parent in path.parents if parent.exists())
    return folder, folder.stat()


def _check_size(sizes: list[int], what: str) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise ApplianceError(
            f"{what} has over {MAX_FILES} files or {MAX_BYTES >> 30} GB, which is more than a "
            "backup holds; keep recordings out of the state folder and the config"
        )
