"""Giving commands, and all that follows from one: its undo, its retries and its guard."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from appliance.core.errors import ApplianceError
from appliance.devices.actions import STOP, Abilities, Action, Command, DeviceState, Level
from appliance.rules.conditions import Circumstances
from appliance.rules.outcomes import Cause, Decision, Outcome, Verdict
from appliance.rules.settings import RuleSettings
from appliance.rules.zones import WHOLE_ROOM

FIRST_RETRY_S, LAST_RETRY_S = 2.0, 300.0
_SLACK = 3  # percent: devices round what they are told
LATE_S = 300.0  # an undo that is later than this would take people by surprise


@dataclass(slots=True)
class Undo:
    due: float
    level: Level
    rule: RuleSettings | None = None
    left_at: Level | None = None

    def overtaken(self, level: Level | None, slack: float) -> bool:
        """Whether someone has set the device another way, such as by its own switch."""
        left = self.left_at
        return level is not None and left is not None and abs(level - left) > slack


@dataclass(slots=True)
class Debt:
    """What an empty room or an undo owes to a light, until the light has confirmed it."""

    action: Action
    emptied: str | None  # the zone, for a vacancy's
    due: float
    retry_at: float = -math.inf
    wait: float = 0.0  # since the last try


class Orders:
    """What moves is driven at a person's own command, or else only in a room seen to be empty.
    It gets one try. A light is owed its command until that has worked."""

    def __init__(self) -> None:
        self.undos: dict[str, Undo] = {}
        self.debts: dict[str, Debt] = {}
        self.devices: Mapping[str, DeviceState] = {}  # with this step's commands worked in
        self._abilities: Mapping[str, Abilities] = {}
        self._unattended: set[str] = set()

    def configure(self, abilities: Mapping[str, Abilities], rules: list[RuleSettings]) -> None:
        self._abilities = abilities
        self._unattended &= abilities.keys()
        self.debts = {name: it for name, it in self.debts.items() if self.may_owe(name, it.action)}
        self.undos = {
            name: undo
            for name, undo in self.undos.items()
            if self.may_owe(name, undo.level)
            or (name in abilities and self.moves(name) and undo.rule in rules)
        }

    def rename(self, names: Mapping[str, str], zones: Mapping[str, str]) -> None:
        """Devices and zones that are the same under new names. The room takes over a lost zone."""
        for debt in self.debts.values():
            if debt.emptied is not None:
                debt.emptied = zones.get(debt.emptied, WHOLE_ROOM)
        self.undos = {names.get(device, device): undo for device, undo in self.undos.items()}
        self.debts = {names.get(device, device): debt for device, debt in self.debts.items()}

    def repeatable(self, device: str, text: str) -> bool:
        action = self._parsed(device, text)
        return action is not None and self._abilities[device].repeatable(action)

    def switches_off(self, device: str, text: str) -> bool:
        return self._parsed(device, text) in ("off", 0)

    def moves(self, device: str) -> bool:
        return self._abilities[device].moves

    def may_owe(self, device: str, action: Action) -> bool:
        """Whether there is such a device, it stands still, and it takes that command."""
        if device not in self._abilities or self.moves(device):
            return False
        return self._parsed(device, str(action)) is not None

    def overrule(self, device: str) -> None:
        """Any command takes the place of what was pending."""
        self.undos.pop(device, None)
        self.debts.pop(device, None)
        self._unattended.discard(device)

    def confirm(self, command: Command) -> None:
        if (debt := self.debts.get(command.device)) and debt.action == command.action:
            del self.debts[command.device]

    def give(
        self, device: str, text: str, rule: RuleSettings, now: float, emptied: str | None = None
    ) -> Outcome:
        """One of a rule's commands. `emptied` is the zone, if nobody is there to have asked."""
        if (action := self._parsed(device, text)) is None:
            return Outcome(Verdict.CANNOT, device, text)
        running, before = self.undos.get(device), self.devices[device].level
        if running:
            before = running.level
        elif before is None:
            before = self._abilities[device].off_level
        if emptied is None:
            outcome = self._send(device, action)
        else:
            outcome = self._send_unasked(device, Debt(action, emptied, now), now)
        after = self.devices[device].level
        if (
            rule.undo_after
            and outcome.command
            and before is not None
            and after not in (before, None)
        ):
            self.undos[device] = Undo(now + rule.undo_after, before, rule, after)
        return outcome

    def due(self, now: float, told: Circumstances, clear: bool, empty: bool) -> Iterator[Decision]:
        """`clear` is whether something may move unasked."""
        self._unattended = {name for name in self._unattended if self.devices[name].moving}
        if not clear:
            yield from self.halt(now)
        for device, undo in list(self.undos.items()):
            in_percent = any(it.unit == "%" for it in self._abilities[device].sliders)
            overtaken = undo.overtaken(self.devices[device].level, _SLACK * in_percent)
            # Switching off is right even so: a lamp may have obeyed without saying it.
            if now >= undo.due and overtaken and (undo.level or self.moves(device)):
                del self.undos[device]
            elif not self.moves(device):
                if now >= undo.due:
                    self.debts[device] = Debt(self.undos.pop(device).level, None, undo.due)
            elif told.paused:
                del self.undos[device]
            elif now >= undo.due and clear:
                del self.undos[device]
                outcome = self._send_unasked(device, Debt(undo.level, None, now), now)
                yield Decision(now, Cause.UNDO, [outcome])
        for device, debt in list(self.debts.items()):
            undone, state = debt.emptied is None, self.devices[device]
            late = undone and now - debt.due > LATE_S
            held = (
                told.observing
                or (late and (not empty or (debt.action and state.level is None)))
                or (told.paused and not undone)
            )
            if late and debt.action and state.level == 0:
                del self.debts[device]  # it would switch on, long after anyone wanted that
            elif not held and now >= debt.retry_at and not (state.offline and debt.wait):
                undos = dict(self.undos)  # a retry is no new command
                outcome, self.undos = self._pay(device, debt, now), undos
                cause = Cause.UNDO if undone else Cause.VACANCY
                yield Decision(now, cause, [outcome], zone=debt.emptied or None)

    def halt(self, now: float) -> list[Decision]:
        """Stop whatever moves unasked."""
        stops = [self._send(device, STOP) for device in sorted(self._unattended)]
        return [Decision(now, Cause.GUARD, stops)] if stops else []

    def _parsed(self, device: str, text: str) -> Action | None:
        try:
            return self._abilities[device].parse(text)
        except ApplianceError:
            return None

    def _send_unasked(self, device: str, debt: Debt, now: float) -> Outcome:
        if not self.moves(device):
            return self._pay(device, debt, now)
        outcome = self._send(device, debt.action)
        if outcome.command:
            self._unattended.add(device)
        return outcome

    def _pay(self, device: str, debt: Debt, now: float) -> Outcome:
        # Sent even to a board that is away, so that it does not switch the light back on.
        outcome = self._send(device, debt.action, anyway=True)
        if self._abilities[device].repeatable(debt.action):
            wait = min(debt.wait * 2 or FIRST_RETRY_S, LAST_RETRY_S)
            self.debts[device] = replace(debt, retry_at=now + wait, wait=wait)
        return outcome

    def _send(self, device: str, action: Action, anyway: bool = False) -> Outcome:
        state, abilities = self.devices[device], self._abilities[device]
        if state.offline and not anyway and action != STOP:
            return Outcome(Verdict.OFFLINE, device, state.offline)
        self.overrule(device)
        after = abilities.state_after(action, state)
        self.devices = {**self.devices, device: after}
        words = abilities.describe(action, after.level)
        return Outcome(Verdict.SENT, device, words, Command(device, action))
