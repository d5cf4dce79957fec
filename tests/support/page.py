"""A daemon with simulated cameras, a virtual board and its web page."""

import http.client
import json
import re
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from appliance.config.file import load_without_model
from appliance.simulation.board import VirtualBoard
from appliance.web.access import own_token
from tests.support.command import Command, run_daemon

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
port = 0
{web}
"""


@dataclass
class Served:
    daemon: Command
    url: str
    config: Path
    token: str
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


@contextmanager
def serving(folder, web="", tls=None, again=False):
    """`again` starts from what an earlier run left in the folder."""
    config, board = folder / "config.toml", VirtualBoard(folder / "board")
    board.start()
    try:
        tables = TABLES.format(port=board.port, web=web)
        with Command("run", "--config", config) if again else run_daemon(folder, tables) as daemon:
            daemon.expect("the page is at")
            url = re.search(r"https?://\S+", daemon.output)[0]
            yield Served(daemon, url, config, own_token(load_without_model(config)), tls)
        assert "Traceback" not in daemon.output, daemon.output
    finally:
        board.stop()
