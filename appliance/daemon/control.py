"""Carries out what the rules decide, and follows each command until its device has answered."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from appliance.core.errors import ApplianceError
from appliance.core.names import suggestion
from appliance.core.room import Room
from appliance.daemon.owed import OwedFile
from appliance.daemon.state import StateFolder
from appliance.devices.actions import STOP, TOO_OLD, Command, DeviceState
from appliance.devices.bank import DeviceBank
from appliance.devices.device import Cue, OfflineError
from appliance.rules.conditions import Circumstances
from appliance.rules.outcomes import Cause, Decision, Result, Verdict
from appliance.rules.rules import Rules
from appliance.rules.schedule import LocalTime
from appliance.rules.settings import RoomSettings
from appliance.rules.trial import TrialRules

MAX_FOLLOWED = 1024  # commands
_CUES = {Result.DONE: Cue.DONE, Result.FAILED: Cue.FAILED}


class Control:
    """For the daemon's thread."""

    def __init__(
        self,
        settings: RoomSettings,
        devices: DeviceBank,
        folder: StateFolder,
        clock: Callable[[], float],
    ) -> None:
        self.teaching = False  # gestures then drive nothing; unlike a pause, it is not stored
        self._settings, self._devices, self._clock = settings, devices, clock
        self._owed = OwedFile(folder, clock)
        self._rules = Rules(settings, clock())
        self._states: Mapping[str, DeviceState] = {}
        self._trial = TrialRules(settings, clock()) if self.observing else None
        self._sensed: frozenset[str] = frozenset()
        self._followed: dict[int, tuple[Decision, int]] = {}  # by ticket: which outcome it is
        self._settled: list[Decision] = []
        self._shown: object = None
        self._news = True

    @property
    def paused(self) -> bool:
        return self._devices.paused

    @property
    def observing(self) -> bool:
        return self._settings.mode == "observe"

    @property
    def people(self) -> int | None:
        return self._rules.people

    @property
    def moving(self) -> bool:
        return any(state.moving for state in self._states.values())

    def occupied_zones(self) -> list[str]:
        return [name for name, zone in self._rules.zones().items() if zone.people]

    def start(self) -> None:
        self._devices.start()
        if owed := self._owed.load():
            self._rules.take_on(owed)
        self._read_states()

    def stop(self) -> None:
        self._store_owed()
        self._carry_out(self._rules.halt())
        self._devices.stop()

    def configure(self, settings: RoomSettings) -> Callable[[], None]:
        """Returns the slow part, which opens and closes ports."""
        if settings.mode != self._settings.mode:
            self._carry_out(self._rules.halt())
            self._trial = None if self._trial else TrialRules(settings, self._clock())
        for rules in filter(None, (self._rules, self._trial)):
            rules.configure(settings)
        old, self._settings = self._settings.zones, settings
        self._sensed = frozenset(
            name
            for name in self._sensed & settings.zones.keys()
            if settings.zones[name].occupancy_topic == old[name].occupancy_topic
        )
        switch_boards = self._devices.configure(settings)
        self._read_states()
        self._news = True
        return switch_boards

    def see(self, rooms: Sequence[Room], watched: bool, fresh: bool) -> list[Decision]:
        """Act on them. The decisions are also given by `settled`, once they are."""
        self._hear_devices()
        decisions, local_time = [], LocalTime.of(datetime.now())
        for room in rooms:
            told = Circumstances(
                self._states, local_time, watched, fresh, self.paused, self.teaching, self._sensed
            )
            if self._trial:
                decisions += (imagined := self._trial.step(room, told))
                self._settled += imagined
                # The real rules keep watch, so that what they owe is paid after the trial.
                room, told = Room(room.t, room.people), replace(told, paused=True, observing=True)
            decisions += self._carry_out(self._rules.step(room, told))
        if rooms:
            armed = (self._trial or self._rules).armed()
            if (
                shown := (self._rules.occupied, self.people, self._rules.zones(), armed)
            ) != self._shown:
                self._shown, self._news = shown, True
                self._devices.listen(bool(armed) and not self.observing)
        if decisions:
            self._store_owed()
        return decisions

    def settled(self) -> list[Decision]:
        """The decisions whose devices have answered. One comes again if it fails after all."""
        self._hear_devices()
        settled, self._settled = self._settled, []
        return settled

    def news(self) -> bool:
        """Whether `status` may have changed since this was last asked."""
        news, self._news = self._news, False
        if news:
            self._store_owed()
        return news

    def refresh(self) -> None:
        """To be called every few seconds."""
        self._news = True

    def status(self) -> dict[str, Any]:
        return self._devices.status() | {
            "mode": self._settings.mode,
            "occupied": self._rules.occupied,
            "people": self.people,
            "zones": {name: asdict(zone) for name, zone in self._rules.zones().items()},
            "armed": [
                {"person": person, "gestures": gestures}
                for person, gestures in (self._trial or self._rules).armed().items()
            ],
        }

    def command(self, name: str, text: str, stale: bool = False) -> str:
        """A person's own command, which works during a pause or a trial too.

        If it may be `stale`, only a stop is obeyed.
        """
        if not (device := self._settings.devices.get(name)):
            shown = name[:64]
            raise ApplianceError(
                f"there is no device {shown!r}; {suggestion(shown, self._settings.devices)}"
            )
        try:
            action = device.abilities.parse(text)
            if stale and not (action == STOP and device.abilities.moves):
                self._devices.refuse(name, TOO_OLD)
                raise ApplianceError(TOO_OLD)
            self._devices.send(Command(name, action))
        except ApplianceError as error:
            raise ApplianceError(f"{name}: {error}") from None
        for rules in filter(None, (self._rules, self._trial)):
            rules.overrule(name)
        self._read_states()
        return f"{name} {device.abilities.describe(action, self._states[name].level)}"

    def pause(self, paused: bool) -> None:
        self._devices.pause(paused)

    def connected(self, connected: bool) -> None:
        self._devices.connected(connected)

    def heard(self, topic: str, payload: bytes) -> None:
        self._devices.heard(topic, payload)

    def sense(self, zone: str, occupied: bool) -> None:
        """What a zone's outside sensor says."""
        self._sensed = self._sensed | {zone} if occupied else self._sensed - {zone}

    def _read_states(self) -> None:
        self._states = self._devices.states()

    def _carry_out(self, decisions: list[Decision]) -> list[Decision]:
        for decision in decisions:
            self._send(decision)
            self._settle(decision)
        return decisions

    def _send(self, decision: Decision) -> None:
        for index, outcome in enumerate(decision.outcomes):
            if outcome.command:
                try:
                    self._followed[self._devices.send(outcome.command)] = decision, index
                except OfflineError as error:
                    offline = replace(outcome, verdict=Verdict.OFFLINE, detail=error.what)
                    decision.outcomes[index] = replace(offline, command=None)
                self._read_states()
        while len(self._followed) > MAX_FOLLOWED:
            del self._followed[next(iter(self._followed))]

    def _hear_devices(self) -> None:
        if not self._devices.tick():
            return
        self._news = True
        self._read_states()
        for report in self._devices.reports():
            if followed := self._followed.get(report.ticket):
                decision, index = followed
                outcome = decision.outcomes[index]
                if report.failure:
                    outcome = replace(outcome, verdict=Verdict.FAILED, detail=report.failure)
                elif outcome.command:
                    self._rules.confirm(outcome.command)
                    outcome = replace(outcome, verdict=Verdict.DONE)
                decision.outcomes[index] = outcome
                self._settle(decision)

    def _settle(self, decision: Decision) -> None:
        if decision.has(Verdict.SENT):
            return
        self._settled.append(decision)
        if decision.cause is Cause.GESTURE and (cue := _CUES.get(decision.result)):
            self._devices.cue(cue)

    def _store_owed(self) -> None:
        self._owed.save(self._rules.owed())
