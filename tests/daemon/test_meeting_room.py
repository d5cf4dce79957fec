"""The docs' worked room, against mosquitto, the firmware in simavr and the presets' stand-ins."""

import json
import re
from datetime import datetime
from pathlib import Path

import numpy as np

from appliance.core.skeleton import Body, Joint
from appliance.daemon import control
from appliance.simulation.figure import point_towards
from tests.support import gadgets
from tests.support.room import acting, in_a_row
from tests.support.stepped import Stepped

DOC = Path(__file__).parents[2] / "docs" / "meeting-room.md"
DESKS = [(-0.5, 2.2), (0.5, 2.2), (-1.6, 3.5), (1.6, 3.5)]
CORRIDOR = 0, 4.8
IDS = [*DESKS, CORRIDOR]
PROJECTOR = 1.5, 0.5, 2
LAMP, STATUS = 5, 7


class Monday(datetime):
    @classmethod
    def now(cls):
        return datetime(2027, 1, 4, 9)


def tables(broker, arduino):
    text = re.search(r"```toml\n(.*?)```", DOC.read_text(), re.DOTALL)[1]
    for theirs, ours in {
        'name = "meeting"': "",
        '[mqtt]\nhost = "localhost"': broker.table,
        '"kinect"': '"mqtt"',
        "/dev/serial/by-id/usb-Arduino*": str(arduino.port),
    }.items():
        assert theirs in text
        text = text.replace(theirs, ours)
    return text


def together(track, places):
    """Each frame's bodies: the figure, once at each place."""
    x, _, z = track.joints[0, Joint.SHOULDER_CENTER]
    shifts = [np.array([at[0] - x, 0, at[1] - z], np.float32) for at in places]
    return [
        tuple(Body(IDS.index(places[n]), joints + shift, state) for n, shift in enumerate(shifts))
        for joints, state in zip(track.joints, track.state, strict=True)
    ]


def test_a_day_in_the_meeting_room(broker, arduino, tmp_path, monkeypatch):
    monkeypatch.setattr(control, "datetime", Monday)
    lamps = [
        gadgets.ZigbeeLight("desk1_lamp"),
        gadgets.TasmotaLight("desk2_lamp"),
        gadgets.ShellyLight("desk3-lamp"),
    ]
    ceiling, blinds = gadgets.ZigbeeLight("ceiling"), gadgets.ShellyCover("blinds")
    projector = gadgets.TasmotaSwitch("projector")
    blinds.position = blinds.target = 100
    heard = broker.listen("appliance/office/#", "meeting/slides")

    def lit():
        return [*(lamp.on for lamp in lamps), arduino.level(LAMP) == 1]

    def outcomes():
        return [
            words for it in heard.objects("appliance/office/outcome") for words in it["outcomes"]
        ]

    def does(track, places, *expected):
        heard.messages.clear()
        for bodies in together(track, places):
            room.show(bodies)
        room.until(lambda _: set(expected) <= set(outcomes()))

    with (
        gadgets.Gadgets(broker.port, *lamps, ceiling, blinds, projector),
        Stepped(tmp_path, tables(broker, arduino)) as room,
    ):
        room.until(lambda status: status["devices"]["projector"]["state"] == "off")
        everyone = [*DESKS, CORRIDOR]
        does(acting("drink", "punch"), everyone, "ceiling on", *(f"lamp{n} on" for n in "1234"))
        assert (lit(), ceiling.on) == ([True] * 4, True)
        events = heard.objects("appliance/office/gesture")
        assert sorted(event["zone"] for event in events) == ["desk1", "desk2", "desk3", "desk4"]
        assert json.loads(heard.latest("appliance/office/zone/desk3/presence"))["people"] == 1
        assert room.status()["people"] == 4

        at = DESKS[1:2]
        does(acting("talk", "punch"), at, "lamp2 off")
        assert lit() == [True, False, True, True]
        does(acting("raise_hand", "swipe_right"), at, "projector is not on")

        towards = PROJECTOR[0] - at[0][0] - 0.2, PROJECTOR[2] - 1.4, PROJECTOR[1] - at[0][1]
        does(in_a_row([point_towards(towards)[0]]), at, "projector on")
        assert heard.objects("appliance/office/gesture")[-1]["target"] == "projector"

        blinks = len(arduino.edges(STATUS))
        does(acting("raise_hand", "clap"), at, "armed clap", "blinds closed")
        room.until_state("blinds", "closed")
        assert (ceiling.level, round(ceiling.kelvin, -2), blinds.level) == (20, 2700, 0)
        assert len(arduino.edges(STATUS)) > blinks
        does(acting("raise_hand", "swipe_right", "raise_hand", "swipe_left"), at)
        room.until(lambda _: heard.texts("meeting/slides") == ["Right", "Left"])

        # Someone lingers behind the glass: the lights go off, and the blinds wait.
        standing = together(acting("talk"), [CORRIDOR])
        room.show(*(standing[n % 15] for n in range(1530)), gap=0.4)
        room.until(lambda _: not any([*lit(), ceiling.on, projector.on]))
        assert blinds.target == 0
        room.empty(7)
        room.until_state("blinds", "open")
        assert (arduino.level(STATUS), room.status()["problems"]) == (0, [])
