"""A room's boards and devices behind one object."""

import itertools
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Protocol, TypeVar

from appliance.core.errors import ApplianceError
from appliance.devices.actions import Command, DeviceState
from appliance.devices.arduino.board import Board
from appliance.devices.arduino.ports import PortFinder
from appliance.devices.arduino.protocol import DEGREE
from appliance.devices.devices import Device, MqttDevice, PinDevice, Publish
from appliance.devices.memory import FILE, REFRESH_S, Memory, from_json, to_json
from appliance.devices.outputs import Light, Servo
from appliance.devices.settings import ControlSettings, DeviceSettings

T = TypeVar("T")


class Store(Protocol):
    """The state folder."""

    def load(self, name: str, parse: Callable[[Any], T]) -> T | None: ...

    def save(self, name: str, contents: Any) -> None: ...


@dataclass(frozen=True, slots=True)
class Report:
    """What became of a command. One that was confirmed may still fail, as a move cut short."""

    ticket: int
    failure: str | None = None


class Cue(Enum):
    DONE = auto()
    FAILED = auto()


class DeviceBank:
    """For one thread. `wake` is called from others, when `tick` has news to take in."""

    def __init__(
        self, settings: ControlSettings, folder: Store, publish: Publish, wake: Callable[[], None]
    ) -> None:
        self.paused = False
        self._started = False
        self._settings = settings
        self._publish = publish
        self._wake = wake
        self._news = threading.Event()
        self._folder = folder
        self._saved = Memory()
        self._refresh_at = 0.0
        self._boards: dict[str, Board] = {}
        self._devices: dict[str, Device] = {}
        self._tickets = itertools.count(1)
        self._reports: list[Report] = []

    def start(self) -> None:
        """Refuses if another program has one of the ports; a missing board is waited for."""
        self._saved = self._folder.load(FILE, from_json) or Memory()
        self.paused = self._saved.paused
        try:
            self._build(self._settings, self._saved, must_be_free=True)
        except ApplianceError:
            self._stop_boards()
            raise
        self._started = True

    def stop(self) -> None:
        self._stop_boards()
        if self._started:
            self._save(self._memory())

    def configure(self, settings: ControlSettings) -> Callable[[], None]:
        """What has not changed carries on undisturbed. Returns the slow part."""
        self._build(settings, self._memory(), must_be_free=False)
        return lambda: None

    def alive(self) -> bool:
        return all(board.alive() for board in self._boards.values())

    def tick(self) -> bool:
        """True if `status`, `states` or `reports` may have changed."""
        if time.monotonic() >= self._refresh_at and any(self._saved.duties.values()):
            self._save(self._saved)
        if not self._news.is_set():
            return False
        self._news.clear()
        if (memory := self._memory()) != self._saved:
            self._save(memory)
        return True

    def states(self) -> dict[str, DeviceState]:
        return {name: device.state() for name, device in self._devices.items()}

    def send(self, command: Command) -> int:
        """Returns the ticket of its reports; raises OfflineError if it cannot even set out."""
        self._news.set()
        self._devices[command.device].do(command.action)
        self._reports.append(Report(next(self._tickets)))
        return self._reports[-1].ticket

    def reports(self) -> list[Report]:
        """Those not yet taken."""
        reports, self._reports = self._reports, []
        return reports

    def listen(self, listening: bool) -> None:
        """Whether someone is armed, for the status light."""

    def cue(self, cue: Cue) -> None:
        """For the status light."""

    def state_topics(self) -> set[str]:
        return {topic for d in self._mqtt_devices() if (topic := d.settings.state_topic)}

    def heard(self, topic: str, payload: bytes) -> None:
        for device in self._mqtt_devices():
            if device.settings.state_topic == topic:
                device.heard(payload)
                self._news.set()

    def pause(self, paused: bool) -> None:
        self.paused = paused
        self._news.set()

    def status(self) -> dict[str, Any]:
        return {
            "paused": self.paused,
            "boards": {name: board.status() for name, board in self._boards.items()},
            "devices": {name: device.status() for name, device in self._devices.items()},
        }

    def _stop_boards(self) -> None:
        for board in self._boards.values():
            board.stop()

    def _save(self, memory: Memory) -> None:
        self._folder.save(FILE, to_json(memory))
        self._saved, self._refresh_at = memory, time.monotonic() + REFRESH_S

    def _board_changed(self) -> None:
        self._news.set()
        self._wake()

    def _mqtt_devices(self) -> list[MqttDevice]:
        return [device for device in self._devices.values() if isinstance(device, MqttDevice)]

    def _memory(self) -> Memory:
        outputs = [d.output for d in self._devices.values() if isinstance(d, PinDevice)]
        return Memory(
            self.paused,
            angles={o.name: o.value for o in outputs if isinstance(o, Servo)},
            duties={o.name: o.value for o in outputs if isinstance(o, Light)},
            sent={d.name: d.sent for d in self._mqtt_devices() if d.sent is not None},
        )

    def _build(self, settings: ControlSettings, memory: Memory, must_be_free: bool) -> None:
        for name, board in list(self._boards.items()):
            if name not in settings.boards or settings.boards[name].port != board.finder.pattern:
                self._boards.pop(name).stop()
        added = {
            name: Board(name, PortFinder(table.port), self._board_changed)
            for name, table in settings.boards.items()
            if name not in self._boards
        }
        self._boards |= added
        self._devices = {
            name: self._device(name, table, memory) for name, table in settings.devices.items()
        }
        wired = [device for device in self._devices.values() if isinstance(device, PinDevice)]
        for board in self._boards.values():
            outputs = [device.output for device in wired if device.board is board]
            with board.session() as session:
                if outputs != session.outputs:
                    session.configure(outputs, time.monotonic())
        for board in added.values():
            board.start(must_be_free)
        self._news.set()

    def _device(self, name: str, table: DeviceSettings, memory: Memory) -> Device:
        old = self._devices.get(name)
        moved = isinstance(old, PinDevice) and old.board not in self._boards.values()
        if old and old.settings == table and not moved:
            return old
        if table.type == "mqtt":
            return MqttDevice(name, table, self._publish, memory.sent.get(name))
        board = self._boards[table.board]
        if table.type == "light":
            return PinDevice(Light(name, table, memory.duties.get(name, 0)), board)
        return PinDevice(Servo(name, table, memory.angles.get(name, table.closed * DEGREE)), board)
