"""Rules in a scripted room, with devices that are at once where they are told to be."""

from dataclasses import replace

from appliance.core.events import Gesture
from appliance.core.room import Occupant, Room
from appliance.devices.actions import STOP, DeviceState
from appliance.rules.conditions import Circumstances
from appliance.rules.outcomes import Verdict
from appliance.rules.rules import Rules
from appliance.rules.schedule import LocalTime
from appliance.rules.settings import RoomSettings
from appliance.rules.words import all_in_words

BOARD = {"type": "light", "board": "desk"}
DEVICES = {
    "lamp": BOARD | {"pin": 5, "dimmable": True, "at": [-2, 3, 1.4]},
    "fan": BOARD | {"pin": 6, "at": [2, 3, 1.4]},
    "drawer": {"type": "servo", "board": "desk", "pin": 9, "closed": 10, "open": 120},
}


class Office:
    """`told` lists each device's levels, with None for a stop. A drawer never comes to rest."""

    def __init__(self, *rules, **tables):
        self.now, self.tables = 0.0, {"devices": DEVICES} | tables
        self.states = dict.fromkeys(self.tables["devices"], DeviceState(0))
        self.told = {name: [] for name in self.states}
        self.deaf = set()  # devices that ignore what they are told
        self.people = (Occupant(1), Occupant(2))
        self.circumstances = {"local_time": LocalTime(0, 12 * 60)}
        self.settings = self._settings(rules)
        self.rules = Rules(self.settings)

    def configure(self, *rules, **tables):
        self.tables |= tables
        self.settings = self._settings(rules)
        self.rules.configure(self.settings)
        return self

    def restart(self, after=3.0):
        owed = self.rules.owed().shifted(-self.now - after)
        self.now, self.rules = 0.0, Rules(self.settings)
        self.rules.take_on(owed)
        return self

    def set(self, device, **state):
        self.states = self.states | {device: replace(self.states[device], **state)}
        return self

    def command(self, device, level):
        self.rules.overrule(device)
        self.told[device].append(level)
        return self.set(device, level=level)

    def does(self, gesture, person=1, **told):
        return self.sees(Gesture(self.now, gesture, 1.0, person), **told)

    def sees(self, *events, **told):
        self.decisions = self._step(Room(self.now, self.people, events), told)
        return [words for it in self.decisions if it.gesture for words in all_in_words(it)]

    def wait(self, seconds, people=..., **told):
        """`people` is a count, Occupants, or None when the cameras cannot tell."""
        if people is ...:
            people = self.people
        elif isinstance(people, int):
            people = tuple(Occupant(number + 1) for number in range(people))
        for _ in range(round(seconds * 2)):
            self.now += 0.5
            self._step(Room(self.now, people or ()), {"watched": people is not None} | told)
        return self

    def _settings(self, rules):
        return RoomSettings.model_validate(self.tables | {"rules": rules})

    def _step(self, room, told):
        decisions = self.rules.step(room, Circumstances(self.states, **self.circumstances | told))
        for decision in decisions:
            for index, outcome in enumerate(decision.outcomes):
                if outcome.command and self._obey(outcome.command):
                    decision.outcomes[index] = replace(outcome, verdict=Verdict.DONE)
        return decisions

    def _obey(self, command):
        name, state = command.device, self.states[command.device]
        if state.offline or name in self.deaf:
            return False
        state = self.settings.devices[name].abilities.state_after(command.action, state)
        self.states = self.states | {name: state}
        self.told[name].append(None if command.action == STOP else state.level)
        self.rules.confirm(command)
        return True
