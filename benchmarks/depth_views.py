"""Gestures from the front, the side and behind: rendered bodies and motions that were left out."""

from dataclasses import replace

import numpy as np

from appliance.core.skeleton import OTHER_SIDE, Floats, Frame, Joint, Track
from appliance.simulation.rendering.meshes import placement, transformed
from appliance.simulation.rendering.stage import Performer, Tripod, office
from appliance.training.data.datasets import Take
from benchmarks._depth import ARM_GESTURES, SCORING, Split, cached, takes_of
from benchmarks._tables import print_table, share
from benchmarks.depth import HELD, held, recognised, sdk_frames
from tests.support.depth_office import FPS, on_the_spot, track

DEGREES = (0, 45, 80, 180)
_SIDED = [Joint.SHOULDER_LEFT, Joint.SHOULDER_RIGHT, Joint.HIP_LEFT, Joint.HIP_RIGHT]
_WRISTS = [Joint.WRIST_LEFT, Joint.WRIST_RIGHT]


def gestures_of(split: Split) -> list[Take]:
    takes = [take for take in takes_of(split) if take.labels[0].label in ARM_GESTURES]
    return [take for take in takes if take.details["take"] in (2, 3)]


@cached
def filmed(split: Split, number: int, degrees: int) -> tuple[list[Frame], Floats]:
    """The tracker's frames, and the true joints. Every other person turns the other way."""
    rng = np.random.default_rng([split.seed, number])
    joints = on_the_spot(gestures_of(split)[number].track.joints)
    turned = transformed(joints, placement(yaw=np.radians(degrees) * (-1) ** number))
    performer = Performer.cast(turned, rng, split.shapes)
    tripod = Tripod.aimed((0, rng.uniform(1.2, 2.3), -rng.uniform(2.6, 3.3)), (0, 1.1, 0))
    things = [thing for thing in office(rng) if thing.vertices[:, 2].max() > 0]
    pictures = tripod.film(things, [performer], held(len(joints)), rng)
    return track(pictures, tripod.lens, start=-HELD / FPS), tripod.sees(turned)


def nearest(frames: list[Frame], true: Floats) -> Floats:
    """(n, 20, 3): the body at the true person's place, or infinity."""
    found = np.full(true.shape, np.inf)
    for frame, joints, row in zip(frames, true, found, strict=True):
        for body in frame.bodies:
            if np.linalg.norm(body.joints[Joint.SPINE] - joints[Joint.SPINE]) < 0.4:
                row[:] = body.joints
    return found


def main(split: Split = SCORING) -> None:
    takes, rows = gestures_of(split), []
    for degrees in DEGREES:
        streams, joints = zip(*(filmed(split, n, degrees) for n in range(len(takes))), strict=True)
        tracks: list[Track] = [
            replace(t.track, joints=j) for t, j in zip(takes, joints, strict=True)
        ]
        ideal = [sdk_frames(replace(t, track=it)) for t, it in zip(takes, tracks, strict=True)]
        true = np.concatenate(joints)
        ours = nearest([frame for frames in streams for frame in frames[HELD:-HELD]], true)
        same, swapped = (np.linalg.norm(ours - it, axis=2) for it in (true, true[:, OTHER_SIDE]))
        right = same[:, _SIDED].sum(axis=1) < swapped[:, _SIDED].sum(axis=1)
        raised = true[:, _WRISTS, 1] > true[:, :1, 1]
        score = recognised(takes, streams)
        rows.append(
            [
                f"{degrees}°",
                share(score.hits.total(), len(takes)),
                score.events.total() - score.hits.total(),
                f"{100 * recognised(takes, ideal).recall:.1f}",
                f"{100 * right.mean():.1f}",
                f"{100 * np.median(same[:, _WRISTS][raised]):.1f}",
            ]
        )
    header = ["turned", "recall, %", "wrong events", "recall from true joints, %"]
    header += ["frames with sides right, %", "raised wrists, median cm"]
    print_table("One rendered person in a furnished room", header, rows)
