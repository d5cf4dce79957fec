"""Depth images from libfreenect, by ctypes. The colour stream is never started."""

import ctypes
import os
from collections.abc import Generator
from ctypes import POINTER, byref, c_int8, c_int16, c_int32, c_uint16, c_uint32, c_void_p
from functools import partial

import numpy as np

from appliance.cameras.kinect_settings import KinectSettings
from appliance.cameras.kinect_usb import UsbKinect, libusb_index, list_kinects
from appliance.cameras.worker import Shot
from appliance.cameras.worker_feed import Feed
from appliance.core.errors import ApplianceError
from appliance.vision.colour.weights import ensure_weights

_CAMERA_ONLY = 0x02  # neither motor nor microphones
_RESOLUTION_MEDIUM, _DEPTH_11BIT = 1, 0
_INTERRUPTED = -10  # libusb's code for a signal, after which the stream goes on
_SILENCE_SECONDS = 5.0
_CHECK_PLUGS = "check its USB plug and its 12 V supply"
_DepthCallback = ctypes.CFUNCTYPE(None, c_void_p, POINTER(c_uint16 * 640 * 480), c_uint32)


class _FrameMode(ctypes.Structure):
    _fields_ = (
        *((name, c_int32) for name in ("reserved", "resolution", "format", "bytes")),
        *((name, c_int16) for name in ("width", "height")),
        *((name, c_int8) for name in ("data_bits", "padding_bits", "rate", "is_valid")),
    )


def shots(settings: KinectSettings) -> Generator[Shot | str]:
    sensor = Sensor(settings)
    try:
        weights = yield from ensure_weights()
        # Only now, so that waiting for an absent Kinect takes little memory.
        from appliance.vision.depth.tracker import DepthTracker

        tracker = DepthTracker(weights)
    except BaseException:
        sensor.close()
        raise
    silence = f"the Kinect sends no images; give it a USB controller of its own, and {_CHECK_PLUGS}"
    feed = Feed(_SILENCE_SECONDS, silence)
    yield from feed.shots(partial(sensor.stream, feed), tracker)


class Sensor:
    """An open Kinect."""

    def __init__(self, settings: KinectSettings) -> None:
        try:
            self._freenect = ctypes.CDLL("libfreenect.so.0.5")
        except OSError:
            raise ApplianceError(
                "libfreenect is not installed; run: sudo apt install libfreenect0.5"
            ) from None
        self._freenect.freenect_find_depth_mode.restype = _FrameMode
        self._context, self._device = c_void_p(), c_void_p()
        plugged = list_kinects()
        if self._freenect.freenect_init(byref(self._context), None) < 0:
            raise ApplianceError("no Kinect can be reached; give this process access to USB")
        self._freenect.freenect_select_subdevices(self._context, _CAMERA_ONLY)
        # libfreenect opens by position in a list, which a plug going in or out would shift.
        if not self._open(settings, plugged) or list_kinects() != plugged:
            self.close()
            raise ApplianceError(why_not_opened(settings, plugged))

    def stream(self, feed: Feed) -> None:
        """Offers raw images, halved in size, until the feed closes. Then closes the sensor."""
        freenect = self._freenect
        callback = _DepthCallback(
            lambda _, raw, __: feed.offer(lambda: np.asarray(raw.contents)[::2, ::2].copy())
        )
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
        raise ApplianceError(f"the Kinect was lost; {_CHECK_PLUGS}")

    def close(self) -> None:
        self._freenect.freenect_shutdown(self._context)  # which stops and closes the device

    def _open(self, settings: KinectSettings, plugged: list[UsbKinect]) -> bool:
        freenect, handles = self._freenect, (self._context, byref(self._device))
        if settings.serial:
            serial = settings.serial.encode()
            return not freenect.freenect_open_device_by_camera_serial(*handles, serial)
        if settings.usb_port:
            index = next((libusb_index(k) for k in plugged if k.port == settings.usb_port), None)
        else:
            index = 0 if freenect.freenect_num_devices(self._context) == 1 else None
        return index is not None and not freenect.freenect_open_device(*handles, index)


def why_not_opened(settings: KinectSettings, plugged: list[UsbKinect]) -> str:
    wanted = [
        kinect
        for kinect in plugged
        if settings.serial in (None, kinect.serial) and settings.usb_port in (None, kinect.port)
    ]
    choices = ", ".join(kinect.setting for kinect in plugged)
    if not plugged:
        return f"no Kinect is plugged in; {_CHECK_PLUGS}"
    if not wanted:
        return f"that Kinect is not plugged in; {_CHECK_PLUGS}, or choose one of: {choices}"
    if len(wanted) > 1:
        return f"several Kinects are plugged in; choose one of: {choices}"
    if not os.access(wanted[0].node, os.R_OK | os.W_OK):
        return f"no permission for {wanted[0].node}; install the udev rules, and join plugdev"
    return "the Kinect is busy; stop the other program that uses it, or plug it in again"
