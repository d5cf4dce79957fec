"""The checks of `appliance doctor`. Each failure comes with its remedy."""

import json
import os
import shutil
import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from appliance.cameras.rig import SILENT, Rig
from appliance.cameras.usb import (
    KINECTS_A_BUS,
    MORE_BUSES,
    UsbDevice,
    UsbKinect,
    list_kinects,
    list_realsenses,
)
from appliance.cameras.worker import not_installed
from appliance.config.file import INSTALLED, Config, load, load_without_model
from appliance.core.errors import ApplianceError
from appliance.daemon.state import in_use
from appliance.devices.arduino.ports import PortFinder, check_firmware, open_port
from appliance.devices.arduino.protocol import VERSION
from appliance.mqtt.connection import Connection, Message, check_login
from appliance.mqtt.topics import Topics

CAMERA_START_S = 20.0  # and longer for a camera that is still starting
SLOW_START_S = 5.0
LOW_DISK = 50_000_000


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    text: str


def examine(path: Path) -> Iterator[Finding]:
    yield from check_kinects(list_kinects())  # first: their serial numbers help to mend a config
    yield from check_realsenses(list_realsenses())
    try:
        loaded = load(path)
        config = loaded.config
        yield Finding("ok", "config", str(path))
        yield Finding("ok", "model", f"{len(loaded.model.gestures)} gestures, in {config.model}")
    except ApplianceError as error:
        yield Finding("FAIL", "config", str(error))
        try:
            config = load_without_model(path)
        except ApplianceError:
            return
    yield _check_state_folder(config.state_folder)
    yield _check_broker(config)
    if in_use(config.state_folder):
        yield from _ask_daemon(config)
    else:
        start = "sudo systemctl start gesture-appliance" if path == INSTALLED else "appliance run"
        yield Finding("note", "daemon", f"not running; `{start}` starts it")
        yield from (_check_board(name, board.port) for name, board in config.boards.items())
        yield from _check_cameras(config)


def check_kinects(kinects: Sequence[UsbKinect]) -> Iterator[Finding]:
    for kinect in kinects:
        subject = f"Kinect {kinect.model} on USB bus {kinect.bus}, port {kinect.port}"
        if lock := kinect.lock():
            yield Finding("FAIL", subject, f"{kinect.setting}: {lock}")
        else:
            yield Finding("ok", subject, kinect.setting)
        if kinect.weakness:
            yield Finding("note", subject, kinect.weakness)
    for bus, count in sorted(Counter(kinect.bus for kinect in kinects).items()):
        if count > KINECTS_A_BUS:
            cause = f"it has {count} Kinects and carries two, so a third gets no frames"
            yield Finding("FAIL", f"USB bus {bus}", f"{cause}; {MORE_BUSES}")


def check_realsenses(devices: Sequence[UsbDevice]) -> Iterator[Finding]:
    if not devices:
        return
    for device in devices:
        if lock := device.lock():
            yield Finding("FAIL", f"RealSense on USB port {device.port}", lock)
    try:
        # The serial number in sysfs is not the one by which the library knows a camera.
        from appliance.cameras.realsense_capture import plugged

        yield from (Finding("ok", "RealSense", f'serial = "{serial}"') for serial in plugged())
    except ModuleNotFoundError as error:
        yield Finding("note", "RealSense", not_installed(error))


def _check_state_folder(folder: Path) -> Finding:
    nearest = next(place for place in (folder, *folder.parents) if os.access(place, os.F_OK))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return Finding("FAIL", "state", f"cannot write to {folder}; change its owner, or state_dir")
    if shutil.disk_usage(nearest).free < LOW_DISK:
        return Finding("FAIL", "state", f"the disk of {folder} is nearly full; free some space")
    return Finding("ok", "state", str(folder))


def _check_broker(config: Config) -> Finding:
    if not config.mqtt:
        return Finding("ok", "broker", "none is configured")
    try:
        check_login(config.mqtt)
    except ApplianceError as error:
        return Finding("FAIL", "broker", str(error))
    return Finding("ok", "broker", "logged in at {}:{}".format(*config.mqtt.address))


def _check_board(name: str, pattern: str) -> Finding:
    try:
        with open_port(PortFinder(pattern).find()) as port:
            check_firmware(port)
    except ApplianceError as error:
        return Finding("FAIL", f"board {name}", str(error))
    return Finding("ok", f"board {name}", f"firmware version {VERSION}, at {port.port}")


def _check_cameras(config: Config) -> Iterator[Finding]:
    if not config.cameras:
        yield Finding("FAIL", "cameras", "there is none; add a [cameras.NAME] table")
    local = {name: camera for name, camera in config.cameras.items() if camera.source != "mqtt"}
    for name in sorted(config.cameras.keys() - local):
        yield Finding("note", f"camera {name}", "it sends through the broker; start the daemon")
    rig, started, told = Rig(threading.Event()), time.monotonic(), False
    rig.configure(local)()
    try:
        while True:
            time.sleep(0.5)
            if in_use(config.state_folder):
                yield Finding("note", "cameras", "left to the daemon, which has just started")
                return
            rig.take()
            status, waited = rig.status(), time.monotonic() - started
            answered = (s["rate"] or s["problem"] not in (None, SILENT) for s in status.values())
            if not (starting := rig.starting()) and (waited > CAMERA_START_S or all(answered)):
                break
            if starting and waited > SLOW_START_S and not told:
                told = True
                for name in starting:
                    yield Finding("note", f"camera {name}", status[name]["problem"])
    finally:
        rig.stop()
    yield from _reported("camera", status)


def _ask_daemon(config: Config) -> Iterator[Finding]:
    """It has the cameras and boards open, so its word on them is all that can be had."""
    yield Finding("ok", "daemon", "running")
    try:
        health = json.loads(_retained_health(config))
        findings = [*_reported("board", health["boards"]), *_reported("camera", health["cameras"])]
    except (ValueError, LookupError, TypeError, AttributeError):
        remedy = "see its web page, or stop it and check again"
        findings = [Finding("note", "cameras and boards", f"the daemon has them open; {remedy}")]
    yield from findings


def _retained_health(config: Config) -> bytes:
    messages: list[Message] = []
    if config.mqtt:
        session = Connection(config.mqtt, "", messages.append)
        with suppress(ApplianceError):
            session.open()
            session.client.subscribe(Topics(config.name)("health"))
            deadline = time.monotonic() + 3
            while not messages and time.monotonic() < deadline:
                session.poll(0.1)
        session.close(goodbye=True)
    return messages[0].payload if messages else b""


def _reported(kind: str, parts: Mapping[str, Mapping[str, Any]]) -> Iterator[Finding]:
    for name, part in parts.items():
        if not part["online"]:
            yield Finding("FAIL", f"{kind} {name}", part["problem"] or "starting; check again")
        elif kind == "camera":
            yield Finding("ok", f"{kind} {name}", f"{part['rate']:.0f} frames a second")
        else:
            yield Finding("ok", f"{kind} {name}", f"online, with firmware version {VERSION}")
