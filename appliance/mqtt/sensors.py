"""The outside occupancy sensors that zones name."""

import logging
from collections.abc import Iterator, Mapping

from appliance.core.errors import ApplianceError
from appliance.devices.remote import reading
from appliance.rules.settings import ZoneSettings

log = logging.getLogger(__name__)

_USUAL_KEYS = ("occupancy", "occupied", "presence", "motion", "state", "value")


class OutsideSensors:
    def __init__(self) -> None:
        self.problems: dict[str, str] = {}  # by zone
        self.topics: set[str] = set()
        self._zones: Mapping[str, ZoneSettings] = {}
        self._last: dict[str, bytes] = {}  # by topic
        self._understood: set[str] = set()

    def configure(self, zones: Mapping[str, ZoneSettings]) -> None:
        self._zones = {name: zone for name, zone in zones.items() if zone.occupancy_topic}
        self.topics = {str(zone.occupancy_topic) for zone in self._zones.values()}
        self._last = {topic: said for topic, said in self._last.items() if topic in self.topics}
        self.problems, self._understood = {}, set()

    def recall(self) -> Iterator[tuple[str, bool]]:
        """What was last heard, as the present zones read it."""
        for topic, payload in list(self._last.items()):
            yield from self.hear(topic, payload)

    def forget(self) -> Iterator[tuple[str, bool]]:
        """A "clear" may have been missed, and would then keep the lights on for good."""
        self._last = {}
        return ((name, False) for name in self._zones)

    def hear(self, topic: str, payload: bytes) -> Iterator[tuple[str, bool]]:
        """Each zone that it speaks for, and whether that is occupied."""
        for name, zone in self._zones.items():
            if zone.occupancy_topic != topic or not payload:
                continue
            try:
                occupied = self._read(name, zone.occupancy_key, payload)
            except ApplianceError as error:
                if name not in self.problems:
                    log.warning("zone %s: %s", name, reading.misread(topic, payload, error))
                self.problems[name] = reading.misread(topic, payload, error)
                self._last[topic] = payload
                continue
            if occupied is not None:
                self._last[topic] = payload
                self._understood.add(name)
                self.problems.pop(name, None)
                yield name, occupied

    def _read(self, zone: str, key: str | None, payload: bytes) -> bool | None:
        """None for a sensor's other news, such as its battery."""
        report = reading.read(payload)
        said = reading.sole(report, [key] if key else _USUAL_KEYS)
        if (count := reading.number(said)) is not None and count >= 0:
            return count > 0
        occupied = reading.flag(said)
        if occupied is None and not (said is None and zone in self._understood):
            raise ApplianceError("set occupancy_key to the key that holds true or false")
        return occupied
