"""Reaching the daemon's thread from the page's, and refusing what has waited too long."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from itertools import pairwise
from typing import TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler

from appliance.core.errors import ApplianceError
from appliance.web.host import Host

log = logging.getLogger(__name__)
T = TypeVar("T")

MAX_AGE = 2.0  # seconds
_PATIENCE = 10.0
_BEAT = 0.25
_CATCHING_UP = 4  # beats in which what queued up during a stall is read
_sent = ContextVar[float]("sent")  # the earliest time at which the request in hand may have left


async def ask(host: Host, job: Callable[[], T]) -> T:
    try:
        async with asyncio.timeout(_PATIENCE):
            return await asyncio.wrap_future(host.call(job))
    except TimeoutError:
        raise ApplianceError("the appliance does not answer; look at its log") from None


async def ask_in_time(host: Host, job: Callable[[], object] = lambda: None) -> None:
    """For what may set something going, which must not happen long after it was asked for."""
    sent = _sent.get()

    def unless_stale() -> None:
        if time.monotonic() - sent > MAX_AGE:
            dropped = f"may have been sent over {MAX_AGE:g} s ago, so it was dropped"
            log.warning("a request from the page %s", dropped)
            raise ApplianceError(f"that {dropped}; send it again if you still mean it")
        job()

    await ask(host, unless_stale)


class Postmark:
    """Dates each request by this machine's clock alone.

    One that comes while the process is stopped waits in a socket, which cannot say for how long.
    So whatever is read just after a stall counts as being as old as the stall. The page also
    returns the `now` of the last state that it drew, which covers a stall of the network.
    """

    def __init__(self) -> None:
        self._beats = deque([time.monotonic()], maxlen=_CATCHING_UP + 1)

    def install(self, app: web.Application) -> None:
        app.middlewares.append(self._date)
        app.cleanup_ctx.append(self._beating)

    @web.middleware
    async def _date(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        now = time.monotonic()
        earliest = now - max(later - beat for beat, later in pairwise([*self._beats, now]))
        try:
            seen = float(request.headers.get("Seen", now))
        except ValueError:
            raise ApplianceError("the header Seen is not a time; leave it out") from None
        _sent.set(min(earliest, seen) if seen <= now else -math.inf)  # from before a reboot
        return await handler(request)

    async def _beating(self, _: web.Application) -> AsyncIterator[None]:
        async def beat() -> None:
            while True:
                self._beats.append(time.monotonic())
                await asyncio.sleep(_BEAT)

        task = asyncio.create_task(beat())
        yield
        task.cancel()
