"""A day of frames, sped up, with a thousand faults: `python -m benchmarks.soak [ROUNDS]`.

The daemon runs in this process on a clock of ours, against real mosquitto and a virtual board,
whose faults take real time. Frames are handed to it decoded, a second's worth at a time. In each
round someone comes in, punches during a fault and again after it, and leaves.
"""

import itertools
import logging
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import psutil

from appliance.core.events import Gesture
from appliance.core.skeleton import Frame
from appliance.daemon.loop import Daemon
from appliance.daemon.tuning import tune_the_interpreter
from benchmarks._faults import FAULTS
from benchmarks._room import FRAME_GAP, VIEWS, Bench, bench, filmed
from benchmarks._tables import print_table
from tests.support.command import write_config
from tests.support.room import CEILING, DRAWER, LAMP

ROUNDS = 1000
ROUND_FRAMES = round(24 * 3600 / ROUNDS / FRAME_GAP)
CHUNK = round(1 / FRAME_GAP)
WARM_UP = 2 * len(FAULTS)  # rounds, before memory is first read
PATIENCE = 30.0  # seconds, for the daemon to come to rest
RULES = """
[[rules]]
when = "punch"
do = { ceiling = "toggle" }

[[rules]]
when = "swipe_left"
armed_by = "wave"
do = { drawer = "close" }
"""
Status = dict[str, Any]


class Soak:
    def __init__(self, room: Bench) -> None:
        self.room = room
        self.random = random.Random(0)
        self.now = 0.0
        self.clocks = {view.name: 0.0 for view in VIEWS}  # each camera's, less ours
        self.lost: str | None = None
        self.counts: Counter[str] = Counter()
        self._newest = 0
        self._accepted: Counter[str] = Counter()
        self._applied: Counter[str] = Counter()
        self._failed = self._unsent = 0
        config = write_config(room.folder, room.tables + CEILING + RULES)
        self.daemon = Daemon(config, lambda: self.now)
        self.listen()

    def listen(self) -> None:
        self.heard = self.room.broker.listen("hall/ceiling/set", "appliance/office/gesture")

    def play(self, frames: Sequence[Frame]) -> None:
        for start in range(0, len(frames), CHUNK):
            for frame in frames[start : start + CHUNK]:
                self.now += FRAME_GAP
                if frame.camera != self.lost:
                    t = self.now + self.clocks[frame.camera]
                    self.daemon.rig.arrive(Frame(t, frame.camera, frame.bodies))
            self.daemon.step(0)
        self.counts["frames"] += len(frames)
        for entry in reversed(self.daemon.history.entries()):
            if entry.id > self._newest and isinstance(entry.event, Gesture):
                self._newest = entry.id
                self.counts[entry.event.gesture] += 1
                self._accepted["gesture"] += 1
                self._accepted.update(outcome.split()[0] for outcome in entry.outcomes)

    def wait(self, condition: Callable[[Status], object]) -> bool:
        deadline = time.monotonic() + PATIENCE
        while not (met := condition(self.daemon.status())) and time.monotonic() < deadline:
            self.daemon.step(0.01)
        return bool(met)

    def settled(self, status: Status) -> bool:
        """Whether all is online and at rest, and no command is unaccounted for."""
        board, devices = self.room.board, status["devices"]
        while board.changes:
            self._applied[{LAMP: "lamp", DRAWER: "drawer"}[board.changes.popleft()[1]]] += 1
        while self.heard.messages:
            topic = self.heard.messages.pop().topic
            self._applied["gesture" if topic.endswith("gesture") else "ceiling"] += 1
        return bool(
            status["broker"]["online"]
            and devices["drawer"]["state"] in ("open", "closed")
            and (devices["lamp"]["state"] == "on") == bool(board.levels.get(LAMP))
            and not self._missing(status)
        )

    def audit(self) -> None:
        """Set what the board and the broker received against what the daemon said it did."""
        self.counts["stuck"] += not self.wait(self.settled)
        status = self.daemon.status()
        self.counts["lost"] += self._missing(status)
        self.counts["doubled"] += (self._applied - self._accepted).total()
        self.counts["commands"] += sum(self._applied[it] for it in ("lamp", "drawer", "ceiling"))
        self._failed, self._unsent = status["boards"]["desk"]["failed"], status["broker"]["unsent"]
        self._accepted.clear()
        self._applied.clear()

    def _missing(self, status: Status) -> int:
        """Accepted, and neither received nor reported as failed."""
        short = self._accepted - self._applied
        failed = status["boards"]["desk"]["failed"] - self._failed
        unsent = status["broker"]["unsent"] - self._unsent - self._accepted["broker"]
        serial = max(short["lamp"] + short["drawer"] - failed, 0)
        return int(serial + max(short["ceiling"] + short["gesture"] - unsent, 0))


def main(rounds: int) -> None:
    logging.disable(logging.CRITICAL)
    deaths: list[threading.ExceptHookArgs] = []
    threading.excepthook = deaths.append
    first = filmed("check_watch", "punch", "drink")
    seconds = [filmed("punch", "wave", swipe, "talk") for swipe in ("swipe_right", "swipe_left")]
    empty = [Frame(0, view.name, ()) for view in VIEWS] * (ROUND_FRAMES // len(VIEWS))
    process, start, memory = psutil.Process(), time.monotonic(), []
    with bench() as room, (soak := Soak(room)).daemon:
        tune_the_interpreter()
        soak.audit()
        for number, fault in zip(range(rounds), itertools.cycle(FAULTS.values())):
            second = seconds[number % 2]
            with fault(soak):
                soak.play(first)
            soak.audit()
            soak.play(second)
            soak.play(empty[len(first) + len(second) :])
            soak.audit()
            memory.append(process.memory_info().rss / 1e6)
            if len(memory) % 50 == 0:
                print(f"round {len(memory)}: {memory[-1]:.1f} MB, {soak.counts}", file=sys.stderr)
        status, counts = soak.daemon.status(), soak.counts
    warm = memory[min(WARM_UP, rounds - 1)]
    print_table(
        f"{soak.now / 3600:.1f} hours of three simulated cameras, with {rounds} faults "
        f"of {len(FAULTS)} kinds, in {(time.monotonic() - start) / 60:.0f} minutes",
        ["", "target", "measured"],
        [
            ["frames", "", counts["frames"]],
            ["share with a person in view", "", f"{(len(first) + len(second)) / len(empty):.0%}"],
            ["punches recognised", "", f"{counts['punch']} of {2 * rounds}"],
            ["commands carried out", "", counts["commands"]],
            ["commands that the board reported failed", "", status["boards"]["desk"]["failed"]],
            ["messages refused while the broker was away", "", status["broker"]["unsent"]],
            ["commands lost", 0, counts["lost"]],
            ["commands doubled", 0, counts["doubled"]],
            ["faults not recovered from", 0, counts["stuck"]],
            ["threads that died", 0, len(deaths)],
            ["memory growth after warm-up", "5 MB", f"{memory[-1] - warm:.1f} MB"],
        ],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else ROUNDS)
