"""Learning, in a child process: it takes seconds of CPU and loads scikit-learn.

Question and answer go through pipes, so no skeleton reaches the disk.
"""

import asyncio
import os
import pickle
import sys
from contextlib import suppress
from typing import NamedTuple

from appliance.errors import ApplianceError
from appliance.recognition.model import Model
from appliance.recording import DEFAULT_CAMERA, Label, Recording
from appliance.skeleton import Track

_PATIENCE = 300.0  # seconds; it takes a few, unless the cameras leave it no CPU
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Learned(NamedTuple):
    model: Model
    repetitions: list[Label]
    warnings: list[str]


async def learn(model: Model, name: str | None, track: Track) -> Learned:
    """Teach the gesture `name` from `track`, or with no name that it is not a gesture."""
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=os.environ | _ONE_THREAD,
    )
    try:
        async with asyncio.timeout(_PATIENCE):
            output, _ = await child.communicate(pickle.dumps((model, name, track)))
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


def _answer(model: Model, name: str | None, track: Track) -> object:
    from appliance.training.teach import teach, teach_not_a_gesture

    recordings = [Recording("the recording", track.frames(DEFAULT_CAMERA), [])]
    try:
        lesson = teach(model, name, recordings) if name else teach_not_a_gesture(model, recordings)
    except ApplianceError as error:
        return error
    return lesson.model, lesson.repetitions, lesson.warnings


if __name__ == "__main__":
    if sys.platform != "win32":
        os.nice(10)  # frames come first
    pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
