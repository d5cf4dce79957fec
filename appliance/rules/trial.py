"""Observe mode: a second set of rules, at work on imagined devices."""

from collections.abc import Mapping
from dataclasses import replace

from appliance.core.room import Room
from appliance.devices.actions import DeviceState
from appliance.rules.conditions import Circumstances
from appliance.rules.outcomes import Decision, Verdict
from appliance.rules.rehearsal import ImaginedDevices
from appliance.rules.rules import Rules
from appliance.rules.settings import RoomSettings


class TrialRules(Rules):
    def configure(self, settings: RoomSettings) -> None:
        super().configure(settings)
        self._imagined = ImaginedDevices(settings, Verdict.WOULD)
        self._real: Mapping[str, DeviceState] = {}

    def step(self, room: Room, told: Circumstances) -> list[Decision]:
        """`told` has the real devices. What people do to those is imagined too."""
        for name, state in told.devices.items():
            if name not in self._real or state.level != self._real[name].level:
                self._imagined.set(name, state)
        self._real = told.devices
        decisions = super().step(room, replace(told, devices=self._imagined.states))
        for decision in decisions:
            self._imagined.obey(decision, self)
        return decisions
