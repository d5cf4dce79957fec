"""What fired or would have, from the event log, as plain data for the page and the command."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from appliance.config.file import Loaded
from appliance.daemon.event_log import LogLine, read_log
from appliance.daemon.kept_features import kept_files
from appliance.daemon.proposals import proposals
from appliance.rules.outcomes import Cause

DAYS = 7.0


def report(loaded: Loaded, days: float = DAYS) -> dict[str, Any]:
    now = datetime.now().astimezone()
    start = now - timedelta(days=days)
    lines = [line for line in read_log(loaded.config.state_folder) if line.at >= start]
    present = sum(line.present for line in lines)
    gestures: dict[str, list[LogLine]] = defaultdict(list)
    zones: dict[str, list[LogLine]] = defaultdict(list)
    in_zone: dict[str, float] = defaultdict(float)
    hours: list[list[LogLine]] = [[] for _ in range(24)]
    for line in lines:
        hours[line.at.hour].append(line)
        for zone, seconds in line.zones.items():
            in_zone[zone] += seconds
        if line.gesture:
            gestures[line.gesture].append(line)
            if line.zone:
                zones[line.zone].append(line)
    trial = latest_trial(lines)
    return {
        **_period(lines),
        **_counts(lines, present),
        "mode": loaded.config.mode,
        "timers": [
            {"cause": cause, **_commands([line for line in lines if line.cause == cause])}
            for cause in (Cause.PRESENCE, Cause.VACANCY, Cause.UNDO)
        ],
        "gestures": [
            {"gesture": name, **_counts(gestures[name], present)}
            for name in sorted(gestures, key=lambda name: (-len(gestures[name]), name))
        ],
        "zones": [
            {"zone": name, **_counts(zones[name], in_zone[name])}
            for name in sorted(zones.keys() | in_zone.keys())
        ],
        "hours": [
            {"hour": hour, **_counts(within, sum(line.present for line in within))}
            for hour, within in enumerate(hours)
        ],
        "trial": _trial(trial) | {"kept": len(kept_files(loaded))} if trial else None,
        "proposals": list(proposals(trial, loaded)),
    }


def latest_trial(lines: Sequence[LogLine]) -> list[LogLine]:
    """The last unbroken stretch in observe mode."""
    in_order = sorted(lines, key=lambda line: line.at)
    runs = itertools.groupby(in_order, lambda line: line.mode == "observe")
    return next(reversed([list(run) for observed, run in runs if observed]), [])


def _trial(lines: Sequence[LogLine]) -> dict[str, Any]:
    counts = _counts(lines, sum(line.present for line in lines))
    return _period(lines) | counts | {"commands": counts["would_have"]}


def _period(lines: Sequence[LogLine]) -> dict[str, Any]:
    if not lines:
        return {"from": None, "to": None}
    ends = (line.at + timedelta(seconds=round(line.present)) for line in lines)
    return {"from": min(line.at for line in lines).isoformat(), "to": max(ends).isoformat()}


def _counts(lines: Sequence[LogLine], present: float) -> dict[str, Any]:
    """`per_hour` is of the gestures that gave a command or would have, to an hour of presence."""
    events = [line for line in lines if line.gesture]
    commands = _commands(events)
    return {
        "present_hours": round(present / 3600, 3),
        "events": len(events),
        **commands,
        "per_hour": round(sum(commands.values()) * 3600 / present, 2) if present else None,
    }


def _commands(lines: Sequence[LogLine]) -> dict[str, int]:
    observed = [line.mode == "observe" for line in lines if line.commands]
    return {"fired": observed.count(False), "would_have": observed.count(True)}
