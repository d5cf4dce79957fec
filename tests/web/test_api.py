import asyncio
import json
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack
from functools import partial

import aiohttp
import pytest

from appliance.web.api import MAX_REQUEST
from appliance.web.asking import MAX_AGE
from appliance.web.live import MAX_PAGES
from appliance.web.server import MAX_CONNECTIONS
from tests.support.command import run_daemon
from tests.support.page import poll

CLAP = {"when": "clap", "do": {"lamp": "on"}}
ZONE = {"polygon": [[0, 1], [2, 1], [2, 3]]}
MODEL = {"path": ["model"], "value": "x"}
OPEN = {"device": "drawer", "command": "open"}


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("command", {"device": "lmap", "command": "on"}, 'did you mean "lamp"'),
        ("command", {"device": "drawer", "command": "400"}, "not a level"),
        ("command", {"device": "lamp"}, "command: Field required"),
        ("command", b'{"device": "la', "Invalid JSON"),
        ("command", b"\xff\xfe", "Invalid JSON"),
        ("command", b"[" * 10_000, "Invalid JSON"),
        ("command", b" " * (MAX_REQUEST + 1), "Maximum request body size"),
        ("rules/add", CLAP | {"when": "clop"}, 'did you mean "clap"'),
        ("rules/add", CLAP | {"do": {"lamp": 'on"\n[web]'}}, "not one of its commands"),
        ("rules/add", {"when": "punch", "do": {"lamp": "toggle"}}, "exists already"),
        ("rules/remove", CLAP, "a change to that rule"),
        ("teach/start", {"name": "a/b"}, "letters, digits"),
        ("teach/start", {"name": "Two hand wave"}, "is taken"),
        ("teach/start", {"name": "vacancy"}, "meaning of its own"),
        ("teach/start", {"name": "new", "mime": "flip"}, 'did you mean "flap"'),
        ("teach/keep", {"id": 1}, "lesson is over"),
        ("undo", {"id": 1}, "nothing to undo"),
        ("teach/forget", {"name": "salute"}, "has no"),
        ("teach/forget", {"name": "punch"}, "the rules that go with it"),
        ("zones/set", {"name": "a/b", "zone": ZONE}, "letters, digits"),
        ("zones/set", {"name": "a", "zone": {"polygon": [[0, 0], [1, 1], [2, 2]]}}, "could stand"),
        ("zones/set", {"name": "a", "was": ZONE, "zone": ZONE}, "a change to that zone"),
        ("devices/place", {"device": "lamp", "was": [0, 1, 1], "at": [1, 1, 1]}, "a change to"),
        ("report/accept", {"changes": [MODEL], "days": 7, "revision": 1}, "no longer proposed"),
        ("teach/not-a-gesture", {"id": 10**9}, "no longer remembered"),
        ("demo/camera", {"camera": "rear", "kind": "block", "on": True}, "no camera"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_gets_a_sentence_and_changes_nothing(running, path, body, message):
    served = running
    before = served.config.read_bytes()
    response = served.request(f"/api/{path}", body)
    assert response.status in (400, 413)
    assert message in response.text
    assert served.config.read_bytes() == before


def test_a_config_broken_by_hand_is_reported_and_left_alone(served):
    before = served.config.read_text()
    served.config.write_text(broken := before + "\n[oops")
    response = served.request("/api/rules/add", CLAP)
    after = served.config.read_text()
    assert "not valid TOML" in response.text
    assert after == broken


def test_a_config_saved_on_windows_keeps_its_line_ends(served):
    before = served.config.read_bytes()
    served.config.write_bytes(b"\xef\xbb\xbf" + before.replace(b"\n", b"\r\n"))
    served.api("rules/add", CLAP)
    saved = served.config.read_bytes()
    assert b'when = "clap"\r\n' in saved
    assert saved.count(b"\n") == saved.count(b"\r\n")


def test_pages_that_stop_reading_hold_up_nothing(served):
    async def crowd():
        async with (
            aiohttp.ClientSession(headers=served.headers) as session,
            AsyncExitStack() as opened,
        ):
            for _ in range(MAX_PAGES):
                stuck = await opened.enter_async_context(
                    session.ws_connect(f"{served.url}api/live")
                )
                for _ in range(200):
                    await stuck.send_str("next")
            assert served.perform("clap")["outcomes"][0]["words"] == "no rule"

    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, crowd()).result()


def test_metrics_need_the_token_and_the_health_check_tells_strangers_no_more_than_yes_or_no(served):
    stranger = partial(served.request, Authorization="")
    assert stranger("/metrics").status == 401
    assert 'camera="front"' in served.request("/metrics").text
    assert (stranger("/health").status, stranger("/health").text) == (200, "ok\n")
    served.api("demo/camera", {"camera": "left", "kind": "unplug", "on": True})
    poll(lambda: stranger("/health").status == 503)
    assert stranger("/health").text == "unwell\n"
    assert "camera left" in served.request("/health").text


def test_a_command_that_waited_while_the_daemon_was_stopped_is_dropped(served):
    waiting = [served.connection() for _ in range(2)]
    waiting[0].connect()
    headers = served.headers | {"Content-Type": "application/json"}
    served.api("pause", {"paused": True})
    served.daemon.process.send_signal(signal.SIGSTOP)
    try:
        waiting[0].request("POST", "/api/command", json.dumps(OPEN), headers)
        waiting[1].request("POST", "/api/pause", '{"paused": false}', headers)
        time.sleep(MAX_AGE + 0.1)
    finally:
        served.daemon.process.send_signal(signal.SIGCONT)
    for connection in waiting:
        assert "so it was dropped" in connection.getresponse().read().decode()
        connection.close()
    served.daemon.expect("so it was dropped")
    assert served.state()["status"]["paused"]


@pytest.mark.parametrize("seen", [-MAX_AGE - 0.1, 3600])
def test_a_command_from_a_page_that_has_lost_touch_is_dropped_but_stop_is_not(served, seen):
    late = partial(served.request, "/api/command", Seen=str(time.monotonic() + seen))
    assert "so it was dropped" in late(OPEN).text
    assert "dropped" not in late(OPEN | {"command": "stop"}).text


def test_idle_connections_are_limited_and_lock_nobody_out(served):
    with ExitStack() as opened:
        idle = [
            opened.enter_context(socket.create_connection(("127.0.0.1", served.port), timeout=60))
            for _ in range(MAX_CONNECTIONS + 1)
        ]
        assert idle[0].recv(1) == b""
        assert served.api("catalogue")["name"] == "office"


def test_a_taken_port_is_explained_and_the_daemon_goes_on(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        tables = f'[cameras.a]\nsource = "simulated"\n[web]\nport = {taken.getsockname()[1]}'
        with run_daemon(tmp_path, tables) as daemon:
            daemon.expect("Address already in use; choose another")
            assert daemon.process.poll() is None
