"""Skeletons from Microsoft's Kinect SDK 1.8, by ctypes on Kinect10.dll."""

import ctypes
import sys
import time
from collections.abc import Generator
from contextlib import ExitStack
from ctypes import byref, c_int, c_uint32, c_void_p, c_wchar_p
from typing import Any

import numpy as np

from appliance.cameras.kinect_settings import KinectSettings
from appliance.cameras.worker import Shot
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import JOINT_COUNT, Body

# The two calling conventions differ only on 32-bit Windows. Elsewhere, tests load a stand-in.
if sys.platform == "win32":
    _Library, _Function = ctypes.WinDLL, ctypes.WINFUNCTYPE
else:
    _Library, _Function = ctypes.CDLL, ctypes.CFUNCTYPE

# Slots in INuiSensor's table.
_RELEASE, _INITIALIZE, _SHUTDOWN = 2, 3, 4
_TRACK, _NEXT_FRAME, _CONNECTION_ID, _STATUS = 16, 19, 23, 26
_USES_SKELETON, _SEATED = 0x8, 0x4
_HAS_JOINTS = 2
_WAIT_MILLISECONDS = 200
_SILENCE_SECONDS = 5.0

_OK, _FALSE, _NO_FRAME = 0, 1, 0x83010001
_PROBLEMS = {
    0x03010001: "is still starting; wait a moment",
    0x83010006: "is not a genuine one; use a Kinect for Windows, or install the full SDK",
    0x83010007: "lacks USB bandwidth; give it a USB controller of its own",
    0x83010009: "is in use; close the other program that uses it",
    0x83010014: "is not connected; check its USB plug",
    0x83010015: "is not ready; wait a moment, or plug it in again",
    0x830100AA: "cannot track, as the skeleton engine is busy; close other Kinect programs",
    0x8301027F: "has no power; check its 12 V supply",
    0x83010585: "was unplugged; check its USB plug",
}

_SKELETON = np.dtype(
    {
        "names": ["tracking", "id", "joints", "state"],
        "formats": ["<i4", "<u4", ("<f4", (JOINT_COUNT, 4)), ("<i4", JOINT_COUNT)],
        "offsets": [0, 4, 32, 352],
        "itemsize": 436,
    }
)
_FRAME = np.dtype(
    {
        "names": ["milliseconds", "number", "skeletons"],
        "formats": ["<i8", "<u4", (_SKELETON, 6)],
        "offsets": [0, 8, 48],
    }
)


def shots(settings: KinectSettings, library: str = "Kinect10.dll") -> Generator[Shot | str]:
    with ExitStack() as cleanup:
        sensor = _choose(_sensors(library, cleanup), settings)
        _check(sensor.call(_STATUS))
        _check(sensor.call(_INITIALIZE, c_uint32(_USES_SKELETON)))
        cleanup.callback(sensor.call, _SHUTDOWN, returns=None)
        _check(sensor.call(_TRACK, c_void_p(), c_uint32(_SEATED if settings.seated else 0)))
        yield from _frames(sensor)


class _Sensor:
    """An INuiSensor."""

    def __init__(self, pointer: c_void_p) -> None:
        self._pointer = pointer
        self._table = ctypes.cast(pointer, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]

    def call(self, slot: int, *arguments: Any, returns: Any = c_uint32) -> Any:
        prototype = _Function(returns, c_void_p, *map(type, arguments))
        return prototype(self._table[slot])(self._pointer, *arguments)


def _sensors(library: str, cleanup: ExitStack) -> dict[str, _Sensor]:
    """By connection id, which names the USB socket."""
    try:
        sdk = _Library(library)
    except OSError:
        raise ApplianceError(
            f"{library} is missing; install the Kinect for Windows SDK 1.8"
        ) from None
    count, sensors = c_int(), {}
    _check(sdk.NuiGetSensorCount(byref(count)) & 0xFFFFFFFF)
    for index in range(count.value):
        pointer = c_void_p()
        _check(sdk.NuiCreateSensorByIndex(index, byref(pointer)) & 0xFFFFFFFF)
        sensor = _Sensor(pointer)
        cleanup.callback(sensor.call, _RELEASE)
        sensors[(sensor.call(_CONNECTION_ID, returns=c_wchar_p) or "").upper()] = sensor
    return sensors


def _choose(sensors: dict[str, _Sensor], settings: KinectSettings) -> _Sensor:
    if not sensors:
        raise ApplianceError("no Kinect is plugged in; check its USB plug and its 12 V supply")
    if settings.usb_port in sensors:
        return sensors[settings.usb_port]
    if settings.serial:
        cause = "the SDK gives no serial numbers"
    elif settings.usb_port:
        cause = "that Kinect is not plugged in"
    elif len(sensors) > 1:
        cause = "several Kinects are plugged in"
    else:
        return next(iter(sensors.values()))
    choices = ", ".join(f"usb_port = '{port}'" for port in sensors)
    raise ApplianceError(f"{cause}; choose one of: {choices}")


def _frames(sensor: _Sensor) -> Generator[Shot]:
    frame = np.zeros((), _FRAME)
    number, heard = None, time.monotonic()
    while time.monotonic() - heard < _SILENCE_SECONDS:
        result = sensor.call(_NEXT_FRAME, c_uint32(_WAIT_MILLISECONDS), c_void_p(frame.ctypes.data))
        if result in (_FALSE, _NO_FRAME):
            _check(sensor.call(_STATUS))
            continue
        _check(result)
        bodies = tuple(
            Body(int(found["id"]), found["joints"][:, :3].copy(), found["state"].astype(np.uint8))
            for found in frame["skeletons"]
            if found["tracking"] == _HAS_JOINTS and np.isfinite(found["joints"]).all()
        )
        dropped = 0 if number is None else max(int(frame["number"]) - number - 1, 0)
        number, heard = int(frame["number"]), time.monotonic()
        yield Shot(int(frame["milliseconds"]) / 1000, bodies, dropped)
    raise ApplianceError("the Kinect sends no frames; give it a USB controller of its own")


def _check(result: int) -> None:
    """Only S_OK will do: some of the SDK's success codes mean that nothing happened."""
    if result != _OK:
        unknown = f"failed with code 0x{result:08X}; plug it in again"
        raise ApplianceError(f"the Kinect {_PROBLEMS.get(result, unknown)}")
