"""The [cameras] tables of config.toml, and the checks across them."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Literal

from pydantic import Field

from appliance.cameras.kinect import KinectSettings
from appliance.cameras.mqtt import MqttCameraSettings
from appliance.cameras.replay import ReplaySettings, recorded_camera
from appliance.cameras.video import VideoSettings
from appliance.core.errors import ApplianceError
from appliance.core.settings import Settings


class SimulatedSettings(Settings):
    source: Literal["simulated"]
    angle: Annotated[float, Field(ge=-360, le=360)] = 0  # degrees round the figure; 0 is in front


CameraSettings = Annotated[
    KinectSettings | VideoSettings | MqttCameraSettings | ReplaySettings | SimulatedSettings,
    Field(discriminator="source"),
]


def problems(
    cameras: Mapping[str, CameraSettings | None], has_broker: bool
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Keys and "cause; remedy". None stands for a camera that has errors of its own."""
    kinects = sum(isinstance(camera, KinectSettings) for camera in cameras.values())
    owners: dict[str, str] = {}
    for name, camera in cameras.items():
        if isinstance(camera, MqttCameraSettings) and not has_broker:
            yield ("cameras", name, "source"), "an mqtt camera needs a broker; add an [mqtt] table"
        elif isinstance(camera, ReplaySettings) and camera.file.is_file():
            try:
                recorded_camera(name, camera)
            except (ApplianceError, OSError) as error:
                yield ("cameras", name, "file"), str(error)
        elif isinstance(camera, KinectSettings) and kinects > 1:
            key = ("cameras", name, "usb_port" if camera.usb_port else "serial")
            remedy = "give each its own serial or usb_port, which `appliance doctor` lists"
            if (chosen := camera.serial or camera.usb_port) is None:
                yield key, f"there are several Kinects; {remedy}"
            elif (owner := owners.setdefault(chosen, name)) != name:
                yield key, f'camera "{owner}" is the same Kinect; {remedy}'
