"""Rules at work on devices that are only imagined."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime, timedelta

from appliance.core.room import Room
from appliance.devices.actions import DeviceState
from appliance.rules.conditions import Circumstances
from appliance.rules.outcomes import Decision, Verdict
from appliance.rules.rules import Rules
from appliance.rules.schedule import LocalTime
from appliance.rules.settings import RoomSettings


class ImaginedDevices:
    """Always online, and at once where they are told to be."""

    def __init__(self, settings: RoomSettings, verdict: Verdict) -> None:
        self._settings, self._verdict = settings, verdict
        self.states: Mapping[str, DeviceState] = dict.fromkeys(settings.devices, DeviceState(0))

    def set(self, device: str, state: DeviceState) -> None:
        self.states = {**self.states, device: replace(state, offline=None, moving=False)}

    def obey(self, decision: Decision, rules: Rules) -> None:
        for index, outcome in enumerate(decision.outcomes):
            if command := outcome.command:
                abilities = self._settings.devices[command.device].abilities
                before = self.states[command.device]
                self.set(command.device, abilities.state_after(command.action, before))
                rules.confirm(command)
                decision.outcomes[index] = replace(outcome, verdict=self._verdict)


def rehearse(settings: RoomSettings, rooms: Iterable[Room], start: datetime) -> Iterator[Decision]:
    """From a fresh state, with every device off or closed. The first room is at `start`."""
    devices = ImaginedDevices(settings, Verdict.DONE)
    rules, first = None, 0.0
    for room in rooms:
        if rules is None:
            rules, first = Rules(settings, room.t), room.t
        local_time = LocalTime.of(start + timedelta(seconds=room.t - first))
        for decision in rules.step(room, Circumstances(devices.states, local_time)):
            devices.obey(decision, rules)
            yield decision
