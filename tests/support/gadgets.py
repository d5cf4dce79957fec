"""Stand-ins for Zigbee2MQTT, Tasmota and Shelly devices, which speak their makers' payloads.

    with Gadgets(broker.port, lamp := ZigbeeLight("ceiling"), blinds := ShellyCover("east")):
        tables = lamp.table("ceiling") + blinds.table("blinds", travel_time=5)
        wait_for(lambda: lamp.level == 40 and not blinds.direction)

Each has `level` (0 to 100) and `told`, its commands. One that is `dead` ignores everything.
"""

import json
import socket
import threading
import time

from paho.mqtt.client import CallbackAPIVersion, Client

from tests.support.waiting import wait_for


class Gadget:
    """It does no I/O: `hear` and `advance` return the topics and payloads that it publishes."""

    def __init__(self, id):
        self.id, self.dead, self.told = id, False, []

    def table(self, name, **more):
        """Its table of config.toml."""
        keys = "".join(f"{key} = {json.dumps(it)}\n" for key, it in self.keys(**more).items())
        return f"[devices.{name}]\n{keys}"

    def keys(self, **more):
        return {"type": self.type, "preset": self.preset, "id": self.id} | more

    def advance(self, seconds):
        return []


class Lamp:
    on, brightness, mireds, colour = False, 100, 370, None

    @property
    def level(self):
        return round(self.brightness) * self.on

    @property
    def kelvin(self):
        return round(1e6 / self.mireds)


class Motor:
    type = "cover"
    position = target = 0.0
    travel_time = 1.0
    obstacle = None  # a position that it does not get past

    @property
    def level(self):
        return round(self.position)

    @property
    def direction(self):
        return (self.target > self.position) - (self.target < self.position)

    def advance(self, seconds):
        if self.dead or not self.direction:
            return []
        before, reach = self.position, 100 * seconds / self.travel_time
        self.position = min(max(self.target, before - reach), before + reach)
        if (
            self.obstacle is not None
            and (before - self.obstacle) * (self.position - self.obstacle) < 0
        ):
            self.position = self.target = self.obstacle
        return [] if self.direction else self.report()


class Zigbee(Gadget):
    """It answers every command with its whole state, which is not retained."""

    preset = "zigbee2mqtt"

    @property
    def filter(self):
        return f"zigbee2mqtt/{self.id}/+"

    def hear(self, topic, payload):
        verb = topic.rsplit("/", 1)[1]
        if verb == "set":
            self.told.append(command := json.loads(payload))
            self.obey(command)
        return self.report() if verb in ("set", "get") else []

    def report(self):
        return [(f"zigbee2mqtt/{self.id}", json.dumps({"linkquality": 96, **self.state()}))]


class ZigbeeSwitch(Lamp, Zigbee):
    type = "switch"

    def obey(self, command):
        self.on = {"ON": True, "OFF": False, None: self.on}[command.get("state")]

    def state(self):
        return {"power": 7.5 * self.on, "state": "ON" if self.on else "OFF"}


class ZigbeeLight(ZigbeeSwitch):
    type = "mqtt"

    def obey(self, command):
        super().obey(command)
        if "brightness" in command:
            self.on = command["brightness"] > 0
            self.brightness = min(command["brightness"], 254) / 2.54 or self.brightness
        self.mireds = command.get("color_temp", self.mireds)
        self.colour = command.get("color", {"hex": self.colour})["hex"]

    def state(self):
        light = {"brightness": round(self.brightness * 2.54), "color_temp": self.mireds}
        return light | {"color_mode": "color_temp", "state": "ON" if self.on else "OFF"}


class ZigbeeCover(Motor, Zigbee):
    """As many do, it never says that it moves, and the bridge echoes a position at once."""

    def hear(self, topic, payload):
        if not topic.endswith("/set"):
            return []
        self.told.append(command := json.loads(payload))
        ends = {"OPEN": 100, "CLOSE": 0, "STOP": self.position}
        self.target = command["position"] if "position" in command else ends[command["state"]]
        if "position" in command:
            return [(f"zigbee2mqtt/{self.id}", json.dumps(self.state() | command))]
        return [] if self.direction else self.report()

    def state(self):
        return {"position": self.level, "state": "OPEN" if self.level else "CLOSE"}


class ZigbeeThermostat(Zigbee):
    type, level = "number", 20

    def keys(self, **more):
        span = {"min": 5, "max": 30, "step": 0.5, "unit": "°C"}
        return super().keys(state_key="occupied_heating_setpoint", **span | more)

    def obey(self, command):
        self.level = command["occupied_heating_setpoint"]

    def state(self):
        return {"local_temperature": 19.4, "occupied_heating_setpoint": self.level}


class Tasmota(Gadget):
    """A command is the topic's last level. With no payload, it is a question."""

    preset = "tasmota"

    @property
    def filter(self):
        return f"cmnd/{self.id}/+"

    def hear(self, topic, payload):
        command = topic.rsplit("/", 1)[1].lower()
        if payload:
            self.told.append((command, payload))
        return self.obey(command, payload.upper()) or self.result({"Command": "Unknown"})

    def result(self, answer):
        return [(f"stat/{self.id}/RESULT", json.dumps(answer, separators=(",", ":")))]


class TasmotaSwitch(Lamp, Tasmota):
    type = "switch"

    @property
    def power(self):
        return {"POWER": "ON" if self.on else "OFF"}

    def obey(self, command, value):
        if command in ("power", "power1"):
            self.on = {"ON": True, "OFF": False, "": self.on}[value]
            return [*self.result(self.power), (f"stat/{self.id}/POWER", self.power["POWER"])]
        return None


class TasmotaLight(TasmotaSwitch):
    type = "mqtt"

    def obey(self, command, value):
        if command == "dimmer":
            self.on, self.brightness = int(value) > 0, int(value) or self.brightness
        elif command == "ct":
            self.on, self.mireds = True, min(max(int(value), 153), 500)
        elif command == "color":
            self.on, self.colour = True, f"#{value}"
        elif command != "state":
            return super().obey(command, value)
        whole = {"Uptime": "0T01:02:03", "Wifi": {"RSSI": 80}} if command == "state" else {}
        return self.result(whole | self.power | {"Dimmer": self.brightness, "CT": self.mireds})


class TasmotaCover(Motor, Tasmota):
    def obey(self, command, value):
        if command != "shutterposition1":
            return None
        ends = {"UP": 100, "DOWN": 0, "STOP": self.position, "": self.target}
        self.target = ends[value] if value in ends else int(value)
        relay = self.result({f"POWER{1 + (self.direction < 0)}": "ON"})
        return relay * bool(value and self.direction) + self.report()

    def report(self):
        shutter = {"Position": self.level, "Direction": self.direction, "Target": self.target}
        return self.result({"Shutter1": shutter | {"Tilt": 0}})


class Shelly(Gadget):
    """Of the second generation. It reports only what has changed, unless it is asked."""

    preset = "shelly"

    @property
    def filter(self):
        return f"{self.id}/command/{self.component}"

    def hear(self, topic, payload):
        if payload == "status_update":
            return self.report()
        self.told.append(payload)
        before = self.state()
        self.obey(*payload.split(","))
        return self.report() if self.state() != before else []

    def report(self):
        status = {"id": 0, "source": "MQTT", **self.state(), "temperature": {"tC": 41.2}}
        return [(f"{self.id}/status/{self.component}", json.dumps(status))]


class ShellySwitch(Lamp, Shelly):
    type, component = "switch", "switch:0"

    def obey(self, word):
        self.on = {"on": True, "off": False}[word]

    def state(self):
        return {"output": self.on, "apower": 7.5 * self.on}


class ShellyLight(Lamp, Shelly):
    type, component = "mqtt", "light:0"

    def obey(self, word, on, brightness=None):
        assert word == "set"
        self.on, self.brightness = json.loads(on), int(brightness or self.brightness)

    def state(self):
        return {"output": self.on, "brightness": self.brightness}


class ShellyCover(Motor, Shelly):
    component = "cover:0"

    def obey(self, word, position=None):
        ends = {"open": 100, "close": 0, "stop": self.position}
        self.target = int(position) if word == "pos" else ends[word]

    def state(self):
        resting = {0: "closed", 100: "open"}.get(self.level, "stopped")
        state = {1: "opening", -1: "closing"}.get(self.direction, resting)
        return {"state": state, "current_pos": self.level, "pos_control": True}


class Gadgets:
    """Puts them on a broker of ours, also after that has restarted."""

    def __init__(self, port, *gadgets):
        self._port, self._gadgets = port, gadgets
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self._subscribed = False
        self._client = Client(CallbackAPIVersion.VERSION2)
        self._client.reconnect_delay_set(1, 1)
        self._client.on_connect = self._subscribe
        self._client.on_subscribe = lambda *_: setattr(self, "_subscribed", True)
        for gadget in gadgets:
            self._client.message_callback_add(gadget.filter, self._hearer(gadget))
        self._motors = threading.Thread(target=self._run, daemon=True)

    def __enter__(self):
        self._client.connect("127.0.0.1", self._port)
        self._client.loop_start()
        self._motors.start()
        wait_for(lambda: self._subscribed)
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._motors.join()
        self._client.disconnect()
        self._client.loop_stop()

    def _subscribe(self, client, *_):
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.subscribe([(gadget.filter, 0) for gadget in self._gadgets])

    def _hearer(self, gadget):
        def hear(client, _, message):
            if not gadget.dead:
                self._publish(gadget.hear, message.topic, message.payload.decode())

        return hear

    def _publish(self, act, *arguments):
        with self._lock:
            for topic, payload in act(*arguments):
                self._client.publish(topic, payload)

    def _run(self):
        then = time.monotonic()
        while not self._stopping.wait(0.05):
            seconds, then = time.monotonic() - then, time.monotonic()
            for gadget in self._gadgets:
                self._publish(gadget.advance, seconds)
