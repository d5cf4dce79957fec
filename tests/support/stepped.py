"""The daemon in the test's own process, on a clock that only frames move."""

import socket

from appliance.core.skeleton import Frame
from appliance.daemon.loop import Daemon
from tests.support.command import write_config
from tests.support.room import acting
from tests.support.waiting import wait_for

# mqtt cameras need the table. The port is ours, and never listens.
_CLOSED = socket.socket()
_CLOSED.bind(("127.0.0.1", 0))
NO_BROKER = f'[mqtt]\nhost = "127.0.0.1"\nport = {_CLOSED.getsockname()[1]}\n'


class Stepped(Daemon):
    """Its config's camera `front` has the source mqtt, and is handed its frames directly."""

    def __init__(self, folder, tables):
        self.now = 0.0
        super().__init__(write_config(folder, tables), lambda: self.now)

    def __enter__(self):
        super().__enter__()
        self.until(lambda status: all(board["online"] for board in status["boards"].values()))
        return self

    def until(self, condition):
        wait_for(lambda: self.step(0) or condition(self.status()), explain=self.status)
        self.step(0)

    def until_state(self, device, state):
        self.until(lambda status: status["devices"][device]["state"] == state)

    def show(self, *bodies, gap=1 / 30):
        """A frame for each; None where the camera sends nothing."""
        for seen in bodies:
            self.now += gap
            if seen is not None:
                self.rig.arrive(Frame(self.now, "front", seen))
            self.step(0)

    def act(self, *moves):
        self.show(*(frame.bodies for frame in acting(*moves).frames("front")))

    def empty(self, seconds):
        self.show(*[()] * round(seconds * 10), gap=0.1)

    def edit(self, old, new):
        text = self.config_path.read_text()
        assert old in text
        self.config_path.write_text(text.replace(old, new))
        reloading = self.reload()
        self.until(lambda _: reloading.done())
        reloading.result()
