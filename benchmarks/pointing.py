"""Real people's pointing, and everyday movement that must not count as pointing."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from appliance.core.events import Point, Pointing
from appliance.core.skeleton import Track
from appliance.fusion import Fusion
from appliance.recognition.pointing import Pointer
from appliance.rules.pointing import aimed_at
from appliance.training.data import corpus, datasets
from appliance.training.score.scoring import Score
from benchmarks import DATA
from benchmarks._tables import print_table

APART = np.radians(45)
EVERYDAY = "cad60", "two_kinects", "reactidle", "kard", "nw_ucla", "msr_daily", "utkinect"


def pointings(track: Track) -> tuple[list[Pointing], Point]:
    """Also the camera's place. Gestures play no part, so there is no need of a model."""
    fusion, pointer = Fusion(), Pointer()
    fused = fusion.watch(track.frames("camera"))
    censuses = (fused.censuses[row] for row in fused.counted)
    found = [pointer.see(census.t, one) for census in censuses for one in census.people]
    return list(filter(None, found)), fusion.cameras()["camera"].position


def beside(origin: Point, target: Point, turn: float, height: float | None = None) -> Point:
    """As far from the origin, but that many radians round it."""
    offset = complex(target[0] - origin[0], target[1] - origin[1]) * np.exp(1j * turn)
    return origin[0] + offset.real, origin[1] + offset.imag, height or target[2]


def choice(pointing: Pointing, camera: Point) -> str:
    """Among the camera and a device 45° to each side of it."""
    sides = {"left": APART, "right": -APART}
    places = {side: beside(pointing.origin, camera, turn) for side, turn in sides.items()}
    aim = aimed_at(pointing, places | {"camera": camera})
    return {"camera": "right", None: "nothing"}.get(aim.target, "wrong")


def at_the_camera(takes: Sequence[datasets.Take]) -> Counter[str]:
    """A clip is right if it gives the right device once, and no other."""
    verdicts: Counter[str] = Counter()
    for take in takes:
        found, camera = pointings(take.track)
        choices = [it for it in (choice(one, camera) for one in found) if it != "nothing"]
        right = choices == ["right"]
        verdicts["right" if right else "wrong or twice" if choices else "nothing"] += 1
    return verdicts


def _everyday(takes: Sequence[datasets.Take]) -> Sequence[object]:
    """Three devices, 45° apart and 3 m from the person, at every bearing in turn."""
    hours, holds, commands = 0.0, 0, np.zeros(24)
    for take in takes:
        if not (spans := [it for it in take.labels if corpus.is_everyday(take, it)]):
            continue
        hours += sum(span.end - span.start for span in spans) / 3600
        for pointing in pointings(take.track)[0]:
            if any(span.start <= pointing.t <= span.end for span in spans):
                holds += 1
                commands += [bool(aimed_at(pointing, it).target) for it in _rooms(pointing.origin)]
    worst = int(commands.max())
    bound = Score(false_triggers=worst, everyday_seconds=3600 * hours).false_triggers_upper_bound
    rates = f"{commands.mean() / hours:.2f}", f"{worst / hours:.2f} ({worst}; under {bound:.1f})"
    return f"{hours:.1f}", holds, *rates


def _rooms(origin: Point) -> Iterator[dict[str, Point]]:
    ahead = origin[0], origin[1] + 3, 0
    for bearing in np.radians(np.arange(0, 360, 15)):
        heights = zip((-APART, 0, APART), (0.8, 1.2, 2.0), strict=True)
        yield {str(turn): beside(origin, ahead, bearing + turn, height) for turn, height in heights}


def _holds(takes: Sequence[datasets.Take]) -> Iterator[Sequence[object]]:
    for label in (
        "point_at_the_camera",
        "raise_your_arm_to",
        "raise_your_hand",
        "signal_someone_to_stop",
    ):
        counts = Counter(
            min(len(pointings(take.track)[0]), 2)
            for take in takes
            if take.labels[0].label.startswith(label)
        )
        yield label, counts[0], counts[1], counts[2]


def main() -> None:
    children = datasets.load(DATA, "kinder_gator")
    aimed = at_the_camera([it for it in children if it.labels[0].label == "point_at_the_camera"])
    kinds = "right", "nothing", "wrong or twice"
    print_table(
        "Pointing at the camera, among devices 45° apart", kinds, [[aimed[k] for k in kinds]]
    )
    print_table(
        "Clips by their count of holds", ["prompt", "none", "one", "more"], _holds(children)
    )
    takes = list(itertools.chain(*(corpus.load_corpus(DATA, source) for source in EVERYDAY)))
    print_table(
        "Everyday movement: commands an hour with three devices",
        ["hours", "holds", "mean over bearings", "worst bearing (count; 95% bound)"],
        [_everyday(takes)],
    )
