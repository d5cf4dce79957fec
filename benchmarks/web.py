"""What the web page costs the daemon, with three simulated cameras at 30 fps."""

import asyncio
import json
import tempfile
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import aiohttp
import psutil

from appliance.web.live import MAX_PAGES
from benchmarks._tables import print_table
from tests.support.page import Served, serving

SECONDS = 12.0  # the daemon reports its delays over about as long

Load = Callable[[aiohttp.ClientSession], Awaitable[object]]


async def no_browser(_: aiohttp.ClientSession) -> None:
    await asyncio.Event().wait()


async def one_page(session: aiohttp.ClientSession) -> None:
    async with session.ws_connect("/api/live") as socket:
        while True:
            await socket.send_str("next")
            await socket.receive()


async def stuck_pages(session: aiohttp.ClientSession) -> None:
    async def stuck() -> None:
        async with session.ws_connect("/api/live") as socket:
            for _ in range(10_000):
                await socket.send_str("next")
            await asyncio.Event().wait()

    await asyncio.gather(*(stuck() for _ in range(MAX_PAGES - 1)))


async def learning(session: aiohttp.ClientSession) -> None:
    async with session.get("/api/history") as history:
        entry = next(entry for entry in await history.json() if entry["kind"] == "gesture")
    while True:
        async with session.post("/api/teach/not-a-gesture", json={"id": entry["id"]}) as answer:
            await answer.read()


async def measured(served: Served, daemon: psutil.Process, load: Load) -> list[str]:
    async with aiohttp.ClientSession(served.url, headers=served.headers) as session:
        cpu, began = sum(daemon.cpu_times()[:2]), time.monotonic()
        with suppress(TimeoutError):
            await asyncio.wait_for(load(session), SECONDS)
        share = (sum(daemon.cpu_times()[:2]) - cpu) / (time.monotonic() - began)
        async with session.ws_connect("/api/live") as socket:
            await socket.send_str("next")
            delay = json.loads(await socket.receive_str())["status"]["delay_ms"]
    return [
        f"{100 * share:.1f}",
        delay["p50"],
        delay["p99"],
        f"{daemon.memory_info().rss / 1e6:.0f}",
    ]


def main() -> None:
    loads: dict[str, Load] = {
        "no browser": no_browser,
        "one page": one_page,
        f"{MAX_PAGES - 1} pages that ask and never read": stuck_pages,
        "learning without a break": learning,
    }
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as served:
        daemon = psutil.Process(served.daemon.process.pid)
        print_table(
            "The web page's cost (simulated cameras, whose own work is counted)",
            ["", "daemon, % of a core", "frame delay p50, ms", "p99, ms", "MB"],
            ([name, *asyncio.run(measured(served, daemon, load))] for name, load in loads.items()),
        )
