"""One connection to a broker, driven by one thread. Nothing that it holds outlives it."""

import logging
import math
import select
import socket
import ssl
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from appliance.core.errors import ApplianceError
from appliance.mqtt.settings import MqttSettings
from appliance.mqtt.topics import is_frame

log = logging.getLogger(__name__)

KEEPALIVE = 5  # seconds; a broker that hangs is given up after twice this
CONNECT_TIMEOUT = 3.0
DATING_SECONDS = 0.4  # between the round trips that bound a message's age
GATHER_SECONDS = 0.04
# Closing then discards what is unsent; the kernel would go on trying to deliver it for minutes.
_NO_LINGER = struct.pack("HH" if sys.platform == "win32" else "ii", 1, 0)


@dataclass(frozen=True, slots=True)
class Message:
    topic: str
    payload: bytes
    retained: bool  # it was waiting on the broker, so its age is unknown
    not_before: float = field(default_factory=time.monotonic)  # did the broker have it


@dataclass(frozen=True, slots=True)
class Will:
    """What the broker publishes when a connection ends without a goodbye."""

    topic: str
    payload: str
    retain: bool = False


class Connection:
    """Every failure is an ApplianceError with the remedy."""

    def __init__(
        self, settings: MqttSettings, client_id: str, receive: Callable[[Message], None]
    ) -> None:
        self._settings = settings
        self._receive = receive
        self._where = "the broker at {}:{}".format(*settings.address)
        self._verdict: ReasonCode | None = None
        self._heard_frame = False
        self._not_before = self._last_asked = time.monotonic()
        self._next_dating = -math.inf
        self._echoes: dict[int | None, Callable[[], None]] = {}
        self.client = Client(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
        self.client.connect_timeout = CONNECT_TIMEOUT
        self.client.on_connect = self._on_connect
        self.client.on_message = self._on_message
        self.client.on_subscribe = self._on_subscribe
        self.client.on_unsubscribe = self._on_unsubscribe

    def open(self, will: Will | None = None) -> None:
        if self._settings.username:
            self.client.username_pw_set(self._settings.username, self._settings.password())
        if context := self._settings.tls_context():
            self.client.tls_set_context(context)
        if will:
            self.client.will_set(will.topic, will.payload, qos=1, retain=will.retain)
        try:
            self.client.connect(*self._settings.address, keepalive=KEEPALIVE)
        except ssl.SSLCertVerificationError as error:
            raise ApplianceError(
                f"the certificate of {self._where} is not trusted ({error.verify_message}); set "
                "ca_file to the certificate of its issuer, and host to the name that it bears"
            ) from None
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise ApplianceError(
                f"cannot reach {self._where} ({cause}); check that it runs, and host, port and tls"
            ) from None
        self._socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket().setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _NO_LINGER)
        deadline = time.monotonic() + CONNECT_TIMEOUT
        while self._verdict is None:
            if time.monotonic() > deadline:
                raise ApplianceError(f"{self._where} does not answer; check host, port and tls")
            self.poll(0.1)

    def poll(self, timeout: float, *wakers: socket.socket) -> list[socket.socket]:
        """Read and write what can be, waiting that long at most. Returns the wakers that woke."""
        link = self._socket()
        decrypted = isinstance(link, ssl.SSLSocket) and link.pending() > 0
        readable, writable, _ = select.select(
            [link, *wakers], [link] * self.client.want_write(), [], 0 if decrypted else timeout
        )
        if decrypted or link in readable:
            self.client.loop_read()
        if writable:
            self.client.loop_write()
        self.client.loop_misc()
        self._socket()
        return [waker for waker in wakers if waker in readable]

    def gather(self, waker: socket.socket) -> None:
        """After the last waiting frame, let a few more come: waking costs more than reading."""
        if self._heard_frame and not (self._echoes or self.client.want_write()):
            self._heard_frame = False
            if not select.select([self._socket()], [], [], 0)[0]:
                select.select([waker], [], [], GATHER_SECONDS)

    def publish(self, topic: str, payload: str | bytes, retain: bool = False) -> None:
        _trace("sent", topic, payload)
        self.client.publish(topic, payload, retain=retain)

    def date_messages(self, now: float) -> float:
        """Returns the seconds until it should be called again.

        MQTT has no timestamps, so round trips date what comes in between. An answer proves only
        that the broker has not hung since the one before: its backlog may still be to come.
        """
        if now >= self._next_dating:
            self._next_dating = math.inf
            self.after_round_trip(partial(self._dated, now))
        return min(self._next_dating - now, DATING_SECONDS)

    def after_round_trip(self, action: Callable[[], None]) -> None:
        """Act once the broker has handled all that was sent so far, and so is alive now."""
        # Every broker answers this request, whatever its ACL, and it changes nothing.
        self._echoes[self.client.unsubscribe("appliance")[1]] = action

    def close(self, goodbye: bool) -> None:
        """Without a goodbye the broker publishes the will."""
        if goodbye and self.client.is_connected():
            with suppress(ApplianceError):
                self.after_round_trip(lambda: None)
                deadline = time.monotonic() + 1
                while self._echoes and time.monotonic() < deadline:
                    self.poll(0.1)
                if not self._echoes:
                    self._socket().setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, bytes(8))
                self.client.disconnect()
        if link := self.client.socket():
            link.close()

    def _socket(self) -> socket.socket:
        if self._verdict is not None and self._verdict.is_failure:
            raise ApplianceError(
                f"{self._where} refused the login ({self._verdict}); check username and password"
            )
        if (link := self.client.socket()) is None:
            raise ApplianceError(f"lost {self._where}; check that it runs, and port and tls")
        return cast(socket.socket, link)

    def _dated(self, asked: float) -> None:
        self._not_before, self._last_asked = self._last_asked, asked
        self._next_dating = time.monotonic() + DATING_SECONDS

    def _on_connect(self, client: Client, _: Any, flags: Any, code: ReasonCode, __: Any) -> None:
        self._verdict = code

    def _on_message(self, client: Client, _: Any, message: MQTTMessage) -> None:
        try:
            topic = message.topic
        except UnicodeError:  # a broker should have refused it
            return
        self._heard_frame = is_frame(topic) and not self._settings.tls  # TLS hides what waits
        _trace("heard", topic, payload := bytes(message.payload))
        self._receive(Message(topic, payload, bool(message.retain), self._not_before))

    def _on_subscribe(
        self, client: Client, _: Any, mid: int, codes: list[ReasonCode], __: Any
    ) -> None:
        if any(code.is_failure for code in codes):
            log.warning("%s refused a subscription; check this user's ACL", self._where)

    def _on_unsubscribe(self, client: Client, _: Any, mid: int, *details: Any) -> None:
        if action := self._echoes.pop(mid, None):
            action()


def _trace(what: str, topic: str, payload: str | bytes) -> None:
    if log.isEnabledFor(logging.DEBUG) and not is_frame(topic):  # no log holds skeletons
        log.debug("%s %.200r %r", what, topic, payload[:500])


def check_login(settings: MqttSettings) -> None:
    """Connect once, and leave. Raises ApplianceError with the remedy."""
    session = Connection(settings, "", lambda message: None)
    try:
        session.open()
    finally:
        session.close(goodbye=True)
