"""Tells the broker, the page and the logs what was decided."""

import logging
import weakref
from collections import Counter

from appliance.daemon.event_log import EventLog
from appliance.mqtt.room import RoomLink
from appliance.rules.outcomes import Decision, Verdict
from appliance.rules.words import all_in_words, message
from appliance.web.history import History

log = logging.getLogger(__name__)

# Automations are gesture control too, so they are silent whenever the rules are.
_SILENCED = (Verdict.PAUSED, Verdict.TEACHING, Verdict.MAYBE_IGNORED)


class Announcer:
    def __init__(self, history: History, events: EventLog) -> None:
        self.gestures: Counter[str] = Counter()  # since the start
        self._history, self._events = history, events
        self._logged: weakref.WeakSet[Decision] = weakref.WeakSet()

    def decided(self, decision: Decision, link: RoomLink | None, mode: str) -> None:
        if gesture := decision.gesture:
            self.gestures[gesture.gesture] += 1
            if link and mode == "control" and not decision.has(*_SILENCED):
                link.gesture(gesture)
        self._history.decided(decision)

    def settled(self, decision: Decision, link: RoomLink | None, mode: str) -> None:
        gesture, words = decision.gesture, ", ".join(all_in_words(decision))
        if gesture:
            log.info("%s (%.2f): %s", gesture.gesture, gesture.confidence, words)
        else:
            log.info("by %s: %s", decision.cause, words)
        if link:
            link.outcome(message(decision) | {"mode": mode})
        if decision not in self._logged:
            self._logged.add(decision)
            self._events.decided(decision, mode)
