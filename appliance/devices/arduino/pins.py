"""What the kinds of device on a board's pin share."""

import re
import time
from collections.abc import Iterator
from typing import Annotated

from pydantic import BeforeValidator, model_validator

from appliance.core.names import suggestion
from appliance.core.settings import Name
from appliance.devices.arduino.link import BoardLink
from appliance.devices.arduino.output import PinOutput
from appliance.devices.arduino.protocol import PINS
from appliance.devices.device import (
    Device,
    KindSettings,
    Neighbours,
    OfflineError,
    Problem,
    Surroundings,
)

LED_PIN = 13  # the bootloader drives it, low for most of the time


def _pin(value: object) -> int:
    """A pin by its number, or as printed on the board: "D5", "A0"."""
    if match := re.fullmatch(r"([AD]?)([0-9]{1,2})", str(value).strip().upper()):
        number = int(match[2]) + 14 * (match[1] == "A")
        if number in PINS:
            return number
    raise ValueError(f'{value!r} is not a pin that can be driven; use 2 to 13, or "A0" to "A5"')


class PinSettings(KindSettings):
    board: Name
    pin: Annotated[int, BeforeValidator(_pin)]

    @model_validator(mode="before")
    @classmethod
    def _not_on_the_broker(cls, table: object) -> object:
        if isinstance(table, dict) and "pin" not in table and {"topic", "preset"} & table.keys():
            raise ValueError(
                'this type is for a board\'s pin; on the broker, a light is type = "mqtt", blinds '
                'are "cover" and a status light is "mqtt_status"'
            )
        return table

    def problems(self, name: str, others: Neighbours) -> Iterator[Problem]:
        if self.board not in others.boards:
            remedy = suggestion(self.board, others.boards)
            yield ("board",), f'there is no board "{self.board}"; {remedy}'
        owner = next(
            other
            for other, it in others.devices.items()
            if isinstance(it, PinSettings) and (it.board, it.pin) == (self.board, self.pin)
        )
        if owner != name:
            yield ("pin",), f'pin {self.pin} is already used by "{owner}"; give each its own pin'


class SwitchedPinSettings(PinSettings):
    active_low: bool = False

    def problems(self, name: str, others: Neighbours) -> Iterator[Problem]:
        yield from super().problems(name, others)
        if self.active_low and self.pin == LED_PIN:
            cause = "the board pulls pin 13 low at each reset, which switches this on"
            yield ("pin",), f"{cause}; use another pin"


class PinDevice(Device, PinOutput):
    settings: PinSettings

    def __init__(self, name: str, settings: PinSettings, around: Surroundings) -> None:
        super().__init__(name, settings, around)
        self.pin, self.board = settings.pin, around.boards[settings.board]

    @property
    def addresses(self) -> list[str]:
        boards = f"port {self.board.finder.pattern}", f"board {self.settings.board}"
        return [f"{board} pin {self.pin}" for board in boards]

    @staticmethod
    def _offline(link: BoardLink) -> str | None:
        return None if link.accepts(time.monotonic()) else "board"

    def _check_online(self, link: BoardLink) -> None:
        if self._offline(link):
            raise OfflineError("board", link.problem or "try again in a moment")
