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
from appliance.cameras.sight import Image, Sight
from appliance.cameras.worker import Shot
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import JOINT_COUNT, Body, Plane

# The two calling conventions differ only on 32-bit Windows. Elsewhere, tests load a stand-in.
if sys.platform == "win32":
    _Library, _Function = ctypes.WinDLL, ctypes.WINFUNCTYPE
else:
    _Library, _Function = ctypes.CDLL, ctypes.CFUNCTYPE

# Slots in INuiSensor's table.
_RELEASE, _INITIALIZE, _SHUTDOWN = 2, 3, 4
_OPEN_STREAM, _NEXT_IMAGE, _RELEASE_IMAGE = 6, 9, 10
_TRACK, _NEXT_FRAME, _CONNECTION_ID, _STATUS = 16, 19, 23, 26
_LOCK, _UNLOCK = 5, 7  # in INuiFrameTexture's
_USES_DEPTH_AND_SKELETON, _SEATED = 0x1 | 0x8, 0x4
# Depth with the player's index, at 320x240, with "too far" told from "unknown"; two buffers.
_DEPTH_STREAM = (0, 1, 0x40000, 2)
_DEPTH_SHAPE, _PLAYER_BITS, _UNKNOWN_DEPTH = (240, 320), 3, 0x1FFF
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
        "names": ["milliseconds", "number", "floor", "skeletons"],
        "formats": ["<i8", "<u4", ("<f4", 4), (_SKELETON, 6)],
        "offsets": [0, 8, 16, 48],
    }
)


class _ImageFrame(ctypes.Structure):
    _fields_ = (
        ("milliseconds", ctypes.c_int64),
        ("number_type_and_size", c_int * 3),
        ("texture", c_void_p),
        ("flags_and_view", c_int * 4),
    )


class _LockedRect(ctypes.Structure):
    _fields_ = (("pitch", c_int), ("size", c_int), ("bits", ctypes.POINTER(ctypes.c_uint16)))


def shots(settings: KinectSettings, library: str = "Kinect10.dll") -> Generator[Shot | str]:
    with ExitStack() as cleanup:
        sensor = _choose(_sensors(library, cleanup), settings)
        _check(sensor.call(_STATUS))
        _check(sensor.call(_INITIALIZE, c_uint32(_USES_DEPTH_AND_SKELETON)))
        cleanup.callback(sensor.call, _SHUTDOWN, returns=None)
        _check(sensor.call(_TRACK, c_void_p(), c_uint32(_SEATED if settings.seated else 0)))
        stream = c_void_p()
        handle = ctypes.pointer(stream)
        _check(sensor.call(_OPEN_STREAM, *map(c_uint32, _DEPTH_STREAM), c_void_p(), handle))
        yield from _frames(sensor, stream)


class _Interface:
    """A COM object: an INuiSensor or an INuiFrameTexture."""

    def __init__(self, pointer: c_void_p) -> None:
        self._pointer = pointer
        self._table = ctypes.cast(pointer, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]

    def call(self, slot: int, *arguments: Any, returns: Any = c_uint32) -> Any:
        prototype = _Function(returns, c_void_p, *map(type, arguments))
        return prototype(self._table[slot])(self._pointer, *arguments)


def _sensors(library: str, cleanup: ExitStack) -> dict[str, _Interface]:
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
        sensor = _Interface(pointer)
        cleanup.callback(sensor.call, _RELEASE)
        sensors[(sensor.call(_CONNECTION_ID, returns=c_wchar_p) or "").upper()] = sensor
    return sensors


def _choose(sensors: dict[str, _Interface], settings: KinectSettings) -> _Interface:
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


def _frames(sensor: _Interface, depth_stream: c_void_p) -> Generator[Shot | str]:
    frame, depth, sight = np.zeros((), _FRAME), np.zeros(_DEPTH_SHAPE, np.uint16), Sight()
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
        skipped = 0 if number is None else max(int(frame["number"]) - number - 1, 0)
        number, heard = int(frame["number"]), time.monotonic()
        _read_depth(sensor, depth_stream, depth)
        shot = Shot(int(frame["milliseconds"]) / 1000, bodies, _floor(frame["floor"]), skipped)
        yield sight.doubt(heard, depth, bool(bodies)) or shot
    raise ApplianceError("the Kinect sends no frames; give it a USB controller of its own")


def _read_depth(sensor: _Interface, stream: c_void_p, millimetres: Image) -> None:
    """If there is a new image. Skeletons alone do not tell a covered Kinect from an empty room."""
    image, locked = ctypes.pointer(_ImageFrame()), ctypes.pointer(_LockedRect())
    if (result := sensor.call(_NEXT_IMAGE, stream, c_uint32(0), image)) in (_FALSE, _NO_FRAME):
        return
    _check(result)
    texture = _Interface(c_void_p(image[0].texture))
    _check(texture.call(_LOCK, c_uint32(0), locked, c_void_p(), c_uint32(0)))
    if locked[0].pitch:
        millimetres[:] = np.ctypeslib.as_array(locked[0].bits, _DEPTH_SHAPE) >> _PLAYER_BITS
        millimetres[millimetres == _UNKNOWN_DEPTH] = 0
    texture.call(_UNLOCK, c_uint32(0))
    sensor.call(_RELEASE_IMAGE, stream, image)


def _floor(plane: Image) -> Plane | None:
    """The SDK's is all zeros until it has found the floor."""
    a, b, c, d = plane.tolist()
    return (a, b, c, d) if b > 0 and np.isfinite(plane).all() else None


def _check(result: int) -> None:
    """Only S_OK will do: some of the SDK's success codes mean that nothing happened."""
    if result != _OK:
        unknown = f"failed with code 0x{result:08X}; plug it in again"
        raise ApplianceError(f"the Kinect {_PROBLEMS.get(result, unknown)}")
