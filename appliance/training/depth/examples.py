"""Crops of scenes, as the tracker will cut them, with the right answers."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from appliance.core.skeleton import OTHER_SIDE, Flags, Floats, Ints
from appliance.core.skeleton import Joint as J
from appliance.simulation.rendering.bodies import trunk_axes
from appliance.training.depth.scenes import TrainingScene
from appliance.vision.depth.crop import PIXELS, DepthCrop
from appliance.vision.depth.lens import Lens

Examples = NDArray[np.void]
EXAMPLE = np.dtype(
    [
        ("square", "f4", (PIXELS, PIXELS)),
        ("distance", "f4"),
        ("joints", "f4", (20, 3)),  # from the crop's centre, on its axes
        ("seen", "f4", 20),
        ("facing", "f4", 3),
        ("followed", "f4"),  # 1 if centred as the tracker centres someone it knows
    ]
)
# A crop shows a person if its centre is this near to the line from hips to head, and nobody if it
# is that far from everyone's. In between it is not asked.
_ON_SOMEONE, _ON_NOBODY = 0.42, 0.6
_FLESH = np.array([28, 28, 22, 20, *[18, 14, 13, 13] * 2, *[25, 17, 15, 15] * 2]) / 100
_AROUND = np.array([[0, 0], [2, 0], [-2, 0], [0, 2], [0, -2]])
_MIRROR = np.array([-1, 1, 1], np.float32)


def gather(
    scenes: Iterator[TrainingScene], rng: Generator, people: int, empty: int
) -> tuple[Examples, Examples]:
    """That many examples with a person, and with nobody."""
    someone, nobody = np.zeros(people, EXAMPLE), np.zeros(empty, EXAMPLE)
    found = blank = 0
    while found < people or blank < empty:
        scene = next(scenes)
        seen, facing = seen_joints(scene.depth, scene.lens, scene.people), -trunk_axes(scene.people)
        for n, joints in [*enumerate(scene.people)] * 2:  # rendering costs more than cutting
            if found == people or not is_in_view(seen[n]):
                continue
            followed = rng.random() < 0.8
            centre = joints[J.SPINE] + rng.normal(0, rng.uniform(0.01, 0.07), 3)
            if not followed:
                on_trunk = joints[0] + rng.uniform(-0.2, 1.1) * (joints[J.HEAD] - joints[0])
                centre = on_trunk * (1 - 0.12 / np.linalg.norm(on_trunk)) + rng.normal(0, 0.14, 3)
            gaps = _from_trunks(centre, scene.people)
            if gaps.argmin() == n and gaps[n] < _ON_SOMEONE and centre[2] > 0.3:
                crop = DepthCrop.around(centre)
                answers = (joints - centre) @ crop.axes, seen[n], facing[n, :, 2] @ crop.axes
                someone[found] = (
                    crop.cut(scene.depth, scene.lens),
                    crop.distance,
                    *answers,
                    followed,
                )
                found += 1
        for centre in _decoys(scene, rng):
            if blank < empty and (scene.is_real_room or blank * people <= found * empty):
                crop = DepthCrop.around(centre)
                nobody[blank] = crop.cut(scene.depth, scene.lens), crop.distance, 0, 0, 0, 0
                blank += 1
    return someone, nobody


def mirrored(examples: Examples) -> Examples:
    other = examples.copy()
    other["square"] = examples["square"][..., ::-1]
    other["joints"] = examples["joints"][:, OTHER_SIDE] * _MIRROR
    other["seen"] = examples["seen"][:, OTHER_SIDE]
    other["facing"] *= _MIRROR
    return other


def seen_joints(depth: Ints, lens: Lens, joints: Floats) -> Flags:
    """Those with no more than their own flesh between them and the camera."""
    pixels = np.rint(lens.pixels(joints)).astype(int)[..., None, :] + _AROUND
    inside = ((pixels >= 0) & (pixels < (lens.width, lens.height))).all(axis=-1)
    surface = depth.take(pixels[..., 1] * lens.width + pixels[..., 0], mode="clip") / 1000
    cover = joints[..., 2:] - surface
    seen: Flags = (inside & (surface > 0) & (cover < _FLESH[:, None]) & (cover > -0.15)).any(-1)
    return seen


def is_in_view(seen: Flags) -> bool:
    """Whether enough of the head and trunk shows to know a person by."""
    trunk = seen[[J.HIP_CENTER, J.SHOULDER_CENTER, J.HEAD, J.SHOULDER_LEFT, J.SHOULDER_RIGHT]]
    return bool(trunk.sum() >= 2 or (trunk.any() and seen.sum() >= 6))


def _decoys(scene: TrainingScene, rng: Generator) -> Iterator[Floats]:
    """Places with nobody: on furniture, on any surface, and in the air where someone just was."""
    lens = scene.lens
    count = 12 if scene.is_real_room else 2
    rows, columns = rng.integers((lens.height, lens.width), size=(count, 2)).T
    surfaces = lens.points(columns, rows, scene.depth[rows, columns] / 1000)
    places = np.vstack([scene.things[:4], surfaces])
    # What is taken for a head sends the tracker to where its spine would be.
    places[:, 1] -= rng.uniform(-0.3, 0.55, len(places)).clip(0)
    for centre in rng.permutation(places + rng.normal([0, 0, 0.1], 0.12, places.shape)):
        if 0.45 < centre[2] < 6.5 and (_from_trunks(centre, scene.people) > _ON_NOBODY).all():
            yield centre


def _from_trunks(point: Floats, people: Floats) -> Floats:
    hips, trunks = people[:, J.HIP_CENTER], people[:, J.HEAD] - people[:, J.HIP_CENTER]
    along = (np.vecdot(point - hips, trunks) / np.vecdot(trunks, trunks)).clip(0, 1)
    gaps: Floats = np.linalg.norm(hips + along[:, None] * trunks - point, axis=1)
    return gaps
