"""Rules on presence and vacancy."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from appliance.core.names import PRESENCE
from appliance.rules.conditions import Circumstances, unmet
from appliance.rules.memory import Given
from appliance.rules.orders import Orders
from appliance.rules.outcomes import Cause, Decision
from appliance.rules.rule import Rule
from appliance.rules.zones import CLEAR_S, Occupancy, Zones


class PresenceRules:
    """A vacancy is a state, not a moment: what it calls for is done as soon as it can be."""

    def __init__(self, zones: Zones, orders: Orders) -> None:
        self._rules: Sequence[Rule] = ()
        # By zone and device, not by rule, so that it outlasts an edit.
        self.given: dict[str, Given] = {}
        self._zones, self._orders = zones, orders

    def configure(self, rules: Sequence[Rule]) -> None:
        """Of two stages that are due at once, such as dim and off, the later is the one to give."""
        self._rules = sorted(
            rules,
            key=lambda rule: 0 if rule.settings.when == PRESENCE else -rule.settings.empty_for,
        )

    def rename(self, devices: Mapping[str, str], zones: Mapping[str, str]) -> None:
        """A zone that has gone is forgotten: no return to it could ever end its absence."""
        self.given = {
            zones[zone]: {devices.get(device, device): stages for device, stages in given.items()}
            for zone, given in self.given.items()
            if zone in zones
        }

    def step(self, now: float, told: Circumstances, clear: bool) -> Iterator[Decision]:
        for name, occupancy in self._zones.occupancy.items():
            if occupancy.last_seen == now:
                self.given.pop(name, None)
                debts = self._orders.debts
                for device in [device for device in debts if debts[device].emptied == name]:
                    del debts[device]
        for rule in self._rules:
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
        if occupancy.occupied is None or (left := occupancy.last_seen) is None or now - left < wait:
            return {}
        move_due = rule.move_due and now - occupancy.empty_since >= wait
        if move_due and told.paused:
            rule.move_due = False
        if occupancy.seen_empty_s < min(wait, CLEAR_S) or not self._may_fire(rule, told):
            return {}
        if rule.cooling(now) and not rule.fired_after(left):
            return {}
        given, due = self.given.setdefault(rule.zone, {}), {}
        for device, text in rule.commands.items():
            if self._orders.moves(device):
                if move_due and clear:
                    due[device], rule.move_due = text, False
            elif self._is_next(given.setdefault(device, []), wait, device, text):
                due[device] = text
                given[device].append((wait, text))
        return due

    def _is_next(
        self, stages: list[tuple[float, str]], wait: float, device: str, text: str
    ) -> bool:
        if (wait, text) in stages or any(wait < later for later, _ in stages):
            return False
        # Nor does anything follow an `off` of at least as long a wait, from whichever zone.
        others = (stage for given in self.given.values() for stage in given.get(device, ()))
        off = partial(self._orders.switches_off, device)
        if not off(text) and any(later >= wait and off(said) for later, said in others):
            return False
        return all(text != said for _, said in stages) or self._orders.repeatable(device, text)
