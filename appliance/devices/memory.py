"""devices.json: the pause, and what is known of each device."""

import functools
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec

from appliance.devices.actions import FULL, Level
from appliance.devices.arduino.link import BRIEF_OUTAGE_S
from appliance.devices.arduino.protocol import FULL_DUTY, MAX_ANGLE

FILE = "devices.json"
REFRESH_S = 60.0  # while a light is on, so that the length of an outage can be told
MAX_RETIRED = 256  # devices that have left the config, and may come back


@functools.cache
def _boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


class ClockReading(msgspec.Struct, frozen=True):
    wall: float
    boot: str
    uptime: float

    @classmethod
    def now(cls) -> Self:
        return cls(time.time(), _boot_id(), time.clock_gettime(time.CLOCK_BOOTTIME))

    def since(self, earlier: Self) -> float:
        """Seconds. The wall clock may have jumped, so it counts only across a reboot."""
        if self.boot == earlier.boot:
            return self.uptime - earlier.uptime
        return max(self.wall - earlier.wall, self.uptime)

    def briefly_after(self, earlier: Self) -> bool:
        clock_went_back = self.boot != earlier.boot and self.wall < earlier.wall
        return not clock_went_back and 0 <= self.since(earlier) <= BRIEF_OUTAGE_S


class Remembered(msgspec.Struct, frozen=True, omit_defaults=True):
    """One device's. Each kind uses the fields that it needs."""

    device: str = ""
    type: str = ""
    addresses: Sequence[str] = ()
    value: Level | None = None  # in the kind's own unit
    sure: bool = True  # or else the value is only the best guess
    fleeting: bool = False  # it is not to be restored after a long outage
    target: int | None = None  # of a move that had not ended
    coasts_to: int | None = None  # how far that move gets, once the daemon has died
    last_on: Annotated[int, msgspec.Meta(ge=1, le=FULL)] = FULL
    kelvin: Annotated[int, msgspec.Meta(ge=1)] | None = None


class Memory(msgspec.Struct, frozen=True):
    paused: bool = False
    devices: Sequence[Remembered] = ()

    def find(self, name: str, kind: str, addresses: Sequence[str]) -> Remembered | None:
        """By where it is attached. The name alone is a hint: it may now mean another thing."""
        alike = [it for it in self.devices if it.type == kind]
        for address in addresses:
            if found := next((it for it in alike if address in it.addresses), None):
                return found
        named = next((it for it in alike if it.device == name), None)
        return msgspec.structs.replace(named, sure=False) if named and named.addresses else named

    def retired(self, present: Sequence[Remembered]) -> list[Remembered]:
        """What none of these has taken over. A light that has left was switched off."""
        taken = {address for it in present for address in it.addresses}
        names = {it.device for it in present}
        left = (it for it in self.devices if it.device not in names)
        return [_put_out(it) for it in left if taken.isdisjoint(it.addresses)][:MAX_RETIRED]


class _ByName(msgspec.Struct):
    paused: bool = False
    angles: dict[str, Annotated[int, msgspec.Meta(ge=0, le=MAX_ANGLE)]] = {}
    duties: dict[str, Annotated[int, msgspec.Meta(ge=0, le=FULL_DUTY)]] = {}
    sent: dict[str, Annotated[int, msgspec.Meta(ge=0, le=FULL)]] = {}

    def migrated(self) -> Memory:
        kinds = {"servo": self.angles, "light": self.duties, "mqtt": self.sent}
        devices = [
            Remembered(name, kind, value=value, fleeting=values is self.duties)
            for kind, values in kinds.items()
            for name, value in values.items()
        ]
        return Memory(self.paused, devices)


class _DevicesFile(msgspec.Struct):
    format: Literal[1, 2]
    saved: ClockReading
    memory: Any


def to_json(memory: Memory) -> Any:
    return msgspec.to_builtins(_DevicesFile(2, ClockReading.now(), memory))


def from_json(contents: Any) -> Memory:
    """As things stand now, after the outage."""
    file, now = msgspec.convert(contents, _DevicesFile), ClockReading.now()
    if file.format == 1:
        memory = msgspec.convert(file.memory, _ByName).migrated()
    else:
        memory = msgspec.convert(file.memory, Memory)
    devices = memory.devices
    if not now.briefly_after(file.saved):
        devices = [_put_out(it) for it in devices]
    if now.boot == file.saved.boot:  # or else the board lost its power along with the daemon
        devices = [_coasted(it) for it in devices]
    return Memory(memory.paused, devices)


def _put_out(it: Remembered) -> Remembered:
    return msgspec.structs.replace(it, value=0, fleeting=False) if it.fleeting else it


def _coasted(it: Remembered) -> Remembered:
    if it.coasts_to is None:
        return it
    return msgspec.structs.replace(it, value=it.coasts_to, coasts_to=None)
