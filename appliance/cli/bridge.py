from pathlib import Path

import click

from appliance.cli._config import config_option
from appliance.core.errors import ApplianceError


@click.command()
@click.argument("cameras", nargs=-1)
@config_option
def command(cameras: tuple[str, ...], config_path: Path) -> None:
    """Send this computer's CAMERAS (default: all) to a daemon, through the broker.

    The config here has the room's name, [mqtt], and the cameras. The daemon's config has cameras
    of the same names, with source = "mqtt".
    """
    from appliance.cameras.live import LiveCameras, chosen
    from appliance.cameras.mqtt import encode_problem
    from appliance.config.file import load_without_model
    from appliance.daemon.logs import logging_to_stderr
    from appliance.daemon.signals import STOP, Signal
    from appliance.mqtt.client import MqttClient
    from appliance.mqtt.topics import Topics
    from appliance.recordings.file import encode

    stop, config = Signal(*STOP), load_without_model(config_path)
    if config.mqtt is None:
        raise ApplianceError(f"{config_path} names no broker; add an [mqtt] table")
    local = {n: it for n, it in chosen(config.cameras, cameras).items() if it.source != "mqtt"}
    if not local:
        raise ApplianceError('a camera with source = "mqtt" is on the broker already; name another')
    topics, live = Topics(config.name), LiveCameras(local)
    broker = MqttClient(config.mqtt, lambda message: None)
    for name in local:
        click.echo(f"Sending {name} to {topics.frames(name)}. Ctrl-C stops.", err=True)

    def troubled(camera: str, problem: str) -> None:
        broker.send(topics.frames(camera), encode_problem(problem))

    with logging_to_stderr(), broker, live.running():
        for frame in live.frames(stop.came, troubled):
            broker.send(topics.frames(frame.camera), encode(frame))
