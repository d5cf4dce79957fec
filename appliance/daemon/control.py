"""Boards, devices and rules behind one object."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture
from appliance.core.names import suggestion
from appliance.daemon.state import StateFolder
from appliance.devices.arduino.board import Board
from appliance.devices.arduino.ports import PortFinder
from appliance.devices.arduino.protocol import DEGREE
from appliance.devices.devices import Device, MqttDevice, PinDevice, Publish
from appliance.devices.memory import FILE, REFRESH_S, Memory, from_json, to_json
from appliance.devices.outputs import Light, Servo
from appliance.devices.settings import ControlSettings, DeviceSettings
from appliance.rules.rules import Rules

log = logging.getLogger(__name__)


class Control:
    """For one thread. `wake` is called from others, when `tick` has news to take in."""

    def __init__(
        self,
        settings: ControlSettings,
        folder: StateFolder,
        publish: Publish,
        wake: Callable[[], None],
    ) -> None:
        self.paused = False
        self._held = False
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
        self._rules = Rules()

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

    def reconfigure(self, settings: ControlSettings) -> None:
        """What has not changed carries on undisturbed."""
        self._build(settings, self._memory(), must_be_free=False)

    def alive(self) -> bool:
        return all(board.alive() for board in self._boards.values())

    def gesture(self, gesture: Gesture) -> list[str]:
        if self.paused or self._held:
            return ["teaching" if self._held else "paused"]
        self._news.set()
        return self._rules.gesture(gesture)

    def tick(self, now: float, people: int | None) -> bool:
        """True if `status` may have changed. `people` is None when the cameras cannot tell."""
        outcomes = self._rules.tick(now, people, self.paused)
        if time.monotonic() >= self._refresh_at and any(self._saved.duties.values()):
            self._save(self._saved)
        if outcomes:
            log.info("by timer or presence: %s", ", ".join(outcomes))
        elif not self._news.is_set():
            return False
        self._news.clear()
        if (memory := self._memory()) != self._saved:
            self._save(memory)
        return True

    def command(self, name: str, text: str) -> str:
        """A person's own command, which works during a pause too."""
        if not (device := self._devices.get(name)):
            shown = name[:64]
            raise ApplianceError(
                f"there is no device {shown!r}; {suggestion(shown, self._devices)}"
            )
        self._news.set()
        try:
            return self._rules.command(device, device.settings.abilities.parse(text))
        except ApplianceError as error:
            raise ApplianceError(f"{name}: {error}") from None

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

    def hold(self, held: bool) -> None:
        """While someone is teaching, gestures drive nothing. Unlike a pause, it is not stored."""
        self._held = held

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
        self._rules.configure(settings.rules, self._devices)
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
