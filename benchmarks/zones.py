"""Whether two real cameras put a person in the same zone."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from appliance.core.events import Place
from appliance.core.skeleton import Frame
from appliance.fusion import Fusion
from benchmarks import DATA
from benchmarks._tables import print_table
from benchmarks._two_kinects import FRONT, SIDE, Scene, load_scenes

ZONE = 1.5  # m: the floor is cut into squares, about a desk's worth each
MARGIN = 0.3  # m from a border
SHIFTS = np.array(list(itertools.product(np.arange(5) * ZONE / 5, repeat=2)))  # of the squares


@dataclass(slots=True)
class Agreement:
    sessions: int = 0
    unplaced: int = 0  # sessions whose walk did not place both cameras
    clear: int = 0  # frames well inside a zone, for each shift of the squares
    same: int = 0
    frames: int = 0  # of both cameras together
    unmapped: int = 0  # of those


def agreement(scenes: Sequence[Scene]) -> Agreement:
    """The room is mapped on each session's walk. In its other scenes each camera is asked alone."""
    result = Agreement()
    for walk in (scene for scene in scenes if scene.activity == "walk"):
        fusion = Fusion(first_camera=FRONT)
        fusion.push(walk.frames())
        result.sessions += 1
        result.unplaced += len(fusion.cameras()) < 2
        stored = fusion.poses()
        for scene in (it for it in scenes if it.session == walk.session and it is not walk):
            frames = scene.frames()
            front, side = (
                dict(_places(Fusion(stored), frames, camera)) for camera in (FRONT, SIDE)
            )
            pairs = np.reshape([(front[it], side[it]) for it in front if it in side], (-1, 2, 1, 2))
            zones, within = np.divmod(pairs + SHIFTS, ZONE)
            clear = (np.abs(within[:, 0] - ZONE / 2) < ZONE / 2 - MARGIN).all(-1)
            result.clear += clear.sum()
            result.same += (clear & (zones[:, 0] == zones[:, 1]).all(-1)).sum()
            censuses = Fusion(stored).watch(frames).censuses
            result.frames += len(censuses)
            result.unmapped += sum(census.unmapped is not None for census in censuses)
    return result


def _places(
    fusion: Fusion, frames: Sequence[Frame], camera: str
) -> Iterator[tuple[tuple[float, int], Place]]:
    """By time, and by who the recording's author says it is."""
    for frame in (frame for frame in frames if frame.camera == camera):
        fusion.push([frame])
        places = {person.id: person.position for person in fusion.people()}
        for seen in fusion.views()[camera].bodies:
            if place := places[seen.person]:
                yield (frame.t, seen.body.id % 100), place


def main(parity: int = 0) -> None:
    """Settings were chosen on the people with odd numbers."""
    scenes = [scene for scene in load_scenes(DATA) if scene.subject % 2 == parity]
    results = {
        angle: agreement([it for it in scenes if it.degrees == angle]) for angle in (0, 45, 90)
    }
    print_table(
        f"Frames over {100 * MARGIN:.0f} cm from a border",
        ["cameras apart", "sessions placed", "frames", "same zone, %", "time unmapped, %"],
        (
            [
                f"{angle}°",
                f"{it.sessions - it.unplaced} of {it.sessions}",
                it.clear // len(SHIFTS),
                f"{100 * it.same / it.clear:.2f}",
                f"{100 * it.unmapped / it.frames:.1f}",
            ]
            for angle, it in results.items()
        ),
    )
