"""The figure's gestures as small animated pictures: `python -m appliance.figure.svg FOLDER`."""

import sys
from pathlib import Path

import numpy as np

from appliance.figure import FPS, GESTURES, perform
from appliance.skeleton import Floats, Joint
from appliance.storage import replacing

_STROKES = ((7, 6, 5, 4, 2, 8, 9, 10, 11), (15, 14, 13, 12, 0, 16, 17, 18, 19), (0, 1, 2, 3))
_EVERY = 2  # frames; the browser fills in between
_COLOUR = "#2f81f7"  # readable on light and dark pages


def viewing_angle(joints: Floats) -> float:
    """Radians by which to turn a movement (n, 20, 3) so that its depth can be seen."""
    across, _, deep = np.ptp(joints, axis=0).max(axis=0)
    return 0.9 if deep > 1.5 * across else 0.0


def svg(name: str) -> str:
    """Seen as in a mirror, so that a swipe to the right goes to the reader's right."""
    joints = perform(name)[0].joints[::_EVERY]
    x, y, z = np.moveaxis(joints - joints[0, Joint.HIP_CENTER], -1, 0)
    angle = viewing_angle(joints)
    across = x * np.cos(angle) - z * np.sin(angle)
    points = np.rint(100 * np.stack([across, -y], -1)).astype(int).tolist()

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
