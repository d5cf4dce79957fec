"""Keeps what the rules owe to lights in the state folder."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec

from appliance.daemon.state import StateFolder
from appliance.devices.memory import ClockReading
from appliance.rules.memory import Owed

FILE = "timers.json"


class _File(msgspec.Struct):
    format: Literal[1]
    saved: ClockReading
    owed: Owed  # its times count from `saved`


class OwedFile:
    def __init__(self, folder: StateFolder, clock: Callable[[], float]) -> None:
        self._folder, self._clock = folder, clock
        self._saved = Owed()

    def load(self) -> Owed | None:
        return self._folder.load(FILE, self._parse)

    def save(self, owed: Owed) -> None:
        if owed != self._saved:
            self._saved = owed
            file = _File(1, ClockReading.now(), owed.shifted(-self._clock()))
            self._folder.save(FILE, msgspec.to_builtins(file))

    def _parse(self, contents: Any) -> Owed:
        file = msgspec.convert(contents, _File)
        self._saved = file.owed.shifted(self._clock() - ClockReading.now().since(file.saved))
        return self._saved
