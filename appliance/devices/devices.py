"""Devices as rules and users see them: a level from 0 to 100, wherever they are attached."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, TypedDict

import msgspec

from appliance.core.errors import ApplianceError
from appliance.devices.actions import FULL, SWITCH_WORDS, Action, DeviceState, target
from appliance.devices.arduino.board import Board
from appliance.devices.outputs import Output, Servo
from appliance.devices.settings import DeviceSettings, MqttDeviceSettings

Publish = Callable[[str, str], bool]
MAX_REPORT = 16_384  # a Zigbee lamp's whole state is under 1 kB
_STATES: dict[str | int, bool] = {"on": True, 1: True, "off": False, 0: False}


class DeviceStatus(TypedDict):
    type: str
    online: bool
    state: str | None
    level: int | None
    problem: str | None


class OfflineError(ApplianceError):
    def __init__(self, what: str, remedy: str) -> None:
        self.what = what
        super().__init__(f"{what} offline; {remedy}")


class Device(ABC):
    def __init__(self, name: str, settings: DeviceSettings) -> None:
        self.name = name
        self.settings = settings
        self._last_on = FULL

    def do(self, action: Action) -> str:
        """Send the command on its way, and say in words what was asked for."""
        if action == "stop":
            self._send(None, action)
            return f"{self.name} stopped"
        present = self.heading()
        if self.settings.type != "servo" and self.settings.dimmable:
            self._last_on = present or self._last_on
        level = target(action, present, self._last_on)
        self._send(level, action)
        words = ("closed", "open") if self.settings.type == "servo" else ("off", "on")
        return f"{self.name} {f'{level}%' if 0 < level < FULL else words[level > 0]}"

    def state(self) -> DeviceState:
        return DeviceState(self.heading(), self._last_on)

    @abstractmethod
    def heading(self) -> int:
        """Its level once all that it was told is done."""

    @abstractmethod
    def status(self) -> DeviceStatus: ...

    @abstractmethod
    def _send(self, level: int | None, action: Action) -> None: ...


class PinDevice(Device):
    def __init__(self, output: Output, board: Board) -> None:
        super().__init__(output.name, output.settings)
        self.output = output
        self.board = board

    def heading(self) -> int:
        with self.board.session() as session:
            return session.heading(self.output)

    def state(self) -> DeviceState:
        with self.board.session() as session:
            offline = None if session.accepts(time.monotonic()) else "board"
            level = session.heading(self.output)
            moving = level != self.output.level or session.moving_to(self.output) is not None
        return DeviceState(level, self._last_on, offline, moving)

    def status(self) -> DeviceStatus:
        output = self.output
        with self.board.session() as session:
            online, level, goal = session.online, output.level, session.moving_to(output)
        if not isinstance(output, Servo):
            state = "on" if level else "off"
        elif goal is None:
            state = "open" if level else "closed"
        else:
            state = "opening" if goal > level or goal == level != 0 else "closing"
        has_level = isinstance(output, Servo) or output.settings.dimmable
        return DeviceStatus(
            type=output.settings.type,
            online=online,
            state=state if online else None,
            level=level if has_level else None,
            problem=output.problem,
        )

    def _send(self, level: int | None, action: Action) -> None:
        now = time.monotonic()
        with self.board.session() as session:
            # A stop also takes back what has not been sent yet, so it is never refused.
            if level is not None and not session.accepts(now):
                raise OfflineError("board", session.problem or "try again in a moment")
            session.order(self.output, level, now)


class MqttDevice(Device):
    settings: MqttDeviceSettings

    def __init__(
        self, name: str, settings: MqttDeviceSettings, publish: Publish, sent: int | None
    ) -> None:
        super().__init__(name, settings)
        self._publish = publish
        self.sent = sent
        self._reported: int | None = None

    def heading(self) -> int:
        return self.sent or 0

    def status(self) -> DeviceStatus:
        level = self._reported if self.settings.state_topic else self.sent
        return DeviceStatus(
            type="mqtt",
            online=True,
            state=None if level is None else "on" if level else "off",
            level=(level or 0) if self.settings.dimmable else None,
            problem=None,
        )

    def heard(self, payload: bytes) -> None:
        """Take in what it says on its state topic. What is not understood changes nothing."""
        if len(payload) > MAX_REPORT:
            return
        report = _reading(payload)
        if (on := self._is_on(report)) is not None:
            level = self._dimmed_to(report) or self.sent or self._last_on
            self.sent = self._reported = level if on else 0

    def _is_on(self, report: object) -> bool | None:
        for on, command in (True, self.settings.on), (False, self.settings.off):
            if _echoes(report, _reading(command.encode())):
                return on
        state = report.get("state") if isinstance(report, dict) else report
        return _STATES.get(state) if isinstance(state, str | int) else None

    def _dimmed_to(self, report: object) -> int | None:
        """The level in a report, under the key that the `dim` payload sends it by."""
        template = _reading((self.settings.dim or "").replace("{level}", "-1").encode())
        if isinstance(report, dict) and isinstance(template, dict):
            for key, mark in template.items():
                value = report.get(key)
                if mark == -1 and isinstance(value, int) and 0 < value <= self.settings.dim_scale:
                    return max(round(value * FULL / self.settings.dim_scale), 1)
        return None

    def _send(self, level: int | None, action: Action) -> None:
        settings = self.settings
        payload = settings.on if level else settings.off
        if level and settings.dim and action not in SWITCH_WORDS:
            number = max(round(level * settings.dim_scale / FULL), 1)
            payload = settings.dim.replace("{level}", str(number))
        if not self._publish(settings.topic, payload):
            raise OfflineError("broker", "check that it is running and can be reached")
        self.sent = level


def _reading(payload: bytes) -> Any:
    """A payload as JSON, or else as text; either way in lower case."""
    text = payload.decode(errors="replace").strip().lower()
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return text


def _echoes(report: object, command: object) -> bool:
    if isinstance(report, dict) and isinstance(command, dict):
        return bool(command) and command.items() <= report.items()
    return report == command
