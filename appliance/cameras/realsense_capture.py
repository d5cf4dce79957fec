"""Depth images from a RealSense or a recording of one, through the makers' pyrealsense2."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyrealsense2 as rs

from appliance.cameras.sight import Image, Sight
from appliance.cameras.usb import list_realsenses
from appliance.cameras.worker import Shot
from appliance.cameras.worker_feed import Feed, Images
from appliance.core.errors import ApplianceError
from appliance.vision.depth import DepthTracker, Lens

_BEST_WIDTH, _BEST_RATE = 848, 30  # the makers' advice for the D435 and D455
_WAIT_MILLISECONDS = 200
_SILENCE_SECONDS = 5.0
_CHECK_PLUG = "check its cable, and use a USB 3 socket"


def shots(
    serial: str | None = None, file: Path | None = None, loop: bool = False
) -> Generator[Shot | str]:
    feed = Feed(_SILENCE_SECONDS, f"the RealSense sends no images; {_CHECK_PLUG}")
    if file:
        stream = open_recording(file)
        read = partial(feed.play, lambda: open_recording(file).images(), loop)
    else:
        with _explained("the RealSense cannot be opened", _CHECK_PLUG):
            stream = DepthStream(_choose(plugged(), serial))
        read = partial(stream.watch, feed)
    yield from feed.shots(read, DepthTracker(stream.lens), Sight())


def plugged() -> dict[str, Any]:
    """The library's devices, by serial number."""
    devices, found = rs.context().query_devices(), {}
    for index in range(len(devices)):
        with suppress(RuntimeError):  # one that is locked or being updated must not hide the rest
            device = devices[index]
            found[device.get_info(rs.camera_info.serial_number)] = device
    return found


def open_recording(path: Path) -> "DepthStream":
    with _explained(
        f"{path} is no RealSense recording of depth", "record with the depth stream on"
    ):
        playback = rs.context().load_device(str(path))
        playback.set_real_time(False)  # so that it waits for us, and skips nothing
        return DepthStream(playback)


class DepthStream:
    """A device's depth sensor. Its colour camera is never started."""

    def __init__(self, device: Any) -> None:
        self._device = device
        self._sensor = device.first_depth_sensor()
        profiles = [
            profile.as_video_stream_profile()
            for profile in self._sensor.profiles
            if (profile.stream_type(), profile.format()) == (rs.stream.depth, rs.format.z16)
        ]
        if not profiles:
            raise RuntimeError("it has no depth stream")
        self._profile = min(
            profiles, key=lambda it: (abs(it.fps() - _BEST_RATE), abs(it.width() - _BEST_WIDTH))
        )
        optics = self._profile.get_intrinsics()
        self.lens = Lens(optics.width, optics.height, optics.fx)
        self._millimetres_a_unit = round(1000 * self._sensor.get_depth_scale(), 6)

    def watch(self, feed: Feed) -> None:
        """Offers a live camera's images until the feed closes."""
        remedy = f"stop any other program that uses it, {_CHECK_PLUG}"
        with _explained("the RealSense does not stream", remedy), self._started() as frames:
            while not feed.closed:
                came, frame = frames.try_wait_for_frames(_WAIT_MILLISECONDS)
                if came:
                    feed.offer(partial(self._millimetres, frame))

    def images(self) -> Images:
        """All of a recording's."""
        first = None
        with _explained("the recording is damaged", "copy it again"), self._started() as frames:
            while True:
                came, frame = frames.try_wait_for_frames(_WAIT_MILLISECONDS)
                if came:
                    first = frame.timestamp if first is None else first
                    yield (frame.timestamp - first) / 1000, self._millimetres(frame)
                elif self._device.current_status() == rs.playback_status.stopped:
                    return

    @contextmanager
    def _started(self) -> Iterator[Any]:
        frames = rs.syncer()  # a frame_queue is fed through Python, and deadlocks in playback
        self._sensor.open(self._profile)
        self._sensor.start(frames)
        try:
            yield frames
        finally:
            with suppress(RuntimeError):  # it has been unplugged, or has played to its end
                self._sensor.stop()
                self._sensor.close()

    def _millimetres(self, frames: Any) -> Image:
        units = np.asarray(frames.get_depth_frame().get_data())
        if self._millimetres_a_unit == 1:
            return units.copy()
        millimetres: Image = np.rint(units * np.float32(self._millimetres_a_unit))
        return millimetres.clip(max=np.iinfo(np.uint16).max).astype(np.uint16)


def _choose(devices: dict[str, Any], serial: str | None) -> Any:
    # TOML drops the leading zeros of a serial number that is written without quotes.
    wanted = [it for it in devices if serial is None or it.lstrip("0") == serial.lstrip("0")]
    if len(wanted) == 1:
        return devices[wanted[0]]
    choices = ", ".join(f'serial = "{serial}"' for serial in devices)
    if wanted:
        raise ApplianceError(f"several RealSenses are plugged in; choose one of: {choices}")
    if lock := next(filter(None, (device.lock() for device in list_realsenses())), None):
        raise ApplianceError(lock)
    if devices:
        raise ApplianceError(f"that RealSense is not plugged in; choose one of: {choices}")
    raise ApplianceError(f"no RealSense is plugged in; {_CHECK_PLUG}")


@contextmanager
def _explained(cause: str, remedy: str) -> Iterator[None]:
    """The library raises RuntimeError for everything."""
    try:
        yield
    except RuntimeError as error:
        raise ApplianceError(f"{cause} ({' '.join(str(error).split()):.200}); {remedy}") from None
