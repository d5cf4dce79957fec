"""A room's boards and devices behind one object."""

import itertools
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from msgspec.structs import replace

from appliance.devices.actions import Command, DeviceState
from appliance.devices.arduino.board import Board
from appliance.devices.arduino.pins import PinDevice
from appliance.devices.arduino.ports import PortFinder
from appliance.devices.device import Cue, Device, KindSettings, Report, Surroundings
from appliance.devices.memory import FILE, REFRESH_S, Memory, from_json, to_json
from appliance.devices.remote.device import RemoteDevice
from appliance.devices.remote.parcel import Parcel
from appliance.devices.settings import ControlSettings

T = TypeVar("T")
TICK_S = 0.05  # between looks at the devices' timers, while no command is under way


class Store(Protocol):
    """The state folder."""

    def load(self, name: str, parse: Callable[[Any], T]) -> T | None: ...

    def save(self, name: str, contents: Any, then: Callable[[], None] | None = None) -> None: ...


class DeviceBank:
    """For one thread. `wake` is called from others, when `tick` has news to take in."""

    def __init__(
        self,
        settings: ControlSettings,
        folder: Store,
        post: Callable[[Parcel], bool],
        wake: Callable[[], None],
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.paused = False
        self._settings, self._folder, self._wake = settings, folder, wake
        self._news = threading.Event()
        self._saved = Memory()
        self._refresh_at = self._tick_at = 0.0
        self._boards: dict[str, Board] = {}
        self._devices: dict[str, Device] = {}
        self._remote: list[RemoteDevice] = []
        self._hearers: dict[str, list[RemoteDevice]] = {}  # by topic
        self._last_heard: dict[str, bytes] = {}  # for a device that a reload adds
        self._connected = self._listening = False
        self._tickets = itertools.count(1)
        self._reports: deque[Report] = deque()
        self._around = Surroundings(self._boards, post, self._reports.append, self._store, clock)

    def start(self) -> None:
        """A board that is missing, or that another program has, is waited for."""
        memory = self._folder.load(FILE, from_json) or Memory()
        self.paused = memory.paused
        self._build(self._settings, memory)()

    def stop(self) -> None:
        self.listen(False)
        for board in self._boards.values():
            board.stop()
        for board in self._boards.values():
            board.join()
        self._store()

    def configure(self, settings: ControlSettings) -> Callable[[], None]:
        """What has not changed carries on undisturbed. Returns the slow part."""
        return self._build(settings, self._memory())

    def alive(self) -> bool:
        return all(board.alive() for board in self._boards.values())

    def tick(self) -> bool:
        """True if `status`, `states` or `reports` may have changed."""
        now = self._around.clock()
        if now >= self._tick_at or any(device.busy for device in self._remote):
            self._tick_at = now + TICK_S
            if [device for device in self._devices.values() if device.tick(now)]:
                self._news.set()
            if now >= self._refresh_at and any(it.fleeting for it in self._saved.devices):
                self._store()
        if not self._news.is_set():
            return False
        self._news.clear()
        if self._memory() != self._saved:
            self._store()
        return True

    def states(self) -> dict[str, DeviceState]:
        return {name: device.state() for name, device in self._devices.items()}

    def send(self, command: Command) -> int:
        """Returns the ticket of its reports; raises OfflineError if it cannot even set out."""
        self._news.set()
        self._devices[command.device].send(command.action, ticket := next(self._tickets))
        return ticket

    def refuse(self, device: str, why: str) -> None:
        """A command for it was dropped before it got here."""
        self._devices[device].settle(None, why)
        self._news.set()

    def reports(self) -> list[Report]:
        """Those not yet taken."""
        return [self._reports.popleft() for _ in range(len(self._reports))]

    def listen(self, listening: bool) -> None:
        """Whether someone is armed, for the status light."""
        if listening != self._listening:
            self._listening = listening
            for device in self._devices.values():
                device.listen(listening)
            self._changed()

    def cue(self, cue: Cue) -> None:
        """For the status light."""
        for device in self._devices.values():
            device.cue(cue)
        self._changed()

    def connected(self, connected: bool) -> None:
        """The broker's connection has ended, or a new one has begun."""
        self._connected, self._last_heard = connected, {}
        for device in self._remote:
            device.connected(connected)
        self._news.set()

    def state_topics(self) -> set[str]:
        return set(self._hearers)

    def heard(self, topic: str, payload: bytes) -> None:
        for device in self._hearers.get(topic, ()):
            self._last_heard[topic] = payload
            before = device.status(), device.state()
            device.heard(topic, payload)
            if self._reports or (device.status(), device.state()) != before:  # most is chatter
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

    def _changed(self) -> None:
        self._news.set()
        self._wake()

    def _memory(self) -> Memory:
        present = [
            replace(it.remembered(), device=name, type=it.settings.type, addresses=it.addresses)
            for name, it in self._devices.items()
        ]
        return Memory(self.paused, [*present, *self._saved.retired(present)])

    def _store(self, then: Callable[[], None] | None = None) -> None:
        self._saved, self._refresh_at = self._memory(), self._around.clock() + REFRESH_S
        self._folder.save(FILE, to_json(self._saved), then)

    def _build(self, settings: ControlSettings, memory: Memory) -> Callable[[], None]:
        leaving = {board.finder.pattern: board for board in self._boards.values()}
        coming = []
        self._boards.clear()
        for name, table in settings.boards.items():
            if not (board := leaving.pop(table.port, None)):
                coming.append(board := Board(PortFinder(table.port), self._changed))
            self._boards[name] = board
        for board in leaving.values():
            board.stop()
        self._devices = {
            name: self._kept(name, table) or self._built(name, table, memory)
            for name, table in settings.devices.items()
        }
        self._attach_devices()
        self._saved = memory  # so that what has left is remembered as it was last
        self._store()
        self._news.set()

        def switch_ports() -> None:
            for board in leaving.values():
                board.join()
            for board in coming:
                board.start()

        return switch_ports

    def _attach_devices(self) -> None:
        wired = [it for it in self._devices.values() if isinstance(it, PinDevice)]
        for name, board in self._boards.items():
            with board.session() as link:
                link.name = name
                link.configure([it for it in wired if it.board is board], time.monotonic())
        for device in self._remote:
            if self._devices.get(device.name) is not device:
                device.abandon()
        self._remote = [it for it in self._devices.values() if isinstance(it, RemoteDevice)]
        self._hearers = {}
        for device in self._remote:
            for topic in device.settings.heard_topics:
                self._hearers.setdefault(topic, []).append(device)
        self._last_heard = {t: said for t, said in self._last_heard.items() if t in self._hearers}

    def _kept(self, name: str, table: KindSettings) -> Device | None:
        if not (old := self._devices.get(name)):
            return None
        if isinstance(old, PinDevice) and old.board is not self._boards.get(old.settings.board):
            return None
        same = old.settings.model_dump(exclude={"at"}) == table.model_dump(exclude={"at"})
        return old if same else None

    def _built(self, name: str, table: KindSettings, memory: Memory) -> Device:
        device = table.build(name, self._around)
        if remembered := memory.find(name, table.type, device.addresses):
            device.recall(remembered)
        if isinstance(device, RemoteDevice):
            device.connected(self._connected)
            for topic in device.settings.heard_topics & self._last_heard.keys():
                device.heard(topic, self._last_heard[topic])
        return device
