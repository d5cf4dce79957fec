"""Teaching one gesture: countdown, repetitions, review, trial, and keeping it."""

import asyncio
import re
from collections import defaultdict, deque
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from appliance.core.errors import ApplianceError
from appliance.core.names import NAME_PATTERN, NAME_RULE, suggestion
from appliance.core.skeleton import Track
from appliance.devices.settings import PRESENCE, VACANCY
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.simulation.figure import UNTAUGHT
from appliance.web.display import Json, animation
from appliance.web.editor import Editor
from appliance.web.host import Host
from appliance.web.lesson import Learned, learn

COUNTDOWN = 5  # seconds, to step back from the screen
REPETITIONS = 5
REPETITION_SECONDS = 4.0
TRIAL_SECONDS = 60.0  # gestures drive nothing meanwhile, so it has to end by itself
_TRIAL_STEP = 0.1
_MAX_PIECES = 20_000  # a whole recording of sixteen people


@dataclass(slots=True)
class _Session:
    name: str
    base: Path
    stage: str = "countdown"  # then recording, learning, review and trial, or failed
    count: int = COUNTDOWN  # seconds left, then the repetition, then how often it was recognised
    score: float = 0.0
    heard: str | None = None  # the latest gesture recognised in the trial
    problem: str | None = None
    learned: Learned | None = None


class Teaching:
    """One session at a time, which every open page shows. Lives on the page's event loop."""

    def __init__(self, host: Host, editor: Editor) -> None:
        self._host, self._editor = host, editor
        self._session: _Session | None = None
        self._task: asyncio.Task[None] | None = None
        self._learning = asyncio.Lock()

    def progress(self) -> Json | None:
        if (session := self._session) is None:
            return None
        keys = ("name", "stage", "count", "score", "heard", "problem")
        return {"of": REPETITIONS} | {key: getattr(session, key) for key in keys}

    def review(self) -> Json:
        _, (_, repetitions, warnings) = self._ready()
        return {"repetitions": list(map(animation, repetitions)), "warnings": warnings}

    async def start(self, name: str, mime: str | None) -> None:
        """`mime` is what the simulated figure does at each prompt."""
        if self._session and self._session.stage not in ("review", "failed"):
            raise ApplianceError(f'"{self._session.name}" is being taught; finish or cancel that')
        if mime and mime not in UNTAUGHT:
            raise ApplianceError(f'the figure cannot show "{mime}"; {suggestion(mime, UNTAUGHT)}')
        session = _Session(self._checked(name), self._host.config.model)
        self._session = session
        await self._begin(self._record_and_learn(session, mime))

    async def try_out(self) -> None:
        await self._begin(self._trial(*self._ready()))

    async def keep(self) -> None:
        session, learned = self._ready()
        what = f"teaching {session.name}"
        await asyncio.to_thread(self._editor.use_model, learned.model, session.base, what)
        await self.cancel()

    async def cancel(self) -> None:
        self._session = None
        await self._halt()

    async def not_a_gesture(self, gesture: str, track: Track) -> list[str]:
        """Takes effect at once, and returns any warnings."""
        if self._session or self._learning.locked():
            raise ApplianceError("something else is being taught; finish or cancel that first")
        base = self._host.config.model
        learned = await self._learn(None, [track])
        what = f"teaching that a movement was not {gesture}"
        await asyncio.to_thread(self._editor.use_model, learned.model, base, what)
        return learned.warnings

    def _checked(self, typed: str) -> str:
        name = "_".join(typed.split())
        if not re.fullmatch(NAME_PATTERN, name):
            raise ApplianceError(f'"{typed}" cannot be a name; {NAME_RULE}')
        taken = (*self._host.model.gestures, PRESENCE, VACANCY)
        if name.casefold() in map(str.casefold, taken):
            raise ApplianceError(f'the name "{name}" is taken; choose another')
        return name

    def _ready(self) -> tuple[_Session, Learned]:
        if self._session is None or self._session.learned is None:
            raise ApplianceError("no gesture has been learned yet; record one first")
        return self._session, self._session.learned

    async def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        await self._halt()
        self._task = asyncio.create_task(work)

    async def _halt(self) -> None:
        while self._task and not self._task.done():
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _learn(self, name: str | None, people: list[Track]) -> Learned:
        async with self._learning:
            return await learn(self._host.model, name, people)

    @asynccontextmanager
    async def _listening(self) -> AsyncIterator[deque[Track]]:
        """Everyone's movement, which meanwhile drives nothing."""
        host, pieces = self._host, deque[Track](maxlen=_MAX_PIECES)
        host.history.listener = pieces.extend
        host.call(lambda: host.hold(True))
        try:
            yield pieces
        finally:
            host.history.listener = None
            host.call(lambda: host.hold(False))

    async def _record_and_learn(self, session: _Session, mime: str | None) -> None:
        try:
            people = await self._record(session, mime)
            session.stage = "learning"
            session.learned = await self._learn(session.name, people)
        except (ApplianceError, OSError) as error:
            session.stage, session.problem = "failed", str(error)
            return
        session.stage = "review"

    async def _record(self, session: _Session, mime: str | None) -> list[Track]:
        if scene := self._host.scene:
            scene.follow_script(False)
        async with self._listening() as pieces:
            for session.count in range(COUNTDOWN, 0, -1):
                pieces.clear()  # all but the last second, in which they stand ready
                await asyncio.sleep(1)
            session.stage = "recording"
            for session.count in range(1, REPETITIONS + 1):
                if scene and mime:
                    scene.perform(mime)
                await asyncio.sleep(REPETITION_SECONDS)
        if not pieces:
            raise ApplianceError("nobody was in view; stand where the Live tab shows all of you")
        return _by_person(list(pieces))

    async def _trial(self, session: _Session, learned: Learned) -> None:
        recognizer = Recognizer(learned.model, self._host.config.sensitivity)
        session.stage, session.count, session.heard = "trial", 0, None
        async with self._listening() as pieces:
            for _ in range(round(TRIAL_SECONDS / _TRIAL_STEP)):
                await asyncio.sleep(_TRIAL_STEP)
                arrived = [pieces.popleft() for _ in range(len(pieces))]
                for gesture in gestures_in(recognizer.push(_by_person(arrived))[0]):
                    session.heard = gesture.gesture
                    session.count += gesture.gesture == session.name
                scores = recognizer.scores().values()
                session.score = max((each[session.name] for each in scores), default=0.0)
        session.stage = "review"


def _by_person(pieces: list[Track]) -> list[Track]:
    people = defaultdict(list)
    for piece in pieces:
        people[piece.person].append(piece)
    return [Track.joined(own) for own in people.values()]
