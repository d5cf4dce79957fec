"""How long a request may have waited, by this machine's clock alone."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from itertools import pairwise

from aiohttp import web

from appliance.core.errors import ApplianceError

MAX_AGE = 2.0  # seconds
_BEAT = 0.25
_CATCHING_UP = 4  # beats in which what queued up during a stall is read


class Freshness:
    """A request that comes while the process is stopped waits in a socket, which cannot say for
    how long. So whatever is read just after a stall counts as being as old as the stall."""

    def __init__(self) -> None:
        self._beats = deque([time.monotonic()], maxlen=_CATCHING_UP + 1)

    async def beating(self, _: web.Application) -> AsyncIterator[None]:
        async def beat() -> None:
            while True:
                self._beats.append(time.monotonic())
                await asyncio.sleep(_BEAT)

        task = asyncio.create_task(beat())
        yield
        task.cancel()

    def sent(self, request: web.Request) -> float:
        """The earliest time at which a request that has just been read may have been sent.

        The page also returns the `now` of the last state that it drew, which covers the network.
        """
        now = time.monotonic()
        earliest = now - max(later - beat for beat, later in pairwise([*self._beats, now]))
        try:
            seen = float(request.headers.get("Seen", now))
        except ValueError:
            raise ApplianceError("the header Seen is not a time; leave it out") from None
        return min(earliest, seen) if seen <= now else -float("inf")  # from before a reboot


def check_age(sent: float) -> None:
    if time.monotonic() - sent > MAX_AGE:
        raise ApplianceError(
            f"that may have been sent over {MAX_AGE:g} s ago, so it was dropped; send it again "
            "if you still mean it"
        )
