"""BlazePose's detector network: where people are in a colour picture. It goes by their faces."""

import math
from pathlib import Path

import cv2
import numpy as np

from appliance.vision.colour.network import Crop, LiteModel, Picture, sigmoid
from appliance.vision.colour.weights import DETECTOR

_SIZE = 224
_ANCHORS = np.concatenate(
    [
        (np.mgrid[:cells, :cells].T.reshape(-1, 2).repeat(count, axis=0) + 0.5) * _SIZE / cells
        for cells, count in ((28, 2), (14, 2), (7, 6))
    ]
)
_LEAST_SCORE, _MOST_OVERLAP = 0.5, 0.3
# The network overlooks someone who, from head to hips, is under a sixth of the square that it sees.
_TILE = 9 / 16  # of a picture's longer side


def squares(rows: int, columns: int) -> list[Crop]:
    """Where to look: the whole picture, and tiles that overlap by about half."""
    side = _TILE * max(rows, columns)

    def middles(length: int) -> list[float]:
        count = math.ceil(2 * length / side - 1.1)
        return (
            np.linspace(side / 2, length - side / 2, count).tolist() if count > 1 else [length / 2]
        )

    tiles = [Crop(x, y, side) for y in middles(rows) for x in middles(columns)]
    return [Crop(columns / 2, rows / 2, max(rows, columns)), *tiles]


class PersonDetector:
    def __init__(self, weights: Path) -> None:
        self._network = LiteModel(weights / DETECTOR)

    def crops(self, picture: Picture, square: Crop) -> list[Crop]:
        """One for each person in the square, the surest first."""
        found, logits = self._network.run(2 * square.cut(picture, _SIZE) - 1)
        scores = sigmoid(logits[:, 0])
        likely = scores > _LEAST_SCORE
        # Pairs of x and y: the face's centre, its size, the hips, the crown.
        found, anchors = found[likely].reshape(-1, 6, 2), _ANCHORS[likely]
        faces = np.hstack([anchors + found[:, 0] - found[:, 1] / 2, found[:, 1]])
        kept = cv2.dnn.NMSBoxes(faces.tolist(), scores[likely].tolist(), 0, _MOST_OVERLAP)
        affine = square.to_picture(_SIZE)
        pixels = (found[:, 2:4] + anchors[:, None]) @ affine[:, :2].T + affine[:, 2]
        return [Crop.around(*pixels[index]) for index in kept]
