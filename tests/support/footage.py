"""Pictures written as users bring them: videos, PNG folders and RealSense recordings."""

import time

import cv2
import numpy as np

from appliance.cameras.kinect_freenect import halved_millimetres
from tests.support.depth_room import FOCAL


def millimetres(raw):
    """An image of `Room.raw`, as most depth cameras would give it."""
    return halved_millimetres(raw.repeat(2, axis=0).repeat(2, axis=1))


def write_video(path, pictures, rate=30):
    size = pictures[0].shape[1::-1]
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), rate, size)
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return path


def write_pngs(folder, images):
    folder.mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / f"depth{number}.png"), image)
    return folder


class SoftwareRealSense:
    """The library's own software device, with a depth sensor whose unit is a quarter millimetre."""

    def __init__(self, serial="012345678901"):
        import pyrealsense2 as rs

        self._rs, self._sent = rs, []
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.serial_number, serial)
        self.sensor = self.device.add_sensor("Stereo Module")
        self.sensor.add_read_only_option(rs.option.depth_units, 0.00025)
        optics = rs.intrinsics()
        optics.width, optics.height, optics.ppx, optics.ppy = 320, 240, 160, 120
        optics.fx = optics.fy = FOCAL
        for rate in 6, 90, 30:
            stream = rs.video_stream()
            stream.type, stream.fmt, stream.bpp = rs.stream.depth, rs.format.z16, 2
            stream.width, stream.height, stream.fps, stream.uid = 320, 240, rate, rate
            stream.intrinsics = optics
            self.profile = self.sensor.add_video_stream(stream).as_video_stream_profile()

    def send(self, image):
        frame = self._rs.software_video_frame()
        frame.pixels, frame.bpp, frame.stride = np.ascontiguousarray(4 * image), 2, 640
        frame.frame_number, frame.timestamp = len(self._sent), 5000 + len(self._sent) * 1000 / 30
        frame.domain, frame.depth_units = self._rs.timestamp_domain.hardware_clock, 0.00025
        frame.profile = self.profile
        self._sent.append(frame)
        self.sensor.on_video_frame(frame)

    def record(self, path, images):
        recorder = self._rs.recorder(str(path), self.device)
        self.sensor.open(self.profile)
        self.sensor.start(self._rs.syncer())
        for image in images:
            self.send(image)
            time.sleep(0.01)
        self.sensor.stop()
        self.sensor.close()
        del recorder  # which finishes the file
        return path
