"""Runs the network that `appliance.training.depth` makes."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from appliance.core.resources import BUNDLED
from appliance.core.skeleton import Floats, Ints, Joint
from appliance.vision.depth.crop import DepthCrop
from appliance.vision.depth.lens import Lens

WEIGHTS = BUNDLED / "models" / "depth.onnx"
NO_BELIEF = np.zeros(3, np.float32)
_BATCH = 8  # crops at a time: more would take memory and save no time


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    """What the network makes of one place, in the camera's frame."""

    person: float  # log odds that somebody's trunk or head is there
    facing: Floats  # (3,), judged from the picture alone; its length is how sure that is
    joints: Floats  # (20, 3), with left and right as the belief about facing has them
    seen: Floats  # (20,) log odds
    hidden: float  # the share of the upper body's joints that are in the picture, but not seen


class DepthNetwork:
    def __init__(self, lens: Lens) -> None:
        import onnxruntime  # only now, as rendering needs this package but no network

        cv2.setNumThreads(1)  # there is a process for each camera already
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(WEIGHTS, options, ["CPUExecutionProvider"])
        self._lens = lens

    def look(self, depth: Ints, places: Sequence[Floats], beliefs: Sequence[Floats]) -> list[Look]:
        """A belief is the way that someone is thought to face, or `NO_BELIEF`."""
        batches = (slice(start, start + _BATCH) for start in range(0, len(places), _BATCH))
        looks = (self._run(depth, places[rows], beliefs[rows]) for rows in batches)
        return list(itertools.chain.from_iterable(looks))

    def _run(self, depth: Ints, places: Sequence[Floats], beliefs: Sequence[Floats]) -> list[Look]:
        crops = [DepthCrop.around(place) for place in places]
        axes = np.array([crop.axes for crop in crops])
        inputs = {
            "square": np.array([crop.cut(depth, self._lens) for crop in crops]),
            "distance": np.array([crop.distance for crop in crops], np.float32),
            "belief": np.matvec(axes.mT, np.array(beliefs, np.float32)),
        }
        person, facing, joints, seen = self._session.run(None, inputs)
        joints = joints @ axes.mT + np.array([crop.centre for crop in crops], np.float32)[:, None]
        hidden = (self._lens.covers(joints) & (seen < 0))[:, : Joint.HIP_LEFT].mean(axis=1)
        facing = np.matvec(axes, facing)
        return list(map(Look, person.tolist(), facing, joints, seen, hidden.tolist()))
