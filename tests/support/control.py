"""Control as the daemon drives it. Run as a module, it is a small daemon for tests to kill."""

import itertools
import sys
import time
from pathlib import Path

from appliance.core.room import Occupant, Room
from appliance.daemon.control import Control
from appliance.daemon.state import StateFolder
from appliance.devices.bank import DeviceBank
from appliance.rules.settings import RoomSettings
from appliance.rules.words import all_in_words
from tests.support.waiting import wait_for

LAMP, RELAY, DRAWER = 5, 7, 9
DEVICES = {
    "lamp": {"type": "light", "board": "desk", "pin": LAMP, "dimmable": True},
    "relay": {"type": "light", "board": "desk", "pin": RELAY, "active_low": True},
    "drawer": {"type": "servo", "board": "desk", "pin": DRAWER, "closed": 10, "open": 120},
}


def settings(port, speed=90, **tables):
    devices = DEVICES | {"drawer": DEVICES["drawer"] | {"speed": speed}}
    defaults = {"boards": {"desk": {"port": str(port)}}, "devices": devices}
    return RoomSettings.model_validate(defaults | tables)


class Running(Control):
    def __init__(self, settings, folder):
        self.folder = StateFolder(folder)
        self.now, self.present = 0.0, None
        self.devices = DeviceBank(settings, self.folder, lambda parcel: False, wake=lambda: None)
        super().__init__(settings, self.devices, self.folder, lambda: self.now)

    def __enter__(self):
        self.start()
        self.folder.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self.folder.stop()

    @property
    def board(self):
        return self.status()["boards"]["desk"]

    def device(self, name):
        return self.status()["devices"][name]

    def reconfigure(self, settings):
        self.configure(settings)()

    def wait(self, seconds, people, events=()):
        """On the rules' clock. `people` is None when the cameras cannot tell."""
        self.present = people
        present, decisions = tuple(Occupant(n + 1) for n in range(people or 0)), []
        for _ in range(round(seconds * 2) or 1):
            self.now += 0.5 * bool(seconds)
            decisions += self.see([Room(self.now, present, events)], people is not None, True)
        self.news()
        return decisions

    def gesture(self, gesture):
        """What came of it, once the devices have answered."""
        (decision,) = self.wait(0, 1, (gesture,))
        self.until(lambda: decision in self.settled())
        return all_in_words(decision)

    def until(self, condition):
        def ticked():
            met = condition()
            self.wait(0, self.present)
            return met

        return wait_for(ticked, explain=self.status)

    def until_online(self):
        self.until(lambda: all(board["online"] for board in self.status()["boards"].values()))

    def until_state(self, name, state):
        self.until(lambda: self.device(name)["state"] == state)


if __name__ == "__main__":
    with Running(settings(sys.argv[1], speed=int(sys.argv[3])), Path(sys.argv[2])) as control:
        control.until_online()
        control.command("lamp", "on")
        control.command("drawer", "open")
        for turn in itertools.count():  # so that it is always in the middle of saving
            control.pause(bool(turn % 2))
            control.wait(0, None)
            time.sleep(0.002)
