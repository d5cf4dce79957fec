"""What fusion costs, in processor time, with simulated cameras."""

import time
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from appliance.core.skeleton import Frame, Track
from appliance.fusion import Fusion
from appliance.simulation.views import Viewpoint, simulate
from appliance.training.data import datasets
from benchmarks import DATA
from benchmarks._tables import print_table

SECONDS = 10
CAMERAS = (1, 2, 3, 4, 8)
PEOPLE = (1, 2, 3, 6)


def main() -> None:
    takes = {take.subject: take for take in datasets.load(DATA, "utkinect")}
    tracks = [_placed(take.track, person) for person, take in enumerate(takes.values())]
    print_table(
        "µs for one step of every camera, pushed a frame at a time",
        ["people", *(f"{count} cameras" for count in CAMERAS)],
        (
            [people, *(f"{_cost(_frames(tracks[:people], count), 1):.0f}" for count in CAMERAS)]
            for people in PEOPLE
        ),
    )
    print(
        f"\nOne camera and person, in chunks: {_cost(_frames(tracks[:1], 1), 2048):.1f} µs a frame"
    )


def _placed(track: Track, person: int) -> Track:
    """People walk, sit and stand up, 0.8 m apart."""
    shift = 0.8 * np.array([(person + 1) % 3 - 1, 0, person // 3], np.float32)
    moved = replace(track, person=person, t=track.t - track.t[0], joints=track.joints + shift)
    return moved.between(0, SECONDS)


def _frames(tracks: Sequence[Track], cameras: int) -> list[Frame]:
    viewpoints = [
        Viewpoint(f"camera{number}", degrees, 3.5, fps=30, delay=0.003 * number)
        for number, degrees in enumerate([0, -45, 45, 20, -20, 70, -70, 10][:cameras])
    ]
    return simulate(tracks, viewpoints, np.random.default_rng(0))


def _cost(frames: Sequence[Frame], chunk: int) -> float:
    """The best of three runs."""
    runs = []
    for _ in range(3):
        fusion, start = Fusion(), time.process_time()
        for first in range(0, len(frames), chunk):
            fusion.push(frames[first : first + chunk])
        runs.append(time.process_time() - start)
    return 1e6 * min(runs) / (30 * SECONDS)
