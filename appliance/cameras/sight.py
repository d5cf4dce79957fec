"""Whether a camera can see. One that cannot must never say that nobody is there."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from appliance.cameras.worker import Starting

Image = NDArray[Any]

# What a tracker needs to find someone who is there already.
_SETTLING_SECONDS, _SETTLING_IMAGES = 1.5, 15
_WAKING_SECONDS = 2.0  # a camera's first pictures are blank, until it has found its exposure
_REPEATS_TO_FREEZE = 3
_STRIDE = 8  # pixels between those that are looked at

_NEAREST_USEFUL_MM = 800  # whatever is nearer hides the room
_LEAST_DEPTH_SHARE = 0.25  # real rooms give 0.65 to 0.8
# Of 255. The detector starts to miss people where the brighter quarter is under 30.
_LEAST_BRIGHTNESS, _LEAST_EDGE = 40, 8

SETTLING = Starting("it has only just begun to see; wait a moment")
FROZEN = "its picture is frozen; check the camera, or switch it off and on"
NO_DEPTH = "it sees almost no depth; uncover it, clear the metre before it, and keep the sun off"
DARK = "its picture is too dark; light the room or uncover it (a depth camera needs no light)"
BLANK = "its picture is blank; uncover it, or point it into the room"


def depth_blindness(millimetres: Image) -> str | None:
    useful = millimetres[::_STRIDE, ::_STRIDE] > _NEAREST_USEFUL_MM
    return NO_DEPTH if useful.mean() < _LEAST_DEPTH_SHARE else None


def colour_blindness(picture: Image) -> str | None:
    import cv2

    # Averaged so that a sensor's noise is no detail.
    step = max(1, picture.shape[1] // 320)
    grey = cv2.resize(picture[::step, ::step], (64, 48), interpolation=cv2.INTER_AREA).mean(axis=2)
    if np.percentile(grey, 75) < _LEAST_BRIGHTNESS:
        return DARK
    edges = np.abs(np.diff(grey))[1:] + np.abs(np.diff(grey, axis=0))[:, 1:]
    return BLANK if np.percentile(edges, 99) < _LEAST_EDGE else None


class Sight:
    """Judges one camera's images in turn. A live sensor's noise never gives the same one twice."""

    def __init__(
        self,
        blindness: Callable[[Image], str | None] = depth_blindness,
        frozen_after: float = 0.5,  # seconds
    ) -> None:
        self._blindness = blindness
        self._frozen_after = frozen_after
        self._sample: Image = np.zeros(0)
        self._first = self._changed = self._seeing_since = math.inf
        self._repeats = self._images_seen = 0

    def doubt(self, t: float, image: Image, found_someone: bool) -> str | None:
        """Why what was found in this image must not be passed on, if there is a reason."""
        self._first = min(self._first, t)
        frozen = self._is_frozen(t, image)
        if problem := self._blindness(image) or (FROZEN if frozen else None):
            self._seeing_since, self._images_seen = math.inf, 0
            # What little depth there is, is true. In the dark, the pose network makes limbs up.
            if found_someone and problem == NO_DEPTH and not frozen:
                return None
            return SETTLING if t - self._first < _WAKING_SECONDS else problem
        self._seeing_since = min(self._seeing_since, t)
        self._images_seen += 1
        young = t - self._seeing_since < _SETTLING_SECONDS or self._images_seen < _SETTLING_IMAGES
        return SETTLING if young and not found_someone else None

    def _is_frozen(self, t: float, image: Image) -> bool:
        sample = image[::_STRIDE, ::_STRIDE]
        if np.array_equal(sample, self._sample):
            self._repeats += 1
        else:
            self._sample, self._changed, self._repeats = sample.copy(), t, 0
        return self._repeats >= _REPEATS_TO_FREEZE and t - self._changed >= self._frozen_after
