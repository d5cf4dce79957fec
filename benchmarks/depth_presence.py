"""Whether people who keep still are found, and nobody in an empty room. All from a cold start."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from appliance.core.skeleton import Frame, Ints, Joint
from appliance.simulation.rendering import furniture
from appliance.simulation.rendering.meshes import placement, transformed
from appliance.simulation.rendering.sensors import SensorModel
from appliance.simulation.rendering.stage import Performer, Tripod, office, workplace
from appliance.training.depth import real
from benchmarks import DATA
from benchmarks._depth import SCORING, Split, cached, takes_of
from benchmarks._tables import print_table, share
from tests.support.depth_office import on_the_spot, track

FPS, FRAMES, SETTLING = 10, 20, 5  # the daemon says nothing of a room in the first frames
SCENES = 40
CASES = {  # seated, at a desk, and from how near to how far
    "standing still, 2 to 5 m": (False, False, 2, 5),
    "seated, 2 to 4.5 m": (True, False, 2, 4.5),
    "seated at a desk, 2 to 4.5 m": (True, True, 2, 4.5),
    "standing, 0.7 to 1.3 m": (False, False, 0.7, 1.3),
    "seated, 0.7 to 1.3 m": (True, False, 0.7, 1.3),
}


def still_person(split: Split, case: str, number: int) -> tuple[Tripod, list, Performer]:
    seated, desk, nearest, farthest = CASES[case]
    rng = np.random.default_rng([split.seed, list(CASES).index(case), number])
    takes = [take for take in takes_of(split) if int(take.name[1:].split("_")[0]) < 20]  # upright
    joints = on_the_spot(takes[rng.integers(len(takes))].track.joints, seated)[:1]
    stand, distance = placement(yaw=2 * np.pi * number / SCENES), rng.uniform(nearest, farthest)
    things = [
        thing for thing in office(rng, rng.uniform(1.8, 3.6)) if thing.vertices[:, 2].min() > 0
    ]
    things += [furniture.FLOOR, *[workplace(rng, joints[0], desk).moved(stand)] * seated]
    chest = joints[0, Joint.SHOULDER_CENTER, 1]
    height = rng.uniform(1.3, 2.4) if distance > 2 else chest + rng.uniform(-0.2, 0.5)
    tripod = Tripod.aimed(
        (0, height, -distance), (distance * rng.uniform(-0.3, 0.3), chest - 0.15, 0)
    )
    tripod = replace(tripod, sensor=SensorModel.any(rng)) if number % 2 else tripod
    return tripod, things, Performer.cast(transformed(joints, stand), rng, split.shapes)


@cached
def found(split: Split, case: str, number: int) -> list[bool]:
    tripod, things, performer = still_person(split, case, number)
    pictures = tripod.film(things, [performer], [0] * FRAMES, np.random.default_rng(number))
    neck = tripod.sees(performer.joints[0, Joint.SHOULDER_CENTER])
    return [
        any(
            np.linalg.norm(body.joints[Joint.SHOULDER_CENTER] - neck) < 0.4 for body in frame.bodies
        )
        for frame in track(pictures, tripod.lens, FPS)[SETTLING:]
    ]


def empty_room(split: Split, number: int) -> tuple[Tripod, list]:
    rng = np.random.default_rng([split.seed, number])
    things = office(rng, 3)
    for x in (-0.9, 0, 0.9):
        spot = placement((x, 0, rng.uniform(-1.3, 1)), rng.uniform(0, 7))
        things.append(furniture.chair(rng).moved(spot))
    things = [thing for thing in things if thing.vertices[:, 2].max() > -1.5]
    tripod = Tripod.aimed((rng.uniform(-1, 1), rng.uniform(1, 2.4), -2.5), (0, 1, 0.5))
    return replace(tripod, sensor=SensorModel.any(rng)) if number % 2 else tripod, things


@cached
def imagined(split: Split, number: int) -> list[Frame]:
    tripod, things = empty_room(split, number)
    return track(
        tripod.film(things, [], range(3 * FRAMES), np.random.default_rng(0)), tripod.lens, FPS
    )


def variants(name: str) -> Iterator[Ints]:
    """A real picture, mirrored or not, as if the scene were smaller or larger."""
    picture = real.room(DATA, name)
    for scale in (0.85, 1, 1.15, 1.3):
        scaled = (picture * scale).astype(np.uint16)
        yield from (scaled, cv2.flip(scaled, 1))


def _counts(names: tuple[str, ...]) -> list[int]:
    pictures = [picture for name in names for picture in variants(name)]
    streams = [track([picture] * FRAMES, real.ROOM_LENS, FPS) for picture in pictures]
    return [len(frame.bodies) for frames in streams for frame in frames[SETTLING:]]


def main(split: Split = SCORING) -> None:
    rows = []
    for case in CASES:
        hits = np.array([found(split, case, number) for number in range(SCENES)])
        rows.append(
            [f"rendered: {case}", f"{100 * hits.mean():.1f}", f"{hits.any(1).sum()}/{SCENES}"]
        )
    if split is SCORING:
        near = np.reshape(_counts(("near_person",)), (8, -1)) == 1
        rows.append(["real: a metre away", f"{100 * near.mean():.1f}", f"{near.any(1).sum()}/8"])
    print_table("People who keep still, from any side", ["who", "frames, %", "ever found"], rows)

    streams = [imagined(split, number) for number in range(SCENES)]
    haunted = sum(any(frame.bodies for frame in frames) for frames in streams)
    counts = _counts(real.SCORING_ROOMS if split is SCORING else real.TRAINING_ROOMS)
    print(f"\nEmpty rendered rooms that ever show someone: {share(haunted, SCENES)}")
    print(
        f"\nFrames of real empty rooms that show someone: {np.count_nonzero(counts)}/{len(counts)}"
    )

    floors = [(f[-1].floor, empty_room(split, n)[0].floor) for n, f in enumerate(streams)]
    ours, true = np.array([pair for pair in floors if pair[0]]).swapaxes(0, 1)
    degrees = np.degrees(np.arccos(np.vecdot(ours[:, :3], true[:, :3]).clip(max=1)))
    centimetres = 100 * np.abs(ours - true)[:, 3]
    print(
        f"\nFloor found in {len(ours)}/{SCENES} rendered rooms; median error "
        f"{np.median(degrees):.1f}° and {np.median(centimetres):.1f} cm, "
        f"worst {degrees.max():.1f}° and {centimetres.max():.1f} cm"
    )
