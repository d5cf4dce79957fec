"""What every kind of device provides. The kinds are in kinds/, and listed in settings.py."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any, NotRequired, TypedDict

from pydantic import BeforeValidator

from appliance.core.errors import ApplianceError
from appliance.core.events import Point
from appliance.core.settings import Settings
from appliance.devices.actions import Abilities, Action, DeviceState, Level
from appliance.devices.arduino.board import Board
from appliance.devices.memory import Remembered
from appliance.devices.remote.parcel import Parcel

log = logging.getLogger(__name__)

Entity = dict[str, Any]  # a component of Home Assistant's MQTT discovery
Problem = tuple[tuple[str | int, ...], str]  # a key, as pydantic gives it, and "cause; remedy"
Text = Annotated[
    str, BeforeValidator(lambda v: str(v).lower() if isinstance(v, int | float) else v)
]


@dataclass(frozen=True, slots=True)
class Report:
    """What became of a command. One that was confirmed may still fail, as a move cut short."""

    ticket: int
    failure: str | None = None


class Cue(Enum):
    DONE = auto()
    FAILED = auto()


class DeviceStatus(TypedDict):
    """None is what is not known."""

    type: str
    online: bool
    state: str | None
    level: Level | None
    problem: str | None
    failed: int
    kelvin: NotRequired[int | None]


class OfflineError(ApplianceError):
    def __init__(self, what: str, remedy: str) -> None:
        self.what = what
        super().__init__(f"{what} offline; {remedy}")


@dataclass(frozen=True, slots=True)
class Surroundings:
    """What the bank lends to its devices."""

    boards: Mapping[str, Board]
    post: Callable[[Parcel], bool]  # False if it is known at once that it will not go
    report: Callable[[Report], None]  # from any thread
    store: Callable[[Callable[[], None]], None]  # what all remember; then calls back
    clock: Callable[[], float]


@dataclass(frozen=True, slots=True)
class Neighbours:
    """The rest of the config. None stands for what has errors of its own."""

    boards: Mapping[str, object]
    devices: Mapping[str, "KindSettings | None"]
    has_broker: bool


def _point(value: object) -> object:
    match value:
        case [int(x) | float(x), int(y) | float(y), int(height) | float(height)] if (
            max(abs(x), abs(y)) <= 100 and -1 <= height <= 20
        ):
            return value
    raise ValueError(f"{value!r:.60} is no place in a room; write [x, y, height], in metres")


class KindSettings(Settings):
    """A [devices.NAME] table."""

    type: str
    at: Annotated[Point, BeforeValidator(_point)] | None = None  # for pointing

    @property
    @abstractmethod
    def abilities(self) -> Abilities: ...

    @abstractmethod
    def build(self, name: str, around: Surroundings) -> "Device": ...

    @abstractmethod
    def problems(self, name: str, others: Neighbours) -> Iterator[Problem]:
        """Mistakes that its own table does not show."""

    def entities(self, topic: Callable[[str], str]) -> dict[str, Entity]:
        """What it is in Home Assistant, by a word to add to its name. `topic("set")` is its own."""
        return {}

    @property
    def command_topics(self) -> set[str]:
        return set()

    @property
    def heard_topics(self) -> set[str]:
        return set()

    @property
    def last_word(self) -> tuple[str, str] | None:
        """The topic and payload that the broker is to publish once the daemon has gone."""
        return None


class Device(ABC):
    """Used from the daemon's thread."""

    def __init__(self, name: str, settings: KindSettings, around: Surroundings) -> None:
        self.name, self.settings, self.abilities = name, settings, settings.abilities
        self.problem: str | None = None
        self.failed = 0
        self._around = around

    @abstractmethod
    def state(self) -> DeviceState: ...

    @abstractmethod
    def status(self) -> DeviceStatus: ...

    @abstractmethod
    def send(self, action: Action, ticket: int) -> None:
        """Either raises OfflineError, or has the ticket settled within a bounded time."""

    @property
    @abstractmethod
    def addresses(self) -> list[str]:
        """What tells this thing from others when it is renamed, the surest first."""

    @abstractmethod
    def remembered(self) -> Remembered:
        """What is to outlast a restart, or a change of its settings."""

    @abstractmethod
    def recall(self, memory: Remembered) -> None:
        """Called before it is used."""

    def tick(self, now: float) -> bool:
        """Called many times a second. True if its state or status may have changed."""
        return False

    def listen(self, listening: bool) -> None:  # noqa: B027 (few kinds care)
        """Whether someone is armed."""

    def cue(self, cue: Cue) -> None:  # noqa: B027
        """What came of someone's gesture."""

    def settle(self, ticket: int | None, failure: str | None = None) -> None:
        """The ticket is None for a command that nobody follows."""
        problem = failure and f"the last command failed: {failure}"
        if problem and problem != self.problem:
            log.warning("%s: %s", self.name, problem)
        self.problem = problem
        self.failed += bool(failure)
        if ticket is not None:
            self._around.report(Report(ticket, failure))

    def supersede(self, ticket: int | None) -> None:
        """It was not confirmed, and that is no fault of the device's."""
        if ticket is not None:
            self._around.report(Report(ticket, "a later command took its place"))

    def _status(self, online: bool, state: str | None, level: Level | None) -> DeviceStatus:
        return DeviceStatus(
            type=self.settings.type,
            online=online,
            state=state if online else None,
            level=level if online and self.abilities.sliders else None,
            problem=self.problem,
            failed=self.failed,
        )
