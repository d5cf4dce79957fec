"""`type = "mqtt_status"`: a status light or buzzer on the broker."""

import math
from typing import Literal

from appliance.devices.actions import Abilities
from appliance.devices.device import DeviceStatus, Surroundings, Text
from appliance.devices.remote.device import RemoteDevice
from appliance.devices.remote.parcel import Fate, Parcel
from appliance.devices.remote.settings import RemoteSettings, Topic
from appliance.devices.signals import BEEP_S, Sign, Signaller, StatusAbilities

LATE_S = 0.5  # a sign that the broker has not had by then would mislead


class MqttStatusSettings(RemoteSettings):
    type: Literal["mqtt_status"]
    listening: Text = "listening"
    done: Text = "done"
    failed: Text = "failed"
    off: Text = "OFF"
    show_topic: Topic | None = None  # for all but `off`
    buzzer: bool = False

    @property
    def abilities(self) -> Abilities:
        return StatusAbilities()

    @property
    def command_topics(self) -> set[str]:
        return {self.topic, self.show_topic or self.topic}

    @property
    def last_word(self) -> tuple[str, str]:
        return self.topic, self.off

    def _reaches(self, other: RemoteSettings) -> bool:
        same = self.preset and (other.preset, other.id) == (self.preset, self.id)
        return bool(same or other.command_topics & self.command_topics)

    def build(self, name: str, around: Surroundings) -> "MqttStatusLight":
        return MqttStatusLight(name, self, around)


class MqttStatusLight(Signaller, RemoteDevice):
    settings: MqttStatusSettings

    _parcel: Parcel | None = None  # the latest
    _shown_at = 0.0

    def status(self) -> DeviceStatus:
        return self._status(self.online, self.sign.name.lower(), None)

    def connected(self, connected: bool) -> None:
        super().connected(connected)
        if connected:
            self._change(Sign.OFF)

    def tick(self, now: float) -> bool:
        beeped = (
            self.settings.buzzer and self.sign is Sign.LISTENING and now > self._shown_at + BEEP_S
        )
        refused = self.online and self._parcel and self._parcel.fate is Fate.DROPPED
        if beeped or (refused and self.sign is Sign.OFF):
            self._change(Sign.OFF)
            return True
        return self._end_cue(now, self.settings.buzzer)

    def _show(self, now: float) -> None:
        settings, self._shown_at = self.settings, now
        if self._parcel:
            self._parcel.withdrawn = True
        if not self.online:  # its will has put it out
            return
        if self.sign is Sign.OFF:
            self._parcel = Parcel(*settings.last_word, math.inf, lasting=True)
        else:
            payload = getattr(settings, self.sign.name.lower())
            self._parcel = Parcel(settings.show_topic or settings.topic, payload, now + LATE_S)
        self._around.post(self._parcel)
