"""Whatever arrives from the broker is used or dropped; nothing raises."""

import itertools
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.daemon.loop import Daemon
from appliance.mqtt.claim import Claim
from appliance.mqtt.connection import Message
from appliance.mqtt.overview import COLUMNS, Overview
from appliance.recordings.file import encode
from tests.support.room import CEILING, MQTT_CAMERA, acting
from tests.support.waiting import free_port

PUNCH = acting("punch").frames("front")
WORDS = ["t", "bodies", "joints", "state", "id", "components", "platform", "people", "devices"]
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(WORDS), inner),
    max_leaves=8,
)


@st.composite
def damaged(draw, whole):
    start = draw(st.integers(0, len(whole)))
    return whole[:start] + draw(st.binary(max_size=4)) + whole[start + draw(st.integers(0, 9)) :]


PAYLOADS = (
    st.binary()
    | st.text().map(str.encode)
    | JSON.map(lambda value: json.dumps(value).encode())
    | damaged(encode(PUNCH[0]))
    | damaged(b'{"state": "ON", "brightness": 100}')
    | damaged(b"100%")
)
TOPICS = [
    *(f"appliance/office/{end}" for end in ("camera/front/frame", "pause/set", "board/x/status")),
    *(f"appliance/office/device/{name}/set" for name in ("ceiling", "", "\x1b")),
    *("hall/ceiling", "homeassistant/status", "homeassistant/device/appliance_office/config"),
]
METRES = st.sampled_from([0, 1e-30, -100, 100]) | st.floats(-100, 100)
POINT = st.tuples(METRES, METRES, METRES)
BODY = st.fixed_dictionaries(
    {
        "id": st.sampled_from([0, 1, -1, 2**70]),
        "joints": st.lists(POINT, min_size=1, max_size=4).map(lambda few: (few * 20)[:20]),
        "state": st.sampled_from([[0] * 20, [1] * 20, [2] * 20, [0, 2] * 10]),
    }
)


class Room:
    """A daemon on a clock of our own, whose broker is away: messages are handed straight in."""

    def __init__(self, daemon, clock):
        self.daemon, self.clock = daemon, clock

    def hear(self, topic, payload, retained=False):
        self.daemon._link._receive(Message(topic, payload, retained))
        self.daemon.step(0)

    def see(self, bodies):
        self.clock[0] += 1 / 30
        frame = json.dumps({"t": self.clock[0], "bodies": bodies})
        self.hear("appliance/office/camera/front/frame", frame.encode())

    def recognises_a_punch(self):
        before = {entry.id for entry in self.daemon.history.entries()}
        punch = (json.loads(encode(frame))["bodies"] for frame in PUNCH)
        for bodies in itertools.chain([[]] * 120, punch):
            self.see(bodies)
        new = (entry for entry in self.daemon.history.entries() if entry.id not in before)
        return "punch" in [entry.event.gesture for entry in new]


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    config, clock = tmp_path_factory.mktemp("fuzz") / "config.toml", [0.0]
    config.write_text(
        f'name = "office"\nstate_dir = "."\n[mqtt]\nhost = "127.0.0.1"\nport = {free_port()}\n'
        f'{MQTT_CAMERA}{CEILING}state_topic = "hall/ceiling"\ndim = "{{level}}"'
    )
    with Daemon(config, lambda: clock[0]) as daemon:
        yield Room(daemon, clock)


def test_any_payload_on_any_topic(room):
    @settings(max_examples=300)
    @given(st.sampled_from(TOPICS), PAYLOADS, st.booleans())
    def send(topic, payload, retained):
        room.hear(topic, payload, retained)
        json.dumps(room.daemon.status(), allow_nan=False)

    send()
    assert room.recognises_a_punch()


@pytest.mark.filterwarnings("error")
def test_any_skeletons_that_the_format_admits(room):
    @given(st.lists(st.lists(BODY, max_size=4), min_size=1, max_size=4), st.integers(1, 10))
    def send(frames, times):
        for bodies in frames * times:
            room.see(bodies)

    send()
    assert room.recognises_a_punch()


@given(st.sampled_from(["status", "health", "gesture"]), PAYLOADS)
def test_the_monitor_shows_any_payload_as_plain_text(leaf, payload):
    overview = Overview()
    overview.hear(Message("appliance/\x1b[2J/status", b"online", False))
    overview.hear(Message(f"appliance/\x1b[2J/{leaf}", payload, False))
    for cells, figures in overview.rows():
        assert len(cells) == len(COLUMNS)
        assert ("".join(cells) + json.dumps(figures, allow_nan=False)).isprintable()


@given(PAYLOADS)
def test_only_a_claim_takes_the_name(payload):
    claim = Claim("office", "us")
    assert not claim.must_object(payload, serving=True)
    claim.check()
