"""Matching and calibration, on the real two-camera recordings."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from appliance.core.skeleton import Floats, Joint
from appliance.fusion import Fusion
from appliance.fusion.geometry import Pose
from appliance.simulation.views import Viewpoint, camera_pose, seen_from
from benchmarks import DATA
from benchmarks._tables import print_table
from benchmarks._two_kinects import FRONT, SIDE, Scene, crowd, load_scenes, strangers, verdicts

ANGLES = (0, 45, 90)
HANDS = [Joint.HAND_LEFT, Joint.HAND_RIGHT]


def main() -> None:
    # Settings were chosen on the people with odd numbers.
    scenes = [scene for scene in load_scenes(DATA) if scene.subject % 2 == 0]
    print_table("Bodies matched rightly", ["scenes", "count", "bodies", "%"], _matching(scenes))
    print_table(
        "Distance between the two cameras' joints, cm (median / 90th percentile)",
        ["cameras apart", "sessions calibrated", "s until placed", "author's", "ours"],
        _calibration(scenes),
    )
    print_table(
        "Distance between two views of a hand, cm (median / 90th percentile)",
        ["cameras apart", "real, far hand", "simulated", "real, near hand", "simulated"],
        _simulated_errors(scenes),
    )


def _those(scenes: Iterable[Scene], degrees: int, *activities: str) -> list[Scene]:
    return [s for s in scenes if s.degrees == degrees and s.activity in activities]


def _matching(scenes: Sequence[Scene]) -> Iterator[Sequence[object]]:
    """Every scene starts with the cameras' positions unknown."""
    alone = "stand", "steps", "walk", "occlusion"
    recorded = {f"one person, {angle}°": _those(scenes, angle, *alone) for angle in ANGLES}
    recorded["two people, 45°"] = _those(scenes, 45, "two_people")
    alike = [_those(scenes, *kind) for kind in itertools.product(ANGLES, ["steps", "walk"])]
    results = {scene: list(verdicts(scene, Fusion())) for scene in scenes}
    for name, chosen in {
        **recorded,
        "all recorded scenes": scenes,
        "three people's scenes laid over each other": [crowd(group[:3]) for group in alike],
        "each camera sees somebody else": [strangers(*group[:2]) for group in alike],
    }.items():
        right = [v for s in chosen for v in results.get(s) or verdicts(s, Fusion())]
        yield name, len(chosen), len(right), f"{100 * np.mean(right):.1f}"


def _calibration(scenes: Sequence[Scene]) -> Iterator[Sequence[object]]:
    """Learned on each session's walk, and scored on its other scenes."""
    for angle in ANGLES:
        authors, ours, seconds = [], [], []
        for walk in (walks := _those(scenes, angle, "walk")):
            fusion, placed_at = Fusion(), None
            for frame in walk.frames():
                fusion.push([frame])
                if placed_at is None and len(fusion.poses()["cameras"]) == 2:
                    placed_at = frame.t
            if placed_at is None:
                continue
            seconds.append(placed_at)
            learned = {
                camera: Pose(np.array(pose["rotation"]), np.array(pose["position"]))
                for camera, pose in fusion.poses()["cameras"].items()
            }
            for scene in scenes:
                if scene.session == walk.session and scene is not walk:
                    views = dict(zip((FRONT, SIDE), scene.pairs(), strict=True))
                    authors.append(views[FRONT] - views[SIDE])
                    front, side = (
                        learned[c].to_room(scene.poses[c].to_camera(views[c])) for c in views
                    )
                    ours.append(front - side)
        counts = f"{len(seconds)} of {len(walks)}"
        yield f"{angle}°", counts, f"{np.median(seconds):.1f}", _spread(authors), _spread(ours)


def _simulated_errors(scenes: Sequence[Scene]) -> Iterator[Sequence[object]]:
    rng = np.random.default_rng(0)
    for angle in ANGLES:
        real, simulated = [], []
        for scene in _those(scenes, angle, "steps", "walk"):
            front, side = scene.pairs()
            seen, room = (joints[:, :4].reshape(-1, 3) for joints in (side, front))
            real.append(Pose.fitted(seen, room, np.ones(len(seen))).to_room(side) - front)
            track = scene.tracks[FRONT][0]
            one, other = (
                camera_pose(track, view).to_room(seen_from(track, view, rng).joints)
                for view in (Viewpoint(FRONT), Viewpoint(SIDE, angle))
            )
            simulated.append(one - other)
        cells = [
            _spread([d[:, hand] for d in kind]) for hand in HANDS for kind in (real, simulated)
        ]
        yield f"{angle}°", *cells


def _spread(offsets: Sequence[Floats]) -> str:
    median, high = np.percentile(100 * np.linalg.norm(np.concatenate(offsets), axis=-1), [50, 90])
    return f"{median:.1f} / {high:.0f}"
