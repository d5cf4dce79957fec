"""Rates, CPU and memory of real camera workers, on fakenect and on a video file."""

import os
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import psutil

from appliance.cameras.base import Camera
from appliance.cameras.kinect import KinectCamera, KinectSettings
from appliance.cameras.video import VideoCamera, VideoSettings
from appliance.core.skeleton import Floats, Frame
from appliance.vision.colour.weights import fetch_weights
from benchmarks import DATA
from benchmarks._tables import print_table
from tests.support.depth_room import Room, fakenect_environment, load_clip, write_dump
from tests.support.waiting import wait_for

SETTLING, MEASURED = 4, 5  # seconds


def measure(cameras: Sequence[Camera]) -> list[str]:
    streams: list[list[Frame]] = [[] for _ in cameras]
    for camera, frames in zip(cameras, streams, strict=True):
        camera.start(frames.append)
    try:
        wait_for(lambda: all(streams))
        time.sleep(SETTLING)
        workers = psutil.Process().children()
        for worker, frames in zip(workers, streams, strict=True):
            worker.cpu_percent()
            frames.clear()
        time.sleep(MEASURED)
        slowest = min(streams, key=len)[:]
        cpu = max(worker.cpu_percent() for worker in workers)
        memory = max(worker.memory_info().rss for worker in workers)
    finally:
        for camera in cameras:
            camera.stop()
    people = sum(len(frame.bodies) for frame in slowest) / len(slowest)
    return [f"{people:.2f}", f"{len(slowest) / MEASURED:.1f}", f"{cpu:.1f}", f"{memory / 1e6:.0f}"]


def kinects(count: int, scenes: Iterable[Sequence[Floats]]) -> list[str]:
    room, settings = Room(), KinectSettings(source="kinect")
    with tempfile.TemporaryDirectory() as folder:
        dump = write_dump(Path(folder), (room.raw(*layers) for layers in scenes), repeats=30)
        os.environ.update(fakenect_environment(dump))
        return measure([KinectCamera(str(number), settings) for number in range(count)])


def main() -> None:
    fetch_weights()
    room = Room()
    jog = [*load_clip(DATA, "a22_s4_t1")[15:-15]]
    jog += jog[::-1]
    four = [[room.person(image, x, 0.4) for x in (-1.1, -0.4, 0.4, 1.1)] for image in jog]
    six = [[room.person(image, n / 2 - 1.25, n % 2 * 0.7) for n in range(6)] for image in jog]
    webcam = VideoSettings(source="video", file=DATA / "video/walk.mkv", loop=True)
    rows = [
        ["three Kinects, four people jogging in each", *kinects(3, four)],
        ["one Kinect, six people jogging", *kinects(1, six)],
        ["one Kinect, a person keeping still", *kinects(1, [[jog[0]]] * 40)],
        ["one Kinect, an empty room", *kinects(1, [[]] * 40)],
        ["one video, a person signing", *measure([VideoCamera("video", webcam)])],
    ]
    header = ["scene", "people a frame", "fps, slowest", "% of a core, each", "MB, each"]
    print_table(f"Camera workers on {os.cpu_count()} cores", header, rows)
