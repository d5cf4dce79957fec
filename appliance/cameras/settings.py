"""The [cameras] tables of config.toml, and the checks across them."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from appliance.cameras.kinect import KinectSettings
from appliance.cameras.mqtt import MqttCameraSettings
from appliance.cameras.realsense import RealSenseSettings
from appliance.cameras.replay import ReplaySettings, recorded_camera
from appliance.cameras.video import VideoSettings
from appliance.core.errors import ApplianceError
from appliance.core.settings import Settings
from appliance.recordings.file import open_recording

_AS_SKELETONS = (
    'send the skeletons of its own SDK to a camera with source = "mqtt" (docs/cameras.md, "Other '
    'cameras")'
)
_INSTEAD = {
    "kinect2|kinectv2|kinectone|xboxone|azure|azurekinect|k4a": (
        f'"kinect" is only the first Kinect, of the Xbox 360; for a later one, {_AS_SKELETONS}'
    ),
    "orbbec|astra|femto|openni|openni2|xtion|zed|oak|oakd": (
        f'use its colour picture with source = "video", or {_AS_SKELETONS}'
    ),
    "rtsp|http|https|mjpeg|onvif|ip|ipcamera": 'write source = "video" and url = "rtsp://..."',
    "webcam|usb|v4l2|uvc": 'write source = "video", which takes the first webcam',
}


class SimulatedSettings(Settings):
    source: Literal["simulated"]
    angle: Annotated[float, Field(ge=-360, le=360)] = 0  # degrees round the figure; 0 is in front
    people: Annotated[int, Field(ge=1, le=2)] = 1  # in the scene, which such cameras share


def _refuse_unsupported(table: object) -> object:
    """The nearest spelling, which is otherwise suggested, would mislead for these."""
    source = str(table.get("source")) if isinstance(table, dict) else ""
    scheme, *address = source.lower().split("://")  # an address may hold a password
    for names, instead in _INSTEAD.items():
        if re.fullmatch(names, re.sub(r"[\W_]", "", scheme)):
            raise ValueError(f'there is no source "{scheme if address else source}"; {instead}')
    return table


CameraSettings = Annotated[
    KinectSettings
    | RealSenseSettings
    | VideoSettings
    | MqttCameraSettings
    | ReplaySettings
    | SimulatedSettings,
    Field(discriminator="source"),
    BeforeValidator(_refuse_unsupported),
]


def problems(
    cameras: Mapping[str, CameraSettings | None], has_broker: bool
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Keys and "cause; remedy". None stands for a camera that has errors of its own."""
    yield from _one_each(cameras)
    for name, camera in cameras.items():
        if isinstance(camera, MqttCameraSettings) and not has_broker:
            yield ("cameras", name, "source"), "an mqtt camera needs a broker; add an [mqtt] table"
        elif isinstance(camera, ReplaySettings) and camera.file.is_file():
            try:
                recorded_camera(name, camera, open_recording(camera.file))
            except (ApplianceError, OSError) as error:
                yield ("cameras", name, "file"), str(error)


def _one_each(
    cameras: Mapping[str, CameraSettings | None],
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Several depth cameras of one make must each name another device."""
    kinects = {
        name: ("usb_port", it.usb_port) if it.usb_port else ("serial", it.serial)
        for name, it in cameras.items()
        if isinstance(it, KinectSettings)
    }
    realsenses = {
        name: ("serial", it.serial)
        for name, it in cameras.items()
        if isinstance(it, RealSenseSettings) and not it.file
    }
    makes = ("Kinect", "serial or usb_port", kinects), ("RealSense", "serial", realsenses)
    for make, keys, choices in makes:
        remedy = f"give each its own {keys}, which `appliance doctor` lists"
        owners: dict[str, str] = {}
        for name, (key, chosen) in choices.items():
            if chosen is None and len(choices) > 1:
                yield ("cameras", name, key), f"there are several {make}s; {remedy}"
            elif chosen and (owner := owners.setdefault(chosen, name)) != name:
                yield ("cameras", name, key), f'camera "{owner}" is the same {make}; {remedy}'
