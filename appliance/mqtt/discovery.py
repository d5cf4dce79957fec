"""The room as one Home Assistant device, in the format of its MQTT device discovery."""

import json
from collections.abc import Collection, Mapping
from importlib.metadata import version
from typing import Any

import msgspec

from appliance.devices.settings import ControlSettings, DeviceSettings, MqttDeviceSettings
from appliance.mqtt.topics import OFFLINE, ONLINE, Topics

Component = dict[str, Any]
_DIAGNOSTIC = {"entity_category": "diagnostic"}
_ON_OFF = {"payload_on": "on", "payload_off": "off"}
_EVENT = (
    "{{ {'event_type': value_json.gesture, 'confidence': value_json.confidence, "
    "'person': value_json.person} | to_json }}"
)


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
        self._components: dict[str, Component] = {}
        self._announced: dict[str, str] = {}

    def describe(
        self, control: ControlSettings, cameras: Collection[str], gestures: Collection[str]
    ) -> None:
        found = self._room_wide(gestures)
        found |= {f"trigger_{gesture}": self._trigger(gesture) for gesture in gestures}
        for name, settings in control.devices.items():
            device = self._device(name, settings)
            found[f"{device['platform']}_{name}"] = device
        for kind, names in ("camera", cameras), ("board", control.boards):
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

    def _room_wide(self, gestures: Collection[str]) -> dict[str, Component]:
        presence = {"state_topic": self._topics("presence")}
        return {
            "gesture": {
                "platform": "event",
                "name": "Gesture",
                "icon": "mdi:hand-wave",
                "state_topic": self._topics("gesture"),
                "event_types": list(gestures),
                "value_template": _EVENT,
            },
            "occupancy": {
                "platform": "binary_sensor",
                "name": "Occupancy",
                "device_class": "occupancy",
                "value_template": "{{ {true: 'ON', false: 'OFF'}.get(value_json.occupied) }}",
                **presence,
            },
            "people": {
                "platform": "sensor",
                "name": "People",
                "state_class": "measurement",
                "value_template": "{{ value_json.people }}",
                **presence,
            },
            "pause": {
                "platform": "switch",
                "name": "Pause gestures",
                "icon": "mdi:pause",
                "state_topic": self._topics("pause", "state"),
                "command_topic": self._topics("pause", "set"),
                **_ON_OFF,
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

    def _trigger(self, gesture: str) -> Component:
        return {
            "platform": "device_automation",
            "automation_type": "trigger",
            "type": "gesture",
            "subtype": gesture,
            "topic": self._topics("gesture"),
            "value_template": "{{ value_json.gesture }}",
            "payload": gesture,
        }

    def _device(self, name: str, settings: DeviceSettings) -> Component:
        command, level = self._topics("device", name, "set"), self._topics("device", name, "level")
        component: Component = {
            "name": name.replace("_", " ").capitalize(),
            "state_topic": self._topics("device", name, "state"),
            "command_topic": command,
        }
        if not isinstance(settings, MqttDeviceSettings):
            component |= {"availability": self._needing("board", settings.board)}
            component |= {"availability_mode": "all"}
        if settings.type == "servo":
            position = {"position_topic": level, "set_position_topic": command}
            return component | position | {"platform": "cover"}
        if settings.dimmable:
            component |= {"brightness_state_topic": level, "brightness_command_topic": command}
            component |= {"brightness_scale": 100, "on_command_type": "brightness"}
        return component | _ON_OFF | {"platform": "light"}

    def _connectivity(self, kind: str, name: str) -> Component:
        return {
            "platform": "binary_sensor",
            "name": f"{kind.capitalize()} {name}",
            "device_class": "connectivity",
            "state_topic": self._topics(kind, name, "status"),
            "payload_on": ONLINE,
            "payload_off": OFFLINE,
            **_DIAGNOSTIC,
        }

    def _rate(self, camera: str) -> Component:
        value = f"cameras.get('{camera}', {{}}).get('rate') | float(0) | round"
        sensor = self._health(f"Camera {camera} rate", value, unit_of_measurement="fps")
        return sensor | {
            "availability": self._needing("camera", camera),
            "availability_mode": "all",
        }

    def _health(self, name: str, value: str, **details: str) -> Component:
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
