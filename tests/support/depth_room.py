"""Real depth clips of people, set in a simulated office, as libfreenect would deliver them.

Images are 240x320 metres, not mirrored, with inf for no reading. Room axes: x to the image's left,
y up from the floor, z away from the camera. Its furniture is none that the network was trained on.
"""

import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np

from appliance.core.skeleton import Floats, Ints
from appliance.simulation.rendering.canvas import Canvas
from appliance.simulation.rendering.meshes import box, placement, transformed
from appliance.simulation.rendering.sensors import SensorModel
from appliance.training.depth.real import CLIP_HEIGHT, CLIP_LENS, CLIP_TILT, clip

FOCAL = CLIP_LENS.focal

Box = tuple[float, float, float, float, float, float]  # from and to in x, in y, in z


def desk(x: float, z: float) -> list[Box]:
    sides = [(x + side - 0.02, x + side + 0.02, 0, 0.72, z, z + 0.6) for side in (-0.6, 0.6)]
    return [(x - 0.65, x + 0.65, 0.7, 0.75, z, z + 0.6), *sides]


def chair(x: float, z: float, headrest: bool = False) -> list[Box]:
    seat = (x - 0.25, x + 0.25, 0.4, 0.48, z - 0.45, z)
    back = (x - 0.23, x + 0.23, 0.5, 1.05, z, z + 0.08)
    post = (x - 0.03, x + 0.03, 0.05, 0.4, z - 0.25, z - 0.19)
    foot = (x - 0.3, x + 0.3, 0.03, 0.08, z - 0.5, z + 0.05)
    arms = [(x + side - 0.03, x + side + 0.03, 0.48, 0.68, z - 0.35, z) for side in (-0.28, 0.28)]
    rest = [
        (x - 0.03, x + 0.03, 1.05, 1.12, z, z + 0.05),
        (x - 0.12, x + 0.12, 1.1, 1.3, z - 0.03, z + 0.05),
    ]
    return [seat, back, post, foot, *arms, *(rest if headrest else [])]


SHELL: list[Box] = [(-9, 9, -1, 0, 0, 9), (-9, 9, 0, 4, 4.2, 5), (2.1, 3, 0, 4, 0, 9)]
CABINET: Box = (1.2, 1.9, 0, 1.3, 3.6, 4.2)
OPEN_DRAWER: Box = (1.25, 1.85, 0.9, 1.15, 3.15, 3.6)
LAMP: list[Box] = [(-2.0, -1.96, 0, 1.5, 3.9, 3.94), (-2.1, -1.86, 1.5, 1.75, 3.8, 4.04)]
MONITOR: Box = (-1.65, -1.15, 0.85, 1.2, 3.7, 3.75)
OFFICE: list[Box] = [*SHELL, CABINET, *LAMP, *desk(-1.4, 3.4), MONITOR]


def load_clip(data: Path, name: str) -> Floats:
    return _metres(clip(data, name))


class Room:
    def __init__(
        self, boxes: Sequence[Box] = OFFICE, height: float = CLIP_HEIGHT, tilt: float = CLIP_TILT
    ) -> None:
        self._view = np.linalg.inv(placement((0, height, 0), pitch=np.radians(tilt)))
        self._random = np.random.default_rng(0)
        self._empty = np.array([self.things(boxes) for _ in range(7)])  # each with its own noise
        self._empty[:, 20:70, 190:250] = np.inf  # a window

    def things(self, boxes: Sequence[Box]) -> Floats:
        """A layer for `raw`."""
        canvas = Canvas(CLIP_LENS, self._view)
        for ends in np.reshape(boxes, (-1, 3, 2)):
            canvas.draw(box(ends.mean(axis=1), np.ptp(ends, axis=1)))
        return _metres(SensorModel().read(canvas, self._random))

    def person(self, image: Floats, x: float = 0, z: float = 0) -> Floats:
        """A layer for `raw`: a clip's image, shifted. It has only the side once seen."""
        fine = cv2.resize(image, None, fx=3, fy=3, interpolation=cv2.INTER_NEAREST)
        rows, columns = np.nonzero(np.isfinite(fine))
        points = CLIP_LENS.resized(960).points(columns, rows, fine[rows, columns])
        filmed_from = placement((x, CLIP_HEIGHT, z), pitch=np.radians(CLIP_TILT))
        points = transformed(points, self._view @ filmed_from)
        columns, rows = np.rint(CLIP_LENS.pixels(points)).astype(int).T
        seen = (columns >= 0) & (columns < 320) & (rows >= 0) & (rows < 240)
        depth = np.full((240, 320), np.inf, np.float32)
        np.minimum.at(depth, (rows[seen], columns[seen]), points[seen, 2].astype(np.float32))
        gaps_closed = cv2.morphologyEx(depth.clip(max=99), cv2.MORPH_OPEN, np.ones((3, 3)))
        return np.where(np.isinf(depth) & (gaps_closed < 99), gaps_closed, depth)

    def millimetres(self, *layers: Floats) -> Ints:
        depth = np.minimum.reduce([self._empty[self._random.integers(7)], *layers])
        return np.nan_to_num(1000 * depth, posinf=0).astype(np.uint16)

    def raw(self, *layers: Floats) -> Ints:
        """The 11-bit image, 240x320."""
        depth = _metres(self.millimetres(*layers))
        raw = np.rint((3.3309495161 - 1 / depth) / 0.0030711016).astype(np.uint16)
        raw[np.isinf(depth)] = 2047
        return raw


def write_dump(folder: Path, images: Iterable[Floats], repeats: int = 1) -> Path:
    """Raw images as a folder that fakenect plays at 30 fps. Repeats take no more disk."""
    folder.mkdir(parents=True, exist_ok=True)
    files = []
    for number, raw in enumerate(images):
        files.append(folder / f"{number}.pgm")
        whole = raw.repeat(2, axis=0).repeat(2, axis=1).astype("<u2")
        files[-1].write_bytes(b"P5 640 480 65535\n" + whole.tobytes())
    names = [f"d-{1 + n / 30:.6f}-{n}.pgm" for n in range(len(files) * repeats)]
    for name, file in zip(names, files * repeats, strict=True):
        (folder / name).hardlink_to(file)
    (folder / "INDEX.txt").write_text("\n".join(names) + "\n")
    return folder


def fakenect_environment(dump: Path) -> dict[str, str]:
    """What `fakenect DUMP command` sets."""
    names = ["FAKENECT_PATH", "LD_LIBRARY_PATH"]
    values = subprocess.check_output(["fakenect", dump, "printenv", *names], text=True)
    return dict(zip(names, values.splitlines(), strict=True))


def _metres(millimetres: Ints) -> Floats:
    return np.where(millimetres > 0, millimetres / np.float32(1000), np.inf)
