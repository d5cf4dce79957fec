from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from appliance.config.errors import ConfigError
from appliance.config.file import SAMPLE, load, parse
from appliance.core.skeleton import Frame
from appliance.recordings.file import Recording, write_recording

MINIMAL = """
name = "office"
state_dir = "state"

[mqtt]
host = "localhost"
port = 1883

[cameras.front]
source = "kinect"

[boards.desk]
port = "/dev/serial/by-id/usb-Arduino_Uno-if00"

[devices.lamp]
type = "light"
board = "desk"
pin = 5

[devices.drawer]
type = "servo"
board = "desk"
pin = 9
closed = 10
open = 120

[devices.ceiling]
type = "mqtt"
topic = "zigbee2mqtt/ceiling/set"
on = '{"state": "ON"}'
off = '{"state": "OFF"}'

[[rules]]
when = "punch"
do = { lamp = "toggle" }

[[rules]]
when = "swipe_right"
armed_by = "wave"
do = { drawer = "open" }
"""
PATH = Path("/nowhere/config.toml")


def mistakes(text, path=PATH):
    with pytest.raises(ConfigError) as refusal:
        parse(text, path)
    return [line.strip() for line in str(refusal.value).splitlines()[1:]]


def test_the_sample_has_three_cameras_and_everyday_gestures_drive_nothing():
    config = load(SAMPLE).config
    assert len(config.cameras) == 3
    assert set(config.devices) == {"lamp", "drawer"}
    assert not {"bend", "jog"} & {word for r in config.rules for word in (r.when, r.armed_by)}
    assert all(rule.armed_by for rule in config.rules if "drawer" in rule.do)


def test_as_windows_saves_it_it_reads_the_same(tmp_path):
    path = tmp_path / "config.toml"
    path.write_text(MINIMAL, encoding="utf-8-sig", newline="\r\n")
    assert load(path).config == parse(MINIMAL, path).config
    assert load(path).config.state_folder == tmp_path / "state"
    path.write_text(MINIMAL, encoding="utf-16")
    with pytest.raises(ConfigError, match="save it as UTF-8"):
        load(path)


def test_the_state_folder_is_systemds_or_else_the_rooms_own(monkeypatch):
    config = parse('name = "lab"', PATH).config
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", "/state")
    assert config.state_folder == Path("/state/gesture-appliance/lab")
    monkeypatch.setenv("STATE_DIRECTORY", "/var/lib/x")
    assert config.state_folder == Path("/var/lib/x")


CASES = [
    ('host = "', 'hots = "', 'mqtt.hots: unknown key; did you mean "host"?'),
    ("closed =", "Closed =", 'devices.drawer.Closed: unknown key; did you mean "closed"?'),
    (
        '"punch"',
        '"punsh"',
        'rules[1].when: the model has no gesture "punsh"; did you mean "punch"?',
    ),
    ("{ drawer", "{ draw", 'rules[2].do.draw: there is no device "draw"; did you mean "drawer"?'),
    ("pin = 5", "pin = 4\ndimmable = true", "devices.lamp.pin: pin 4 cannot dim"),
    ('"kinect"', '"Kinekt"', 'cameras.front.source: there is no source "Kinekt"; did you mean'),
    ('"office"', '"office/#"', "name: 'office/#' is not a name; use 1 to 64 letters"),
    ("= 1883", "= 0", "mqtt.port: 0 is out of range; write 1 or more"),
    ('state_dir = "state"', 'model = "m"', "model: cannot read /nowhere/m"),
]
MORE_CASES = [
    ("pin = 9", "pin = 5", 'devices.drawer.pin: pin 5 is already used by "lamp"'),
    ("cameras.front", 'cameras."a/+"', "cameras.'a/+': 'a/+' is not a name"),
    ('source = "kinect"', "", "cameras.front.source: it is missing; add source = one of: kinect"),
    ("[cameras.front]", "[cameras]", "cameras.source: it is not a table; write [cameras.NAME]"),
    ("[mqtt]", "[MQTT]", 'MQTT: unknown key; did you mean "mqtt"?'),
    ("open = 120", 'open = "wide"', "devices.drawer.open: 'wide' does not fit; write a whole"),
    ("open = 120", "", "devices.drawer.open: it is missing"),
    ('armed_by = "wave"', "sensitivity = 1", "rules[2].sensitivity: it does not belong here"),
    ("port = 1883", 'password = "hunter2"', "mqtt: a password does not belong in this file"),
    ('"localhost"', '"mqtt://a:hunter2@b"', "mqtt: host is a bare name"),
    ("zigbee2mqtt/ceiling", "appliance/office/device/ceiling", "devices.ceiling.topic: it would"),
    (
        '"kinect"',
        '"kinect"\n[cameras.b]\nsource = "kinect"\nserial = "A"',
        "cameras.front.serial: ",
    ),
    ('state_dir = "state"', "version = 2", "version: format 2 is unknown; upgrade"),
    ('{ lamp = "toggle" }', '"toggle"', "rules[1].do: it is not a table; write do = {"),
]


@pytest.mark.parametrize(("old", "new", "message"), CASES + MORE_CASES)
def test_a_mistake_is_named_with_its_key_and_remedy(old, new, message):
    found = mistakes(MINIMAL.replace(old, new))
    assert found[0].startswith(message)
    assert len(found) == 1 or new == "[MQTT]"
    assert "hunter2" not in str(found)


def test_all_mistakes_are_listed_at_once():
    text, cases = MINIMAL, CASES[:-1]
    for old, new, _ in cases:
        text = text.replace(old, new)
    found = mistakes(text)
    assert len(found) == len(cases)
    assert all(any(line.startswith(message) for line in found) for *_, message in cases)


def test_a_replay_must_say_which_of_several_cameras_it_plays(tmp_path):
    frames = [Frame(0, "left", ()), Frame(0, "right", ())]
    write_recording(tmp_path / "a.jsonl", Recording("", frames, []))
    text = 'name = "a"\n[cameras.front]\nsource = "replay"\nfile = "a.jsonl"\n'
    assert "choose from: left, right" in mistakes(text, tmp_path / "c.toml")[0]
    assert parse(text + 'camera = "left"', tmp_path / "c.toml")


VALUES = ["1", "-1e400", "nan", "true", '""', '"\\u0000"', "[]", "[1]", "[{}]", "{}", "{a = 1}"]
VALUES += ["2027-01-01", '"~nobody/x"', f'"{"x" * 5000}"', "[" * 2000, "9" * 5000]
KEYS = ["model", "mqtt", "web", "cameras", "boards", "devices", "rules", "type", "source", "file"]
LINES = MINIMAL.splitlines()


@given(st.data())
def test_no_edit_gives_anything_but_a_config_or_a_message(data):
    lines = LINES[: data.draw(st.sampled_from([3, len(LINES)]))]
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(lines) - 1))
        key = data.draw(st.sampled_from([lines[at].split("=")[0]] * 10 + KEYS))
        lines[at] = f"{key} = {data.draw(st.sampled_from(VALUES))}"
    try:
        assert parse("\n".join(lines), PATH).config.name
    except ConfigError as error:
        assert "; " in str(error)
