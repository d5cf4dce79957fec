"""A room of three simulated cameras that send skeletons, for the daemon's benchmarks."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from appliance.core.skeleton import Frame
from appliance.recordings.file import encode
from appliance.simulation.board import VirtualBoard
from appliance.simulation.views import Viewpoint, simulate
from tests.support.mosquitto import Mosquitto
from tests.support.room import acting, furniture

FPS = 30
VIEWS = [
    Viewpoint(name, degrees, fps=FPS)
    for name, degrees in {"front": 0, "left": -45, "right": 45}.items()
]
CAMERAS = "".join(f'[cameras.{view.name}]\nsource = "mqtt"\n' for view in VIEWS)
FRAME_GAP = 1 / FPS / len(VIEWS)


@dataclass(frozen=True, slots=True)
class Bench:
    folder: Path
    broker: Mosquitto
    board: VirtualBoard

    @property
    def tables(self) -> str:
        return str(self.broker.table + CAMERAS + furniture(self.board.port, speed=600))


@contextmanager
def bench() -> Iterator[Bench]:
    """Real mosquitto and a virtual board."""
    with TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
        board = VirtualBoard(Path(folder) / "board")
        board.start()
        try:
            yield Bench(Path(folder), broker, board)
        finally:
            board.stop()


def filmed(*moves: str) -> list[Frame]:
    """Our figure doing these, from rest to rest. The cameras take turns, FRAME_GAP apart."""
    frames = simulate([acting(*moves)], VIEWS, np.random.default_rng(0))
    cameras = ([frame for frame in frames if frame.camera == view.name] for view in VIEWS)
    in_turn = (frame for shutter in zip(*cameras, strict=True) for frame in shutter)
    return [replace(frame, t=number * FRAME_GAP) for number, frame in enumerate(in_turn)]


def payloads(frames: Sequence[Frame]) -> list[tuple[str, bytes]]:
    """Each frame's camera, and its message with %f where the time goes."""
    return [
        (frame.camera, encode(replace(frame, t=0)).replace(b'"t":0.0', b'"t":%f'))
        for frame in frames
    ]


def stream(
    publish: Callable[[str, bytes], object], rooms: Sequence[str], take: list[Frame], times: int
) -> float:
    """Play a take to rooms, in real time. Returns the seconds that it took."""
    start = time.monotonic()
    for number, (camera, payload) in enumerate(payloads(take) * times):
        t = start + number * FRAME_GAP
        time.sleep(max(t - time.monotonic(), 0))
        for room in rooms:
            publish(f"appliance/{room}/camera/{camera}/frame", payload % t)
    return time.monotonic() - start
