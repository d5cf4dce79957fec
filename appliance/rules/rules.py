"""Which gestures and timers drive which devices. No I/O, and no clock but the one passed in."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from appliance.core.events import Gesture
from appliance.devices.actions import Action
from appliance.devices.devices import Device, OfflineError
from appliance.devices.settings import PRESENCE, VACANCY, RuleSettings

CLEAR_S = 5.0  # a tracker loses people for moments; a room is empty only after this long


@dataclass(slots=True, eq=False)
class _Rule:
    settings: RuleSettings
    fired_at: float = -math.inf
    armed_at: dict[int, float] = field(default_factory=dict)  # by person
    occupied: bool = False


@dataclass(frozen=True, slots=True)
class _Timer:
    due: float
    level: int
    rule: _Rule


class Rules:
    """A servo moves at a person's own command, or else only in a room that is seen to be empty."""

    def __init__(self) -> None:
        self._rules: list[_Rule] = []
        self._devices: Mapping[str, Device] = {}
        self._timers: dict[Device, _Timer] = {}
        self._unattended: set[Device] = set()  # servos last moved by a timer
        self._empty_since: float | None = None
        self._occupied = False

    def configure(self, rules: Sequence[RuleSettings], devices: Mapping[str, Device]) -> None:
        """Rules and devices that have not changed keep their cooldowns and timers."""
        old = self._rules
        self._rules = [
            next((r for r in old if r.settings == rule), _Rule(rule, occupied=self._occupied))
            for rule in rules
        ]
        self._devices = devices
        self._unattended &= set(devices.values())
        self._timers = {
            device: timer
            for device, timer in self._timers.items()
            if device in devices.values() and timer.rule in self._rules
        }

    def gesture(self, gesture: Gesture) -> list[str]:
        """Act on it, and say in words what came of it."""
        now = gesture.t
        self._empty_since = None
        outcomes: list[str] = []
        spent = False
        for rule in self._rules:
            settings = rule.settings
            rule.armed_at = {
                who: t for who, t in rule.armed_at.items() if now - t <= settings.armed_for
            }
            unarmed = settings.armed_by and gesture.person not in rule.armed_at
            if settings.armed_by == gesture.gesture and (
                unarmed or settings.when != gesture.gesture
            ):
                rule.armed_at[gesture.person] = now
                outcomes.append(f"armed {settings.when}")
            elif settings.when != gesture.gesture:
                continue
            elif unarmed:
                outcomes.append("not armed")
            elif now - rule.fired_at < settings.cooldown:
                outcomes.append("cooling down")
            else:
                spent |= settings.armed_by is not None
                outcomes += self._fire(rule, now)
        if spent:  # for every rule, or a hand on its way back could close what it has just opened
            for rule in self._rules:
                rule.armed_at.pop(gesture.person, None)
        return list(dict.fromkeys(outcomes)) or ["no rule"]

    def command(self, device: Device, action: Action) -> str:
        """A person's own command, which overrules any timer."""
        return self._drive(device, action, asked=True)

    def tick(self, now: float, people: int | None, paused: bool) -> list[str]:
        """Run what time or presence calls for. `people` is None when the cameras cannot tell."""
        if people != 0:
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = now
        empty_s = -math.inf if self._empty_since is None else now - self._empty_since
        self._occupied = bool(people)
        outcomes: list[str] = []
        for rule in self._rules:
            turned = self._turned(rule, people, empty_s)
            if turned and not paused and now - rule.fired_at >= rule.settings.cooldown:
                outcomes += self._fire(rule, now)
        clear = empty_s >= CLEAR_S and not paused
        while self._unattended and not clear:
            self._unattended.pop().do("stop")
        for device, timer in list(self._timers.items()):
            if paused and _moves(device):
                del self._timers[device]
            elif now >= timer.due and (clear or not _moves(device)):
                del self._timers[device]
                try:
                    outcomes.append(self._drive(device, timer.level, asked=False))
                except OfflineError as error:
                    outcomes.append(f"{device.name}: {error.outcome}")
        return outcomes

    def _turned(self, rule: _Rule, people: int | None, empty_s: float) -> bool:
        """Whether the room has just become what this rule waits for."""
        was, settings = rule.occupied, rule.settings
        if people:
            rule.occupied = True
        elif was and empty_s >= settings.empty_for:
            moves = any(_moves(self._devices[name]) for name in settings.do)
            rule.occupied = moves and empty_s < CLEAR_S
        return was != rule.occupied and settings.when == (VACANCY if was else PRESENCE)

    def _fire(self, rule: _Rule, now: float) -> list[str]:
        settings = rule.settings
        outcomes = []
        for name, text in settings.do.items():
            device = self._devices[name]
            running = self._timers.get(device)
            before = running.level if running and running.rule is rule else device.heading()
            action = device.settings.abilities.parse(text)
            try:
                outcomes.append(self._drive(device, action, asked=settings.when != VACANCY))
            except OfflineError as error:
                outcomes.append(error.outcome)
                continue
            rule.fired_at = now
            if settings.undo_after and device.heading() != before:
                self._timers[device] = _Timer(now + settings.undo_after, before, rule)
        return outcomes

    def _drive(self, device: Device, action: Action, asked: bool) -> str:
        outcome = device.do(action)
        self._timers.pop(device, None)
        if asked:
            self._unattended.discard(device)
        elif _moves(device):
            self._unattended.add(device)
        return outcome


def _moves(device: Device) -> bool:
    return device.settings.type == "servo"
