"""CPU time of the whole tracker, beside the BlazePose one of the first release, on one film."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from appliance.simulation.rendering.meshes import placement, transformed
from appliance.simulation.rendering.stage import Performer, Tripod, office
from appliance.vision.colour.weights import fetch_weights
from appliance.vision.depth import DepthTracker
from benchmarks import ROOT
from benchmarks._depth import SCORING, takes_of
from benchmarks._tables import print_table
from tests.support.depth_office import FPS, on_the_spot

RELEASE = "60d6a4d"
EMPTY, SETTLING, MEASURED = 30, 60, 120  # pictures
_OLD_TRACKER = """
import sys, time, numpy as np
from pathlib import Path
from appliance.vision.depth_tracker import DepthTracker
film, start = np.load(sys.argv[1]), int(sys.argv[3])
raws = np.where(film, np.rint((3.3309495161 - 1000 / film.clip(1)) / 0.0030711016), 2047)
tracker, people = DepthTracker(Path(sys.argv[2])), []
for n, raw in enumerate(raws.astype(np.uint16)):
    if n == start:
        began = time.process_time()
    people.append(len(tracker.track(n / 30, raw)))
print(time.process_time() - began, np.mean(people[start:]))
"""


def joggers(count: int) -> tuple[Tripod, np.ndarray]:
    """They face the camera and arrive in an empty room, which suits the BlazePose tracker."""
    rng, tripod = np.random.default_rng(0), Tripod.aimed((0, 1.5, -3.2), (0, 1, 0))
    jogs = [take for take in takes_of(SCORING) if take.labels[0].label == "jog"]
    people = []
    for n in range(count):
        jog = on_the_spot(jogs[3 * n].track.joints)[15:45]
        stand = placement((2.9 * ((n + 0.5) / count - 0.5), 0, 0.6 * (n % 2)))
        people.append(Performer.cast(transformed(jog, stand), rng, SCORING.shapes))
    things = [thing for thing in office(rng) if thing.vertices[:, 2].max() > 1.5]
    to_and_fro = np.abs(np.arange(SETTLING + MEASURED) % 58 - 29)
    film = [
        *tripod.film(things, [], range(EMPTY), rng),
        *tripod.film(things, people, to_and_fro, rng),
    ]
    return tripod, np.array(film)


def ours(tripod: Tripod, film: np.ndarray) -> tuple[float, float]:
    """Seconds, and people found a picture."""
    tracker, people = DepthTracker(tripod.lens), []
    for n, picture in enumerate(film):
        if n == EMPTY + SETTLING:
            began = time.process_time()
        people.append(len(tracker.push(picture, n / FPS)))
    return time.process_time() - began, np.mean(people[-MEASURED:])


def blazepose(film: np.ndarray) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", RELEASE, "appliance"], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        np.save(Path(folder, "film.npy"), film)
        arguments = ["film.npy", fetch_weights(), str(EMPTY + SETTLING)]
        command = [sys.executable, "-c", _OLD_TRACKER, *arguments]
        seconds, people = map(float, subprocess.check_output(command, cwd=folder).split())
    return seconds, people


def main() -> None:
    rows = []
    for count in (0, 1, 4, 6):
        tripod, film = joggers(count)
        (seconds, people), (old_seconds, old_people) = ours(tripod, film), blazepose(film)
        milliseconds = [f"{1000 * each / MEASURED:.2f}" for each in (seconds, old_seconds)]
        cores = f"{3 * FPS * seconds / MEASURED:.2f}"
        found = f"{people:.1f} and {old_people:.1f}"
        rows.append([count, *milliseconds, f"{old_seconds / seconds:.1f}", found, cores])
    header = ["moving people", "ours, ms a picture", "BlazePose, ms", "times faster"]
    header += ["people that each found", "our cores for three cameras at 30 fps"]
    print_table(f"CPU time of the whole tracker, on {os.uname().machine}", header, rows)
