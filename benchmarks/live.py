"""Live recognition of the people who had no part in fitting or tuning."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from appliance.core.skeleton import NOT_TRACKED, OTHER_SIDE, Floats, Joint, bones, from_bones
from appliance.recognition.pose import mirrored
from appliance.simulation.views import Viewpoint, seen_from
from appliance.training.data import corpus
from appliance.training.data.datasets import Take
from appliance.training.score.scoring import Score
from benchmarks._models import model_without, public_takes
from benchmarks._streams import Tally, seen_by, tally, through_pipeline, watch
from benchmarks._tables import print_table, share

_WHOLE_BODY = {"kick", "side_kick", "bend", "jog"}
_LOWER_JOINTS = [Joint.HIP_CENTER, Joint.SPINE, *range(Joint.HIP_LEFT, len(Joint))]
_PEAKED = ("kick", "throw", "raise_arms")  # MSRC-12 marks the peak of these
_OTHER_WAY = {"swipe_left": "swipe_right", "swipe_right": "swipe_left"}
# A six-year-old's bones against an adult's: the head is larger and the legs shorter in proportion.
_CHILD = np.array([1, 0.68, 0.68, 0.85] + [0.64] * 8 + [0.6] * 8, np.float32)[:, None]


def main() -> None:
    strangers = [take for take in public_takes() if corpus.fold(take) == 0]
    model = model_without(fold=0)
    result = tally(through_pipeline(model, strangers))
    _print_headline(result)
    _print_recalls("Recall by collection", result.by_source | {"all": result.score})

    watched = watch(model, strangers)
    levels = {level: tally(seen_by(model, watched, level)) for level in (0.1, 0.3, 0.5, 0.7, 0.9)}
    print_table(
        "Sensitivity",
        [
            "sensitivity",
            "pooled recall %",
            "mean recall %",
            "false triggers an hour",
            "near misses that fire %",
        ],
        (
            [
                level,
                _pooled(it.score),
                _mean(it.score),
                it.everyday,
                share(it.fired, it.near_misses),
            ]
            for level, it in levels.items()
        ),
    )
    _print_confidence([(model.confidence(e.confidence), ok) for e, ok in levels[0.5].judged])

    performers = [t for t in strangers if any(it.label in corpus.GESTURES for it in t.labels)]
    rows = []
    for name, change, skipped in _CONDITIONS:
        score = tally(through_pipeline(model, map(change, performers))).score
        rows.append(
            [name, *(it(s, skipped) for s in (score, result.score) for it in (_pooled, _mean))]
        )
    print_table(
        "Harder conditions, simulated from the same recordings",
        ["condition", "pooled recall %", "mean recall %", "as recorded, pooled %", "mean %"],
        rows,
    )


def _pooled(score: Score, skipped: Iterable[str] = ()) -> str:
    names = set(score.labels) - set(skipped)
    return (
        f"{100 * sum(score.hits[it] for it in names) / sum(score.labels[it] for it in names):.1f}"
    )


def _mean(score: Score, skipped: Iterable[str] = ()) -> str:
    recalls = [recall for name, recall in score.recalls().items() if name not in skipped]
    return f"{100 * np.mean(recalls):.1f}"


def _print_headline(result: Tally) -> None:
    score = result.score
    worst = min(score.recalls(), key=score.recalls().__getitem__)
    peaks = [
        1000 * delay
        for label, delay in score.delays
        if label.start == label.end and label.label in _PEAKED
    ]
    rows = [
        ["recall, pooled %", share(score.hits.total(), score.labels.total())],
        ["... and no other command %", share(result.alone.total(), score.labels.total())],
        ["recall, mean over gestures %", _mean(score)],
        [f"lowest recall ({worst}) %", share(score.hits[worst], score.labels[worst])],
        ["precision in recordings of gestures %", share(score.hits.total(), score.events.total())],
        ["false triggers an hour", result.everyday],
        ["which", dict(result.false_triggers)],
        ["near misses that fire a command %", share(result.fired, result.near_misses)],
        ["... one that they do not look like %", share(result.fired_unlike, result.near_misses)],
        [
            f"delay after the peak of {_PEAKED}, median and 95%, ms",
            np.quantile(peaks, [0.5, 0.95]).round(),
        ],
    ]
    print_table("People left out", ["figure", "measured"], rows)


def _print_recalls(title: str, scores: dict[str, Score]) -> None:
    rows = (
        [name, *(f"{s.hits[name]}/{s.labels[name]}" * (name in s.labels) for s in scores.values())]
        for name in corpus.GESTURES
    )
    print_table(title, ["gesture", *scores], rows)


def _print_confidence(judged: list[tuple[float, bool]]) -> None:
    thirds = np.array_split(np.array(sorted(judged)), 3)
    rows = ([f"{100 * it[:, 0].mean():.1f}", share(int(it[:, 1].sum()), len(it))] for it in thirds)
    print_table("Confidence, in thirds of the events", ["mean confidence %", "right %"], rows)


def _moved(change: Callable[[Floats], Floats]) -> Callable[[Take], Take]:
    return lambda take: replace(take, track=replace(take.track, joints=change(take.track.joints)))


def _jittered(metres: float) -> Callable[[Take], Take]:
    rng = np.random.default_rng(0)
    return _moved(lambda joints: joints + metres * rng.standard_normal(joints.shape, np.float32))


def _exchanged(joints: Floats) -> Floats:
    """At a different point of the cycle in each take."""
    wrong = np.arange(len(joints), 2 * len(joints)) % 70 < 4
    return np.where(wrong[:, None, None], joints[:, OTHER_SIDE], joints)


def _from_the_side(take: Take) -> Take:
    rng = np.random.default_rng(len(take.track))
    return replace(take, track=seen_from(take.track, Viewpoint("side", rng.choice([-45, 45])), rng))


def _seated(take: Take) -> Take:
    joints, state = take.track.joints.copy(), take.track.state.copy()
    joints[:, _LOWER_JOINTS], state[:, _LOWER_JOINTS] = 0, NOT_TRACKED
    return replace(take, track=replace(take.track, joints=joints, state=state))


def _left_handed(take: Take) -> Take:
    track = take.track
    return replace(
        take,
        track=replace(track, joints=mirrored(track.joints), state=track.state[:, OTHER_SIDE]),
        labels=[replace(it, label=_OTHER_WAY.get(it.label, it.label)) for it in take.labels],
    )


def _ten_a_second(take: Take) -> Take:
    tenths = np.floor(take.track.t * 10 + 0.02)
    return replace(take, track=take.track[np.unique(tenths, return_index=True)[1]])


_CONDITIONS: list[tuple[str, Callable[[Take], Take], set[str]]] = [
    ("hips and legs untracked (arm gestures)", _seated, _WHOLE_BODY),
    ("other-handed", _left_handed, set()),
    ("10 fps", _ten_a_second, set()),
    ("child-sized", _moved(lambda j: from_bones(bones(j) * _CHILD) + j[:, :1]), set()),
    ("left and right exchanged for 4 frames in 70", _moved(_exchanged), set()),
    ("1 cm of jitter on every joint", _jittered(0.01), set()),
    ("2 cm of jitter", _jittered(0.02), set()),
    ("one camera, 45° to the side", _from_the_side, set()),
]
