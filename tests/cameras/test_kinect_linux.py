"""The Linux source, on Debian's fakenect and on a made-up sysfs."""

import ctypes
import os
import re
import struct
import subprocess
import sys

import pytest

from appliance.cameras.kinect import KinectCamera, KinectSettings
from appliance.cameras.kinect_freenect import _FrameMode, why_not_opened
from appliance.cameras.kinect_usb import list_kinects
from tests.support.command import run_daemon
from tests.support.depth_room import fakenect_environment, write_dump
from tests.support.mosquitto import Mosquitto
from tests.support.waiting import wait_for


def kinect(**keys):
    return KinectSettings(source="kinect", **keys)


def test_a_real_person_s_swipe_in_depth_images_reaches_mqtt(tmp_path, clip, office, weights):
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


def test_a_kinect_that_is_lost_says_so_and_comes_back(tmp_path, office, weights, monkeypatch):
    dump = write_dump(tmp_path, [office.raw()], repeats=10)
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
def plugged(tmp_path):
    """A model 1414, a 1473 whose serial is its microphones', one with no serial, and a mouse."""
    links = tmp_path / "devices"
    links.mkdir()
    devices = [
        ("14.0", 1, "1-2/1-2.3", "02ae", "A00366A10000000A"),
        ("14.0", 1, "1-2/1-2.1", "02ad", "B44887C00000000B"),
        ("14.0", 1, "1-4/1-4.2", "02ae", "0000000000000000"),
        ("14.0", 1, "1-4/1-4.1", "02ad", "A70773V00000000C"),
        ("1a.0", 3, "3-1/3-1.2", "02bf", "0000000000000000"),
        ("1a.0", 3, "3-2", "0040", "MOUSE"),
    ]
    for address, (controller, bus, path, product, serial) in enumerate(devices, 200):
        hub = tmp_path / f"0000:00:{controller}" / f"usb{bus}"
        (hub / path).mkdir(parents=True)
        values = {"idVendor": "045e", "idProduct": product, "serial": serial}
        for name, value in (values | {"busnum": bus, "devnum": address}).items():
            (hub / path / name).write_text(f"{value}\n")
        for target in (hub, hub / path):
            if not (links / target.name).exists():
                (links / target.name).symlink_to(target)
    return list_kinects(links)


def test_kinects_are_listed_with_their_serials_and_controllers(plugged):
    assert [(k.setting, k.controller, str(k.node)) for k in plugged] == [
        ('serial = "A00366A10000000A"', "0000:00:14.0", "/dev/bus/usb/001/200"),
        ('serial = "A70773V00000000C"', "0000:00:14.0", "/dev/bus/usb/001/202"),
        ('usb_port = "3-1.2"', "0000:00:1a.0", "/dev/bus/usb/003/204"),
    ]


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
    values |= {"idVendor": "045e", "idProduct": f"{product:04x}"}
    lines = [f"P: /devices/pci0000:00/{path}", f"N: {node}={raw.hex().upper()}"]
    lines += [f"E: DEVNAME=/dev/{node}", "E: DEVTYPE=usb_device", "E: SUBSYSTEM=usb"]
    lines += [f"A: {key}={value}\\n" for key, value in values.items()]
    return "\n".join([*lines, f"H: descriptors={raw.hex().upper()}\n\n"])


def test_the_real_library_opens_the_kinect_in_the_port_named(tmp_path):
    """On an emulated bus, where a camera can be opened and then answers nothing."""
    cameras = [("usb1/1-1", 5, 0x02AE), ("usb1/1-2", 9, 0x02BF), ("usb3/3-1", 4, 0x02BF)]
    hubs = [("usb1", 1, 0x02C2), ("usb3", 1, 0x02C2)]
    (tmp_path / "bus").write_text("".join(described(*device) for device in cameras + hubs))
    program = """
from contextlib import suppress
from appliance.cameras.kinect_freenect import ApplianceError, KinectSettings, Sensor
for port in ("1-2", "3-1", "2-7", None, "1-1"):
    with suppress(ApplianceError):
        Sensor(KinectSettings(source="kinect", usb_port=port))"""
    command = ["umockdev-run", "--device", tmp_path / "bus", "--", sys.executable, "-c", program]
    log = subprocess.run(
        command, env=os.environ | {"LIBUSB_DEBUG": "4"}, capture_output=True, text=True, check=True
    ).stderr
    assert re.findall(r"\[libusb_open\] open (\S+)", log) == ["1.9", "3.4", "1.5"]
