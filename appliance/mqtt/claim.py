"""Keeps two appliances of one name from obeying each other's commands."""

import time

import msgspec

from appliance.errors import ApplianceError

OBJECTION_SECONDS = 0.3  # a few round trips of a slow network


class _Rank(msgspec.Struct, order=True):
    """The lower keeps the name: whoever serves it already, else whoever started first."""

    newcomer: bool
    started: float
    id: str


class Claim:
    """A newcomer announces itself and serves only if nobody of lower rank answers."""

    def __init__(self, room: str, client_id: str) -> None:
        self._room = room
        self._id = client_id
        self._started = time.time()

    def announcement(self, serving: bool) -> bytes:
        return msgspec.json.encode(_Rank(not serving, self._started, self._id))

    def must_object(self, payload: bytes, serving: bool) -> bool:
        """Whether an announcement needs an answer. Raises ApplianceError if it outranks ours."""
        try:
            other = msgspec.json.decode(payload, type=_Rank)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return False
        if other.id != self._id and other < _Rank(not serving, self._started, self._id):
            raise ApplianceError(
                f'another appliance named "{self._room}" is on this broker, so this one stays '
                "off it; give each its own name in config.toml"
            )
        return other.id != self._id
