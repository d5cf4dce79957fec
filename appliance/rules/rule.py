"""One rule, with its commands and its cooldown."""

import math
from dataclasses import dataclass, field

from appliance.rules.orders import Orders
from appliance.rules.outcomes import Outcome
from appliance.rules.settings import TARGET, RuleSettings
from appliance.rules.zones import WHOLE_ROOM


@dataclass(slots=True, eq=False)
class Rule:
    settings: RuleSettings
    commands: dict[str, str]
    move_due: bool = False  # on vacancy: someone has been seen since it last moved anything
    _fired_at: dict[str | None, float] = field(default_factory=dict)  # by target

    @property
    def zone(self) -> str:
        return self.settings.zone or WHOLE_ROOM

    def cooling(self, now: float, target: str | None = None) -> bool:
        return now - self._fired_at.get(self._key(target), -math.inf) < self.settings.cooldown

    def fired_after(self, t: float) -> bool:
        return self._fired_at.get(None, -math.inf) > t

    def fire(self, orders: Orders, now: float, target: str | None = None) -> list[Outcome]:
        commands = {
            (target if device == TARGET and target else device): text
            for device, text in self.commands.items()
        }
        outcomes = [orders.give(*command, self.settings, now) for command in commands.items()]
        if any(outcome.command for outcome in outcomes):
            self.start_cooldown(now, target)
        return outcomes

    def start_cooldown(self, now: float, target: str | None = None) -> None:
        self._fired_at[self._key(target)] = now

    def _key(self, target: str | None) -> str | None:
        """Pointing at one lamp does not hold up pointing at the next."""
        return target if TARGET in self.commands else None
