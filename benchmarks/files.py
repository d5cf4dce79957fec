"""The time and memory of the commands that read files, for a minute and for a working day."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from appliance.recordings.importers.joints import JOINTS
from appliance.simulation.figure import perform
from benchmarks._tables import print_table

_MOVES = ["wave", "type", "punch", "type", "kick", "type"]
_FPS = 30
_MEMORY_CAP = 1500 * 2**20
_CAPPED = (
    "import resource; from appliance.cli import main; "
    f"resource.setrlimit(resource.RLIMIT_AS, ({_MEMORY_CAP}, {_MEMORY_CAP})); main()"
)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows = (row for minutes in (1, 480) for row in measured(Path(folder), minutes))
        header = ["minutes recorded", "command", "CPU seconds", "peak MB"]
        print_table("One person at 30 frames a second, under a 1.5 GB cap", header, rows)


def measured(folder: Path, minutes: int) -> Iterator[list[object]]:
    table, recording = folder / f"{minutes}.csv", folder / f"{minutes}.jsonl"
    write_table(table, minutes)
    for name, arguments in {
        "import": [table, "-o", recording],
        "evaluate": [recording],
        "evaluate --report": [folder / f"{minutes}.html", recording],
        "train": [recording, "-o", folder / f"{minutes}.joblib"],
    }.items():
        yield [minutes, name, *cost([*name.split(), *arguments])]


def cost(arguments: list[object]) -> tuple[str, int]:
    command = [sys.executable, "-c", _CAPPED, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"appliance {arguments[0]} failed")
    return f"{usage.ru_utime + usage.ru_stime:.1f}", usage.ru_maxrss // 1024


def write_table(path: Path, minutes: int) -> None:
    """The figure at a desk, with a labelled gesture every few seconds."""
    rng, rows = np.random.default_rng(0), []
    for name in _MOVES:
        track, labels = perform(name)
        for t, joints in zip(track.t, track.joints, strict=True):
            numbers = ",".join(f"{it:.4f}" for it in joints.ravel() + rng.normal(0, 0.004, 60))
            during = name != "type" and any(it.start <= t <= it.end for it in labels)
            rows.append(f"{numbers},{name if during else ''}\n")
    with path.open("w") as file:
        file.write(f"t,{','.join(joint + axis for joint in JOINTS for axis in 'xyz')},label\n")
        file.writelines(f"{n / _FPS:.4f},{rows[n % len(rows)]}" for n in range(minutes * 60 * _FPS))
