"""Movement as flat pictures. Run with a folder, it draws the figure's gestures there."""

import sys
from pathlib import Path

import numpy as np

from appliance.core.skeleton import Floats, Joint, unit
from appliance.core.storage import replacing
from appliance.simulation.figure import FPS, GESTURES, perform

_STROKES = ((7, 6, 5, 4, 2, 8, 9, 10, 11), (15, 14, 13, 12, 0, 16, 17, 18, 19), (0, 1, 2, 3))
_EVERY = 2  # frames; the browser fills in between
_TRUNK = 60  # cm from hips to head
_ASIDE = 0.9  # radians
_COLOUR = "#2f81f7"  # readable on light and dark pages


def flattened(joints: Floats) -> list[list[list[int]]]:
    """A movement (n, 20, 3) as [x, y] on a screen, in centimetres of an adult, from the hips.

    It is seen as in a mirror, so that a swipe to the right goes to the viewer's right, and a
    little from the side if it is mostly towards the viewer.
    """
    trunk = joints[:, Joint.HEAD] - joints[:, Joint.HIP_CENTER]
    up = unit(trunk[0])  # undoes a camera's tilt, unless they are bent over
    up = up if up[1] > 0.85 else np.array([0.0, 1.0, 0.0])
    right = np.median(joints[:, Joint.SHOULDER_RIGHT] - joints[:, Joint.SHOULDER_LEFT], axis=0)
    behind = unit(np.cross(right, up))
    scale = _TRUNK / max(np.median(np.linalg.norm(trunk, axis=1)), 0.1)
    centred = scale * (joints - np.median(joints[:, Joint.HIP_CENTER], axis=0))
    y, ground = centred @ up, centred @ (np.cross(up, behind) + 1j * behind)
    if np.ptp(ground.imag, axis=0).max() > 1.5 * np.ptp(ground.real, axis=0).max():
        ground *= np.exp(1j * _ASIDE)
    points: list[list[list[int]]] = np.rint(np.stack([ground.real, -y], -1)).astype(int).tolist()
    return points


def svg(name: str) -> str:
    points = flattened(perform(name)[0].joints[::_EVERY])

    def path(strokes: tuple[tuple[int, ...], ...], width: int) -> str:
        shapes = [
            "".join("M" + " ".join(f"{pose[j][0]} {pose[j][1]}" for j in s) for s in strokes)
            for pose in points
        ]
        return (
            f'<path stroke-width="{width}" d="{shapes[len(shapes) // 2]}">'
            f'<animate attributeName="d" dur="{len(shapes) * _EVERY / FPS:.2f}s" '
            f'repeatCount="indefinite" values="{";".join(shapes)}"/></path>'
        )

    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-100 -105 200 215" width="120" '
        f'height="129" fill="none" stroke="{_COLOUR}" stroke-linecap="round" '
        f'stroke-linejoin="round"><title>{name}</title>'
        f"{path(_STROKES, 6)}{path(((Joint.HEAD, Joint.HEAD),), 22)}</svg>\n"
    )


if __name__ == "__main__":
    for gesture in GESTURES:
        with replacing(Path(sys.argv[1]) / f"{gesture}.svg") as file:
            file.write(svg(gesture).encode())
