"""Rules on presence and vacancy."""

from collections.abc import Iterator, Sequence

from appliance.core.names import PRESENCE
from appliance.rules.conditions import Circumstances, unmet
from appliance.rules.orders import Orders
from appliance.rules.outcomes import Cause, Decision
from appliance.rules.rule import Rule
from appliance.rules.zones import Occupancy, Zones

CLEAR_S = 5.0  # a tracker loses people for moments; a room is empty only after this long


class PresenceRules:
    """A vacancy is a state, not a moment: what it calls for is done as soon as it can be."""

    def __init__(self, zones: Zones, orders: Orders) -> None:
        self.rules: Sequence[Rule] = ()
        # By zone and command, not by rule, so that it outlasts an edit: how long into the present
        # absence each was last given.
        self.given: dict[str, dict[str, float]] = {}
        self._zones, self._orders = zones, orders

    def step(self, now: float, told: Circumstances, clear: bool) -> Iterator[Decision]:
        for name, occupancy in self._zones.occupancy.items():
            if occupancy.occupied:
                self.given.pop(name, None)
                debts = self._orders.debts
                for device in [device for device in debts if debts[device].emptied == name]:
                    del debts[device]
        for rule in self.rules:
            occupancy, zone = self._zones.occupancy[rule.zone], rule.settings.zone
            if rule.settings.when == PRESENCE:
                absence = occupancy.returned_after
                returned = absence is not None and absence >= rule.settings.empty_for
                if returned and not rule.cooling(now) and self._may_fire(rule, told):
                    yield Decision(now, Cause.PRESENCE, rule.fire(self._orders, now), zone=zone)
            elif occupancy.occupied:
                rule.move_due = True
            elif commands := self._called_for(rule, occupancy, now, told, clear):
                rule.start_cooldown(now)
                outcomes = [
                    self._orders.give(*command, rule.settings, now, emptied=rule.zone)
                    for command in commands.items()
                ]
                yield Decision(now, Cause.VACANCY, outcomes, zone=zone)

    def _may_fire(self, rule: Rule, told: Circumstances) -> bool:
        return not (told.paused or unmet(rule.settings, told.local_time, self._orders.devices))

    def _called_for(
        self, rule: Rule, occupancy: Occupancy, now: float, told: Circumstances, clear: bool
    ) -> dict[str, str]:
        """Those of a vacancy rule's commands that are due, which then count as given."""
        wait = rule.settings.empty_for
        if occupancy.occupied is None or occupancy.last_seen is None or occupancy.absence < wait:
            return {}
        move_due = rule.move_due and now - occupancy.empty_since >= wait
        if move_due and told.paused:
            rule.move_due = False
        if occupancy.seen_empty_s < min(wait, CLEAR_S) or not self._may_fire(rule, told):
            return {}
        if rule.cooling(now) and not rule.fired_after(occupancy.last_seen):
            return {}
        given, due = self.given.setdefault(rule.zone, {}), {}
        for device, text in rule.commands.items():
            if self._orders.moves(device):
                if move_due and clear:
                    due[device], rule.move_due = text, False
            elif given.get(command := f"{device} {text}", -1) < wait:
                due[device], given[command] = text, occupancy.absence
        return due
