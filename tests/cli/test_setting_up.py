"""The unit, the install script's config, `appliance flash` and `appliance doctor`."""

import itertools
import re
import ssl
import stat
import subprocess
import sys
import tomllib

import pytest
import tomlkit
from click.testing import CliRunner

from appliance.cameras.usb import UsbDevice, UsbKinect
from appliance.cli import cli
from appliance.config import file as config
from appliance.core.resources import BUNDLED
from appliance.daemon.doctor import check_kinects, check_realsenses, examine
from appliance.daemon.install import first_config, set_broker
from appliance.devices.arduino.firmware import HARDWARE
from appliance.devices.arduino.ports import open_port
from tests.support.command import Command
from tests.support.mosquitto import Mosquitto
from tests.support.simavr import Arduino
from tests.support.waiting import wait_for

UNIT = BUNDLED / "systemd" / "gesture-appliance.service"
BOOTLOADER = HARDWARE / "arduino/avr/bootloaders/atmega/ATmegaBOOT_168_atmega328.hex"


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def kinect(number, bus=901, model=1414):
    return UsbKinect(f"1-{number}", bus, number, f"A{number}" if number else None, model)


def test_the_unit_is_sound(tmp_path):
    copy = tmp_path / UNIT.name
    copy.write_text(re.sub(r"ExecStart=\S+", "ExecStart=/bin/true", UNIT.read_text()))
    verified = run("systemd-analyze", "verify", "--recursive-errors=no", copy)
    assert verified.returncode == 0, verified.stderr


def test_the_unit_s_exposure_is_low():
    report = run("systemd-analyze", "security", "--offline=true", UNIT).stdout
    assert float(re.search(r"Overall exposure level.*: ([\d.]+)", report)[1]) <= 2.5


@pytest.mark.parametrize("count", range(5))
def test_the_first_config_has_the_kinects_that_are_plugged_in(count):
    text = tomlkit.dumps(first_config([kinect(number) for number in range(count)]))
    loaded = config.parse(text, config.SAMPLE).config
    chosen = [camera.serial or camera.usb_port for camera in loaded.cameras.values()]
    assert chosen == (["1-0", "A1", "A2", "A3"][:count] if count > 1 else [None])
    assert "# things that move ask for a raised hand" in text


@pytest.mark.parametrize(("count", "sources"), [(0, ["realsense"]), (1, ["kinect", "realsense"])])
def test_the_first_config_has_a_realsense_that_is_plugged_in(count, sources):
    text = tomlkit.dumps(first_config([kinect(1)] * count, realsense=True))
    loaded = config.parse(text, config.SAMPLE).config
    assert [camera.source for camera in loaded.cameras.values()] == sources


@pytest.mark.parametrize("acl", ["installed.acl", "mosquitto.acl"])
def test_home_assistant_can_neither_read_nor_send_skeletons(tmp_path, acl):
    users = dict.fromkeys(["office", "homeassistant"], "word")
    with Mosquitto(tmp_path, f"acl_file {UNIT.parent / acl}", users=users) as broker:
        room, home = (broker.listen(username=name, password="word") for name in users)
        for sender, reader, topic in (room, home, "zone/desk/state"), (home, room, "pause/set"):
            sender.publish("appliance/office/camera/front/frame", f"for {id(reader)}")
            sender.publish(f"appliance/office/{topic}", "after it")
            reader.expect(f"appliance/office/{topic}", "after it")
            assert f"for {id(reader)}" not in reader.texts("appliance/office/camera/front/frame")


def test_the_installed_acl_leaves_devices_and_added_logins_their_topics(tmp_path):
    users = dict.fromkeys(["lab", "homeassistant", "zigbee"], "word")
    with Mosquitto(tmp_path, f"acl_file {UNIT.parent}/installed.acl", users=users) as broker:
        logins = [broker.listen(username=name, password="word") for name in users]
        for sender, reader in itertools.permutations(logins, 2):
            sender.publish("zigbee2mqtt/ceiling/set", str(id(sender)))
            reader.expect("zigbee2mqtt/ceiling/set", str(id(sender)))
        logins[2].publish("appliance/lab/camera/door/frame", "a bridge's")
        logins[0].expect("appliance/lab/camera/door/frame", "a bridge's")


@pytest.mark.parametrize(
    ("offered", "installed", "asked"),
    [("", "", "libfreenect0.5"), ("t64", "", "libfreenect0.5t64"), ("t64", "t64", None)],
)
def test_libfreenect_is_asked_for_by_this_debian_s_name(offered, installed, asked):
    stand_ins = f"""
        id() {{ echo 0; }}; apt-get() {{ :; }}; env() {{ echo "asked for ${{*: -1}}"; }}
        apt-cache() {{ [ "$2" != libfreenect0.5{offered} ] || echo "$2"; }}
        dpkg-query() {{ [[ "$*" = *0.5{installed or "none"}* ]] && echo install ok installed; }}"""
    script = f"source {BUNDLED}/scripts/_setup.sh\n{stand_ins}\nneed_packages libfreenect0.5"
    said = run("bash", "-euo", "pipefail", "-c", script).stderr
    assert re.findall(r"asked for (\S+)", said) == ([asked] if asked else [])


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("hub", {"host": "hub"}),
        ("hub:8884", {"host": "hub", "port": 8884}),
        ("fd00::1", {"host": "fd00::1"}),
        ("[fd00::1]:1884", {"host": "fd00::1", "port": 1884}),
    ],
)
def test_naming_a_broker_drops_the_old_login(address, expected):
    document = tomlkit.parse('[mqtt]\nhost = "old"\nport = 1\nusername = "old"\n')
    set_broker(document, address, {"username": None})
    assert document["mqtt"] == expected


def test_installing_again_keeps_everything_and_can_open_the_page(tmp_path):
    path = tmp_path / "config.toml"

    def install(*options):
        return run(sys.executable, "-m", "appliance.daemon.install", path, *options)

    assert install("--name", "lab").returncode == 0
    path.write_text(mine := path.read_text() + "# mine\n")
    assert "port" in install("--broker", "hub:99999").stderr
    assert path.read_text() == mine
    assert install("--open-page").returncode == 0
    files = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert install("--open-page").returncode == 0
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == files
    assert path.read_text().startswith(mine)
    web = tomllib.loads(path.read_text())["web"]
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / web["certificate"], tmp_path / web["key"])
    assert {
        stat.S_IMODE((tmp_path / web[key]).stat().st_mode) for key in ("key", "token_file")
    } == {0o600}


def test_flash_loads_a_blank_board_through_its_bootloader(tmp_path):
    with Arduino(tmp_path, image=BOOTLOADER, bootloader=BOOTLOADER) as blank:
        flashed = CliRunner().invoke(cli, ["flash", "--port", str(blank.port)])
    assert "the board answers" in flashed.output, flashed.output


def write_config(folder, *tables):
    path = folder / "config.toml"
    camera = '[cameras.front]\nsource = "simulated"\n[web]\nenabled = false'
    path.write_text("\n".join(['name = "lab"\nstate_dir = "state"', *tables, camera]))
    return path


def doctor(path):
    result = CliRunner().invoke(cli, ["doctor", "--config", str(path)])
    return result.exit_code, result.output


def test_doctor_passes_a_sound_set_up_with_the_daemon_stopped_or_running(arduino, tmp_path):
    with Mosquitto(tmp_path) as broker:
        path = write_config(tmp_path, broker.table, f'[boards.desk]\nport = "{arduino.port}"')
        status, said = doctor(path)
        assert status == 0, said
        assert "ok    board desk: firmware version 1" in said
        assert "ok    camera front" in said
        assert not (tmp_path / "state").exists()
        with subprocess.Popen([sys.executable, "-m", "appliance", "run", "-c", path]) as daemon:
            try:
                wait_for((tmp_path / "state").exists)
                wait_for(lambda: "ok    board desk: online" in doctor(path)[1])
            finally:
                daemon.terminate()


def test_doctor_gives_a_remedy_for_each_failure(virtual, tmp_path):
    (tmp_path / "password").write_text("wrong")
    (tmp_path / "state").touch()
    with Mosquitto(tmp_path, users={"lab": "right"}) as broker, open_port(str(virtual.port)):
        path = write_config(
            tmp_path,
            broker.table + 'username = "lab"\npassword_file = "password"',
            f'[boards.gone]\nport = "{tmp_path}/none"\n[boards.busy]\nport = "{virtual.port}"',
            '[devices.lamp]\ntype = "light"\nboard = "gone"\npin = 5',
            '[[rules]]\nwhen = "pnuch"\ndo = { lamp = "on" }',
        )
        status, said = doctor(path)
    assert status == 1
    for remedy in '"punch"?', "state_dir", "username and password", "plug the board", "stop that":
        assert remedy in said
    assert "wrong" not in said


def test_doctor_names_each_kinect_s_model_and_lock_and_an_overfull_bus():
    two = [kinect(1), kinect(2, model=1473), kinect(3, bus=902)]
    locked, _, weak, _ = check_kinects(two)
    assert (locked.verdict, weak.verdict) == ("FAIL", "note")
    assert 'serial = "A1": no permission' in locked.text
    assert "1473" in weak.subject
    assert "audio firmware" in weak.text
    *_, full = check_kinects([*two, kinect(4)])
    assert (full.verdict, full.subject) == ("FAIL", "USB bus 901")
    assert "no frames; move one to a USB controller of its own (a PCIe" in full.text


def test_doctor_sees_a_realsense_that_is_locked():
    assert "udev rules" in next(check_realsenses([UsbDevice("2-1", 902, 3)])).text


def test_a_daemon_that_starts_while_doctor_is_at_work_runs_and_gets_the_board(virtual, tmp_path):
    (tmp_path / "state").mkdir()
    (draft := tmp_path / "state" / ".devices.json.1.part").touch()
    path = write_config(tmp_path, f'[boards.desk]\nport = "{virtual.port}"')
    findings = examine(path)
    next(finding for finding in findings if finding.subject == "board desk")
    assert draft.exists()
    with open_port(str(virtual.port)) as held, Command("run", "-c", path) as daemon:
        daemon.expect("is running")
        assert [finding.text for finding in findings] == [
            "left to the daemon, which has just started"
        ]
        held.close()
        daemon.expect("board desk is online")
