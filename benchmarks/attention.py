"""Gestures after `raise_hand`, through the real rules, with five of them armed by it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

import numpy as np

from appliance.core.events import Gesture
from appliance.core.names import POINT, RAISE_HAND
from appliance.core.skeleton import Joint, Track
from appliance.fusion import Fusion
from appliance.recognition.model import Model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer, gestures_in
from appliance.rules.rehearsal import rehearse
from appliance.rules.settings import RoomSettings
from appliance.simulation.figure import perform
from appliance.training.data import corpus
from appliance.training.data.datasets import Take
from benchmarks._models import model_without, public_takes
from benchmarks._tables import print_table, share
from tests.support.room import in_a_row

_BOUND = ("wave", "punch", "swipe_left", "swipe_right", "circle")
_SETTINGS = {
    "devices": {"lamp": {"type": "mqtt", "preset": "zigbee2mqtt", "id": "lamp"}},
    "rules": [{"when": it, "armed_by": RAISE_HAND, "do": {"lamp": "toggle"}} for it in _BOUND],
}
_FIGURES = 100


def main() -> None:
    strangers = [take for take in public_takes() if corpus.fold(take) == 0]
    rows = _rows("people left out", model_without(fold=0), strangers)
    children = [take for take in public_takes() if take.source == "kinder_gator"]
    rows += _rows(
        "all children, their lab left out", model_without(source="kinder_gator"), children
    )
    rng, model = np.random.default_rng(1), model_without(fold=0)
    lowered = [_commanded(model, perform(RAISE_HAND, rng)[0]) for _ in range(_FIGURES)]
    straight = [
        _commanded(model, perform(name, rng, from_raised_hand=True)[0]) == [name]
        for name in _BOUND * (_FIGURES // len(_BOUND))
    ]
    pointed = [_fires(model, perform(POINT, rng)[0]) for _ in range(_FIGURES)]
    rows += [
        ["the figure", "a command from lowering the hand %", _share(lowered)],
        ["the figure", "straight from the raised hand: that command alone %", _share(straight)],
        [
            "the figure",
            "pointing fires something %",
            f"{_share(pointed)} {Counter(map(tuple, pointed))}",
        ],
    ]
    print_table("Attention", ["who", "figure", "measured"], rows)


def _rows(who: str, model: Model, takes: list[Take]) -> list[list[str]]:
    """Each clip of a bound gesture follows a child's raised hand: their own, if they have one."""
    clips = [take for take in takes if len(take.labels) == 1]
    raised = [take for take in clips if take.labels[0].label == RAISE_HAND]
    right, unarmed = [], []
    for index, take in enumerate(it for it in clips if it.labels[0].label in _BOUND):
        own = [it for it in raised if (it.source, it.subject) == (take.source, take.subject)]
        hand = (own or raised)[index % len(own or raised)].track
        name = take.labels[0].label
        right.append(_commanded(model, _moved_to(hand, take.track), take.track) == [name])
        unarmed.append([it for it in _fires(model, take.track) if it != RAISE_HAND] == [name])
    lowered = [_commanded(model, take.track) for take in raised]
    pointed = [_fires(model, take.track) for take in clips if take.labels[0].label == POINT]
    rows = [
        [who, "armed: that command alone %", _share(right)],
        [who, "the same clips at the plain threshold %", _share(unarmed)],
        [
            who,
            "raised hands found %",
            _share(RAISE_HAND in _fires(model, it.track) for it in raised),
        ],
        [who, "a command from lowering the hand %", _share(lowered)],
        [who, "pointing fires something %", f"{_share(pointed)} {Counter(map(tuple, pointed))}"],
    ]
    spans = [(it, label) for it in takes for label in it.labels if corpus.is_everyday(it, label)]
    if tracks := [take.track.between(label.start, label.end) for take, label in spans]:
        hours = sum(label.end - label.start for _, label in spans) / 3600
        armed = sum(_fires(model, track).count(RAISE_HAND) for track in tracks)
        commands = sum(len(_commanded(model, track)) for track in tracks)
        rows.append(
            [who, f"in {hours:.2f} h of everyday movement", f"{armed} armings, {commands} commands"]
        )
    return rows


def _moved_to(track: Track, other: Track) -> Track:
    shift = other.joints[0, Joint.SHOULDER_CENTER] - track.joints[-1, Joint.SHOULDER_CENTER]
    return replace(track, joints=track.joints + shift)


def _commanded(model: Model, *tracks: Track) -> list[str]:
    """The gestures that drive a device, when these follow each other and the person then rests."""
    track = in_a_row([*tracks, tracks[-1][-1:]], pause=0.8)
    steps = Pipeline(Fusion(), Recognizer(model)).steps(track.frames("front"))
    rooms = (room for step in steps for room in step.rooms)
    decisions = rehearse(RoomSettings.model_validate(_SETTINGS), rooms, datetime.now())
    return [it.gesture.gesture for it in decisions if it.gesture and it.commands]


def _fires(model: Model, track: Track) -> list[str]:
    events: list[Gesture] = gestures_in(Recognizer(model).push([track])[0])
    return [event.gesture for event in events]


def _share(outcomes: Iterable[object]) -> str:
    found = list(map(bool, outcomes))
    return share(sum(found), len(found))
