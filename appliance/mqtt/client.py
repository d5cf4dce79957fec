"""A broker connection that mends itself. No method blocks, and any thread may call one."""

import logging
import secrets
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial

from appliance.core.errors import ApplianceError
from appliance.devices.actions import FRESH_S
from appliance.devices.remote.parcel import Fate, Parcel
from appliance.mqtt.claim import OBJECTION_SECONDS, YIELDED, Claim
from appliance.mqtt.connection import Connection, Message, Will
from appliance.mqtt.settings import MqttSettings
from appliance.mqtt.topics import OFFLINE, ONLINE

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0
MAX_AGE = FRESH_S  # an event that the broker could not take by then would act too late
MAX_WAITING = 256


def _client_id() -> str:
    return f"appliance{secrets.token_hex(6)}"


class MqttClient:
    """What is retained and subscribed to is declared, and so returns with every connection.

    Events go out in time or never. Given a room, it also claims that name, keeps its `status`
    and dates what it hears. `receive` runs on the connection's thread; `changed` when `online`
    or a parcel's fate changes.
    """

    def __init__(
        self,
        settings: MqttSettings,
        receive: Callable[[Message], None],
        room: str | None = None,
        changed: Callable[[], None] = lambda: None,
    ) -> None:
        self.online = False
        self.problem: str | None = None
        self.connections = 0
        self.unsent = 0
        self.urgent = True  # whether each frame is to be read as it comes
        self._settings = settings
        self._receive = receive
        self._changed = changed
        self._id = _client_id()
        self._claim = Claim(room, self._id) if room else None
        self._filters: frozenset[str] = frozenset()
        self._retained: Mapping[str, str] = {}
        self._published: dict[str, str] = {}
        self._waiting: deque[tuple[Parcel, bool]] = deque()  # and whether it is followed
        self._wills: frozenset[Will] = frozenset()
        self._executors: dict[Will, Connection] = {}
        self._tend_at = 0.0  # their keep-alives
        self._probing = False
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="broker", daemon=True)
        self._waker: socket.socket | None = None

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._wake()
        if self._thread.is_alive():
            self._thread.join(timeout=2)

    def subscribe(self, filters: Iterable[str]) -> None:
        """Listen to these, and no others."""
        self._filters = frozenset(filters)
        self._wake()

    def retain(self, payloads: Mapping[str, str]) -> None:
        """Keep these on the broker. Only the latest of each is sent, and only if it changed."""
        if payloads != self._retained:
            self._retained = payloads
            self._wake()

    def bequeath(self, wills: Iterable[Will]) -> None:
        """Have the broker publish each when we are gone, however we go, or when it is left out."""
        self._wills = frozenset(wills)
        self._wake()

    def republish(self) -> None:
        self._published = {}
        self._wake()

    def send(self, topic: str, payload: str | bytes) -> bool:
        """Publish an event now or never. False if it is known already to be never."""
        return self._queue(Parcel(topic, payload, time.monotonic() + MAX_AGE), followed=False)

    def post(self, parcel: Parcel) -> bool:
        """As `send`, and its fate tells what became of it."""
        return self._queue(parcel, followed=True)

    def _queue(self, parcel: Parcel, followed: bool) -> bool:
        # A flood of events must leave room for a stop.
        if len(self._waiting) >= MAX_WAITING * (1 + parcel.lasting) or not (
            self.online or parcel.lasting
        ):
            self._drop(parcel)
            return False
        self._waiting.append((parcel, followed))
        self._wake()
        return True

    def _drop(self, parcel: Parcel) -> None:
        parcel.fate = Fate.DROPPED
        self.unsent += not parcel.withdrawn

    def _wake(self) -> None:
        if self._waker:
            with suppress(OSError):  # full, so it will wake; or closed, so it has stopped
                self._waker.send(b"!")

    def _run(self) -> None:
        alarm, self._waker = socket.socketpair()
        self._waker.setblocking(False)
        with alarm, self._waker:
            while not self._stopping.is_set():
                self._session = Connection(self._settings, self._id, self._on_message)
                try:
                    self._session.open(
                        Will(self._claim.status_topic, OFFLINE, True) if self._claim else None
                    )
                    self._serve(alarm)
                except ApplianceError as error:
                    if str(error) != self.problem:
                        log.warning("%s", error)
                    self.problem = str(error)
                self.online = False
                self._changed()
                self._session.close(goodbye=True)
                self._keep_wills(frozenset())
                self._stopping.wait(RETRY_SECONDS)

    def _stake(self, claim: Claim) -> None:
        """Returns if nobody objects."""
        session, announced = self._session, list[float]()
        claim.outranked = False
        session.client.subscribe([(claim.topic, 0), (claim.status_topic, 0)])
        session.publish(claim.topic, claim.announcement(serving=False))
        session.after_round_trip(lambda: announced.append(time.monotonic()))
        while not announced or time.monotonic() < announced[0] + OBJECTION_SECONDS:
            session.poll(OBJECTION_SECONDS / 10)
            claim.check()

    def _serve(self, alarm: socket.socket) -> None:
        client = self._session.client
        if self._claim:
            self._stake(self._claim)
        self._published, self._probing = {}, False
        self.online, self.problem = True, None
        self.connections += 1
        log.info("connected to the broker at %s:%d", *self._settings.address)
        self._changed()
        subscribed: frozenset[str] = frozenset()
        behind = True
        while not self._stopping.is_set():
            if behind and not client.want_write():
                behind, filters = False, self._filters
                if added := filters - subscribed:
                    client.subscribe([(topic, 0) for topic in sorted(added)])
                if removed := subscribed - filters:
                    client.unsubscribe(sorted(removed))
                subscribed = filters
                self._publish_retained()
                self._probe()
            wait = self._session.date_messages(time.monotonic()) if self._claim else 1.0
            if self._wills or self._executors:
                self._keep_wills(self._wills)
            if not (self.urgent or behind):
                self._session.gather(alarm)
            if self._session.poll(wait, alarm):
                alarm.recv(4096)
                behind = True
            if self._claim:
                self._claim.check()
        for parcel, _ in self._waiting.copy():
            if parcel.lasting and parcel.due(time.monotonic()):
                self._session.publish(parcel.topic, parcel.payload)
        self._publish_retained()
        if self._claim:
            self._session.publish(self._claim.status_topic, OFFLINE, retain=True)

    def _keep_wills(self, wills: frozenset[Will]) -> None:
        """A connection has one will, so each gets a connection of its own."""
        for will in self._executors.keys() - wills:
            self._executors.pop(will).close(goodbye=False)
        for will in wills:
            if will not in self._executors:
                self._executors[will] = Connection(self._settings, _client_id(), lambda _: None)
                self._executors[will].open(will)
        if (now := time.monotonic()) >= self._tend_at:
            self._tend_at = now + 1.0
            for executor in self._executors.values():
                executor.poll(0)

    def _publish_retained(self) -> None:
        published = self._published
        status = {self._claim.status_topic: ONLINE} if self._claim else {}
        for topic, payload in {**self._retained, **status}.items():
            if published.get(topic) != payload:
                self._session.publish(topic, payload, retain=True)
                published[topic] = payload

    def _probe(self) -> None:
        # A broker that hangs or is cut off still takes bytes, and acts on them when it returns.
        if self._waiting and not self._probing:
            self._probing = True
            self._session.after_round_trip(partial(self._publish_events, len(self._waiting)))

    def _publish_events(self, count: int) -> None:
        if not self.online:  # the answer came while closing
            return
        followed = []
        for _ in range(count):
            parcel, is_followed = self._waiting.popleft()
            if parcel.due(time.monotonic()):
                parcel.fate = Fate.SENT
                self._session.publish(parcel.topic, parcel.payload)
            else:
                self._drop(parcel)
            followed += [parcel] * is_followed
        if followed:
            self._session.after_round_trip(partial(self._taken, followed))
        self._probing = False
        self._probe()

    def _taken(self, parcels: list[Parcel]) -> None:
        for parcel in parcels:
            if parcel.fate is Fate.SENT:
                parcel.fate = Fate.TAKEN
        self._changed()

    def _on_message(self, message: Message) -> None:
        claim = self._claim
        if claim and message.topic == claim.topic:
            if message.payload == YIELDED:
                self.republish()
            elif not message.retained and claim.must_object(message.payload, self.online):
                self._session.publish(claim.topic, claim.announcement(self.online))
            elif claim.outranked and self.online:
                self._session.publish(claim.topic, YIELDED)
        elif claim and message.topic == claim.status_topic:
            # The will of an earlier run can come long after that run has gone.
            if message.payload != ONLINE.encode():
                self._published.pop(message.topic, None)
                self._wake()
        else:
            self._receive(message)
