"""A daemon with simulated cameras, a virtual board and its web page."""

import asyncio
import http.client
import json
import re
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import aiohttp

from appliance.config.file import load_without_model
from appliance.simulation.board import VirtualBoard
from appliance.web.access import own_token
from tests.support.command import Command, write_config
from tests.support.waiting import free_port, wait_for

TABLES = """
# Three of them
[cameras.front]
source = "simulated"
[cameras.left]
source = "simulated"
angle = -45
[cameras.constructor]
source = "simulated"
angle = 45

[boards.desk]
port = "{port}"

[devices.lamp]
type = "light"
board = "desk"
pin = 5  # the yellow wire
dimmable = true

[devices.drawer]
type = "servo"
board = "desk"
pin = 9
closed = 10
open = 120
speed = 600

[[rules]]
when = "punch"
do = {{ lamp = "toggle" }}

# Mind your fingers
[[rules]]
when = "swipe_right"
armed_by = "wave"
do = {{ drawer = "open" }}

[web]
port = {page}
{web}
"""


def poll(condition):
    """As `wait_for`, at a pace that leaves the daemon time for its work."""
    return wait_for(lambda: condition() or time.sleep(0.1))


@dataclass
class Served:
    daemon: Command
    url: str
    config: Path
    token: str
    board: VirtualBoard
    tls: object = None

    @property
    def link(self):
        return f"{self.url}?token={self.token}"

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.token}"}

    @property
    def port(self):
        return urlsplit(self.url).port

    def connection(self):
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def request(self, path, body=None, **headers):
        """The response, with its `text`. A body makes it a POST."""
        headers = self.headers | {name.replace("_", "-"): value for name, value in headers.items()}
        if body is not None:
            headers.setdefault("Content-Type", "application/json")
            body = body if isinstance(body, bytes) else json.dumps(body).encode()
        connection = self.connection()
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        response.text = "" if response.status == 101 else response.read().decode()
        connection.close()
        return response

    def api(self, path, body=None):
        response = self.request(f"/api/{path}", body)
        assert response.status == 200, response.text
        return json.loads(response.text)

    def state(self):
        """What an open page is sent."""

        async def once():
            async with (
                aiohttp.ClientSession(headers=self.headers) as session,
                session.ws_connect(f"{self.url}api/live") as socket,
            ):
                await socket.send_str("next")
                return await socket.receive_json()

        with ThreadPoolExecutor(1) as pool:  # Playwright has this thread's event loop
            return pool.submit(asyncio.run, once()).result()

    def send(self, path, body):
        """As `api`, but again if a loaded machine made it late."""
        poll(lambda: "was dropped" not in self.request(f"/api/{path}", body).text)

    def perform(self, name, taken_for=None):
        """Returns the history's entry for it."""
        known = {entry["id"] for entry in self.api("history")}
        self.api("demo/perform", {"name": name})

        def entry():
            new = (it for it in self.api("history") if it["id"] not in known)
            return next((it for it in new if (it["kind"], it.get("gesture")) == wanted), None)

        wanted = "gesture", taken_for or name
        return poll(entry)

    def edit(self, old, new):
        """By hand, without a reload."""
        text = self.config.read_text()
        assert old in text
        self.config.write_text(text.replace(old, new, 1))

    def reload(self):
        revision = self.api("catalogue")["revision"]
        self.daemon.process.send_signal(signal.SIGHUP)
        poll(lambda: self.api("catalogue")["revision"] != revision)

    @contextmanager
    def restoring(self):
        """Leaves it as it was found, for the next test."""
        text = self.config.read_bytes()
        yield self
        state = self.state()
        if state["teaching"]:
            self.api("teach/discard", {"id": state["teaching"]["id"]})
        for kind, cameras in ("block", "blocked"), ("unplug", "unplugged"):
            for camera in state["scene"][cameras]:
                self.api("demo/camera", {"camera": camera, "kind": kind, "on": False})
        self.config.write_bytes(text)
        self.reload()
        shutil.rmtree(self.config.parent / "state/models", ignore_errors=True)
        self.rest()

    def rest(self):
        self.send("pause", {"paused": False})
        poll(lambda: self.state()["status"]["boards"]["desk"]["online"])
        # The lamp remembers its level.
        for device, command in ("lamp", "100"), ("lamp", "off"), ("drawer", "close"):
            self.send("command", {"device": device, "command": command})

        def at_rest():
            status = (state := self.state())["status"]
            states = [status["devices"][name]["state"] for name in ("lamp", "drawer")]
            still = state["scene"]["doing"] == [["standing"]]
            return still and states == ["off", "closed"] and not status["problems"]

        poll(at_rest)


@contextmanager
def serving(folder, web="", tls=None, again=False, tables=""):
    """`again` starts from what an earlier run left in the folder."""
    config, board = folder / "config.toml", VirtualBoard(folder / "board")
    board.start()
    try:
        if not again:
            write_config(folder, TABLES.format(port=board.port, page=free_port(), web=web) + tables)
        with Command("run", "--config", config) as daemon:
            daemon.expect("the page is at")
            url = re.search(r"https?://\S+", daemon.output)[0]
            yield Served(daemon, url, config, own_token(load_without_model(config)), board, tls)
        assert "Traceback" not in daemon.output, daemon.output
    finally:
        board.stop()


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def spot(locator, across=0.5, down=0.5):
    """A point in an element, on the screen."""
    box = locator.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]
