"""Pictures from a webcam, a file or a network stream, through OpenCV."""

import sys
import time
from collections.abc import Generator
from functools import partial

import cv2
import numpy as np

from appliance.cameras.video_settings import VideoSettings
from appliance.cameras.worker import Shot
from appliance.cameras.worker_feed import Feed, Image
from appliance.core.errors import ApplianceError
from appliance.vision.colour.tracker import VideoTracker
from appliance.vision.colour.weights import ensure_weights

_TIMEOUT_SECONDS = 6
_USUAL_RATE = 30.0
_NOTHING = np.zeros((64, 64, 3), np.uint8)


def shots(settings: VideoSettings) -> Generator[Shot | str]:
    capture = _open(settings)
    weights = yield from ensure_weights()
    tracker = VideoTracker(weights, settings.field_of_view, settings.mirrored)
    feed = Feed(_TIMEOUT_SECONDS + 1, "the video has stalled; check the camera and its connection")
    read = partial(_play, settings) if settings.file else _watch
    yield from feed.shots(partial(read, capture, feed), tracker)


def _open(settings: VideoSettings) -> cv2.VideoCapture:
    if settings.file:
        capture = cv2.VideoCapture(str(settings.file.absolute()), cv2.CAP_FFMPEG)
        problem = f"{settings.file} is not a video that can be read; convert it to MP4"
    elif settings.url:
        timeouts = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, cv2.CAP_PROP_READ_TIMEOUT_MSEC]
        options = [value for key in timeouts for value in (key, 1000 * _TIMEOUT_SECONDS)]
        capture = cv2.VideoCapture(settings.url.get_secret_value(), cv2.CAP_FFMPEG, options)
        problem = "the stream does not answer; check the url, its password and the network"
    else:
        device = settings.device or 0
        capture = cv2.VideoCapture(device, cv2.CAP_V4L2 if sys.platform == "linux" else cv2.CAP_ANY)
        problem = (
            f"webcam {device} cannot be opened; plug it in, close other programs that use it, "
            "and on Linux join the group video"
        )
    if not capture.grab():
        raise ApplianceError(problem)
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


def _play(settings: VideoSettings, capture: cv2.VideoCapture, feed: Feed) -> None:
    """At the file's own pace. After its end the room is empty, unless it loops."""
    rate = capture.get(cv2.CAP_PROP_FPS)
    interval = 1 / (rate if 1 <= rate <= 240 else _USUAL_RATE)
    due, playing = time.monotonic(), True
    while not feed.closed:
        feed.offer(partial(_picture, capture) if playing else _NOTHING.copy)
        playing = playing and capture.grab()
        if settings.loop and not playing:
            capture, playing = _open(settings), True
        due = max(due + interval, time.monotonic())
        time.sleep(max(due - time.monotonic(), 0))
