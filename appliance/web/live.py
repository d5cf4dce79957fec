"""The socket over which each open page follows the room."""

import asyncio
import math
import time
from collections.abc import Callable
from functools import partial

from aiohttp import WSCloseCode, WSMsgType, web

from appliance.core.errors import ApplianceError
from appliance.web.asking import ask
from appliance.web.display import Json, LiveState, encoded
from appliance.web.host import Host

MAX_PAGES = 16
_FRESH = 0.05  # seconds for which all open pages share one look at the room
_HEARTBEAT = 20.0


class Live:
    def __init__(self, host: Host, own_state: Callable[[], Json]) -> None:
        self._host, self._own_state = host, own_state
        self._sockets: set[web.WebSocketResponse] = set()
        self._gathering = asyncio.Lock()
        self._gathered, self._latest = -math.inf, ""
        self._config, self._revision = host.config, time.time_ns() // 10**6

    @property
    def revision(self) -> int:
        """Changes with the config."""
        if self._host.config is not self._config:
            self._config, self._revision = self._host.config, self._revision + 1
        return self._revision

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        """One answer for each message: a page that is stuck or hidden asks for nothing."""
        socket = web.WebSocketResponse(
            timeout=1, heartbeat=_HEARTBEAT, max_msg_size=64, compress=False
        )
        try:
            await socket.prepare(request)
            if len(self._sockets) >= MAX_PAGES:  # a browser hides why a socket did not open
                reason = f"{MAX_PAGES} pages are open already, which is the limit; close one"
                await socket.close(code=WSCloseCode.TRY_AGAIN_LATER, message=reason.encode())
                return socket
            self._sockets.add(socket)
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    async with asyncio.timeout(_HEARTBEAT):
                        await socket.send_str(await self._state())
                    await asyncio.sleep(_FRESH)
        except (ApplianceError, ConnectionError, TimeoutError):
            pass  # the page says that it has lost touch, and connects again
        finally:
            self._sockets.discard(socket)
        return socket

    async def _state(self) -> str:
        async with self._gathering:
            if time.monotonic() - self._gathered >= _FRESH:
                revision = self.revision
                state = await ask(self._host, partial(LiveState.at, self._host))
                self._gathered = time.monotonic()
                own = self._own_state() | {"now": self._gathered, "revision": revision}
                self._latest = encoded(state.data() | own)
            return self._latest
