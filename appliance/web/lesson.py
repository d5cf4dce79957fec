"""Learning, in a child process: it takes seconds of CPU and loads scikit-learn.

Question and answer go through pipes, so no skeleton reaches the disk.
"""

import asyncio
import os
import pickle
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Track
from appliance.core.threads import ONE_THREAD
from appliance.recognition.model import Model
from appliance.recognition.traces import Trace
from appliance.recordings.file import DEFAULT_CAMERA, Recording

_PATIENCE = 300.0  # seconds; it takes a few, unless the cameras leave it no CPU
_MARGIN = 0.3  # seconds shown before and after a repetition


class Learned(NamedTuple):
    model: Model
    repetitions: list[Track]
    warnings: list[str]


async def learn(lesson: Callable[[], Learned]) -> Learned:
    """`lesson` is a `partial` of one of the functions below."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ | ONE_THREAD,
    )
    try:
        async with asyncio.timeout(_PATIENCE):
            output, _ = await child.communicate(pickle.dumps(lesson))
    except TimeoutError:
        raise ApplianceError("learning took too long; try again when the machine is idle") from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode:
        raise ApplianceError("learning stopped short; the service's log says why")
    answer: Learned | ApplianceError = pickle.loads(output)
    if isinstance(answer, ApplianceError):
        raise answer
    return answer


def new_gesture(model: Model, name: str, people: list[Track]) -> Learned:
    from appliance.training.teach.repetitions import find_repetitions
    from appliance.training.teach.teaching import teach

    teacher = max(people, key=lambda track: len(find_repetitions(track)))
    lesson = teach(model, name, [Recording("the recording", teacher.frames(DEFAULT_CAMERA), [])])
    shown = [teacher.between(it.start - _MARGIN, it.end + _MARGIN) for it in lesson.repetitions]
    return Learned(lesson.model, shown, lesson.warnings)


def not_a_gesture(
    model: Model, track: Track, gesture: str, t: float, sensitivities: Mapping[str, float]
) -> Learned:
    from appliance.training.teach.unlearning import unlearn_event

    lesson = unlearn_event(model, track, gesture, t, sensitivities)
    return Learned(lesson.model, [], lesson.warnings)


def none_meant(
    model: Model, traces: Sequence[Trace], sensitivities: Mapping[str, float]
) -> Learned:
    from appliance.training.teach.unlearning import unlearn_trial

    lesson = unlearn_trial(model, traces, sensitivities)
    return Learned(lesson.model, [], lesson.warnings)


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(2)  # frames come first, but busy cameras must not starve it
    try:
        outcome = pickle.load(sys.stdin.buffer)()
    except ApplianceError as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)
