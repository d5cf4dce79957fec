"""A day of frames, sped up, with a thousand faults: `python -m benchmarks.soak [ROUNDS]`.

The daemon runs in this process on a clock of ours, against real mosquitto, a virtual board and a
Zigbee lamp's stand-in, whose faults take real time. Frames are handed to it decoded, a second's
worth at a time. In each round someone comes in, punches twice, opens the drawer, and leaves with
the lights on. The round's fault comes during the first punch, or while the lights wait to go off.
"""

import itertools
import logging
import math
import random
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import psutil

from appliance.core.skeleton import Frame
from appliance.daemon.loop import Daemon
from appliance.daemon.tuning import tune_the_interpreter
from appliance.devices.actions import STOP
from appliance.recordings.file import encode
from appliance.rules.outcomes import Cause, Decision, Verdict
from appliance.rules.zones import CLEAR_S
from benchmarks._audit import discrepancies
from benchmarks._faults import EMPTY_FOR, IN_A_VISIT, IN_THE_WAIT
from benchmarks._room import FRAME_GAP, VIEWS, Bench, bench, filmed
from benchmarks._tables import print_table
from tests.support.command import write_config
from tests.support.gadgets import Gadgets, ZigbeeLight
from tests.support.room import CLOSED, DRAWER, LAMP

FAULTS = IN_A_VISIT | IN_THE_WAIT
ROUNDS = 1000
ROUND_SECONDS = 24 * 3600 / ROUNDS
CHUNK = round(1 / FRAME_GAP)
LEAVE_IT_RUNNING = [name for name in FAULTS if not name.startswith("daemon")]
PATIENCE = 30.0  # seconds, for the daemon to come to rest
FAN = 6
PINS = {"lamp": LAMP, "fan": FAN, "drawer": DRAWER}
RULES = f"""
[devices.fan]
type = "light"
board = "desk"
pin = {FAN}

[[rules]]
when = "punch"
do = {{ ceiling = "toggle" }}

[[rules]]
when = "swipe_right"
do = {{ fan = "on" }}
undo_after = {EMPTY_FOR + 5}

[[rules]]
when = "vacancy"
empty_for = {EMPTY_FOR}
do = {{ lamp = "off", ceiling = "off", drawer = "close" }}

[[rules]]
when = "presence"
empty_for = {EMPTY_FOR // 2}
do = {{ lamp = "on", ceiling = "on" }}
"""
WRONGS = {
    "left on": "lights left on",
    "lost": "commands lost",
    "doubled": "commands doubled",
    "unasked": "commands that nobody asked for",
    "untrue": "positions or empty rooms reported that were not known",
    "stuck": "faults not recovered from",
}
Status = dict[str, Any]


class Soak:
    def __init__(self, room: Bench, ceiling: ZigbeeLight) -> None:
        self.room, self.ceiling = room, ceiling
        self.random = random.Random(0)
        self.now = 0.0
        self.clocks = {view.name: 0.0 for view in VIEWS}  # each camera's, less ours
        self.lost: set[str] = set()
        self.counts: Counter[str] = Counter()
        self.config = write_config(room.folder, room.tables + ceiling.table("ceiling") + RULES)
        self.drawer_open = False
        self._running = ExitStack()
        self._decisions: list[Decision] = []
        self._empty_since = math.inf
        self.listen()

    def start(self) -> None:
        self.daemon = self._running.enter_context(Daemon(self.config, lambda: self.now))
        self.daemon.history.decided = self._note
        self.wait(self.settled)

    def stop(self) -> None:
        self._running.close()

    @contextmanager
    def stopped(self) -> Iterator[None]:
        self.audit()
        self.stop()
        yield
        self.start()

    def listen(self) -> None:
        self.heard = self.room.broker.listen("appliance/office/+", "appliance/office/+/+/+")

    def play(self, frames: Sequence[Frame]) -> None:
        for start in range(0, len(frames), CHUNK):
            for frame in frames[start : start + CHUNK]:
                self.now += FRAME_GAP
                if frame.bodies or self.lost:
                    self._empty_since = math.inf
                else:
                    self._empty_since = min(self._empty_since, self.now)
                if frame.camera not in self.lost:
                    t = self.now + self.clocks[frame.camera]
                    self._send(Frame(t, frame.camera, frame.bodies))
            self.daemon.step(0)
        self.counts["frames"] += len(frames)

    def stand_empty(self, seconds: float) -> None:
        shutters = round(seconds / FRAME_GAP / len(VIEWS))
        self.play([Frame(0, view.name, ()) for view in VIEWS] * shutters)

    def wait(self, condition: Callable[[Status], object]) -> bool:
        deadline = time.monotonic() + PATIENCE
        while not (met := condition(self.daemon.status())) and time.monotonic() < deadline:
            self.daemon.step(0.01)
        self.counts["stuck"] += not met
        return bool(met)

    def reload(self, text: str) -> BaseException | None:
        self.config.write_text(text)
        reloading = self.daemon.reload()
        self.wait(lambda _: reloading.done())
        return reloading.exception()

    def settled(self, status: Status) -> bool:
        """Whether all is online and at rest, every command is answered, and the states are true."""
        devices, levels = status["devices"], self.room.board.levels
        return bool(
            status["broker"]["online"]
            and devices["drawer"]["state"] not in ("opening", "closing")
            and devices["lamp"]["state"] == ("on" if levels.get(LAMP) else "off")
            and devices["ceiling"]["state"] in (None, "on" if self.ceiling.on else "off")
            and not any(decision.has(Verdict.SENT) for decision in self._decisions)
        )

    def audit(self) -> None:
        self.wait(self.settled)
        board = self.room.board
        changes = [board.changes.popleft() for _ in range(len(board.changes))]
        told = [self.ceiling.told.pop(0) for _ in range(len(self.ceiling.told))]
        received = {
            name: [value > CLOSED for _, its_pin, value in changes if its_pin == pin]
            for name, pin in PINS.items()
        } | {"ceiling": [command["state"] == "ON" for command in told]}
        self.drawer_open = [self.drawer_open, *received["drawer"]][-1]
        states = self.lights() | {"drawer": self.drawer_open}
        outcomes = [outcome for decision in self._decisions for outcome in decision.outcomes]
        for name, state in states.items():
            its = [outcome for outcome in outcomes if outcome.subject == name]
            self.counts.update(discrepancies(its, received[name], state))
        self._decisions.clear()
        self.heard.messages.clear()

    def lights(self) -> dict[str, bool]:
        levels = self.room.board.levels
        return {"lamp": bool(levels[LAMP]), "fan": bool(levels[FAN]), "ceiling": self.ceiling.on}

    def _send(self, frame: Frame) -> None:
        camera = self.daemon.rig.mqtt_cameras()[frame.camera]
        if camera.status().problem:  # only a sound message ends that
            camera.receive(encode(frame), retained=False)
        else:
            self.daemon.rig.arrive(frame)

    def _note(self, decision: Decision) -> None:
        self._decisions.append(decision)
        if decision.gesture:
            self.counts[decision.gesture.gesture] += 1
        moves = any(it.device == "drawer" and it.action != STOP for it in decision.commands)
        if moves and decision.cause is not Cause.GESTURE:
            self.counts["timer moves"] += 1
            self.counts["unasked"] += self.now - self._empty_since < CLEAR_S


def one_round(soak: Soak, fault: str, first: list[Frame], second: list[Frame]) -> None:
    began = soak.now
    with IN_A_VISIT.get(fault, nullcontext)(soak):
        soak.play(first)
    soak.audit()
    soak.play(second)
    soak.audit()
    soak.counts["left for timers"] += sum(soak.lights().values())
    left = soak.now
    with IN_THE_WAIT.get(fault, nullcontext)(soak):
        soak.stand_empty(left + EMPTY_FOR + 8 - soak.now)
    while soak.now < began + ROUND_SECONDS:
        soak.wait(soak.settled)
        soak.stand_empty(min(began + ROUND_SECONDS - soak.now, 5) + 0.1)
    soak.audit()
    soak.counts["left on"] += sum(soak.lights().values())


def schedule(rounds: int) -> Iterator[str]:
    """A restart would hide a leak. So after the first third one daemon stays, and by half-time its
    bounded memories are full."""
    first = itertools.islice(itertools.cycle(FAULTS), rounds // 3)
    return itertools.islice(itertools.chain(first, itertools.cycle(LEAVE_IT_RUNNING)), rounds)


def main(rounds: int = ROUNDS) -> None:
    logging.disable(logging.CRITICAL)
    deaths: list[threading.ExceptHookArgs] = []
    threading.excepthook = deaths.append
    first = filmed("check_watch", "punch", "drink")
    second = filmed("punch", "wave", "swipe_right", "talk")
    process, start, memory = psutil.Process(), time.monotonic(), []
    with bench() as room, Gadgets(room.broker.port, ceiling := ZigbeeLight("ceiling")):
        soak = Soak(room, ceiling)
        soak.start()
        tune_the_interpreter()
        try:
            for fault in schedule(rounds):
                before = soak.counts.copy()
                one_round(soak, fault, first, second)
                memory.append(process.memory_info().rss / 1e6)
                if wrong := {it: n for it, n in (soak.counts - before).items() if it in WRONGS}:
                    print(f"round {len(memory)}, {fault}: {wrong}", file=sys.stderr)
        finally:
            soak.stop()
    counts, warm = soak.counts, memory[rounds // 2]
    print_table(
        f"{soak.now / 3600:.1f} hours of three simulated cameras, with {rounds} faults "
        f"of {len(FAULTS)} kinds, in {(time.monotonic() - start) / 60:.0f} minutes",
        ["", "measured"],
        [
            ["frames", counts["frames"]],
            ["punches recognised", f"{counts['punch']} of {2 * rounds}"],
            ["commands carried out", counts["commands"]],
            ["commands reported as failed", counts["failed"]],
            ["moves by a timer", counts["timer moves"]],
            ["lights on when the person left", counts["left for timers"]],
            *([text, counts[key]] for key, text in WRONGS.items()),
            ["threads that died", len(deaths)],
            ["memory growth in the second half", f"{memory[-1] - warm:.1f} MB"],
        ],
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
