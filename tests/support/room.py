"""An office with a lamp and a drawer, and people to put in it."""

import json
import threading
import time

import numpy as np

from appliance.core.skeleton import Frame, Track
from appliance.recordings.file import encode
from appliance.simulation.figure import perform

LAMP, DRAWER = 5, 9  # pins
OPEN, CLOSED = 120, 10  # degrees
MQTT_CAMERA = '[cameras.front]\nsource = "mqtt"\n'
CEILING = '[devices.ceiling]\ntype = "mqtt"\ntopic = "hall/ceiling/set"\n'


def furniture(port, speed=300):
    """The sample config's board, devices and rules."""
    return f"""
[boards.desk]
port = "{port}"

[devices.lamp]
type = "light"
board = "desk"
pin = {LAMP}
dimmable = true

[devices.drawer]
type = "servo"
board = "desk"
pin = {DRAWER}
closed = {CLOSED}
open = {OPEN}
speed = {speed}

[[rules]]
when = "punch"
do = {{ lamp = "toggle" }}

[[rules]]
when = "swipe_right"
armed_by = "wave"
do = {{ drawer = "open" }}
"""


def in_a_row(tracks, pause=1.0):
    """One take after another, gliding from each one's last pose to the next one's first."""
    pieces, now = [], 0.0
    glide = np.arange(0, pause, 1 / 30)
    share = (glide / pause).astype(np.float32)[:, None, None]
    for track in tracks:
        start = pieces[-1].joints[-1] if pieces else track.joints[0]
        joints = start + share * (track.joints[0] - start)
        pieces.append(Track(1, now + glide, joints, track.state[[0] * len(glide)]))
        pieces.append(Track(1, now + pause + track.t - track.t[0], track.joints, track.state))
        now = pieces[-1].t[-1] + 1 / 30
    return Track.joined(pieces)


def acting(*names):
    """Our figure, doing these."""
    return in_a_row([perform(name)[0] for name in names], pause=0.3)


class Actor:
    """Plays the figure to a camera's topic in real time; between gestures it stands still."""

    def __init__(self, publish, topic="appliance/office/camera/front/frame"):
        self._publish, self._topic = publish, topic
        self._rest = acting("punch").frames("any")[0].bodies
        self._script = []
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._play, daemon=True)

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stopping.set()
        self._thread.join()

    def do(self, *names):
        self._script += [frame.bodies for frame in acting(*names).frames("any")]

    def _play(self):
        t = time.monotonic()
        while not self._stopping.wait((t := t + 1 / 30) - time.monotonic()):
            bodies = self._script.pop(0) if self._script else self._rest
            self._publish(self._topic, encode(Frame(t, "any", bodies)))


def health(heard, room="office"):
    """The latest health message that a Listener has heard."""
    return json.loads(heard.latest(f"appliance/{room}/health") or "{}")


def gestures(heard, room="office"):
    return [message["gesture"] for message in heard.objects(f"appliance/{room}/gesture")]
