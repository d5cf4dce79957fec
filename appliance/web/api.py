"""What the page can ask for and do."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import partial
from typing import Any, Literal, TypeVar

import msgspec
from aiohttp import WSMsgType, web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError

from appliance.core.errors import ApplianceError
from appliance.core.settings import Settings
from appliance.core.skeleton import Track
from appliance.devices.settings import RuleSettings
from appliance.simulation.scene import Scene
from appliance.web import display
from appliance.web.editor import Editor
from appliance.web.freshness import Freshness, check_age
from appliance.web.guard import STATIC, Guard
from appliance.web.history import Entry
from appliance.web.host import Host
from appliance.web.teaching import Teaching

log = logging.getLogger(__name__)
T = TypeVar("T")
Asked = TypeVar("Asked", bound=BaseModel)

MAX_REQUEST = 16 * 1024  # bytes
MAX_PAGES = 16
_FRESH = 0.05  # seconds for which all open pages share one look at the room
_HEARTBEAT = 20.0
_DAEMON_PATIENCE = 10.0
_sent = ContextVar[float]("sent")  # the earliest time at which the request in hand may have left


class Nothing(Settings):
    pass


class Login(Settings):
    token: str


class Command(Settings):
    device: str
    command: str


class Pause(Settings):
    paused: bool


class Named(Settings):
    name: str


class LessonRequest(Named):
    mime: str | None = None


class Numbered(Settings):
    id: int


class PlacedRule(Settings):
    index: int
    rule: RuleSettings  # as the page last saw it, in case the rules have changed since


class CameraFault(Settings):
    camera: str
    kind: Literal["block", "unplug"]
    on: bool


class Api:
    def __init__(self, host: Host, guard: Guard) -> None:
        self._host, self._guard = host, guard
        self._editor = Editor(host)
        self._teaching = Teaching(host, self._editor)
        self._freshness = Freshness()
        self._pages = 0
        self._glancing = asyncio.Lock()
        self._gathered, self._live = -math.inf, ""
        self._config, self._revision = host.config, time.time_ns() // 10**6

    def application(self) -> web.Application:
        app = web.Application(client_max_size=MAX_REQUEST)
        self._guard.install(app)
        app.middlewares.extend([_explain, self._date])
        app.cleanup_ctx.append(self._freshness.beating)
        app.on_shutdown.append(lambda _: self._teaching.cancel())
        editor, teaching, blocking = self._editor, self._teaching, asyncio.to_thread
        app.add_routes(
            [
                web.get("/", _index),
                web.static("/static", STATIC),
                web.get("/api/live", self._socket),
                web.get("/api/catalogue", self._catalogue),
                web.get("/api/gestures/{name}", self._demonstration),
                web.get("/api/history", self._history),
                web.get("/api/history/{id:[0-9]{1,15}}", self._replay),
                web.get("/api/review", self._review),
                _post("login", Login, self._login),
                _post("logout", Nothing, self._logout),
                _post("command", Command, self._command),
                _post("pause", Pause, self._pause),
                _post("rules/add", RuleSettings, lambda rule: blocking(editor.add_rule, rule)),
                _post("rules/remove", PlacedRule, self._remove_rule),
                _post("teach/start", LessonRequest, lambda a: teaching.start(a.name, a.mime)),
                _post("teach/try", Nothing, lambda _: teaching.try_out()),
                _post("teach/keep", Nothing, lambda _: teaching.keep()),
                _post("teach/cancel", Nothing, lambda _: teaching.cancel()),
                _post("teach/undo", Nothing, lambda _: blocking(editor.undo)),
                _post("teach/forget", Named, self._forget),
                _post("teach/not-a-gesture", Numbered, self._not_a_gesture),
                _post("demo/perform", Named, self._perform),
                _post("demo/camera", CameraFault, self._camera_fault),
            ]
        )
        return app

    async def _ask(self, job: Callable[[], T]) -> T:
        try:
            async with asyncio.timeout(_DAEMON_PATIENCE):
                return await asyncio.wrap_future(self._host.call(job))
        except TimeoutError:
            raise ApplianceError("the appliance does not answer; look at its log") from None

    async def _ask_in_time(self, job: Callable[[], object]) -> None:
        """For what may set something going, which must not happen long after it was asked for."""
        sent = _sent.get()

        def unless_stale() -> None:
            try:
                check_age(sent)
            except ApplianceError as error:
                log.warning("a request from the page: %s", error)
                raise
            job()

        await self._ask(unless_stale)

    @web.middleware
    async def _date(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        _sent.set(self._freshness.sent(request))
        return await handler(request)

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        """One answer for each message: a page that is stuck or hidden asks for nothing."""
        if self._pages >= MAX_PAGES:
            raise web.HTTPServiceUnavailable(text=f"{MAX_PAGES} pages are open; close one.")
        socket = web.WebSocketResponse(heartbeat=_HEARTBEAT, max_msg_size=64, compress=False)
        self._pages += 1
        try:
            await socket.prepare(request)
            async for message in socket:
                if message.type is WSMsgType.TEXT:
                    async with asyncio.timeout(_HEARTBEAT):
                        await socket.send_str(await self._live_state())
                    await asyncio.sleep(_FRESH)
        except (ApplianceError, ConnectionError, TimeoutError):
            pass  # the page says that it has lost touch, and connects again
        finally:
            self._pages -= 1
        return socket

    async def _live_state(self) -> str:
        async with self._glancing:
            if time.monotonic() - self._gathered >= _FRESH:
                state = await self._ask(partial(display.LiveState.at, self._host))
                if self._host.config is not self._config:
                    self._config, self._revision = self._host.config, self._revision + 1
                own = {
                    "now": time.monotonic(),
                    "revision": self._revision,
                    "teaching": self._teaching.progress(),
                    "scene": display.scene_state(self._host.scene),
                }
                self._gathered, self._live = time.monotonic(), _encode(state.data() | own)
            return self._live

    async def _catalogue(self, _: web.Request) -> web.Response:
        change = await asyncio.to_thread(self._editor.last_change)
        undo = change and {"what": change.what, "added": change.added}
        return _json(display.catalogue(self._host) | {"undo": undo})

    async def _demonstration(self, request: web.Request) -> web.Response:
        return _json(display.demonstration(self._host.model, request.match_info["name"]))

    async def _history(self, _: web.Request) -> web.Response:
        return _json(list(map(display.entry_summary, await self._ask(self._host.history.entries))))

    async def _replay(self, request: web.Request) -> web.Response:
        _, replay = await self._entry(int(request.match_info["id"]))
        return _json(display.animation(replay))

    async def _entry(self, number: int) -> tuple[Entry, Track]:
        for entry in await self._ask(self._host.history.entries):
            if entry.id == number and entry.replay:
                return entry, entry.replay
        raise ApplianceError("that movement is no longer remembered; choose a newer one")

    async def _review(self, _: web.Request) -> web.Response:
        return _json(self._teaching.review())

    async def _login(self, asked: Login) -> web.StreamResponse:
        return self._guard.admit(asked.token, _json({}))

    async def _logout(self, _: Nothing) -> web.StreamResponse:
        return self._guard.dismiss(_json({}))

    async def _command(self, asked: Command) -> None:
        ask = self._ask if asked.command == "stop" else self._ask_in_time
        await ask(partial(self._host.command, asked.device, asked.command))

    async def _pause(self, asked: Pause) -> None:
        ask = self._ask if asked.paused else self._ask_in_time
        await ask(partial(self._host.pause, asked.paused))

    async def _remove_rule(self, asked: PlacedRule) -> None:
        await asyncio.to_thread(self._editor.remove_rule, asked.index, asked.rule)

    async def _forget(self, asked: Named) -> None:
        base, model = self._host.config.model, self._host.model.without(asked.name)
        await asyncio.to_thread(self._editor.use_model, model, base, f"removing {asked.name}")

    async def _not_a_gesture(self, asked: Numbered) -> display.Json:
        entry, replay = await self._entry(asked.id)
        return {"warnings": await self._teaching.not_a_gesture(entry.event.gesture, replay)}

    async def _perform(self, asked: Named) -> None:
        self._scene().perform(asked.name)

    async def _camera_fault(self, asked: CameraFault) -> None:
        scene = self._scene()
        if asked.camera not in self._host.config.cameras:
            raise ApplianceError(f'there is no camera "{asked.camera}"; reload the page')
        (scene.block if asked.kind == "block" else scene.unplug)(asked.camera, asked.on)

    def _scene(self) -> Scene:
        if self._host.scene is None:
            raise ApplianceError("no camera is simulated; run `appliance demo` for the figure")
        return self._host.scene


async def _index(_: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


def _post(path: str, shape: type[Asked], act: Callable[[Asked], Awaitable[Any]]) -> web.RouteDef:
    async def handle(request: web.Request) -> web.StreamResponse:
        # No form on another site can send this type, whatever its browser says of its origin.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send application/json.")
        answer = await act(shape.model_validate_json(await request.read()))
        return answer if isinstance(answer, web.StreamResponse) else _json(answer)

    return web.post(f"/api/{path}", handle)


@web.middleware
async def _explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ApplianceError as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the request"
        raise web.HTTPBadRequest(text=f"{where}: {first['msg']}") from None


def _encode(data: object) -> str:
    return msgspec.json.encode(data, enc_hook=lambda number: number.tolist()).decode()


def _json(data: object) -> web.Response:
    return web.json_response(text=_encode(data))
