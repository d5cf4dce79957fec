"""Recording the cameras of a config, whatever their sources."""

import math
import time
from collections.abc import Callable, Collection, Generator, Iterator
from contextlib import ExitStack

from appliance.cameras.live import LiveCameras, chosen, in_time_order
from appliance.config.file import Config
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import Frame
from appliance.mqtt.client import MqttClient
from appliance.mqtt.connection import check_login
from appliance.mqtt.topics import Topics

FIRST_FRAME_SECONDS = 20.0  # and longer for a camera that is still starting


def capture(
    config: Config,
    seconds: float = math.inf,
    cameras: Collection[str] = (),
    stop: Callable[[], bool] = lambda: False,
    started: Callable[[], None] = lambda: None,
) -> Generator[Frame]:
    """Live frames in time order, from t = 0. `started` is called at the first, and the
    seconds count from there. Touches no device."""
    live = LiveCameras(chosen(config.cameras, cameras))
    first: float | None = None
    deadline = time.monotonic() + FIRST_FRAME_SECONDS

    def over() -> bool:
        starting = first is None and live.rig.starting()
        return stop() or (time.monotonic() >= deadline and not starting)

    def timed() -> Iterator[Frame]:
        nonlocal first, deadline
        for frame in live.frames(until=over):
            if first is None:
                first, deadline = frame.t, time.monotonic() + seconds
                started()
            if frame.t >= first:
                yield Frame(frame.t - first, frame.camera, frame.bodies, frame.floor)

    with ExitStack() as running:
        topics = Topics(config.name)
        remote = {topics.frames(name): it for name, it in live.rig.mqtt_cameras().items()}
        if remote and config.mqtt:
            check_login(config.mqtt)
            broker = MqttClient(
                config.mqtt, lambda m: remote[m.topic].receive(m.payload, m.retained)
            )
            broker.subscribe(remote)
            running.enter_context(broker)
        running.enter_context(live.running())
        yield from in_time_order(timed())
        if first is None:
            causes = (f"\n  {name}: {it['problem']}" for name, it in live.rig.status().items())
            raise ApplianceError(
                "no camera sent a frame; if the service has the cameras, stop it first "
                f"(systemctl stop gesture-appliance){''.join(causes)}"
            )
