"""A room with our animated figures in it, in the frame of a camera that faces them."""

import itertools
import math
import threading
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from appliance.core.errors import ApplianceError
from appliance.core.events import Point
from appliance.core.names import POINT, RAISE_HAND
from appliance.core.skeleton import Floats, Joint, Track, resampled, unit
from appliance.fusion.geometry import UP, Pose
from appliance.simulation.figure import perform, point_towards

STANDING = "standing"
SCRIPTS = (
    (
        *("check_watch", "punch", "walk", RAISE_HAND, "swipe_right", "drink", "wave", "talk"),
        *(RAISE_HAND, "swipe_left", "phone", "clap", "scratch_head", "raise_arms", "read"),
    ),
    ("read", "drink", POINT, "talk", "punch", "phone", "check_watch", "scratch_head"),
)
POINTED_AT: Point = (1.8, 1.8, 1.6)  # by the script, in the room's coordinates
DESK_SPACING = 1.8  # m between two figures
MAX_ASKED = 4  # moves that wait their turn
_BLEND_SECONDS = 1.2  # out of an interrupted move, slowly enough not to look like a gesture

Move = tuple[str, Track]


class Figure:
    """Does what it is asked to, in turn, and otherwise what `idle` gives it."""

    def __init__(self, still: Track, idle: Callable[[], Move | None]) -> None:
        self.doing = STANDING
        self.asked: deque[Move] = deque()
        self._still, self._idle, self._on_request = still, idle, False
        self._take, self._began = still, -math.inf

    def joints(self, t: float) -> Floats:
        if t - self._began > self._take.t[-1]:
            self._on_request = bool(self.asked)
            move = self.asked.popleft() if self.asked else self._idle()
            self.doing, self._take = move or (STANDING, self._still)
            self._began = t
        return self._at(t)

    def break_off(self, now: float) -> None:
        """Come to rest, unless this move was asked for."""
        if self._on_request:
            return
        pose, rest = self._at(now), self._still.joints[0]
        away = min(float(np.abs(pose - rest).max()) / 0.5, 1)
        t = np.array([0, 0.01 + away * _BLEND_SECONDS])
        self._take = Track(1, t, np.stack([pose, rest]), self._still.state)
        self._began, self.doing = now, STANDING

    def _at(self, t: float) -> Floats:
        pose: Floats = resampled(self._take.t, self._take.joints, np.array([t - self._began]))[0]
        return pose


class Scene:
    """The figures follow a script until somebody takes over. Any thread may use it."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.scripted = True
        self.blocked: frozenset[str] = frozenset()
        self.unplugged: frozenset[str] = frozenset()
        self.figures: list[Figure] = []
        self.first_camera: Pose | None = None  # the room's coordinates start under it
        self._lock = threading.Lock()
        self._still = perform("wave")[0][:2]  # every take starts at rest
        self.rest: Floats = self._still.joints[0]
        self.floor = float(self.rest[:, 1].min())
        self.seat(1)

    def seat(self, people: int) -> None:
        """See to it that there are at least so many, side by side."""
        with self._lock:
            for index in range(len(self.figures), people):
                self.figures.append(Figure(self._still, self._script(index)))

    def bodies(self, t: float) -> list[Floats]:
        with self._lock:
            return [one.joints(t) + self._spot(index) for index, one in enumerate(self.figures)]

    def perform(self, name: str, who: int = 0) -> None:
        self._ask(who, (name, perform(name)[0]))

    def point(self, place: Point, who: int = 0) -> None:
        self._ask(who, self._pointing(place, who))

    def follow_script(self, scripted: bool) -> None:
        with self._lock:
            if self.scripted and not scripted:
                for figure in self.figures:
                    figure.break_off(self.clock())
            self.scripted = scripted

    def block(self, camera: str, blocked: bool) -> None:
        self.blocked = self.blocked | {camera} if blocked else self.blocked - {camera}

    def unplug(self, camera: str, unplugged: bool) -> None:
        self.unplugged = self.unplugged | {camera} if unplugged else self.unplugged - {camera}

    def _ask(self, who: int, move: Move) -> None:
        if who >= len(self.figures):
            raise ApplianceError("there is no such figure; reload the page")
        if len(self.figures[who].asked) >= MAX_ASKED:
            raise ApplianceError(f"the figure has {MAX_ASKED} moves waiting; let it catch up")
        self.follow_script(False)
        self.figures[who].asked.append(move)

    def _script(self, who: int) -> Callable[[], Move | None]:
        names = itertools.cycle(SCRIPTS[who])

        def next_move() -> Move | None:
            if not self.scripted:
                return None
            name = next(names)
            return self._pointing(POINTED_AT, who) if name == POINT else (name, perform(name)[0])

        return next_move

    def _spot(self, who: int) -> Floats:
        return np.array([DESK_SPACING * (who - (len(self.figures) - 1) / 2), 0, 0])

    def _pointing(self, place: Point, who: int) -> Move:
        assert self.first_camera
        (x, y, height), across = place, self.first_camera.rotation[:, 0]
        there = self.first_camera.position + x * across + y * unit(np.cross(across, UP))
        there[1] = self.floor + height
        towards = there - self._spot(who)
        right = towards[0] >= self.rest[Joint.SHOULDER_CENTER, 0]
        shoulder = self.rest[Joint.SHOULDER_RIGHT if right else Joint.SHOULDER_LEFT]
        return POINT, point_towards((towards - shoulder).tolist())[0]
