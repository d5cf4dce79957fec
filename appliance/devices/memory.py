"""What control remembers across a restart: servo angles, lights and the pause."""

import time
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec

from appliance.devices.actions import FULL
from appliance.devices.arduino.link import BRIEF_OUTAGE_S
from appliance.devices.arduino.protocol import FULL_DUTY, MAX_ANGLE

FILE = "devices.json"
REFRESH_S = 60.0  # while a light is on, so that the length of an outage can be told


class ClockReading(msgspec.Struct, frozen=True):
    wall: float
    boot: str
    uptime: float

    @classmethod
    def now(cls) -> Self:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return cls(time.time(), boot, time.clock_gettime(time.CLOCK_BOOTTIME))

    def since(self, earlier: Self) -> float:
        """Seconds. The wall clock may have jumped, so it counts only across a reboot."""
        if self.boot == earlier.boot:
            return self.uptime - earlier.uptime
        return max(self.wall - earlier.wall, self.uptime)

    def briefly_after(self, earlier: Self) -> bool:
        """The wall clock may have jumped, so it counts only across a reboot."""
        if self.boot == earlier.boot:
            return 0 <= self.uptime - earlier.uptime <= BRIEF_OUTAGE_S
        return 0 <= self.wall - earlier.wall <= BRIEF_OUTAGE_S and self.uptime <= BRIEF_OUTAGE_S


class Memory(msgspec.Struct, frozen=True):
    paused: bool = False
    angles: dict[str, Annotated[int, msgspec.Meta(ge=0, le=MAX_ANGLE)]] = {}
    duties: dict[str, Annotated[int, msgspec.Meta(ge=0, le=FULL_DUTY)]] = {}
    sent: dict[str, Annotated[int, msgspec.Meta(ge=0, le=FULL)]] = {}  # to mqtt devices


class _File(msgspec.Struct):
    format: Literal[1]
    saved: ClockReading
    memory: Memory


def to_json(memory: Memory) -> Any:
    return msgspec.to_builtins(_File(1, ClockReading.now(), memory))


def from_json(contents: Any) -> Memory:
    """After a long outage, the lights are forgotten."""
    file = msgspec.convert(contents, _File)
    if ClockReading.now().briefly_after(file.saved):
        return file.memory
    return msgspec.structs.replace(file.memory, duties={})
