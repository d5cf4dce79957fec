import json
import signal
import socket
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.devices.remote.parcel import Fate, Parcel
from appliance.mqtt.client import MqttClient
from appliance.mqtt.connection import Connection
from appliance.mqtt.discovery import Discovery
from appliance.mqtt.sensors import OutsideSensors
from appliance.mqtt.settings import MqttSettings
from appliance.rules.settings import RoomSettings, ZoneSettings
from tests.support.waiting import wait_for

POLYGON = [[0, 0], [1, 0], [0, 1]]


def test_a_parcel_is_taken_only_if_the_broker_answers_and_a_stop_waits_for_it(broker):
    heard = broker.listen()
    client = MqttClient(MqttSettings(host="127.0.0.1", port=broker.port), print)
    with client:
        wait_for(lambda: client.online)
        broker.process.send_signal(signal.SIGSTOP)
        move = Parcel("blinds", "CLOSE", time.monotonic() + 0.2)
        stop = Parcel("blinds", "STOP", time.monotonic() + 60, lasting=True)
        assert client.post(move) and client.post(stop)
        time.sleep(0.3)
        assert (move.fate, stop.fate) == (Fate.WAITING, Fate.WAITING)
        broker.process.send_signal(signal.SIGCONT)
        wait_for(lambda: stop.fate is Fate.TAKEN)
        assert move.fate is Fate.DROPPED
        client.post(Parcel("blinds", "LAST", time.monotonic() + 60, lasting=True))
    heard.expect("blinds", "LAST")
    assert heard.texts("blinds") == ["STOP", "LAST"]


def packet(topic, payload, retained):
    body, size = len(topic).to_bytes(2) + topic + payload, bytearray()
    left = len(body)
    while left or not size:
        left, low = divmod(left, 128)
        size.append(low + 128 * bool(left))
    return bytes([0x30 + retained]) + size + body


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 120, 125, 126, 700, 9000, 17_000]), st.booleans()), max_size=6
    ),
    st.lists(st.sampled_from([1, 3, 130, 705, 30_000]), min_size=1, max_size=4).filter(
        lambda it: max(it) > 3
    ),
)
def test_messages_arrive_whole_and_in_order_however_the_stream_is_cut(sizes, cuts):
    lookalike = packet(b"t", b"x" * 200, False)
    sent = [("t", (lookalike * 99)[:size], retained) for size, retained in sizes]
    stream = b"\xd0\x00".join(packet(b"t", payload, retained) for _, payload, retained in sent[:2])
    stream += b"".join(packet(b"t", payload, retained) for _, payload, retained in sent[2:])
    heard = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        ours = Connection(
            MqttSettings(), "id", lambda m: heard.append((m.topic, m.payload, m.retained))
        )
        ours.client.connect(*server.getsockname())
        with server.accept()[0] as link:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            link.sendall(b"\x20\x02\x00\x00")
            while stream:
                cuts = [*cuts[1:], cuts[0]]
                link.sendall(stream[: cuts[0]])
                stream = stream[cuts[0] :]
                ours.poll(0)
            wait_for(lambda: ours.poll(0) or len(heard) >= len(sent))
        ours.close(goodbye=False)
    assert heard == sent


@pytest.mark.parametrize(
    ("key", "payload", "occupied"),
    [
        *[
            (None, text, True)
            for text in ("ON", "true", "1", "2", "Detected", '{"presence": true}')
        ],
        *[(None, text, False) for text in ("off", "0", "clear", '{"state": "OFF"}')],
        (None, '{"battery": 90, "occupancy": false, "state": "ON"}', False),
        ("Sensor.Motion", '{"sensor": {"motion": true}}', True),
        (None, '{"battery": 90}', None),
        (None, "perhaps", None),
        ("motion", '{"motion": "?"}', None),
    ],
)
def test_the_common_shapes_of_a_sensor_s_report(key, payload, occupied):
    sensors = OutsideSensors()
    zone = ZoneSettings(polygon=POLYGON, occupancy_topic="pir", occupancy_key=key)
    sensors.configure({"desk": zone})
    assert dict(sensors.hear("pir", payload.encode())).get("desk") == occupied
    assert ("desk" in sensors.problems) == (occupied is None)
    assert list(sensors.forget()) == [("desk", False)]


def test_each_device_is_announced_as_what_it_is_unless_its_preset_has_done_that():
    devices = {
        "plug": {"type": "switch", "topic": "a", "at": [0, 1, 2]},
        "blinds": {"type": "cover", "topic": "b"},
        "volume": {"type": "number", "topic": "c"},
        "slides": {"type": "button", "topic": "d", "payloads": {"next": "n", "back": "b"}},
        "led": {"type": "mqtt_status", "topic": "e"},
        "there": {"type": "mqtt", "preset": "tasmota", "id": "f"},
        "wanted": {"type": "mqtt", "preset": "shelly", "id": "g", "home_assistant": True},
        "unwanted": {"type": "mqtt", "topic": "h", "home_assistant": False},
    }
    zones = {"desk": {"polygon": POLYGON}, "corridor": {"polygon": POLYGON, "ignore": True}}
    found = []
    for settings in RoomSettings(), RoomSettings(devices=devices, zones=zones):
        discovery = Discovery("office", "homeassistant")
        discovery.describe(settings, [], ["wave"])
        found.append(json.loads(discovery.payload())["components"])
    assert found[1].keys() - found[0].keys() == {
        *(
            "switch_plug",
            "cover_blinds",
            "number_volume",
            "button_slides_next",
            "button_slides_back",
        ),
        *("light_wanted", "occupancy_desk", "people_desk", "trigger_point"),
    }
    assert [it["gesture"]["event_types"] for it in found] == [["wave"], ["wave", "point"]]
