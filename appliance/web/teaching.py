"""Teaching one gesture: countdown, repetitions, review, trial, and keeping it."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture, NearMiss
from appliance.core.names import check_gesture_name, suggestion
from appliance.core.skeleton import Track
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.simulation.figure import UNTAUGHT
from appliance.web.display import Json, animation
from appliance.web.editor import Editor
from appliance.web.host import Host
from appliance.web.lesson import Learned, learn, new_gesture, none_meant, not_a_gesture
from appliance.web.listening import listening

COUNTDOWN = 5  # seconds, to step back from the screen
REPETITIONS = 5
REPETITION_SECONDS = 4.0
TRIAL_SECONDS = 60.0  # gestures drive nothing meanwhile, so it has to end by itself
_TRIAL_STEP = 0.1


@dataclass(slots=True)
class _PendingModel:
    """A model in the making, which nothing uses until it is kept."""

    what: str
    base: Path
    learned: Learned | None = None
    once_kept: Callable[[], None] | None = None
    id: int = field(default_factory=lambda: secrets.randbits(48))


@dataclass(slots=True)
class _NewGesture(_PendingModel):
    name: str = ""
    mime: str | None = None  # what the simulated figure does at each prompt
    stage: str = "countdown"  # then recording, learning, review and trial, or failed
    count: int = COUNTDOWN  # seconds left, then the repetition, then how often it was recognised
    score: float = 0.0
    threshold: float = 1.0
    heard: str | None = None  # the latest gesture recognised in the trial
    problem: str | None = None


class Teaching:
    """One lesson at a time, which each request names. Lives on the page's event loop."""

    def __init__(self, host: Host, editor: Editor) -> None:
        self._host, self._editor = host, editor
        self._course: _NewGesture | None = None
        self._unlearned: _PendingModel | None = None
        self._task: asyncio.Future[None] | None = None
        self._learning = asyncio.Lock()

    def progress(self) -> Json | None:
        if (course := self._course) is None:
            return None
        keys = ("id", "name", "mime", "stage", "count", "score", "threshold", "heard", "problem")
        return {"of": REPETITIONS} | {key: getattr(course, key) for key in keys}

    def review(self, lesson: int) -> Json:
        _, repetitions, warnings = _learned(self._named(lesson))
        return {"repetitions": list(map(animation, repetitions)), "warnings": warnings}

    async def start(self, name: str, mime: str | None, replacing: int | None) -> None:
        if self._course and self._course.id != replacing:
            raise ApplianceError(f'"{self._course.name}" is being taught; finish or discard that')
        if mime and mime not in UNTAUGHT:
            raise ApplianceError(f'the figure cannot show "{mime}"; {suggestion(mime, UNTAUGHT)}')
        name = self._checked(name)
        course = _NewGesture(f"teaching {name}", self._host.config.model, name=name, mime=mime)
        self._course = course
        await self._begin(self._record_and_learn, course)

    async def try_out(self, lesson: int) -> None:
        _learned(course := self._named(lesson))
        await self._begin(self._trial, course)

    async def end_trial(self, lesson: int) -> None:
        if self._named(lesson).stage == "trial":
            await self.halt()

    async def keep(self, lesson: int) -> None:
        draft = self._unlearned
        if draft is None or draft.id != lesson:
            draft = self._named(lesson)
        model = _learned(draft).model
        await asyncio.to_thread(self._editor.use_model, model, draft.base, draft.what)
        if draft.once_kept:
            await asyncio.to_thread(draft.once_kept)
        if draft is self._course:
            await self.discard(lesson)

    async def discard(self, lesson: int) -> None:
        self._named(lesson)
        self._course = None
        await self.halt()

    async def unlearn_event(self, event: Gesture | NearMiss, track: Track) -> Json:
        """Learn that a movement was not a gesture. It takes effect only if it is then kept."""
        config, model = self._host.config, self._host.model
        draft = _PendingModel(f"teaching that a movement was not {event.gesture}", config.model)
        facts = track, event.gesture, event.t, config.sensitivities(model)
        return await self._unlearn(draft, partial(not_a_gesture, model, *facts))

    async def unlearn_trial(self, events: int) -> Json:
        """The same for a trial's events, of which the page showed so many."""
        config, model = self._host.config, self._host.model
        kept = await asyncio.to_thread(self._host.kept_features)
        if len(kept.files) != events:
            raise ApplianceError("the trial's events have changed meanwhile; look again")
        draft = _PendingModel("teaching that nobody meant the trial's gestures", config.model)
        draft.once_kept = kept.discard
        lesson = partial(none_meant, model, kept.traces, config.sensitivities(model))
        return await self._unlearn(draft, lesson)

    async def halt(self) -> None:
        while self._task and not self._task.done():
            self._task.cancel()
            await asyncio.wait([self._task])

    def _checked(self, typed: str) -> str:
        check_gesture_name(name := "_".join(typed.split()))
        if name.casefold() in map(str.casefold, self._host.model.gestures):
            raise ApplianceError(f'the name "{name}" is taken; choose another')
        return name

    def _named(self, lesson: int) -> _NewGesture:
        if self._course is None or self._course.id != lesson:
            raise ApplianceError("that lesson is over: it was kept, discarded or recorded again")
        return self._course

    async def _begin(
        self, work: Callable[[_NewGesture], Awaitable[None]], course: _NewGesture
    ) -> None:
        await self.halt()
        self._task = asyncio.ensure_future(work(course))

    async def _learn(self, lesson: Callable[[], Learned]) -> Learned:
        async with self._learning:
            return await learn(lesson)

    async def _unlearn(self, draft: _PendingModel, lesson: Callable[[], Learned]) -> Json:
        if self._course or self._learning.locked():
            raise ApplianceError("something else is being taught; finish or discard that first")
        draft.learned = await self._learn(lesson)
        self._unlearned = draft
        return {"lesson": draft.id, "warnings": draft.learned.warnings}

    async def _record_and_learn(self, course: _NewGesture) -> None:
        try:
            people = await self._record(course)
            course.stage = "learning"
            lesson = partial(new_gesture, self._host.model, course.name, people)
            course.learned = await self._learn(lesson)
        except (ApplianceError, OSError) as error:
            course.stage, course.problem = "failed", str(error)
            return
        course.stage = "review"

    async def _record(self, course: _NewGesture) -> list[Track]:
        if scene := self._host.scene:
            scene.follow_script(False)
        with listening(self._host) as heard:
            for course.count in range(COUNTDOWN, 0, -1):
                heard.take_tracks()  # drops all but the last second, in which they stand ready
                await asyncio.sleep(1)
            course.stage = "recording"
            for course.count in range(1, REPETITIONS + 1):
                if scene and course.mime:
                    scene.perform(course.mime)
                await asyncio.sleep(REPETITION_SECONDS)
        if not (people := heard.take_tracks()):
            raise ApplianceError("nobody was in view; stand where the Live tab shows all of you")
        return people

    async def _trial(self, course: _NewGesture) -> None:
        config, model = self._host.config, _learned(course).model
        recognizer = Recognizer(model, sensitivities=config.sensitivities(model))
        course.threshold = recognizer.thresholds[course.name]
        course.stage, course.count, course.heard, course.problem = "trial", 0, None, None
        try:
            with listening(self._host) as heard:
                for _ in range(round(TRIAL_SECONDS / _TRIAL_STEP)):
                    await asyncio.sleep(_TRIAL_STEP)
                    for gesture in gestures_in(recognizer.push(heard.take_tracks())[0]):
                        course.heard = gesture.gesture
                        course.count += gesture.gesture == course.name
                    scores = recognizer.scores().values()
                    course.score = max((each[course.name] for each in scores), default=0.0)
        except ApplianceError as error:
            course.problem = str(error)
        finally:
            course.stage = "review"


def _learned(draft: _PendingModel) -> Learned:
    if draft.learned is None:
        raise ApplianceError("no gesture has been learned yet; record one first")
    return draft.learned
