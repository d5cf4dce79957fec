"""The page's server, on a thread of its own so that no browser can hold up a frame."""

import asyncio
import logging
import os
import socket
import threading
from contextlib import suppress
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError

from appliance.core.errors import ApplianceError
from appliance.web.access import address, note_port
from appliance.web.api import Api
from appliance.web.guard import Guard
from appliance.web.host import Host

MAX_CONNECTIONS = 128  # a browser opens seven
_CLOSING_SECONDS = 0.2  # open pages are not waited for
_IDLE_SECONDS = 60.0

_log = logging.getLogger(__name__)
# Anything on the network can send nonsense, and none of it belongs in the journal.
_log.addFilter(
    lambda record: (
        not isinstance(
            record.exc_info and record.exc_info[1], HttpProcessingError | ConnectionError
        )
    )
)


class Page:
    def __init__(self, host: Host, guard: Guard) -> None:
        self._host, self.guard = host, guard
        self._stopping = asyncio.Event()
        self._running: tuple[threading.Thread, asyncio.AbstractEventLoop] | None = None

    def start(self) -> str:
        """Start serving, and return the page's address."""
        config = self._host.config
        listener = _Listener(_listen(config.web.host, config.web.port))
        loop = asyncio.new_event_loop()
        thread = threading.Thread(target=self._run, args=(loop, listener), name="page", daemon=True)
        self._running = thread, loop
        port = listener.getsockname()[1]
        note_port(config, port)
        thread.start()
        return address(config.web, port)

    def stop(self) -> None:
        if self._running:
            (thread, loop), self._running = self._running, None
            loop.call_soon_threadsafe(self._stopping.set)
            thread.join(timeout=2)

    def _run(self, loop: asyncio.AbstractEventLoop, listener: socket.socket) -> None:
        with listener, asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(self._serve(listener))

    async def _serve(self, listener: socket.socket) -> None:
        runner = web.AppRunner(
            Api(self._host, self.guard).application(),
            logger=_log,
            access_log=None,
            handler_cancellation=True,  # a page that cancels a request ends its work
            keepalive_timeout=_IDLE_SECONDS,
            shutdown_timeout=_CLOSING_SECONDS,
        )
        await runner.setup()
        await web.SockSite(runner, listener, ssl_context=self.guard.tls).start()
        await self._stopping.wait()
        await runner.cleanup()


class _Listener(socket.socket):
    """Hangs up on the oldest connection past the limit, so that none can use up the files that
    the cameras and boards need. A page that is cut off connects again."""

    def __init__(self, bound: socket.socket) -> None:
        super().__init__(fileno=bound.detach())
        self._accepted: list[socket.socket] = []

    def accept(self) -> tuple[socket.socket, Any]:
        connection, address = super().accept()
        self._accepted = [*(old for old in self._accepted if old.fileno() >= 0), connection]
        if len(self._accepted) > MAX_CONNECTIONS:
            with suppress(OSError):
                self._accepted.pop(0).shutdown(socket.SHUT_RDWR)
        return connection, address


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise ApplianceError(
            f"the web page cannot listen on {host} port {port}: {cause}; choose another host or "
            "port under [web] in config.toml, or stop the program that has it"
        ) from None
