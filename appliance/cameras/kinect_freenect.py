"""Depth images from libfreenect, by ctypes. The colour stream is never started."""

import ctypes
from collections.abc import Generator
from ctypes import POINTER, byref, c_char_p, c_int8, c_int16, c_int32, c_uint16, c_uint32, c_void_p
from functools import partial

import numpy as np

from appliance.cameras.kinect_settings import KinectSettings
from appliance.cameras.sight import Image, Sight
from appliance.cameras.usb import KINECTS_A_BUS, MORE_BUSES, UsbKinect, libusb_index, list_kinects
from appliance.cameras.worker import Shot
from appliance.cameras.worker_feed import Feed
from appliance.core.errors import ApplianceError

WIDTH, HEIGHT = 640, 480
HALF_WIDTH = WIDTH // 2

_CAMERA_ONLY = 0x02  # neither motor nor microphones
_RESOLUTION_MEDIUM, _DEPTH_11BIT = 1, 0
_INTERRUPTED = -10  # libusb's code for a signal, after which the stream goes on
_SILENCE_SECONDS = 5.0
_CHECK_PLUGS = "check its USB plug and its 12 V supply"
_DepthCallback = ctypes.CFUNCTYPE(None, c_void_p, POINTER(c_uint16 * WIDTH * HEIGHT), c_uint32)
_LogCallback = ctypes.CFUNCTYPE(None, c_void_p, c_int32, c_char_p)

_FARTHEST_MM = 12_000
_INVERSE_MM = (3.3309495161 - 0.0030711016 * np.arange(2048)) / 1000
_MILLIMETRES = np.where(_INVERSE_MM > 1 / _FARTHEST_MM, np.rint(1 / _INVERSE_MM), 0).astype("u2")


class _FrameMode(ctypes.Structure):
    _fields_ = (
        *((name, c_int32) for name in ("reserved", "resolution", "format", "bytes")),
        *((name, c_int16) for name in ("width", "height")),
        *((name, c_int8) for name in ("data_bits", "padding_bits", "rate", "is_valid")),
    )


def halved_millimetres(raw: Image) -> Image:
    """From an 11-bit image. Every second pixel is all that the tracker needs."""
    return _MILLIMETRES.take(raw[::2, ::2], mode="clip")


def shots(settings: KinectSettings) -> Generator[Shot | str]:
    sensor = Sensor(settings)
    try:
        # Only now, so that waiting for an absent Kinect takes little memory.
        from appliance.vision.depth import KINECT, DepthTracker

        tracker = DepthTracker(KINECT.resized(HALF_WIDTH))
    except BaseException:
        sensor.close()
        raise
    feed = Feed(_SILENCE_SECONDS, "the Kinect sends no images")
    try:
        yield from feed.shots(partial(sensor.stream, feed), tracker, Sight())
    except ApplianceError as error:
        raise ApplianceError(f"{error}; {sensor.remedy()}{sensor.last_message}") from None


class Sensor:
    """An open Kinect."""

    def __init__(self, settings: KinectSettings) -> None:
        try:
            self._freenect = ctypes.CDLL("libfreenect.so.0.5")
        except OSError:
            raise ApplianceError(
                "libfreenect is not installed; run: sudo apt install libfreenect0.5 (from Debian "
                "13 and Ubuntu 24.04 on: libfreenect0.5t64)"
            ) from None
        self._freenect.freenect_find_depth_mode.restype = _FrameMode
        self._context, self._device = c_void_p(), c_void_p()
        self.last_message = ""  # the driver's, worded to follow a remedy
        self._log = _LogCallback(self._keep)
        self._streamed = False
        # Looked up once: opening a later model takes its serial number off the bus for a while.
        plugged = list_kinects()
        wanted = _wanted(settings, plugged)
        self._kinect = wanted[0] if len(wanted) == 1 else None
        if self._freenect.freenect_init(byref(self._context), None) < 0:
            raise ApplianceError("no Kinect can be reached; give this process access to USB")
        self._freenect.freenect_set_log_callback(self._context, self._log)
        self._freenect.freenect_select_subdevices(self._context, _CAMERA_ONLY)
        # libfreenect opens by position in a list, which a plug going in or out would shift.
        if not self._open(settings, plugged) or _nodes(list_kinects()) != _nodes(plugged):
            self.close()
            raise ApplianceError(why_not_opened(settings, plugged) + self.last_message)

    def stream(self, feed: Feed) -> None:
        """Offers images until the feed closes. Then closes the sensor."""

        def offer(_device: int, raw: "ctypes._Pointer[ctypes.Array[c_uint16]]", _: int) -> None:
            self._streamed = True
            feed.offer(lambda: halved_millimetres(np.asarray(raw.contents)))

        freenect, callback = self._freenect, _DepthCallback(offer)
        patience = (ctypes.c_long * 2)(0, 200_000)  # a struct timeval
        try:
            freenect.freenect_set_depth_callback(self._device, callback)
            mode = freenect.freenect_find_depth_mode(_RESOLUTION_MEDIUM, _DEPTH_11BIT)
            status = freenect.freenect_set_depth_mode(self._device, mode)
            status = status or freenect.freenect_start_depth(self._device)
            while status in (0, _INTERRUPTED) and not feed.closed:
                status = freenect.freenect_process_events_timeout(self._context, patience)
        finally:
            self.close()
        raise ApplianceError("the Kinect was lost")

    def remedy(self) -> str:
        """For a stream that did not start, or has ended."""
        if (kinect := self._kinect) is None:
            return _CHECK_PLUGS
        sharing = sum(other.bus == kinect.bus for other in list_kinects())
        if sharing > KINECTS_A_BUS and not self._streamed:
            return f"{sharing} Kinects are on USB bus {kinect.bus}, which carries two: {MORE_BUSES}"
        return f"{kinect.weakness}, or else {_CHECK_PLUGS}" if kinect.weakness else _CHECK_PLUGS

    def close(self) -> None:
        self._log = _LogCallback(lambda *_: None)  # what closing a lost Kinect says is no cause
        self._freenect.freenect_set_log_callback(self._context, self._log)
        self._freenect.freenect_shutdown(self._context)  # which stops and closes the device

    def _keep(self, _context: int, _level: int, message: bytes) -> None:
        self.last_message = f" (libfreenect: {message.decode(errors='replace').strip()})"

    def _open(self, settings: KinectSettings, plugged: list[UsbKinect]) -> bool:
        """Never by serial number: libfreenect then miscounts if any camera is unreadable."""
        freenect, index = self._freenect, None
        if self._kinect:
            index = libusb_index(self._kinect, plugged)
        elif (
            not (plugged or settings.usb_port) and freenect.freenect_num_devices(self._context) > 0
        ):
            index = 0  # fakenect's, which sysfs does not list
        return index is not None and not freenect.freenect_open_device(
            self._context, byref(self._device), index
        )


def why_not_opened(settings: KinectSettings, plugged: list[UsbKinect]) -> str:
    wanted = _wanted(settings, plugged)
    choices = ", ".join(kinect.setting for kinect in plugged)
    if not plugged:
        return f"no Kinect is plugged in; {_CHECK_PLUGS}"
    if not wanted:
        return f"that Kinect is not plugged in; {_CHECK_PLUGS}, or choose one of: {choices}"
    if len(wanted) > 1:
        return f"several Kinects are plugged in; choose one of: {choices}"
    return wanted[0].lock() or (
        "the Kinect is busy; stop the other program that uses it, or plug it in again"
    )


def _wanted(settings: KinectSettings, plugged: list[UsbKinect]) -> list[UsbKinect]:
    return [
        kinect
        for kinect in plugged
        if settings.serial in (None, kinect.serial) and settings.usb_port in (None, kinect.port)
    ]


def _nodes(kinects: list[UsbKinect]) -> list[object]:
    return [kinect.node for kinect in kinects]
