"""Depth pictures of three cameras in, commands out: rendered offices with two to four people."""

import numpy as np

from appliance.core.skeleton import Frame
from appliance.training.score.scoring import Score
from benchmarks._depth import ARM_GESTURES, SCORING, Split, cached, shipped_model, takes_of
from benchmarks._tables import print_table, share
from tests.support.depth_office import Office, commanded, on_the_spot, staffed_office

HEADCOUNTS = (2, 3, 4, 2, 3, 4)
TURNS = 10  # gestures by each person


def scene(split: Split, number: int) -> Office:
    """All gesture at once, each with another gesture, so a command's name tells whose it is."""
    rng, parts = np.random.default_rng([split.seed, number]), []
    for person in range(HEADCOUNTS[number]):
        seated = person == 1 and number > 0
        subject = split.subjects[(number + person) % len(split.subjects)]
        clips = []
        for turn in range(TURNS):
            name = ARM_GESTURES[(number + turn + 2 * person) % len(ARM_GESTURES)]
            takes = [
                t for t in takes_of(split) if (t.subject, t.labels[0].label) == (subject, name)
            ]
            clips.append((name, on_the_spot(takes[rng.integers(len(takes))].track.joints, seated)))
        parts.append([("", clips[0][1][[0] * 30]), *clips])
    return staffed_office(rng, parts, split.shapes)


@cached
def filmed(split: Split, number: int) -> tuple[list[Frame], list[Frame], list]:
    """The trackers' frames, the true ones, and each person's labels."""
    office = scene(split, number)
    return office.tracked(), office.true(), office.labels


def main(split: Split = SCORING, scenes: int = len(HEADCOUNTS)) -> None:
    scores = {name: Score() for name in ("true skeletons", "three cameras", "each camera alone")}
    for number in range(scenes):
        tracked, true, labels = filmed(split, number)
        alone = [[frame for frame in tracked if frame.camera == name] for name in "abc"]
        for score, streams in zip(scores.values(), ([true], [tracked], alone), strict=True):
            for frames in streams:
                events = commanded(shipped_model(), frames, ARM_GESTURES)
                score.add(events, [label for own in labels for label in own])
    rows = [
        [name, share(it.hits.total(), it.labels.total()), it.events.total() - it.hits.total()]
        for name, it in scores.items()
    ]
    print_table("Pictures in, commands out", ["from", "recall, %", "wrong commands"], rows)
