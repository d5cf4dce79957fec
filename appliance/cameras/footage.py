"""Recorded pictures as frames, at full speed: the picture side of `appliance import`."""

import math
import re
import struct
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from appliance.cameras.kinect_freenect import HALF_WIDTH, HEIGHT, WIDTH, halved_millimetres
from appliance.cameras.sight import Image
from appliance.cameras.video_settings import FIELD_OF_VIEW, NARROWEST, WIDEST
from appliance.cameras.worker import not_installed
from appliance.cameras.worker_feed import Images, Tracker
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Frame
from appliance.recordings.file import DEFAULT_CAMERA

MAX_SIDE = 8192  # pixels of a depth picture
_USUAL_RATE = 30.0
_DUMP_INDEX = "INDEX.txt"
_DUMP_DEPTH = re.compile(r"d-(\d+\.\d+)-\d+\.pgm")
_REALSENSE_SUFFIXES = {".bag", ".db3"}
_VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".wmv", ".mts"}
_PNG_HEADER = struct.Struct(">8s8xIIBB")  # signature, width, height, bits, kind of colour
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_DEPTH_PIXELS = (16, 0)  # bits, and grey


@dataclass(frozen=True, slots=True)
class Footage:
    frames: Iterator[Frame]  # one for each picture, from t = 0
    length: int | None


def is_footage(path: Path) -> bool:
    if not path.is_dir():
        return path.suffix.lower() in _REALSENSE_SUFFIXES | _VIDEO_SUFFIXES
    if (path / _DUMP_INDEX).is_file():
        return True
    # Colour pictures are plots of the files beside them, unless there is nothing else to import.
    pngs, files = _pngs(path), sum(file.name[0] != "." for file in path.iterdir())
    return bool(pngs) and (len(pngs) == files or _png_header(pngs[0])[3:] == _DEPTH_PIXELS)


def open_footage(path: Path, focal: float | None = None, fps: float | None = None) -> Footage:
    """`focal` is in pixels. Each of the two takes the place of what the footage itself says."""
    kind: Callable[[Path, float | None], _Opened]
    if path.is_dir():
        kind = _dump if (path / _DUMP_INDEX).is_file() else _png_folder
    else:
        kind = _realsense if path.suffix.lower() in _REALSENSE_SUFFIXES else _video
    try:
        images, tracker, length = kind(path, focal)
    except ModuleNotFoundError as error:
        raise ApplianceError(not_installed(error)) from None
    return Footage(_frames(images, tracker, fps), length)


def _frames(images: Images, tracker: Tracker, fps: float | None) -> Iterator[Frame]:
    waiting, number, latest = iter(images), 0, -math.inf
    with ThreadPoolExecutor(1) as decoder:  # the next picture, while this one is tracked
        coming = decoder.submit(next, waiting, None)
        while picture := coming.result():
            coming = decoder.submit(next, waiting, None)
            t, image = picture
            t = latest = number / fps if fps else max(t, latest + 0.001)
            yield Frame(t, DEFAULT_CAMERA, tracker.push(image, t), tracker.floor)
            number += 1


_Opened = tuple[Images, Tracker, int | None]


def _png_folder(folder: Path, focal: float | None) -> _Opened:
    import cv2

    from appliance.vision.depth import KINECT, DepthTracker, Lens

    files = _pngs(folder)
    width, height = size = _depth_png_size(files[0])
    for file in files:  # now, rather than after minutes of tracking
        if _depth_png_size(file) != size:
            raise ApplianceError(
                f"{file.name} is not {width}x{height}, as {files[0].name} is; keep each camera's "
                "pictures in a folder of their own"
            )

    def read(file: Path) -> Image:
        image = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_ANYDEPTH)
        if image is None:
            raise ApplianceError(f"{file.name} is damaged; copy it again, or remove it")
        return image

    lens = Lens(width, height, _checked(focal, size) or KINECT.resized(max(size)).focal)
    images = ((number / _USUAL_RATE, read(file)) for number, file in enumerate(files))
    return images, DepthTracker(lens), len(files)


def _pngs(folder: Path) -> list[Path]:
    """In name order, with 9 before 10."""
    files = (it for it in folder.iterdir() if it.suffix.lower() == ".png" and it.name[0] != ".")
    return sorted(files, key=lambda it: re.sub(r"\d+", lambda n: n[0].zfill(30), it.name.lower()))


def _png_header(file: Path) -> tuple[bytes, int, int, int, int]:
    with file.open("rb") as opened:
        return _PNG_HEADER.unpack(opened.read(_PNG_HEADER.size).ljust(_PNG_HEADER.size))


def _depth_png_size(file: Path) -> tuple[int, int]:
    signature, width, height, bits, colour = _png_header(file)
    if signature != _PNG_SIGNATURE:
        raise ApplianceError(f"{file.name} is not a PNG; copy it again, or remove it")
    if (bits, colour) != _DEPTH_PIXELS:
        raise ApplianceError(
            f"{file.name} is a picture to look at, not depth; give a folder of 16-bit grey PNGs in "
            "millimetres only, or for colour a video"
        )
    if max(width, height) > MAX_SIDE:
        raise ApplianceError(f"{file.name} is over {MAX_SIDE} pixels a side; scale it down")
    return width, height


def _dump(folder: Path, focal: float | None) -> _Opened:
    from appliance.vision.depth import KINECT, DepthTracker

    names = (folder / _DUMP_INDEX).read_text(encoding="utf-8-sig", errors="replace").split()
    listed = [match for name in names if (match := _DUMP_DEPTH.fullmatch(name))]
    if not listed:
        raise ApplianceError(f"{_DUMP_INDEX} lists no depth image; record with fakenect-record")

    def read(file: Path) -> Image:
        with file.open("rb") as opened:
            opened.readline(100)
            raw = np.fromfile(opened, "<u2", WIDTH * HEIGHT)
        if raw.size < WIDTH * HEIGHT:
            raise ApplianceError(f"{file.name} is cut off; remove its line from {_DUMP_INDEX}")
        return halved_millimetres(raw.reshape(HEIGHT, WIDTH))

    lens = replace(KINECT, focal=_checked(focal, (WIDTH, HEIGHT)) or KINECT.focal)
    images = ((float(it[1]) - float(listed[0][1]), read(folder / it[0])) for it in listed)
    return images, DepthTracker(lens.resized(HALF_WIDTH)), len(listed)


def _realsense(file: Path, focal: float | None) -> _Opened:
    from appliance.cameras.realsense_capture import open_recording
    from appliance.vision.depth import DepthTracker

    stream = open_recording(file)
    lens = stream.lens
    lens = replace(lens, focal=_checked(focal, (lens.width, lens.height)) or lens.focal)
    return stream.images(), DepthTracker(lens), None


def _video(file: Path, focal: float | None) -> _Opened:
    import cv2

    from appliance.cameras.video_capture import open_file, pictures
    from appliance.vision.colour.tracker import VideoTracker
    from appliance.vision.colour.weights import fetch_weights

    capture = open_file(file)
    size = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
    focal = _checked(focal, size)
    tracker = VideoTracker(fetch_weights(), _degrees(focal, size) if focal else FIELD_OF_VIEW)
    length = int(capture.get(cv2.CAP_PROP_FRAME_COUNT))
    return pictures(capture), tracker, length if length > 0 else None


def _degrees(focal: float, size: tuple[float, float]) -> float:
    return math.degrees(2 * math.atan2(max(size) / 2, focal))


def _checked(focal: float | None, size: tuple[float, float]) -> float | None:
    if focal is not None and not NARROWEST <= (degrees := _degrees(focal, size)) <= WIDEST:
        raise ApplianceError(
            f"--focal {focal:g} would be a view {degrees:.0f} degrees wide; give it in pixels, not "
            f"millimetres: usually {0.45 * max(size):.0f} to {max(size):.0f} at this size"
        )
    return focal
