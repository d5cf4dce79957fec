"""One room's side of the topic contract: what the daemon says and hears on the broker."""

import json
import logging
import threading
import time
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Protocol

from appliance.cameras.mqtt import MqttCamera
from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture
from appliance.core.inbox import Inbox
from appliance.devices.actions import FRESH_S, TOO_OLD, Abilities
from appliance.mqtt.client import MqttClient
from appliance.mqtt.connection import Message, Will
from appliance.mqtt.discovery import Discovery
from appliance.mqtt.sensors import OutsideSensors
from appliance.mqtt.settings import MqttSettings
from appliance.mqtt.topics import ONLINE, Topics, availability
from appliance.rules.settings import RoomSettings

log = logging.getLogger(__name__)

MAX_PAYLOAD = 1024 * 1024  # the discovery message of a thousand devices is half of this
MAX_WAITING = 64  # messages a topic
MAX_LEFTOVERS = 10_000
_DEVICE_LEAVES = ("level", "kelvin", "state")
_PAUSE = Abilities(("on", "off", "toggle"), "send on or off")


class Listener(Protocol):
    """Whoever acts on what comes in."""

    @property
    def paused(self) -> bool: ...

    def pause(self, paused: bool) -> None: ...

    def command(self, name: str, text: str, stale: bool = False) -> str: ...

    def connected(self, connected: bool) -> None: ...

    def sense(self, zone: str, occupied: bool) -> None: ...

    def heard(self, topic: str, payload: bytes) -> None: ...


class RoomLink:
    """Used from the daemon's thread. Frames go straight to their camera; the rest waits."""

    def __init__(self, room: str, settings: MqttSettings, wakeup: threading.Event) -> None:
        self.broker = MqttClient(settings, self._receive, room, wakeup.set)
        self._topics = Topics(room)
        self._discovery = Discovery(room, settings.discovery_prefix)
        self.identity = self._discovery.topic
        self._discoverable = settings.discovery
        self._inbox: Inbox[Message] = Inbox(MAX_WAITING, wakeup)
        self._cameras: dict[str, MqttCamera] = {}
        self._state_topics: Collection[str] = ()
        self._lanes: Collection[str] = ()
        self._announcement: dict[str, str] = {}
        self._sensors = OutsideSensors()
        self._reconfigured = False
        self._connection: int | None = None  # its number, or 0 between two
        self._shown: dict[str, str] = {}
        self._owned: set[str] = set()  # retained topics, those of removed devices among them
        self._refused = self._oversized = 0

    def status(self) -> dict[str, Any]:
        misread = (f"zone {zone}: {text}" for zone, text in self._sensors.problems.items())
        return {
            "online": self.broker.online,
            "problem": self.broker.problem or next(misread, None),
            "connections": self.broker.connections,
            "dropped": self._refused + self._oversized + self._inbox.overflowed(),
            "unsent": self.broker.unsent,
        }

    def configure(
        self,
        settings: RoomSettings,
        cameras: Collection[str],
        gestures: Collection[str],
        mqtt_cameras: Mapping[str, MqttCamera],
        state_topics: Collection[str],
    ) -> None:
        self._cameras = {self._topics.frames(name): it for name, it in mqtt_cameras.items()}
        self._sensors.configure(settings.zones)
        self._state_topics, self._reconfigured = {*state_topics, *self._sensors.topics}, True
        pause = self._topics("pause", "set")
        devices = (self._topics("device", name, "set") for name in settings.devices)
        self._lanes = {pause, *devices, *self._state_topics, self._discovery.birth_topic}
        self._discovery.describe(settings, cameras, gestures)
        self._announce()
        commands = [self._topics("device", "+", "set"), pause]
        leftovers = [
            self._topics("+", "+", leaf) for leaf in (*_DEVICE_LEAVES, "status", "presence")
        ]
        discovery = [self._discovery.topic, self._discovery.birth_topic]
        self.broker.subscribe(
            [*self._cameras, *commands, *self._state_topics, *leftovers, *discovery]
        )
        last_words = filter(None, (device.last_word for device in settings.devices.values()))
        self.broker.bequeath(Will(*it) for it in last_words)

    def gesture(self, gesture: Gesture) -> None:
        self.broker.send(self._topics("gesture"), json.dumps(gesture.message()))

    def outcome(self, message: Mapping[str, object]) -> None:
        self.broker.send(self._topics("outcome"), json.dumps(message))

    def show(self, health: Mapping[str, Any]) -> None:
        """Bring every retained topic up to date."""
        topics = self._topics
        self._shown = {
            topics("health"): json.dumps(health),
            topics("presence"): json.dumps({key: health[key] for key in ("occupied", "people")}),
            topics("armed"): json.dumps(health["armed"]),
            topics("pause", "state"): "on" if health["paused"] else "off",
        }
        for name, zone in health["zones"].items():
            self._shown[topics("zone", name, "presence")] = json.dumps(zone)
        for kind in "camera", "board":
            for name, part in health[f"{kind}s"].items():
                self._shown[topics(kind, name, "status")] = availability(part["online"])
        for name, device in health["devices"].items():
            for leaf in _DEVICE_LEAVES:
                if (known := device.get(leaf)) is not None:  # or else it is cleared
                    self._shown[topics("device", name, leaf)] = str(known)
        self._retain()

    def withdraw(self) -> None:
        """Clear what is retained: the room is taking another `identity`."""
        self._shown, self._announcement = {}, {}
        self._retain()

    def deliver(self, control: Listener) -> None:
        """Act on the messages that are waiting."""
        # Taken first, so that a new connection is told of before what came over it.
        lanes = self._inbox.take()
        self._tell_of_changes(control)
        for messages in lanes.values():
            for message in messages:
                try:
                    self._handle(message, control)
                except ApplianceError as error:
                    self._refused += 1
                    log.warning("ignored a message on %.200r: %s", message.topic, error)

    def _tell_of_changes(self, control: Listener) -> None:
        sensed: Iterable[tuple[str, bool]] = ()
        if (connection := self.broker.online and self.broker.connections) != self._connection:
            self._connection = connection
            control.connected(bool(connection))
            sensed = self._sensors.forget() if connection else ()
        elif self._reconfigured:
            self._reconfigured, sensed = False, self._sensors.recall()
        for zone, occupied in sensed:
            control.sense(zone, occupied)

    def _handle(self, message: Message, control: Listener) -> None:
        topic = message.topic
        if topic in self._state_topics:
            control.heard(topic, message.payload)
            for zone, occupied in self._sensors.hear(topic, message.payload):
                control.sense(zone, occupied)
        elif topic == self._discovery.birth_topic:
            if message.payload == ONLINE.encode():
                self.broker.republish()
        elif topic.endswith("/set"):
            self._obey(message, control)
        elif message.retained:
            if topic == self._discovery.topic:
                self._discovery.recall(message.payload)
                self._announce()
            if topic not in self._owned and len(self._owned) < MAX_LEFTOVERS:
                self._owned.add(topic)
            self._retain()

    def _obey(self, message: Message, control: Listener) -> None:
        if not message.payload:  # someone is clearing a retained command
            return
        if message.retained:
            raise ApplianceError(
                "it was retained, so it may be old; publish commands without retain, and clear "
                "this one with an empty retained message"
            )
        text = message.payload.decode(errors="replace")
        stale = time.monotonic() - message.not_before > FRESH_S
        if message.topic != self._topics("pause", "set"):
            device = message.topic.split("/")[-2]
            log.info("asked over MQTT: %s", control.command(device, text, stale))
            return
        word = _PAUSE.parse(text)
        paused = not control.paused if word == "toggle" else word not in ("off", 0)
        if stale and not paused:
            raise ApplianceError(TOO_OLD)
        control.pause(paused)

    def _announce(self) -> None:
        if self._discoverable:
            self._announcement = {self._discovery.topic: self._discovery.payload()}

    def _retain(self) -> None:
        wanted = self._announcement | self._shown
        self._owned |= wanted.keys()
        self.broker.retain(wanted | dict.fromkeys(self._owned - wanted.keys(), ""))

    def _receive(self, message: Message) -> None:
        if camera := self._cameras.get(message.topic):
            camera.receive(message.payload, message.retained)
        elif len(message.payload) > MAX_PAYLOAD:
            self._oversized += 1
            log.warning("ignored a message on %.200r: over %d bytes", message.topic, MAX_PAYLOAD)
        elif message.retained or message.topic in self._lanes:
            self._inbox.put(message.topic, message)
        elif message.topic.endswith("/set"):
            self._inbox.put("unknown devices", message)
