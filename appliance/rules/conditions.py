"""What rules are told besides the room, and whether a rule's conditions hold in it."""

from collections.abc import Mapping, Set
from dataclasses import dataclass

from appliance.devices.actions import DeviceState
from appliance.rules.outcomes import Outcome, Verdict
from appliance.rules.schedule import LocalTime, holds
from appliance.rules.settings import RuleSettings

# Whether each means a level above 0.
STATES = {"on": True, "off": False, "open": True, "closed": False, "true": True, "false": False}


@dataclass(frozen=True, slots=True)
class Circumstances:
    devices: Mapping[str, DeviceState]
    local_time: LocalTime
    watched: bool = True  # every camera is online
    fresh: bool = True  # and has sent a frame within the last moment
    paused: bool = False
    teaching: bool = False
    sensed: Set[str] = frozenset()  # the zones that an outside sensor calls occupied
    observing: bool = False  # with `paused`: a trial is on, so even undos wait


def unmet(rule: RuleSettings, now: LocalTime, devices: Mapping[str, DeviceState]) -> Outcome | None:
    """The first condition that does not hold. A state that is not known meets none."""
    if (rule.hours or rule.days) and not holds(rule.hours, rule.days, now):
        return Outcome(Verdict.OUT_OF_HOURS)
    for name, wanted in rule.only_if.items():
        level, state = devices[name].level, wanted.strip().casefold()
        if level is None or bool(level) != STATES[state]:
            return Outcome(Verdict.UNMET, name, state)
    return None
