"""The room in, decisions out."""

import copy
import math
from dataclasses import dataclass

from appliance.core.names import PRESENCE, VACANCY
from appliance.core.room import Room
from appliance.devices.actions import Command
from appliance.rules.conditions import Circumstances
from appliance.rules.gestures import GestureRules
from appliance.rules.memory import Absence, Owed
from appliance.rules.orders import Debt, Orders, Undo
from appliance.rules.outcomes import Decision
from appliance.rules.presence import PresenceRules
from appliance.rules.rule import Rule
from appliance.rules.settings import RoomSettings
from appliance.rules.zones import CLEAR_S, WHOLE_ROOM, Occupancy, Zones

LONGEST_STEP_S = 1.0  # whatever happened in a longer one was not seen
_STORED_TO_S = 30.0  # while someone is in view, what is owed changes this often


@dataclass(frozen=True, slots=True)
class ZoneState:
    """None where the cameras cannot tell."""

    occupied: bool | None
    people: int | None


class Rules:
    def __init__(self, settings: RoomSettings, now: float = 0.0) -> None:
        self._now = now
        self._clear_since = math.inf
        self._zones, self._orders = Zones(), Orders()
        self._gestures = GestureRules(self._zones, self._orders)
        self._presence = PresenceRules(self._zones, self._orders)
        self._rules: list[Rule] = []
        self._wiring: dict[str, str] = {}
        self._told: Circumstances | None = None
        self.configure(settings)

    def configure(self, settings: RoomSettings) -> None:
        """Rules that have not changed keep their cooldowns and their pending moves."""
        old, self._rules = self._rules, []
        for table in settings.rules:
            commands = table.commands(settings.scenes)
            same = (rule for rule in old if (rule.settings, rule.commands) == (table, commands))
            self._rules.append(next(same, None) or Rule(table, commands))
        on_gesture = {rule: rule.settings.when not in (PRESENCE, VACANCY) for rule in self._rules}
        devices = settings.devices.items()
        zones = self._zones.names_in(settings.zones)
        self._zones.configure(settings.zones)
        was = self._wiring
        self._wiring = {it.model_dump_json(exclude={"at"}): name for name, it in devices}
        renamed = {was[it]: self._wiring[it] for it in was.keys() & self._wiring}
        self._orders.rename(renamed, zones)
        self._presence.rename(renamed, zones)
        self._orders.configure({name: it.abilities for name, it in devices}, [*settings.rules])
        self._gestures.configure(
            [rule for rule in on_gesture if on_gesture[rule]],
            {name: device.at for name, device in devices if device.at},
        )
        self._presence.configure([rule for rule in on_gesture if not on_gesture[rule]])
        self._told = None

    def step(self, room: Room, told: Circumstances) -> list[Decision]:
        """Call it at least every second, also while no camera sends."""
        before, now = self._now, max(self._now, room.t)
        # Two steps at one instant leave no break between them.
        watched_s = max(now - before, 1e-9) if now - before <= LONGEST_STEP_S else 0.0
        self._now, self._told, self._orders.devices = now, told, told.devices
        self._zones.follow(room, told, now, watched_s)
        # People in ignored zones can be hurt too.
        if room.people or told.sensed or not (told.watched and told.fresh and watched_s):
            self._clear_since = math.inf
        else:
            self._clear_since = min(self._clear_since, now)
        clear = now - self._clear_since >= CLEAR_S and not told.paused
        return [
            *self._presence.step(now, told, clear),
            *self._gestures.step(room, told),
            *self._orders.due(now, told, clear, self._zones.occupancy[WHOLE_ROOM].surely_empty),
        ]

    def overrule(self, device: str) -> None:
        """A person has given the device a command of their own."""
        self._orders.overrule(device)

    def confirm(self, command: Command) -> None:
        """The device has carried it out."""
        self._orders.confirm(command)

    def halt(self) -> list[Decision]:
        """Stop what moves unasked, and cancel the moves that a vacancy has waiting."""
        for rule in self._rules:
            rule.move_due = False
        return self._orders.halt(self._now)

    @property
    def people(self) -> int | None:
        """In the whole room, less its ignored zones."""
        return self._zones.occupancy[WHOLE_ROOM].people

    @property
    def occupied(self) -> bool | None:
        """By the cameras, or by a zone's outside sensor."""
        return self._zones.occupancy[WHOLE_ROOM].occupied

    def zones(self) -> dict[str, ZoneState]:
        named = self._zones.occupancy.items()
        return {name: _steady(it) for name, it in named if name != WHOLE_ROOM}

    def armed(self) -> dict[int, list[str]]:
        """The gestures that each armed person is armed for."""
        return self._gestures.armed(self._now, self._told) if self._told else {}

    def owed(self) -> Owed:
        orders, given = self._orders, self._presence.given
        absences = {
            zone: Absence(self._rounded(it.last_seen), copy.deepcopy(given.get(zone, {})))
            for zone, it in self._zones.occupancy.items()
            if it.last_seen is not None
        }
        undos = {
            name: (it.due, it.level, it.left_at)
            for name, it in orders.undos.items()
            if not orders.moves(name)
        }
        debts = {}
        for name, debt in orders.debts.items():
            if debt.emptied is not None:
                debts[name] = debt.action, debt.emptied
            elif not isinstance(debt.action, str):
                undos[name] = debt.due, debt.action, None
        return Owed(absences, undos, debts)

    def take_on(self, owed: Owed) -> None:
        """What an earlier run owed, on this run's clock."""
        orders = self._orders
        for zone, occupancy in self._zones.occupancy.items():
            if absence := owed.absences.get(zone) or owed.absences.get(WHOLE_ROOM):
                occupancy.last_seen = occupancy.surely_seen = min(absence.last_seen, self._now)
                occupancy.absence = self._now - occupancy.last_seen
                self._presence.given[zone] = copy.deepcopy(absence.given)
        for name, (due, level, left_at) in owed.undos.items():
            if orders.may_owe(name, level):
                orders.undos[name] = Undo(due, level, left_at=left_at)
        for name, (action, emptied) in owed.debts.items():
            if orders.may_owe(name, action):
                # Not before the cameras have had a look.
                orders.debts[name] = Debt(action, emptied, self._now, self._now + CLEAR_S)

    def _rounded(self, last_seen: float) -> float:
        recent = self._now - last_seen < CLEAR_S
        return math.ceil(last_seen / _STORED_TO_S) * _STORED_TO_S if recent else last_seen


def _steady(occupancy: Occupancy) -> ZoneState:
    people = occupancy.steady_people
    return ZoneState(True if people else occupancy.occupied, people)
