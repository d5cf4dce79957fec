"""Changes to the config that would have quietened a trial, in which nobody meant to gesture."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from appliance.config.file import Config, Loaded
from appliance.core.names import NOT_COMMANDS, PRESENCE, RAISE_HAND, VACANCY
from appliance.daemon.event_log import LogLine
from appliance.recognition.recognizer import sensitivity_against
from appliance.rules.polygons import depth_in

Proposal = dict[str, Any]

_SAFETY = 0.05  # a gesture's score may still rise after it has fired
_LEAST_SENSITIVITY = 0.1  # under this, few of those who mean a gesture are recognised
_CELL = 0.5  # metres; a spot is three cells across
_LEAST_AT_A_SPOT = 3


def unwanted(trial: Sequence[LogLine], config: Config) -> list[LogLine]:
    """Without a rule on any gesture, automations elsewhere may act on them all."""
    if any(rule.when not in (PRESENCE, VACANCY) for rule in config.rules):
        return [line for line in trial if line.gesture and line.commands]
    return [line for line in trial if line.gesture and line.gesture not in NOT_COMMANDS]


def proposals(trial: Sequence[LogLine], loaded: Loaded) -> Iterator[Proposal]:
    lines = unwanted(trial, loaded.config)
    by_gesture: dict[str, list[float]] = defaultdict(list)
    for line in lines:
        by_gesture[line.gesture or ""].append(line.confidence)
    for name, confidences in sorted(by_gesture.items(), key=lambda it: (-len(it[1]), it[0])):
        yield from _sensitivity(name, confidences, loaded)
        yield from _arming(name, loaded)
    yield from _ignored_zone(lines, loaded.config)


def _sensitivity(name: str, confidences: list[float], loaded: Loaded) -> Iterator[Proposal]:
    config, model = loaded.config, loaded.model
    if name not in model.gestures:
        return
    each = (round((sensitivity_against(model, it) or 0) - _SAFETY, 2) for it in confidences)
    stopping = [level for level in each if level >= _LEAST_SENSITIVITY]
    present = config.sensitivities(model)[name]
    if stopping and min(stopping) < present:
        yield _proposal(
            "sensitivity",
            f"Lower the sensitivity of {name} from {present:g} to {min(stopping):g}. That should "
            f"have stopped {len(stopping)} of its {len(confidences)}.",
            (["gestures", name, "sensitivity"], min(stopping)),
        )


def _arming(name: str, loaded: Loaded) -> Iterator[Proposal]:
    bound = {index: rule for index, rule in enumerate(loaded.config.rules) if rule.when == name}
    # Beside an armed rule for the same gesture, one more would fire together with it.
    plain = bound and not any(rule.armed_by for rule in bound.values())
    if plain and name != RAISE_HAND and RAISE_HAND in loaded.model.gestures:
        yield _proposal(
            "arming",
            f"Ask for a raised hand before {name}, which then does nothing by itself.",
            *((["rules", index, "armed_by"], RAISE_HAND) for index in bound),
        )


def _ignored_zone(lines: Sequence[LogLine], config: Config) -> Iterator[Proposal]:
    """The square round the spot that most came from, unless a zone in use has it."""
    used = {rule.zone for rule in config.rules}
    taken = [zone.polygon for name, zone in config.zones.items() if zone.ignore or name in used]
    places = (line.position for line in lines if line.position)
    free = [it for it in places if all(depth_in(polygon, it) < 0 for polygon in taken)]
    near: Counter[tuple[int, int]] = Counter()
    off_centre: Counter[tuple[int, int]] = Counter()
    for (x, y), (right, up) in itertools.product(free, itertools.product((-1, 0, 1), repeat=2)):
        cell = math.floor(x / _CELL) + right, math.floor(y / _CELL) + up
        near[cell] += 1
        off_centre[cell] += abs(right) + abs(up)
    best = max(near, key=lambda cell: (near[cell], -off_centre[cell]), default=None)
    if best is None or near[best] < max(_LEAST_AT_A_SPOT, len(lines) / 2):
        return
    (left, right_edge), (front, back) = (((n - 1) * _CELL, (n + 2) * _CELL) for n in best)
    polygon = [[left, front], [right_edge, front], [right_edge, back], [left, back]]
    name = next(it for n in itertools.count(1) if (it := f"ignored{n}") not in config.zones)
    yield _proposal(
        "ignore",
        f"Ignore the spot round [{(left + right_edge) / 2:g}, {(front + back) / 2:g}], where "
        f"{near[best]} of {len(lines)} came from. Nobody there will count as present.",
        (["zones", name], {"polygon": polygon, "ignore": True}),
    )


def _proposal(kind: str, text: str, *changes: tuple[Sequence[object], object]) -> Proposal:
    return {
        "kind": kind,
        "text": text,
        "changes": [{"path": path, "value": value} for path, value in changes],
    }
