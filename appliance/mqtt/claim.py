"""Keeps two appliances of one name from obeying each other's commands."""

import time

import msgspec

from appliance.core.errors import ApplianceError
from appliance.mqtt.topics import Topics

OBJECTION_SECONDS = 0.3  # a few round trips of a slow network
YIELDED = b"yielded"  # from one who served too soon, and may have overwritten retained topics


class _Rank(msgspec.Struct, order=True):
    """The lower keeps the name: whoever serves it already, else whoever started first."""

    newcomer: bool
    started: float
    id: str


class Claim:
    """A newcomer announces itself and serves only if nobody of lower rank answers."""

    def __init__(self, room: str, client_id: str) -> None:
        self.topic, self.status_topic = Topics(room)("claim"), Topics(room)("status")
        self.outranked = False
        self._room = room
        self._id = client_id
        self._started = time.time()

    def announcement(self, serving: bool) -> bytes:
        return msgspec.json.encode(_Rank(not serving, self._started, self._id))

    def must_object(self, payload: bytes, serving: bool) -> bool:
        """Whether an announcement needs an answer."""
        try:
            other = msgspec.json.decode(payload, type=_Rank)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return False
        if other.id == self._id:
            return False
        self.outranked |= other < _Rank(not serving, self._started, self._id)
        return not self.outranked

    def check(self) -> None:
        """Raises ApplianceError if another has a better claim."""
        if self.outranked:
            raise ApplianceError(
                f'another appliance named "{self._room}" is on this broker, so this one stays '
                "off it; give each its own name in config.toml"
            )
