"""Pictures from a webcam, a file or a network stream, through OpenCV."""

import math
import re
import sys
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from appliance.cameras.sight import Image, Sight, colour_blindness
from appliance.cameras.usb import first_webcam
from appliance.cameras.video_settings import VideoSettings
from appliance.cameras.worker import Shot, Starting
from appliance.cameras.worker_feed import Feed, Images
from appliance.core.errors import ApplianceError
from appliance.vision.colour.tracker import VideoTracker
from appliance.vision.colour.weights import fetch_weights, find_weights

_ANSWER_SECONDS = 20  # for a stream to open, and again for its first picture
_STALL_SECONDS = 7
# A codec repeats a still scene exactly, from one key frame to the next.
_WEBCAM_FROZEN_AFTER, _COMPRESSED_FROZEN_AFTER = 1.0, 5.0
_USUAL_RATE = 30.0
_NOTHING = np.zeros((64, 64, 3), np.uint8)
# FFmpeg would end the host's name at such a character, and look up the user's name instead.
_UNESCAPED_PASSWORD = re.compile(r"\w+://[^/?#@:\[]*:(?:[^/?]*#|(?!\d*[/?])[^/?@]*[/?]).*@")


def shots(settings: VideoSettings) -> Generator[Shot | str]:
    feed = Feed(_STALL_SECONDS, "the video has stalled; check the camera and its connection")
    frozen_after = _COMPRESSED_FROZEN_AFTER
    if file := settings.file:
        open_file(file).release()
        read = partial(feed.play, lambda: pictures(open_file(file)), settings.loop)
    elif settings.url:
        read = partial(_watch, (yield from _open_stream(settings.url.get_secret_value())), feed)
    else:
        read = partial(_watch, _open_webcam(settings.device), feed)
        frozen_after = _WEBCAM_FROZEN_AFTER
    weights = find_weights() or (yield from _download())
    tracker = VideoTracker(weights, settings.field_of_view, settings.mirrored)
    yield from feed.shots(read, tracker, Sight(colour_blindness, frozen_after))


def open_file(path: Path) -> cv2.VideoCapture:
    """With its first picture grabbed."""
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    if not capture.grab():
        raise ApplianceError(f"{path} is not a video that can be read; convert it to MP4")
    return capture


def pictures(capture: cv2.VideoCapture) -> Images:
    """Of an open file, at their own times: phones record at a rate that varies."""
    rate = capture.get(cv2.CAP_PROP_FPS)
    interval = 1 / (rate if 1 <= rate <= 240 else _USUAL_RATE)
    start, t, grabbed = capture.get(cv2.CAP_PROP_POS_MSEC), -math.inf, True
    while grabbed:
        stamp = (capture.get(cv2.CAP_PROP_POS_MSEC) - start) / 1000
        t = stamp if stamp > t else t + interval
        yield t, _picture(capture)
        grabbed = capture.grab()


def _download() -> Generator[str, None, Path]:
    with ThreadPoolExecutor(1) as pool:
        download = pool.submit(fetch_weights)
        while wait([download], 1).not_done:
            yield Starting("the pose weights are being downloaded (36 MB); wait a moment")
    return download.result()


def _open_stream(url: str) -> Generator[str, None, cv2.VideoCapture]:
    if _UNESCAPED_PASSWORD.match(url):
        raise ApplianceError(
            "the url's password holds #, / or ?; write those as %23, %2F and %3F, and % as %25"
        )
    options = {
        cv2.CAP_PROP_OPEN_TIMEOUT_MSEC: 1000 * _ANSWER_SECONDS,
        cv2.CAP_PROP_READ_TIMEOUT_MSEC: 1000 * _ANSWER_SECONDS,
        cv2.CAP_PROP_N_THREADS: 1,  # each further thread holds a picture back
    }
    waiting = Starting("the stream has yet to answer; wait a moment")
    yield waiting
    capture = cv2.VideoCapture(url, cv2.CAP_FFMPEG, [it for pair in options.items() for it in pair])
    yield waiting
    if not capture.grab():
        raise ApplianceError(
            "the stream does not answer; check the url, its password and the network"
        )
    return capture


def _open_webcam(device: int | str | None) -> cv2.VideoCapture:
    linux = sys.platform == "linux"
    if device is None and (device := first_webcam() if linux else 0) is None:
        raise ApplianceError("no webcam is plugged in; plug one in, or set device, file or url")
    capture = cv2.VideoCapture(device, cv2.CAP_V4L2 if linux else cv2.CAP_ANY)
    if not capture.grab():
        raise ApplianceError(
            f"webcam {device} cannot be opened; plug it in, close other programs that use it, "
            "and on Linux join the group video"
        )
    return capture


def _picture(capture: cv2.VideoCapture) -> Image:
    decoded, picture = capture.retrieve()
    return picture if decoded else _NOTHING


def _watch(capture: cv2.VideoCapture, feed: Feed) -> None:
    """Every picture is taken off the device at once, so that none grows old in its buffers."""
    while not feed.closed and capture.grab():
        feed.offer(partial(_picture, capture))
    capture.release()
    raise ApplianceError("the video was lost; check the camera and its connection")
