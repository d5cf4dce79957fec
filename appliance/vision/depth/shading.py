"""A person's depth pixels, painted so that a network trained on photographs sees a person."""

import cv2
import numpy as np

from appliance.core.skeleton import Flags, Floats
from appliance.vision.colour.network import Picture
from appliance.vision.depth.geometry import FOCAL, bounds

BACKDROP = 40
_SKIN = np.array([255, 204, 173], np.float32)


def shade(depth: Floats, mask: Flags) -> Picture:
    """Brighter where nearer; darker where the surface turns away, and around what is in front."""
    picture = np.full((*depth.shape, 3), BACKDROP, np.uint8)
    box = bounds(mask)
    mask = mask[box]
    middle = float(np.median(depth[box][mask]))
    pixel = middle / FOCAL
    ahead = np.where(mask, middle - depth[box], 0)
    weight = mask.astype(np.float32)

    def blurred(metres: float) -> Floats:
        sigma = max(metres / pixel, 0.7)
        total, count = (cv2.GaussianBlur(layer, (0, 0), sigma) for layer in (ahead, weight))
        return np.asarray(total / (count + 1e-6))

    smooth = blurred(0.007)
    across, down = (cv2.Sobel(smooth, -1, x, 1 - x, scale=1 / (8 * pixel)) for x in (1, 0))
    light = np.clip(0.6 + 1.2 * ahead, 0.35, 1)
    light *= 0.4 + 0.6 / np.sqrt(1 + across * across + down * down)
    light *= np.clip(1 + 5 * (ahead - blurred(0.04)), 0.4, 1.25)
    picture[box][mask] = np.minimum(light[mask][:, None] * _SKIN, 255)
    return picture
