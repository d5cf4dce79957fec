"""The real two-camera recordings, moved back into one frame for each camera."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from appliance.core.geometry import body_frame
from appliance.core.skeleton import Body, Floats, Frame, Track
from appliance.fusion import Fusion
from appliance.fusion.geometry import Pose
from appliance.training.data import datasets

FRONT, SIDE = "front", "side"


@dataclass(frozen=True, slots=True, eq=False)
class Scene:
    session: str  # the cameras stood still throughout one
    activity: str
    subject: int
    degrees: int
    tracks: dict[str, list[Track]]  # by camera, in the author's one frame; matched by the author
    poses: dict[str, Pose]  # about where the cameras stood in that frame

    def frames(self) -> list[Frame]:
        """With ids that say nothing across cameras, in no set order."""
        rng = np.random.default_rng(self.subject)
        bodies: dict[tuple[float, str], list[Body]] = {}
        for camera, tracks in self.tracks.items():
            for track in tracks:
                seen = self.poses[camera].to_camera(track.joints).astype(np.float32)
                for t, joints, state in zip(track.t.tolist(), seen, track.state, strict=True):
                    body = Body(track.person + 100 * (camera == SIDE), joints, state)
                    bodies.setdefault((t, camera), []).append(body)
        return [
            Frame(t, camera, tuple(seen[row] for row in rng.permutation(len(seen))))
            for (t, camera), seen in sorted(bodies.items())
        ]

    def pairs(self) -> tuple[Floats, Floats]:
        """The first person's joints in the two cameras, whenever both saw them."""
        front, side = self.tracks[FRONT][0], self.tracks[SIDE][0]
        _, first, second = np.intersect1d(front.t, side.t, return_indices=True)
        return front.joints[first], side.joints[second]


def load_scenes(folder: Path) -> list[Scene]:
    scenes = []
    poses: dict[str, dict[str, Pose]] = {}
    takes = sorted(datasets.load(folder, "two_kinects"), key=lambda take: take.name)
    for name, group in itertools.groupby(takes, lambda take: take.details["scene"]):
        tracks: dict[str, list[Track]] = {FRONT: [], SIDE: []}
        for take in group:
            camera = FRONT if take.details["view"] == 2 else SIDE
            tracks[camera].append(replace(take.track, person=take.details["person"]))
        session, degrees = name.split("_")[0], take.details["degrees"]
        poses.setdefault(session, _camera_poses(tracks[FRONT][0], degrees))
        subject = int(str(take.subject))
        scenes.append(
            Scene(session, take.labels[0].label, subject, degrees, tracks, poses[session])
        )
    return scenes


def crowd(scenes: Sequence[Scene]) -> Scene:
    """Several people's scenes at once, a metre apart, so that their paths cross."""
    tracks: dict[str, list[Track]] = {FRONT: [], SIDE: []}
    for person, scene in enumerate(scenes):
        front, side = (joints[:, :4].reshape(-1, 3) for joints in scene.pairs())
        # Each scene has its own calibration error, which one pair of cameras could not have.
        onto = {
            FRONT: Pose(np.eye(3), np.zeros(3)),
            SIDE: Pose.fitted(side, front, np.ones(len(side))),
        }
        for camera, (track,) in scene.tracks.items():
            seen = scene.poses[FRONT].to_camera(onto[camera].to_room(track.joints))
            joints = scenes[0].poses[FRONT].to_room(seen + np.array([person - 1, 0, 0.5]))
            tracks[camera].append(_in_step(Track(person, track.t, joints, track.state)))
    return replace(scenes[0], tracks=tracks)


def strangers(one: Scene, other: Scene) -> Scene:
    """Two cameras that each see somebody else."""
    front, side = one.tracks[FRONT][0], replace(other.tracks[SIDE][0], person=1)
    return replace(
        one,
        tracks={FRONT: [_in_step(front)], SIDE: [_in_step(side)]},
        poses={FRONT: one.poses[FRONT], SIDE: other.poses[SIDE]},
    )


def verdicts(scene: Scene, fusion: Fusion) -> Iterator[bool]:
    """For each body while both cameras see somebody: is it with its partner, and nobody else?"""
    for t, frames in itertools.groupby(scene.frames(), lambda frame: frame.t):
        fusion.push(list(frames))
        views = [view for view in fusion.views().values() if view.t == t and view.bodies]
        if len(views) == 2:
            bodies = [(seen.body.id % 100, seen.person) for view in views for seen in view.bodies]
            for truth, person in bodies:
                yield all((truth == theirs) == (person == ours) for theirs, ours in bodies)


def _in_step(track: Track) -> Track:
    """At ticks that all scenes share, so that one frame can hold people from several."""
    ticks = np.arange(1, int(30 * track.t[-1])) / 30
    rows = np.searchsorted(track.t, ticks)
    return replace(track[rows], t=ticks)[track.t[rows] - ticks < 0.1]


def _camera_poses(track: Track, degrees: int) -> dict[str, Pose]:
    """The author's frame is one camera's. People begin facing view 2, view 1 to their right."""
    behind = body_frame(track.joints[:30])[1][:, 2].mean(0)
    front_is_origin = np.degrees(np.arctan2(behind[0], behind[2])) < degrees / 2
    centre = np.array([0, 0, 2.4])
    poses = {}
    for camera, turn in {FRONT: 0, SIDE: degrees}.items():
        angle = np.radians(turn if front_is_origin else turn - degrees)
        poses[camera] = Pose.looking(
            centre + 2.4 * np.array([np.sin(angle), 0, -np.cos(angle)]), centre
        )
    return poses
