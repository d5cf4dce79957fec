"""The health message, as Prometheus and a health check want it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

_Gauge = GaugeMetricFamily
_Counter = CounterMetricFamily
# By the label that tells the parts apart: a key of each part, its metric, and the help.
_METRICS: dict[str, list[tuple[str, str, type[_Gauge | _Counter], str]]] = {
    "": [
        ("uptime", "uptime_seconds", _Gauge, "Since the daemon started."),
        ("paused", "paused", _Gauge, "1 during a pause."),
        ("people", "people", _Gauge, "In the room; absent while the cameras cannot tell."),
        ("errors", "errors", _Counter, "Frames and messages dropped, and commands that failed."),
    ],
    "camera": [
        ("online", "camera_online", _Gauge, "1 while it sends and can see."),
        ("rate", "camera_frames_per_second", _Gauge, "Over the latest frames."),
        ("dropped", "camera_dropped_frames", _Counter, "Bad, late or too many."),
        ("restarts", "camera_restarts", _Counter, "Of its worker."),
    ],
    "board": [
        ("online", "board_online", _Gauge, "1 while it answers."),
        ("resets", "board_resets", _Counter, "That nobody asked for."),
        ("failed", "board_failed_commands", _Counter, "Not carried out."),
    ],
    "device": [
        ("online", "device_online", _Gauge, "1 while it can be commanded."),
        ("level", "device_level_percent", _Gauge, "Absent if it has none, or it is not known."),
    ],
    "zone": [
        ("occupied", "zone_occupied", _Gauge, "Absent while the cameras cannot tell."),
        ("people", "zone_people", _Gauge, "Absent while the cameras cannot tell."),
    ],
}


def exposition(status: Mapping[str, Any]) -> bytes:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Health(status))
    return generate_latest(registry)


def ailments(status: Mapping[str, Any]) -> list[str]:
    """Why the room cannot do all of its job. A pause is no ailment."""
    starting = [
        f"{kind} {name} is starting"
        for kind in ("camera", "board")
        for name, part in status[f"{kind}s"].items()
        if not part["online"]
    ]
    return list(status["problems"]) or starting


@dataclass(frozen=True, eq=False)
class _Health(Collector):
    status: Mapping[str, Any]

    def collect(self) -> Iterator[Metric]:
        status = self.status
        for label, metrics in _METRICS.items():
            parts: Mapping[str, Any] = status[f"{label}s"] if label else {"": status}
            for key, name, kind, text in metrics:
                yield _family(kind, name, text, label, {it: parts[it][key] for it in parts})
        info = GaugeMetricFamily("appliance_info", "Always 1.", labels=["version", "mode"])
        info.add_metric([status["version"], status["mode"]], 1)
        yield info
        yield _family(_Counter, "gestures", "Recognised.", "gesture", status["by_gesture"])
        yield _family(_Gauge, "problems", "Things wrong now.", "", {"": len(status["problems"])})
        online = {"": (status["broker"] or {}).get("online")}
        yield _family(_Gauge, "broker_online", "Absent without a broker.", "", online)
        delays = {rank[1:]: ms and ms / 1000 for rank, ms in status["delay_ms"].items()}
        yield _family(_Gauge, "delay_seconds", "From frame to command.", "percentile", delays)


def _family(
    kind: type[_Gauge | _Counter], name: str, text: str, label: str, values: Mapping[str, Any]
) -> Metric:
    family = kind(f"appliance_{name}", text, labels=[label] if label else [])
    for part, value in values.items():
        if value is not None:
            family.add_metric([part], value)
    return family
