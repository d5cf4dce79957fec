"""The checks of `appliance doctor`. Each failure comes with its remedy."""

import json
import os
import shutil
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from appliance.cameras.kinect_usb import UsbKinect, list_kinects
from appliance.cameras.rig import SILENT, Rig
from appliance.cameras.settings import CameraSettings
from appliance.config.file import Config, load, load_without_model
from appliance.core.errors import ApplianceError
from appliance.daemon.state import StateFolder
from appliance.devices.arduino.ports import PortFinder, check_firmware, open_port
from appliance.devices.arduino.protocol import VERSION
from appliance.mqtt.connection import Connection, Message, check_login
from appliance.mqtt.topics import Topics

CAMERA_START_S = 20.0  # a camera's worker has a pose network to load
LOW_DISK = 50_000_000


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    text: str


def examine(path: Path) -> Iterator[Finding]:
    yield from check_kinects(list_kinects())  # first: their serial numbers help to mend a config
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
    if _daemon_runs(config.state_folder):
        yield from _ask_daemon(config)
    else:
        yield Finding("note", "daemon", "not running; `sudo systemctl start gesture-appliance`")
        yield from (_check_board(name, board.port) for name, board in config.boards.items())
        yield from _check_cameras(config.cameras)


def check_kinects(kinects: Sequence[UsbKinect]) -> Iterator[Finding]:
    for kinect in kinects:
        subject = f"Kinect on USB {kinect.port}"
        if os.access(kinect.node, os.R_OK | os.W_OK):
            yield Finding("ok", subject, kinect.setting)
        else:
            remedy = "install the udev rules (scripts/install does) and join the group plugdev"
            yield Finding(
                "FAIL", subject, f"{kinect.setting}: no access to {kinect.node}; {remedy}"
            )
    for controller in sorted({kinect.controller for kinect in kinects}):
        ports = [kinect.port for kinect in kinects if kinect.controller == controller]
        if len(ports) > 1:
            yield Finding(
                "note",
                f"Kinects on USB {', '.join(ports)}",
                f"they share the controller {controller}, and may starve each other; if their "
                "rates are low, try other sockets, or add a USB card or a second computer",
            )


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


def _check_cameras(cameras: Mapping[str, CameraSettings]) -> Iterator[Finding]:
    if not cameras:
        yield Finding("FAIL", "cameras", "there is none; add a [cameras.NAME] table")
    local = {name: camera for name, camera in cameras.items() if camera.source != "mqtt"}
    for name in sorted(cameras.keys() - local):
        yield Finding("note", f"camera {name}", "it sends through the broker; start the daemon")
    rig = Rig(threading.Event())
    rig.configure(local)()
    try:
        deadline = time.monotonic() + CAMERA_START_S
        while True:
            time.sleep(0.5)
            rig.take()
            status = rig.status()
            answered = (s["rate"] or s["problem"] not in (None, SILENT) for s in status.values())
            if time.monotonic() > deadline or all(answered):
                break
    finally:
        rig.stop()
    yield from _reported("camera", status)


def _daemon_runs(folder: Path) -> bool:
    if not os.access(folder, os.R_OK):
        return False
    state = StateFolder(folder)
    try:
        state.start()
    except ApplianceError:
        return True
    state.stop()
    return False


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
