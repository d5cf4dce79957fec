"""Which rules a person's gesture arms or fires."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from appliance.core.events import Candidate, Event, Gesture, Point, Pointing, Release
from appliance.core.names import POINT, RAISE_HAND
from appliance.core.room import Room
from appliance.rules.arming import Armings
from appliance.rules.conditions import Circumstances, unmet
from appliance.rules.orders import Orders
from appliance.rules.outcomes import Cause, Decision, Outcome, Verdict
from appliance.rules.pointing import aimed_at
from appliance.rules.rule import Rule
from appliance.rules.zones import WHOLE_ROOM, Zones

SAME_MOVEMENT_S = 1.0


class GestureRules:
    def __init__(self, zones: Zones, orders: Orders) -> None:
        self._zones, self._orders = zones, orders
        self._rules: Sequence[Rule] = ()
        self._places: Mapping[str, Point] = {}
        self._armings = Armings()
        self._acted: dict[int, tuple[float, bool]] = {}  # when, and whether on a candidate

    def configure(self, rules: Sequence[Rule], places: Mapping[str, Point]) -> None:
        if places != self._places:
            self._armings = Armings()  # one may hold a device that has gone
        self._rules, self._places = rules, places

    def step(self, room: Room, told: Circumstances) -> list[Decision]:
        self._armings.keep_for(() if told.paused or told.teaching else room.people)
        if not room.events:
            return []
        lately = room.events[0].t - SAME_MOVEMENT_S
        self._acted = {person: acted for person, acted in self._acted.items() if acted[0] > lately}
        # What someone is armed for comes before whatever else the movement looks like.
        events = sorted(room.events, key=lambda event: not isinstance(event, Candidate))
        return [decision for event in events if (decision := self._decide(event, room, told))]

    def armed(self, now: float, told: Circumstances) -> dict[int, list[str]]:
        """The gestures that each armed person is armed for."""
        found = {person: self._armed_for(person, now, told) for person in self._armings.people()}
        return {person: gestures for person, gestures in found.items() if gestures}

    def _decide(self, event: Event, room: Room, told: Circumstances) -> Decision | None:
        person = event.person
        if self._zones.ignores(person):
            return None
        # The same movement again: a punch that stays out is no pointing.
        if isinstance(event, Candidate | Pointing) and person in self._acted:
            return None
        refusal = None
        match event:
            case Release():
                self._armings.release(event)
                return None
            case Candidate():
                armed_for = self._armed_for(person, event.t, told)
                if event.gesture not in armed_for or event.rivals.intersection(armed_for):
                    return None
                gesture = Gesture(event.t, event.gesture, event.confidence, person, event.hand)
            case Pointing():
                aim = aimed_at(event, self._places)
                if aim.rivals:
                    refusal = Outcome(Verdict.TOO_CLOSE, aim.rivals[0], aim.rivals[1])
                    self._armings.spend(person)  # what was chosen before is no longer meant
                elif not aim.target:
                    return None
                gesture = Gesture(
                    event.t, POINT, aim.confidence, person, event.hand, target=aim.target
                )
            case Gesture():
                if self._acted.get(person, (-math.inf, False))[1]:
                    return None
                gesture = event
        zone = next(iter(self._zones.of(person) or ()), None)
        position = next((one.position for one in room.people if one.person == person), None)
        decision = Decision(
            event.t, Cause.GESTURE, [], replace(gesture, position=position, zone=zone), zone
        )
        if told.paused or told.teaching:
            refusal = Outcome(Verdict.TEACHING if told.teaching else Verdict.PAUSED)
        elif self._zones.ignores(person) is None:
            refusal = Outcome(Verdict.MAYBE_IGNORED)
        decision.outcomes = [refusal] if refusal else self._act(decision, gesture, told)
        on_candidate = isinstance(event, Candidate)
        # People go straight on from a raised hand.
        armed = decision.has(Verdict.ARMED) and gesture.gesture != RAISE_HAND
        if on_candidate or armed or decision.commands:
            self._acted[person] = event.t, on_candidate
        return decision

    def _act(self, decision: Decision, gesture: Gesture, told: Circumstances) -> list[Outcome]:
        name, person, now = gesture.gesture, gesture.person, gesture.t
        obstacles = {
            rule: self._obstacle(rule, person, told)
            for rule in self._rules
            if name in (rule.settings.when, rule.settings.armed_by)
        }
        able = [rule for rule, obstacle in obstacles.items() if not obstacle]
        bound = [rule for rule in able if rule.settings.when == name]
        armed = {rule: it for rule in bound if (it := self._armings.of(person, rule.settings, now))}
        outcomes: list[Outcome] = []
        spent = False
        for rule in armed or [rule for rule in bound if not rule.settings.armed_by]:
            target = gesture.target or (armed[rule].target if armed else None)
            if target and decision.gesture:
                decision.gesture = replace(decision.gesture, target=target)
            if rule.cooling(now, target):
                outcomes.append(Outcome(Verdict.COOLING_DOWN))
            else:
                outcomes += rule.fire(self._orders, now, target)
                spent = bool(armed)
        if spent:
            self._armings.spend(person)
        elif arms := [rule.settings.when for rule in able if rule.settings.armed_by == name]:
            self._armings.arm(gesture)
            outcomes += [Outcome(Verdict.ARMED, when) for when in arms]
        unarmed = [Outcome(Verdict.NOT_ARMED, rule.settings.armed_by or "") for rule in bound]
        reasons = unarmed or [obstacle for obstacle in obstacles.values() if obstacle]
        return list(dict.fromkeys(outcomes or reasons)) or [Outcome(Verdict.NO_RULE)]

    def _armed_for(self, person: int, now: float, told: Circumstances) -> list[str]:
        return sorted(
            {
                rule.settings.when
                for rule in self._rules
                if self._armings.of(person, rule.settings, now)
                and not self._obstacle(rule, person, told)
            }
        )

    def _obstacle(self, rule: Rule, person: int, told: Circumstances) -> Outcome | None:
        if rule.zone != WHOLE_ROOM:
            if (zones := self._zones.of(person)) is None:
                return Outcome(Verdict.UNPLACED)
            if rule.zone not in zones:
                return Outcome(Verdict.ELSEWHERE, rule.zone)
        return unmet(rule.settings, told.local_time, self._orders.devices)
