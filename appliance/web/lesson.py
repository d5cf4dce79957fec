"""Learning, in a child process: it takes seconds of CPU and loads scikit-learn.

Question and answer go through pipes, so no skeleton reaches the disk.
"""

import asyncio
import os
import pickle
import sys
from contextlib import suppress
from typing import NamedTuple

from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Track
from appliance.recognition.model import Model
from appliance.recordings.file import DEFAULT_CAMERA, Recording

_PATIENCE = 300.0  # seconds; it takes a few, unless the cameras leave it no CPU
_MISTAKE_SECONDS = 1.0  # at the end of a replay; a gesture that was meant may come before
_MARGIN = 0.3  # seconds shown before and after a repetition
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Learned(NamedTuple):
    model: Model
    repetitions: list[Track]
    warnings: list[str]


async def learn(model: Model, name: str | None, people: list[Track]) -> Learned:
    """Teach the gesture `name` or, with no name, that the last movement was not a gesture."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ | _ONE_THREAD,
    )
    try:
        async with asyncio.timeout(_PATIENCE):
            output, _ = await child.communicate(pickle.dumps((model, name, people)))
    except TimeoutError:
        raise ApplianceError("learning took too long; try again when the machine is idle") from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode:
        raise ApplianceError("learning stopped short; the service's log says why")
    answer = pickle.loads(output)
    if isinstance(answer, ApplianceError):
        raise answer
    return Learned(*answer)


def _answer(model: Model, name: str | None, people: list[Track]) -> object:
    from appliance.training.teach.repetitions import find_repetitions
    from appliance.training.teach.teaching import teach, teach_not_a_gesture

    teacher = max(people, key=lambda track: len(find_repetitions(track)))
    recordings = [Recording("the recording", teacher.frames(DEFAULT_CAMERA), [])]
    try:
        if name is None:
            lesson = teach_not_a_gesture(model, recordings, _MISTAKE_SECONDS)
        else:
            lesson = teach(model, name, recordings)
    except ApplianceError as error:
        return error
    shown = [teacher.between(it.start - _MARGIN, it.end + _MARGIN) for it in lesson.repetitions]
    return lesson.model, shown, lesson.warnings


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(2)  # frames come first, but busy cameras must not starve it
    pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
