"""The room as one Home Assistant device, in the format of its MQTT device discovery."""

import json
from collections.abc import Collection, Mapping
from functools import partial
from importlib.metadata import version

import msgspec

from appliance.core.names import POINT
from appliance.devices.arduino.pins import PinSettings
from appliance.devices.device import Entity, KindSettings
from appliance.devices.entities import ON_OFF
from appliance.mqtt.topics import OFFLINE, ONLINE, Topics
from appliance.rules.outcomes import Result
from appliance.rules.settings import RoomSettings

_DIAGNOSTIC = {"entity_category": "diagnostic"}
_OF_A_GESTURE = ("confidence", "person", "hand", "position", "zone", "target")
_OF_AN_OUTCOME = ("cause", "gesture", "person", "zone", "target", "outcomes", "commands")


def _event(kind: str, attributes: Collection[str]) -> str:
    """The template that makes an event of a message."""
    pairs = "".join(f", '{key}': value_json.get('{key}')" for key in attributes)
    return f"{{{{ {{'event_type': value_json.{kind}{pairs}}} | to_json }}}}"


def _title(*words: str) -> str:
    return " ".join(filter(None, words)).replace("_", " ").capitalize()


class _Announced(msgspec.Struct):
    platform: str


class _Announcement(msgspec.Struct):
    components: dict[str, _Announced]


class Discovery:
    """Home Assistant drops a component only when told to, so those that have gone stay listed."""

    def __init__(self, room: str, prefix: str) -> None:
        self._room = room
        self._topics = Topics(room)
        self._id = f"appliance_{room}"
        self.topic = f"{prefix}/device/{self._id}/config"
        self.birth_topic = f"{prefix}/status"
        self._version = version("gesture-appliance")
        self._components: dict[str, Entity] = {}
        self._announced: dict[str, str] = {}

    def describe(
        self, settings: RoomSettings, cameras: Collection[str], gestures: Collection[str]
    ) -> None:
        if any(device.at for device in settings.devices.values()):
            gestures = [*gestures, POINT]
        found = self._room_wide(gestures) | self._presence()
        found |= {f"trigger_{gesture}": self._trigger(gesture) for gesture in gestures}
        for name, zone in settings.zones.items():
            found |= {} if zone.ignore else self._presence(name)
        for name, device in settings.devices.items():
            found |= self._device(name, device)
        for kind, names in ("camera", cameras), ("board", settings.boards):
            found |= {f"{kind}_{name}": self._connectivity(kind, name) for name in names}
        found |= {f"rate_{name}": self._rate(name) for name in cameras}
        for key, component in found.items():
            if component["platform"] != "device_automation":
                component["unique_id"] = f"{self._room}/{key}"
                component.setdefault("availability", self._needing())
            self._announced[key] = component["platform"]
        self._components = found

    def recall(self, payload: bytes) -> None:
        """Learn from the retained message what an earlier run announced."""
        try:
            earlier = msgspec.json.decode(payload, type=_Announcement).components
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return
        self._announced = {key: it.platform for key, it in earlier.items()} | self._announced

    def payload(self) -> str:
        gone = {key: {"platform": platform} for key, platform in self._announced.items()}
        device = {"identifiers": [self._id], "name": self._room, "model": "Gesture appliance"}
        return json.dumps(
            {
                "device": device | {"sw_version": self._version},
                "origin": {"name": "gesture-appliance", "sw_version": self._version},
                "components": gone | self._components,
            },
            sort_keys=True,
        )

    def _room_wide(self, gestures: Collection[str]) -> dict[str, Entity]:
        return {
            "gesture": {
                "platform": "event",
                "name": "Gesture",
                "icon": "mdi:hand-wave",
                "state_topic": self._topics("gesture"),
                "event_types": list(gestures),
                "value_template": _event("gesture", _OF_A_GESTURE),
            },
            "outcome": {
                "platform": "event",
                "name": "Outcome",
                "icon": "mdi:check-circle-outline",
                "state_topic": self._topics("outcome"),
                "event_types": [*Result],
                "value_template": _event("result", _OF_AN_OUTCOME),
            },
            "armed": {
                "platform": "binary_sensor",
                "name": "Armed",
                "icon": "mdi:ear-hearing",
                "state_topic": self._topics("armed"),
                "value_template": "{{ 'ON' if value_json else 'OFF' }}",
                "json_attributes_topic": self._topics("armed"),
                "json_attributes_template": "{{ {'people': value_json} | to_json }}",
            },
            "pause": {
                "platform": "switch",
                "name": "Pause gestures",
                "icon": "mdi:pause",
                "state_topic": self._topics("pause", "state"),
                "command_topic": self._topics("pause", "set"),
                **ON_OFF,
            },
            "delay": self._health("Delay", "delay_ms.p99", unit_of_measurement="ms"),
            "errors": self._health("Errors", "errors", state_class="total_increasing"),
            "problem": {
                "platform": "binary_sensor",
                "name": "Problem",
                "device_class": "problem",
                "state_topic": self._topics("health"),
                "value_template": "{{ 'ON' if value_json.problems else 'OFF' }}",
                "json_attributes_topic": self._topics("health"),
                "json_attributes_template": "{{ {'problems': value_json.problems} | to_json }}",
                **_DIAGNOSTIC,
            },
        }

    def _trigger(self, gesture: str) -> Entity:
        return {
            "platform": "device_automation",
            "automation_type": "trigger",
            "type": "gesture",
            "subtype": gesture,
            "topic": self._topics("gesture"),
            "value_template": "{{ value_json.gesture }}",
            "payload": gesture,
        }

    def _presence(self, zone: str = "") -> dict[str, Entity]:
        """In a zone, or in the whole room."""
        topic = self._topics("zone", zone, "presence") if zone else self._topics("presence")
        suffix = f"_{zone}" if zone else ""
        return {
            f"occupancy{suffix}": {
                "platform": "binary_sensor",
                "name": _title(zone, "occupancy"),
                "device_class": "occupancy",
                "state_topic": topic,
                "value_template": "{{ {true: 'ON', false: 'OFF'}.get(value_json.occupied) }}",
            },
            f"people{suffix}": {
                "platform": "sensor",
                "name": _title(zone, "people"),
                "state_class": "measurement",
                "state_topic": topic,
                "value_template": "{{ value_json.people }}",
            },
        }

    def _device(self, name: str, settings: KindSettings) -> dict[str, Entity]:
        found = {}
        for word, entity in settings.entities(partial(self._topics, "device", name)).items():
            entity["name"] = _title(name, word)
            if isinstance(settings, PinSettings):
                entity["availability"] = self._needing("board", settings.board)
                entity["availability_mode"] = "all"
            found["_".join(filter(None, (entity["platform"], name, word)))] = entity
        return found

    def _connectivity(self, kind: str, name: str) -> Entity:
        return {
            "platform": "binary_sensor",
            "name": f"{kind.capitalize()} {name}",
            "device_class": "connectivity",
            "state_topic": self._topics(kind, name, "status"),
            "payload_on": ONLINE,
            "payload_off": OFFLINE,
            **_DIAGNOSTIC,
        }

    def _rate(self, camera: str) -> Entity:
        value = f"cameras.get('{camera}', {{}}).get('rate') | float(0) | round"
        sensor = self._health(f"Camera {camera} rate", value, unit_of_measurement="fps")
        return sensor | {
            "availability": self._needing("camera", camera),
            "availability_mode": "all",
        }

    def _health(self, name: str, value: str, **details: str) -> Entity:
        return {
            "platform": "sensor",
            "name": name,
            "state_topic": self._topics("health"),
            "value_template": f"{{{{ value_json.{value} }}}}",
            "state_class": "measurement",
            **details,
            **_DIAGNOSTIC,
        }

    def _needing(self, *part: str) -> list[Mapping[str, str]]:
        """Available while the daemon is, and the camera or board named."""
        return [{"topic": self._topics(*where, "status")} for where in dict.fromkeys([(), part])]
