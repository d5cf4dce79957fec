"""A device on the broker: its commands are followed until something confirms them."""

import logging
from abc import abstractmethod
from dataclasses import dataclass
from typing import Any

from appliance.core.errors import ApplianceError
from appliance.devices.actions import FRESH_S, FULL, Action, DeviceState, Level
from appliance.devices.device import Device, DeviceStatus, OfflineError, Surroundings
from appliance.devices.memory import Remembered
from appliance.devices.remote import reading
from appliance.devices.remote.parcel import Fate, Parcel
from appliance.devices.remote.settings import RemoteSettings, ReportingSettings

log = logging.getLogger(__name__)

TAKEN_WITHIN_S = FRESH_S + 0.5
CONFIRMED_WITHIN_S = 4.0
ASK_AFTER_S = 0.5  # some devices report only what has changed
MAX_ERRANDS = 32
_CHECK_BROKER = "check that it is running and can be reached"

Messages = list[tuple[str, str]]  # topics and payloads


class RemoteDevice(Device):
    settings: RemoteSettings

    online = False  # the broker is

    @property
    def addresses(self) -> list[str]:
        return [f"{self.name} on {self.settings.topic}"]  # several may share a topic

    @property
    def busy(self) -> bool:
        """Whether it wants a tick at every chance."""
        return False

    def connected(self, connected: bool) -> None:
        self.online = connected

    def heard(self, topic: str, payload: bytes) -> None:
        """On one of its settings' `heard_topics`."""

    def abandon(self) -> None:
        """It has left the config, or its settings have changed."""


@dataclass(slots=True, eq=False)
class Errand:
    ticket: int | None
    action: Action
    level: Level | None  # that it asks for
    parcels: list[Parcel]
    made: float
    answered: bool = False  # the device has reported since
    asked: bool = False

    def all_are(self, *fates: Fate) -> bool:
        return all(parcel.fate in fates for parcel in self.parcels)


class CommandedDevice(RemoteDevice):
    """Without a state topic, it is taken to be as it was last told."""

    def __init__(self, name: str, settings: RemoteSettings, around: Surroundings) -> None:
        super().__init__(name, settings, around)
        self.level: Level | None = None  # as confirmed
        self._presumed: Level = 0
        self._last_on = FULL
        self._errands: list[Errand] = []
        self._told = settings if isinstance(settings, ReportingSettings) else None
        self._state_topic = self._told and self._told.state_topic
        self._query_due = self._understood = self._away = False
        self._misread: str | None = None

    @abstractmethod
    def _messages(self, action: Action, level: Level | None) -> Messages: ...

    def _take_in(self, report: Any) -> bool:
        """False if it holds nothing of use. May raise ApplianceError with the remedy."""
        return False

    def _shows(self, errand: Errand) -> bool:
        """Whether what it has reported is what the errand asked for."""
        return self.level == errand.level

    def _conclude(self, errand: Errand, confirmed: bool) -> None:
        """An errand that has left, and so may have acted, is at its end."""
        if not self._state_topic:
            self._know(errand.level if confirmed else None)

    @property
    def _patience(self) -> float:
        return CONFIRMED_WITHIN_S

    @property
    def busy(self) -> bool:
        return bool(self._errands)

    def state(self) -> DeviceState:
        level = self._errands[-1].level if self._errands else self.level
        offline = None if self.online else "broker"
        return DeviceState(level, self._last_on, offline, presumed=self._presumed)

    def status(self) -> DeviceStatus:
        word = None if self.level is None else self.abilities.state_word(self.level)
        status = self._status(self.online and not self._away, word, self.level)
        away = "it is offline; check its power and its network" if self._away else None
        status["problem"] = away or self._misread or self.problem
        return status

    def send(self, action: Action, ticket: int) -> None:
        after, now = self.abilities.state_after(action, self.state()), self._around.clock()
        parcels = [Parcel(*it, now + FRESH_S) for it in self._messages(action, after.level)]
        if not self.online or not all(map(self._around.post, parcels)):
            raise OfflineError("broker", _CHECK_BROKER)
        self._last_on = int(after.last_on)
        self._errands.append(Errand(ticket, action, after.level, parcels, now))
        if len(self._errands) > MAX_ERRANDS:
            self._end(self._errands[0], superseded=True)

    def remembered(self) -> Remembered:
        sure = self.level is not None and not self._errands
        return Remembered(value=self._presumed, sure=sure, last_on=self._last_on)

    def recall(self, memory: Remembered) -> None:
        self._presumed, self._last_on = memory.value or 0, memory.last_on
        if memory.sure and not self._state_topic:
            self._know(memory.value)

    def connected(self, connected: bool) -> None:
        super().connected(connected)
        self._query_due, self._away = connected, False
        self._lose_state()

    def abandon(self) -> None:
        for errand in list(self._errands):
            self._end(errand, "its settings changed; try again")

    def heard(self, topic: str, payload: bytes) -> None:
        if not payload:  # someone is clearing a retained report
            return
        before = self._misread
        try:
            report = reading.read(payload)
            if topic == self._state_topic:
                self._hear_state(report)
            else:
                self._hear_availability(reading.flag(reading.sole(report, ["state"])))
        except ApplianceError as error:
            self._misread = reading.misread(topic, payload, error)
        if self._misread and not before:
            log.warning("%s: %s", self.name, self._misread)

    def tick(self, now: float) -> bool:
        if self._query_due:
            self._query_due = False
            self._ask(now)
        return bool(self._errands) and self._follow(now)

    @property
    def _remedy(self) -> str:
        return "set state_key to the key that holds its state"

    def _know(self, level: Level | None) -> None:
        self.level = level
        if level is not None:
            self._presumed = level

    def _lose_state(self) -> None:
        """Reports may have been missed."""
        if self._state_topic:
            self.level = None

    def _hear_state(self, report: Any) -> None:
        before, self._misread = self._misread, None
        if self._take_in(report):
            self._understood, self._away = True, False
            for errand in self._errands:
                errand.answered |= errand.all_are(Fate.SENT, Fate.TAKEN)
            self._follow(self._around.clock())
        elif self._understood and isinstance(report, dict):  # its topic has other news too
            self._misread = before
        else:
            raise ApplianceError(self._remedy)

    def _hear_availability(self, available: bool | None) -> None:
        if available is None:
            raise ApplianceError("an availability_topic should say online or offline")
        self._query_due |= available and self._away
        self._away = not available
        if self._away:
            self._lose_state()

    def _ask(self, now: float) -> None:
        if self._told and self._told.query_topic and self._state_topic:
            self._around.post(Parcel(self._told.query_topic, self._told.query, now + FRESH_S))

    def _follow(self, now: float) -> bool:
        """True if an errand has ended."""
        before = len(self._errands)
        if done := next(filter(self._confirmed, reversed(self._errands)), None):
            for errand in self._errands[: self._errands.index(done) + 1]:
                self._end(errand, superseded=not self._confirmed(errand))
        for errand in list(self._errands):
            if failure := self._failure(errand, now - errand.made):
                self._end(errand, failure)
            elif now - errand.made > ASK_AFTER_S and not errand.asked:
                errand.asked = True
                self._ask(now)
        return len(self._errands) != before

    def _confirmed(self, errand: Errand) -> bool:
        if not self._state_topic:
            return errand.all_are(Fate.TAKEN)
        # One that cannot be asked, and has nothing to change, may have nothing to say.
        can_be_asked = self._told and self._told.query_topic
        doubtful = can_be_asked or self.problem or errand is not self._errands[0]
        stands = not doubtful and errand.all_are(Fate.TAKEN)
        return (errand.answered or stands) and self._shows(errand)

    def _failure(self, errand: Errand, age: float) -> str | None:
        if not errand.all_are(Fate.TAKEN):
            hopeless = age > TAKEN_WITHIN_S or errand.all_are(Fate.DROPPED)
            return f"the broker did not take it in time; {_CHECK_BROKER}" if hopeless else None
        if age <= self._patience:
            return None
        if errand.answered:
            return "it reports something else; check the payloads and scales in its table"
        return f"it did not answer on {self._state_topic}; check that it has power and is in reach"

    def _end(self, errand: Errand, failure: str | None = None, superseded: bool = False) -> None:
        self._errands.remove(errand)
        for parcel in errand.parcels:
            parcel.withdrawn |= superseded
        if not errand.all_are(Fate.WAITING, Fate.DROPPED):
            self._conclude(errand, confirmed=not (failure or superseded))
        if superseded:
            self.supersede(errand.ticket)
        else:
            self.settle(errand.ticket, failure)
