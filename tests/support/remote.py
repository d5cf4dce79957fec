"""Devices on an imagined broker, on a clock of our own."""

import json

from paho.mqtt.client import topic_matches_sub

from appliance.devices.actions import Command
from appliance.devices.bank import DeviceBank
from appliance.devices.remote.parcel import Fate
from appliance.devices.settings import ControlSettings, problems


class Shelf(dict):
    """A state folder in memory."""

    def load(self, name, parse):
        return parse(json.loads(self[name])) if name in self else None

    def save(self, name, contents, then=None):
        self[name] = json.dumps(contents)


class Remote:
    """One device, named "it". While the broker is `hung`, nothing leaves; while it is `mute`,
    messages leave and are not acknowledged."""

    def __init__(self, table, gadget=None, shelf=None):
        self.now, self.gadget, self.shelf = 0.0, gadget, Shelf() if shelf is None else shelf
        self.hung = self.mute = False
        self.published, self.reports, self._waiting = [], {}, []
        settings = self._settings(table)
        self.bank = DeviceBank(settings, self.shelf, self._post, lambda: None, lambda: self.now)
        self.bank.start()
        self.bank.connected(True)
        self.wait(0.1)

    @property
    def status(self):
        return self.bank.status()["devices"]["it"]

    @property
    def state(self):
        return self.bank.states()["it"]

    def restarted(self, **changes):
        self.bank.stop()
        return Remote(self.table | changes, self.gadget, self.shelf)

    def reload(self, **changes):
        self.bank.configure(self._settings(self.table | changes))()
        return self.wait(0.1)

    def send(self, text):
        return self.bank.send(Command("it", self.abilities.parse(text)))

    def do(self, text):
        """Its failure, or None."""
        ticket, began = self.send(text), self.now
        while ticket not in self.reports:
            assert self.now - began < 70, "no report came"
            self.wait(0.1)
        return self.reports[ticket]

    def says(self, payload, topic=None):
        payload = payload if isinstance(payload, bytes) else payload.encode()
        self.bank.heard(topic or self.table["state_topic"], payload)
        return self.wait(0.1).status

    def wait(self, seconds):
        for _ in range(round(seconds * 10)):
            self.now += 0.1
            self.bank.tick()
            self._carry()
            self._hear(self.gadget.advance(0.1) if self.gadget else [])
            self.bank.tick()
            self.reports |= {report.ticket: report.failure for report in self.bank.reports()}
        return self

    def _settings(self, table):
        self.table, settings = table, ControlSettings.model_validate({"devices": {"it": table}})
        assert not list(problems({}, settings.devices, has_broker=True))
        self.abilities = settings.devices["it"].abilities
        return settings

    def _post(self, parcel):
        self._waiting.append(parcel)
        return True

    def _carry(self):
        while self._waiting and not self.hung:
            parcel, gadget = self._waiting.pop(0), self.gadget
            if not parcel.due(self.now):
                parcel.fate = Fate.DROPPED
                continue
            parcel.fate = Fate.SENT if self.mute else Fate.TAKEN
            self.published.append((parcel.topic, parcel.payload))
            if gadget and not gadget.dead and topic_matches_sub(gadget.filter, parcel.topic):
                self._hear(gadget.hear(parcel.topic, parcel.payload))

    def _hear(self, messages):
        for topic, payload in messages:
            self.bank.heard(topic, payload.encode())
