"""The Linux source, on Debian's fakenect and on a made-up sysfs."""

import ctypes
import itertools
import os
import re
import struct
import subprocess
import sys
import time
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest

from appliance.cameras import kinect_freenect
from appliance.cameras.kinect import KinectCamera, KinectSettings
from appliance.cameras.kinect_freenect import Sensor, _FrameMode, halved_millimetres, why_not_opened
from appliance.cameras.usb import first_webcam, list_kinects, list_realsenses
from appliance.core.errors import ApplianceError
from tests.support.command import Command, run_daemon, write_config
from tests.support.depth_room import fakenect_environment, write_dump
from tests.support.mosquitto import Mosquitto
from tests.support.waiting import wait_for


def kinect(**keys):
    return KinectSettings(source="kinect", **keys)


def test_a_real_person_s_swipe_in_depth_images_reaches_mqtt(tmp_path, clip, office):
    """The plumbing only: the shipped model was trained on this person's SDK skeletons."""
    images = clip("a1_s2_t1")
    scenes = [()] * 15 + [(image,) for image in [images[0]] * 45 + [*images] + [images[-1]] * 30]
    dump = write_dump(tmp_path / "dump", (office.raw(*layers) for layers in scenes), repeats=12)
    with Mosquitto(tmp_path) as broker:
        heard = broker.listen()
        tables = broker.table + '[cameras.front]\nsource = "kinect"\nserial = "A00366A10000000A"'
        with run_daemon(tmp_path, tables, env=fakenect_environment(dump)):

            def gestures():
                return [message["gesture"] for message in heard.objects("appliance/office/gesture")]

            # A swipe to the left, and not its mirror image.
            wait_for(lambda: "swipe_left" in gestures(), explain=gestures)
            assert "swipe_right" not in gestures()


def test_a_kinect_that_is_lost_says_so_and_comes_back(tmp_path, office, monkeypatch):
    dump = write_dump(tmp_path, [office.raw() for _ in range(10)], repeats=12)
    for name, value in fakenect_environment(dump).items():
        monkeypatch.setenv(name, value)
    camera, frames = KinectCamera("front", kinect()), []
    camera.start(frames.append)
    try:
        wait_for(lambda: "the Kinect was lost" in (camera.status().problem or ""))
        before = len(frames)
        wait_for(lambda: len(frames) > before > 0)
    finally:
        camera.stop()
    assert camera.status().restarts >= 1
    assert {(frame.camera, frame.bodies) for frame in frames} == {("front", ())}


def test_a_blind_kinect_behind_a_bridge_makes_the_room_unknown(tmp_path, office, broker):
    seeing, blind = [office.raw() for _ in range(10)], np.full((240, 320), 2047)
    dump = write_dump(tmp_path / "dump", seeing * 12 + [blind] * 40, repeats=12)
    heard = broker.listen("appliance/office/health")

    def latest():
        return [{"people": "unheard"}, *heard.objects("appliance/office/health")][-1]

    def blind_since_seeing():
        states = heard.objects("appliance/office/health")
        states = list(itertools.dropwhile(lambda it: it["people"] != 0, states))
        return next((it for it in states if "almost no depth" in str(it["problems"])), None)

    beside = write_config(tmp_path / "bridge", broker.table + '[cameras.front]\nsource = "kinect"')
    with (
        run_daemon(tmp_path, broker.table + '[cameras.front]\nsource = "mqtt"'),
        Command("bridge", "--config", beside, env=fakenect_environment(dump)),
    ):
        health = wait_for(blind_since_seeing, explain=latest)
    assert (health["people"], health["cameras"]["front"]["online"]) == (None, False)
    assert health["errors"] == 0


def test_raw_depth_becomes_millimetres_with_zero_for_no_reading():
    raw = np.array([[759, 0, 976, 0, 1080, 0, 2047, 0, 60000]], np.uint16)
    assert halved_millimetres(raw).tolist() == [[1000, 2998, 0, 0, 0]]


def test_the_real_library_takes_our_frame_mode():
    freenect = ctypes.CDLL("libfreenect.so.0.5")
    freenect.freenect_find_depth_mode.restype = _FrameMode
    mode = freenect.freenect_find_depth_mode(1, 0)
    assert (mode.width, mode.height, mode.data_bits, mode.rate, mode.is_valid) == (
        640,
        480,
        11,
        30,
        1,
    )


@pytest.fixture
def sysfs(tmp_path):
    """A model 1414, a 1473 whose serial is its microphones', one with no serial, and others."""
    links = tmp_path / "devices"
    links.mkdir()
    devices = [
        ("14.0", 1, "1-2/1-2.3", "02ae", "A00366A10000000A"),
        ("14.0", 1, "1-2/1-2.1", "02ad", "B44887C00000000B"),
        ("14.0", 1, "1-4/1-4.2", "02ae", "0000000000000000"),
        ("14.0", 1, "1-4/1-4.1", "02ad", "A70773V00000000C"),
        ("1a.0", 3, "3-1/3-1.2", "02bf", "0000000000000000"),
        ("1a.0", 3, "3-2", "0040", "WEBCAM"),
        ("1a.0", 4, "4-1", "0b07", "RealSense(TM) Depth Camera 435"),
    ]
    for address, (controller, bus, path, product, serial) in enumerate(devices, 200):
        hub = tmp_path / f"0000:00:{controller}" / f"usb{bus}"
        (hub / path).mkdir(parents=True)
        values = {"idVendor": "045e", "idProduct": product, "serial": serial, "product": serial}
        values["bcdDevice"] = "010b" if serial.startswith("A003") else "0205"
        for name, value in (values | {"busnum": bus, "devnum": address}).items():
            (hub / path / name).write_text(f"{value}\n")
        for target in (hub, hub / path):
            if not (links / target.name).exists():
                (links / target.name).symlink_to(target)
    return links


@pytest.fixture
def plugged(sysfs):
    return list_kinects(sysfs)


def test_depth_cameras_are_listed_with_their_serials_and_models(sysfs, plugged):
    assert [(k.setting, k.model, str(k.node)) for k in plugged] == [
        ('serial = "A00366A10000000A"', 1414, "/dev/bus/usb/001/200"),
        ('serial = "A70773V00000000C"', 1473, "/dev/bus/usb/001/202"),
        ('usb_port = "3-1.2"', 1517, "/dev/bus/usb/003/204"),
    ]
    assert [device.port for device in list_realsenses(sysfs)] == ["4-1"]


def test_a_depth_camera_s_video_file_is_not_the_first_webcam(sysfs, tmp_path):
    def add(number, port, index=0):
        node = tmp_path / "video4linux" / f"video{number}"
        node.mkdir(parents=True)
        (node / "index").write_text(f"{index}\n")
        (node / "device").symlink_to(sysfs / port / f"{port}:1.0")
        return first_webcam(node.parent)

    assert [add(0, "1-2.3"), add(1, "4-1"), add(2, "3-2", index=1)] == [None] * 3
    assert [add(10, "3-2"), add(9, "3-2")] == ["/dev/video10", "/dev/video9"]


@pytest.fixture
def driver(plugged, monkeypatch):
    """A stand-in for libfreenect, whose Kinects open and then send nothing."""
    driver = Mock()
    for name in "init", "open_device", "set_depth_mode", "start_depth":
        getattr(driver, f"freenect_{name}").return_value = 0
    driver.freenect_process_events_timeout.return_value = -1
    monkeypatch.setattr(kinect_freenect, "ctypes", Mock(wraps=ctypes, c_long=ctypes.c_long))
    kinect_freenect.ctypes.CDLL = lambda _: driver
    monkeypatch.setattr(kinect_freenect, "list_kinects", lambda: list(plugged))
    monkeypatch.setattr(kinect_freenect, "libusb_index", lambda it, among: among.index(it))
    return driver


def test_a_later_model_stays_open_when_opening_takes_its_serial_away(driver, plugged):
    def reset_audio(_context, _device, index):
        plugged[index] = replace(plugged[index], serial=None)
        return 0

    driver.freenect_open_device.side_effect = reset_audio
    Sensor(kinect(serial="A70773V00000000C"))
    assert plugged[1].serial is None
    driver.freenect_shutdown.assert_not_called()


def test_a_kinect_is_closed_if_the_list_shifted_while_it_was_opened(driver, plugged):
    driver.freenect_open_device.side_effect = lambda *_: plugged.pop(0) and 0
    with pytest.raises(ApplianceError):
        Sensor(kinect(usb_port="3-1.2"))
    driver.freenect_shutdown.assert_called_once()


def test_a_later_model_that_drops_out_is_named_with_the_driver_s_last_words(driver):
    def drop_out(*_):
        driver.freenect_set_log_callback.call_args.args[1](None, 1, b"USB camera marked dead\n")
        return -1

    driver.freenect_process_events_timeout.side_effect = drop_out
    with pytest.raises(ApplianceError, match=r"1517 can drop out.*: USB camera marked dead\)"):
        next(kinect_freenect.shots(kinect(usb_port="3-1.2")))


def test_a_silent_third_kinect_on_one_bus_is_told_what_to_buy(driver, plugged, monkeypatch):
    plugged[2] = replace(plugged[2], bus=1)
    monkeypatch.setattr(kinect_freenect, "_SILENCE_SECONDS", 0.05)
    driver.freenect_process_events_timeout.side_effect = lambda *_: time.sleep(0.01) or 0
    with pytest.raises(ApplianceError, match=r"no images; 3 Kinects are on USB bus 1.*USB card"):
        next(kinect_freenect.shots(kinect(serial="A00366A10000000A")))


def test_each_failure_to_open_names_its_cause(plugged):
    assert "12 V" in why_not_opened(kinect(), [])
    assert why_not_opened(kinect(), plugged).startswith("several Kinects")
    assert 'usb_port = "3-1.2"' in why_not_opened(kinect(serial="X"), plugged)
    assert "001/202; install the udev" in why_not_opened(
        kinect(serial=" a70773v00000000c"), plugged
    )
    assert "003/204" in why_not_opened(kinect(usb_port="3-1.2"), plugged)


def described(path, address, product):
    """A USB device, as umockdev reads one: its descriptors have one empty interface."""
    bus = int(path[3])
    raw = struct.pack("<BBH4BHHH4B", 18, 1, 0x200, 0, 0, 0, 64, 0x045E, product, 267, 0, 0, 0, 1)
    raw += bytes([9, 2, 18, 0, 1, 1, 0, 0xC0, 8, 9, 4, 0, 0, 0, 255, 255, 255, 0])
    node = f"bus/usb/{bus:03}/{address:03}"
    values = {"busnum": bus, "devnum": address, "speed": 480, "bConfigurationValue": 1}
    values |= {"idVendor": "045e", "idProduct": f"{product:04x}", "serial": f"A{address}"}
    lines = [f"P: /devices/pci0000:00/{path}", f"N: {node}={raw.hex().upper()}"]
    lines += [f"E: DEVNAME=/dev/{node}", "E: DEVTYPE=usb_device", "E: SUBSYSTEM=usb"]
    lines += [f"A: {key}={value}\\n" for key, value in values.items()]
    return "\n".join([*lines, f"H: descriptors={raw.hex().upper()}\n\n"])


def test_the_real_library_opens_the_kinect_whose_port_or_serial_is_named(tmp_path):
    """On an emulated bus, where a camera can be opened and then answers nothing."""
    cameras = [("usb1/1-1", 5, 0x02AE), ("usb1/1-2", 9, 0x02BF), ("usb3/3-1", 4, 0x02BF)]
    hubs = [("usb1", 1, 0x02C2), ("usb3", 1, 0x02C2)]
    (tmp_path / "bus").write_text("".join(described(*device) for device in cameras + hubs))
    program = """
from contextlib import suppress
from appliance.cameras.kinect_freenect import ApplianceError, KinectSettings, Sensor
for port in ("1-2", "3-1", "2-7", None, "1-1"):
    with suppress(ApplianceError):
        Sensor(KinectSettings(source="kinect", usb_port=port))
try:
    Sensor(KinectSettings(source="kinect", serial="A4"))
except ApplianceError as error:
    print(error)"""
    command = ["umockdev-run", "--device", tmp_path / "bus", "--", sys.executable, "-c", program]
    run = subprocess.run(
        command, env=os.environ | {"LIBUSB_DEBUG": "4"}, capture_output=True, text=True, check=True
    )
    assert re.findall(r"\[libusb_open\] open (\S+)", run.stderr) == ["1.9", "3.4", "1.5", "3.4"]
    assert "(libfreenect: " in run.stdout
