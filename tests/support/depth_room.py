"""Real depth clips of people, set in a simulated office, as libfreenect would deliver them.

Images are 240x320 metres, not mirrored, with inf for no reading. Room axes: x to the image's right,
y up from the floor, z away from the camera.
"""

import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat

from appliance.core.skeleton import Floats

FOCAL = 285.6
CLIP_HEIGHT, CLIP_TILT = 1.42, 7.0  # of the camera that took the clips: metres, degrees down
_BASELINE = 0.075  # between the Kinect's projector and its camera
_ROWS, _COLUMNS = np.mgrid[:240, :320].astype(np.float32)
_RAYS = np.stack([(_COLUMNS - 159) / FOCAL, (120 - _ROWS) / FOCAL, np.ones_like(_ROWS)], axis=-1)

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
    """(frames, 240, 320). The files are mirrored, as the SDK's images are."""
    millimetres = loadmat(data / "utd_depth" / f"{name}_depth.mat")["d_depth"]
    metres = millimetres.transpose(2, 0, 1)[..., ::-1].astype(np.float32, order="C") / 1000
    return np.where(metres > 0, metres, np.inf)


class Room:
    def __init__(
        self, boxes: Sequence[Box] = OFFICE, height: float = CLIP_HEIGHT, tilt: float = CLIP_TILT
    ) -> None:
        self._eye, self._axes = np.array([0, height, 0]), _turn(0, tilt)
        self._random = np.random.default_rng(0)
        self._empty = self.things(boxes)
        self._empty[20:70, 190:250] = np.inf  # a window
        self._noisy = [self._with_noise(self._empty) for _ in range(7)]

    def things(self, boxes: Sequence[Box]) -> Floats:
        """A layer for `raw`."""
        depth = np.full((240, 320), np.inf, np.float32)
        rays = (_RAYS @ self._axes.T + 1e-9).astype(np.float32).transpose(2, 0, 1)
        for box in boxes:
            ends = (np.reshape(box, (3, 2)).T - self._eye).astype(np.float32)[
                ..., None, None
            ] / rays
            enter, leave = ends.min(axis=0).max(axis=0), ends.max(axis=0).min(axis=0)
            depth = np.where((enter > 0) & (enter < leave), np.minimum(depth, enter), depth)
        return depth

    def person(self, image: Floats, x: float = 0, z: float = 0, degrees: float = 0) -> Floats:
        """A layer for `raw`: a clip's image, shifted and turned. It has only the side once seen."""
        fine = cv2.resize(image, None, fx=3, fy=3, interpolation=cv2.INTER_NEAREST)
        rows, columns = np.nonzero(np.isfinite(fine))
        rays = np.stack([(columns - 478) / FOCAL, (361 - rows) / FOCAL, 3 + 0 * rows], axis=1) / 3
        points = self.moved(rays * fine[rows, columns, None], x, z, degrees)
        columns = np.rint(159 + FOCAL * points[:, 0] / points[:, 2]).astype(int)
        rows = np.rint(120 - FOCAL * points[:, 1] / points[:, 2]).astype(int)
        seen = (columns >= 0) & (columns < 320) & (rows >= 0) & (rows < 240)
        depth = np.full((240, 320), np.inf, np.float32)
        np.minimum.at(depth, (rows[seen], columns[seen]), points[seen, 2].astype(np.float32))
        gaps_closed = cv2.morphologyEx(depth.clip(max=99), cv2.MORPH_OPEN, np.ones((3, 3)))
        return np.where(np.isinf(depth) & (gaps_closed < 99), gaps_closed, depth)

    def moved(self, points: Floats, x: float = 0, z: float = 0, degrees: float = 0) -> Floats:
        """Points of a clip (x to the image's right) in this room's camera frame."""
        stand = np.array([0, -CLIP_HEIGHT, 2.85])
        upright = (points @ _turn(0, CLIP_TILT).T - stand) @ _turn(degrees, 0).T
        return (upright + np.array([x, 0, stand[2] + z]) - self._eye) @ self._axes

    def raw(self, *layers: Floats) -> Floats:
        """The 11-bit image, 240x320, with a Kinect's noise, steps and shadows."""
        depth = np.minimum.reduce([self._noisy[self._random.integers(7)], *layers])
        raw = np.rint((3.3309495161 - 1 / depth) / 0.0030711016).astype(np.uint16)
        as_projected = _COLUMNS - FOCAL * _BASELINE / depth
        unlit = np.minimum.accumulate(as_projected[:, ::-1], axis=1)[:, ::-1] < as_projected - 0.5
        raw[unlit | np.isinf(depth)] = 2047
        return raw

    def _with_noise(self, depth: Floats) -> Floats:
        jitter = self._random.normal(0, 0.5, (3, 240, 320)).astype(np.float32)
        at = _COLUMNS + jitter[0], _ROWS + jitter[1]
        ragged = cv2.remap(depth, *at, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        noisy = 1 / (1 / ragged.clip(max=99) + 0.003 * jitter[2])
        lost = np.isinf(ragged) | (self._random.random((240, 320)) < 0.003)
        return np.where(lost, np.inf, noisy)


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


def _turn(yaw: float, pitch: float) -> Floats:
    return cv2.Rodrigues(np.radians([float(pitch), float(yaw), 0]))[0]
