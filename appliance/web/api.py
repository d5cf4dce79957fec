"""What the page can ask for and do."""

import asyncio
from asyncio import to_thread
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError

from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture, NearMiss
from appliance.core.names import NAME_RULE
from appliance.core.skeleton import Track
from appliance.devices.actions import STOP
from appliance.rules.outcomes import Cause
from appliance.rules.settings import RuleSettings
from appliance.simulation.scene import Scene
from appliance.web import display, metrics, requests
from appliance.web.asking import Postmark, ask, ask_in_time
from appliance.web.display import Json
from appliance.web.editor import Editor
from appliance.web.guard import HEALTH, STATIC, Guard
from appliance.web.host import Host
from appliance.web.live import Live
from appliance.web.placing import Placing
from appliance.web.requests import Nothing, Numbered
from appliance.web.teaching import Teaching

Asked = TypeVar("Asked", bound=BaseModel)

MAX_REQUEST = 256 * 1024  # bytes: a gesture's removal lists its rules, of which there may be 1000
_ID = "{id:[0-9]{1,15}}"


class Api:
    def __init__(self, host: Host, guard: Guard) -> None:
        self._host, self._guard = host, guard
        self._editor = Editor(host)
        self._teaching = Teaching(host, self._editor)
        self._placing = Placing(host)
        self._live = Live(host, self._own_state)

    def application(self) -> web.Application:
        app = web.Application(client_max_size=MAX_REQUEST)
        self._guard.install(app)
        app.middlewares.append(_explain)
        Postmark().install(app)
        app.on_shutdown.append(lambda _: self._teaching.halt())
        app.add_routes([*self._reading(), *self._driving(), *self._editing(), *self._lessons()])
        return app

    def _reading(self) -> list[web.AbstractRouteDef]:
        host = self._host
        return [
            web.get("/", _index),
            web.static("/static", STATIC),
            web.get("/metrics", self._metrics),
            web.get(HEALTH, self._health),
            web.get("/api/live", self._live.serve),
            _get("catalogue", self._catalogue),
            _get("saved", self._saved),
            _get(
                "gestures/{name}", lambda name: to_thread(display.demonstration, host.model, name)
            ),
            _get("history", self._history),
            _get(f"history/{_ID}", self._replay),
            _get("report/{days:[1-9][0-9]?}", lambda days: to_thread(host.report, int(days))),
        ]

    def _driving(self) -> list[web.RouteDef]:
        host = self._host
        return [
            _post("login", requests.Login, self._login),
            _post("logout", Nothing, self._logout),
            _post("command", requests.DeviceCommand, self._command),
            _post("pause", requests.Pause, self._pause),
            _post("map/afresh", Nothing, lambda _: ask(host, host.pipeline.fusion.map_afresh)),
            _post("demo/perform", requests.Performance, self._perform),
            _post("demo/script", requests.OnOrOff, self._script),
            _post("demo/camera", requests.CameraFault, self._camera_fault),
        ]

    def _editing(self) -> list[web.RouteDef]:
        editor = self._editor
        return [
            _edit("rules/add", RuleSettings, editor.add_rule),
            _edit("rules/remove", RuleSettings, editor.remove_rule),
            _edit(
                "zones/set", requests.ZoneChange, lambda a: editor.set_zone(a.name, a.was, a.zone)
            ),
            _edit(
                "zones/remove",
                requests.ZoneRemoval,
                lambda a: editor.remove_zone(a.name, a.was, a.rules),
            ),
            _edit(
                "devices/place", requests.Placement, lambda a: editor.place(a.device, a.was, a.at)
            ),
            _edit("teach/forget", requests.Removal, lambda a: editor.forget(a.name, a.rules)),
            _post("undo", requests.UndoRequest, self._undo),
            _post("devices/locate", Nothing, lambda _: self._placing.locate()),
            _edit("keep-features", requests.OnOrOff, lambda a: editor.keep_features(a.on)),
            _post("mode", requests.Mode, self._mode),
            _post("report/accept", requests.Acceptance, self._accept),
        ]

    def _lessons(self) -> list[web.RouteDef]:
        teaching = self._teaching
        return [
            _get(f"review/{_ID}", lambda id: to_thread(teaching.review, int(id))),
            _post(
                "teach/start",
                requests.NewLesson,
                lambda a: teaching.start(a.name, a.mime, a.replacing),
            ),
            _post("teach/try", Numbered, lambda a: teaching.try_out(a.id)),
            _post("teach/back", Numbered, lambda a: teaching.end_trial(a.id)),
            _post("teach/keep", Numbered, lambda a: asyncio.shield(teaching.keep(a.id))),
            _post("teach/discard", Numbered, lambda a: teaching.discard(a.id)),
            _post("teach/not-a-gesture", Numbered, self._not_a_gesture),
            _post("teach/none-meant", requests.Count, lambda a: teaching.unlearn_trial(a.count)),
        ]

    def _own_state(self) -> Json:
        return {
            "teaching": self._teaching.progress(),
            "placing": self._placing.progress,
            "scene": display.scene_state(self._host.scene),
        }

    async def _metrics(self, _: web.Request) -> web.Response:
        body = metrics.exposition(await ask(self._host, self._host.status))
        return web.Response(body=body, headers={"Content-Type": metrics.CONTENT_TYPE})

    async def _health(self, request: web.Request) -> web.Response:
        try:
            ailments = metrics.ailments(await ask(self._host, self._host.status))
        except ApplianceError as error:
            ailments = [str(error)]
        lines = (
            ["unwell", *(ailments if self._guard.knows(request) else ())] if ailments else ["ok"]
        )
        return web.Response(text="\n".join([*lines, ""]), status=503 if ailments else 200)

    async def _catalogue(self) -> Json:
        catalogue = display.catalogue(self._host) | {"revision": self._live.revision}
        return catalogue | {"undo": display.undoing(await to_thread(self._editor.next_undo))}

    async def _saved(self) -> Json:
        """What a dialog is to list: as in config.toml now, reloaded or not."""
        return {
            "rules": display.rules(await to_thread(self._editor.saved_rules)),
            "undo": display.undoing(await to_thread(self._editor.next_undo)),
        }

    async def _history(self) -> list[Json]:
        return list(map(display.entry_summary, await ask(self._host, self._host.history.entries)))

    async def _replay(self, id: str) -> Json:
        _, replay = await self._movement(int(id))
        return display.animation(replay)

    async def _movement(self, number: int) -> tuple[Gesture | NearMiss, Track]:
        for entry in await ask(self._host, self._host.history.entries):
            if entry.id == number and entry.replay and not isinstance(entry.event, Cause):
                return entry.event, entry.replay
        raise ApplianceError("that movement is no longer remembered; choose a newer one")

    async def _not_a_gesture(self, asked: Numbered) -> Json:
        return await self._teaching.unlearn_event(*await self._movement(asked.id))

    async def _login(self, asked: requests.Login) -> web.StreamResponse:
        return self._guard.admit(asked.token, _json({}))

    async def _logout(self, _: Nothing) -> web.StreamResponse:
        return self._guard.dismiss(_json({}))

    async def _command(self, asked: requests.DeviceCommand) -> None:
        asking = ask if asked.command == STOP else ask_in_time
        await asking(self._host, partial(self._host.command, asked.device, asked.command))
        if scene := self._host.scene:  # or the script would soon undo it
            scene.follow_script(False)

    async def _pause(self, asked: requests.Pause) -> None:
        asking = ask if asked.paused else ask_in_time
        await asking(self._host, partial(self._host.pause, asked.paused))

    async def _mode(self, asked: requests.Mode) -> None:
        if asked.mode == "control":
            await ask_in_time(self._host)
        await to_thread(self._editor.set_mode, asked.mode)

    async def _undo(self, asked: requests.UndoRequest) -> None:
        await ask_in_time(self._host)  # it may end a trial
        await to_thread(self._editor.undo, asked.id, asked.rules)

    async def _accept(self, asked: requests.Acceptance) -> None:
        config, revision = self._host.config, self._live.revision
        changes = asked.model_dump(mode="json")["changes"]
        offered = (await to_thread(self._host.report, asked.days))["proposals"]
        proposal = next((it for it in offered if it["changes"] == changes), None)
        if proposal is None or revision != asked.revision:
            raise ApplianceError("that is no longer proposed, so nothing was done; look again")
        values = {change.path: change.value for change in asked.changes}
        await to_thread(self._editor.apply, f"the proposed {proposal['kind']}", values, config)

    async def _perform(self, asked: requests.Performance) -> None:
        if not asked.point:
            self._scene().perform(asked.name, asked.who)
        elif (device := self._host.config.devices.get(asked.name)) and device.at:
            self._scene().point(device.at, asked.who)
        else:
            raise ApplianceError("that device has no place; give it one under Room")

    async def _script(self, asked: requests.OnOrOff) -> None:
        self._scene().follow_script(asked.on)

    async def _camera_fault(self, asked: requests.CameraFault) -> None:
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


def _get(path: str, answer: Callable[..., Awaitable[Any]]) -> web.RouteDef:
    async def handle(request: web.Request) -> web.Response:
        return _json(await answer(**request.match_info))

    return web.get(f"/api/{path}", handle)


def _post(path: str, shape: type[Asked], act: Callable[[Asked], Awaitable[Any]]) -> web.RouteDef:
    async def handle(request: web.Request) -> web.StreamResponse:
        # No form on another site can send this type, whatever its browser says of its origin.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="Send application/json.")
        answer = await act(shape.model_validate_json(await request.read()))
        return answer if isinstance(answer, web.StreamResponse) else _json(answer)

    return web.post(f"/api/{path}", handle)


def _edit(path: str, shape: type[Asked], edit: Callable[[Asked], None]) -> web.RouteDef:
    return _post(path, shape, lambda asked: to_thread(edit, asked))


@web.middleware
async def _explain(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ApplianceError as error:
        raise web.HTTPBadRequest(text=str(error)) from None
    except ValidationError as error:
        first = error.errors()[0]
        where = first["loc"][-1] if first["loc"] else "the request"
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "string_pattern_mismatch":
            problem = NAME_RULE
        raise web.HTTPBadRequest(text=f"{where}: {problem}") from None


def _json(data: object) -> web.Response:
    return web.json_response(text=display.encoded(data))
