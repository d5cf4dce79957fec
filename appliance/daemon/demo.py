"""The real daemon, among simulated cameras, board and broker."""

import json
import logging
import signal
import tempfile
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

import tomlkit

from appliance.config.file import load_without_model
from appliance.daemon.demo_broker import LOOPBACK, demo_broker
from appliance.daemon.logs import logging_to_stderr
from appliance.daemon.serving import serve
from appliance.devices import memory
from appliance.devices.arduino.protocol import DEGREE
from appliance.mqtt.client import MqttClient
from appliance.mqtt.connection import Message
from appliance.mqtt.settings import MqttSettings
from appliance.mqtt.topics import Topics
from appliance.simulation.board import VirtualBoard
from appliance.web.access import login_link

ROOM = "demo"
CONFIG = Path(__file__).with_suffix(".toml")
CLOSED = 10  # degrees, as there
NOTICE = """\
This is a simulation: two animated figures at two desks, three simulated cameras and a virtual
board. The fusion, the recognition, the model and the rules are the real ones.
A punch toggles that desk's lamp, and pointing toggles the wall light. A raised hand, then a swipe
right or left, opens or closes the drawer. The figures follow a script, which goes on driving the
devices until you press something on the page.
"""


def run_demo(page_port: int, say: Callable[[str], None]) -> None:
    say(NOTICE)
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="appliance-demo-")))
        board = VirtualBoard(folder / "board")
        board.start()
        running.callback(board.stop)
        broker_port = running.enter_context(demo_broker(folder))
        # Without a broker to listen to, the log tells what happens.
        running.enter_context(logging_to_stderr(logging.ERROR if broker_port else logging.INFO))
        failures: list[BaseException] = []

        def show(message: Message) -> None:
            if message.payload:
                say(f"broker  {message.topic}  {message.payload.decode(errors='replace')}")
                while board.changes:
                    _, pin, value = board.changes.popleft()
                    say(f"board   pin {pin} is set to {value:g}")

        def page_opened(opening: Future[str]) -> None:
            if error := opening.exception():
                failures.append(error)
                signal.raise_signal(signal.SIGTERM)
                return
            say(f"The page is at {login_link(load_without_model(config))}")
            say(f"{_about_the_broker(broker_port)}\nCtrl-C stops.")

        if broker_port:
            watcher = MqttClient(MqttSettings(host=LOOPBACK, port=broker_port), show)
            watcher.subscribe([Topics(ROOM)("gesture"), Topics(ROOM)("device", "+", "state")])
            running.enter_context(watcher)
        config = folder / "config.toml"
        config.write_text(_config(board.port, broker_port, page_port), encoding="utf-8")
        # A servo's position is unknown until it first moves, but this one is known to start shut.
        shut = memory.Memory(devices=[memory.Remembered("drawer", "servo", value=CLOSED * DEGREE)])
        (folder / "state").mkdir()
        (folder / "state" / memory.FILE).write_text(json.dumps(memory.to_json(shut)))
        serve(config, page_opened)
        if failures:
            raise failures[0]


def _about_the_broker(port: int | None) -> str:
    if port is None:
        return "There is no MQTT broker; install mosquitto to try that too."
    topic = Topics(ROOM)("device", "lamp", "set")
    return f"The broker is at {LOOPBACK}:{port}. Try: mosquitto_pub -p {port} -t {topic} -m 40"


def _config(board: Path, broker_port: int | None, page_port: int) -> str:
    tables: dict[str, object] = {
        "boards": {"desk": {"port": str(board)}},
        "web": {"port": page_port},
    }
    if broker_port:
        tables["mqtt"] = {"host": LOOPBACK, "port": broker_port}
    return f"{CONFIG.read_text(encoding='utf-8')}\n{tomlkit.dumps(tables)}"
