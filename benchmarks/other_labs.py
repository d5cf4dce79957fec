"""Each collection left out of training in turn: the guide to a room that the model never saw."""

from appliance.core.events import Gesture
from appliance.training.data import corpus
from appliance.training.data.datasets import Take
from benchmarks._models import model_without, public_takes
from benchmarks._streams import Tally, seen_by, tally, watch
from benchmarks._tables import print_table, share

# A collection of everyday movement goes out together with one of gestures, to save a fit.
_TURNS = (
    "kinder_gator", "kard", "utkinect", "msrc12+nw_ucla", "utd_mhad+msr_daily",
    "msraction3d+reactidle", "precog+two_kinects", "machete+cad60",
)  # fmt: skip
_SENSITIVITIES = (0.2, 0.35, 0.5, 0.65)


def main() -> None:
    seen: dict[float, list[tuple[Take, list[Gesture]]]] = {level: [] for level in _SENSITIVITIES}
    for turn in _TURNS:
        model = model_without(source=turn)
        watched = watch(model, (it for it in public_takes() if it.source in turn.split("+")))
        for level, found in seen.items():
            found += seen_by(model, watched, level)
    header = [
        "recall %",
        "and no other command %",
        "mean over gestures %",
        "false triggers an hour",
    ]
    for who, folds in (("the people who had no part in tuning", {0}), ("everyone", {0, 1, 2})):
        chosen = {
            level: [it for it in found if corpus.fold(it[0]) in folds]
            for level, found in seen.items()
        }
        print_table(
            f"Collections left out: {who}",
            ["sensitivity", *header],
            ([level, *_row(tally(found))] for level, found in chosen.items()),
        )
    by_source = {
        source: tally(it for it in seen[0.5] if it[0].source == source)
        for turn in _TURNS
        for source in turn.split("+")
    }
    print_table(
        "By collection: everyone, at the default",
        ["left out", *header, "false triggers", "hits"],
        (
            [source, *_row(it), dict(it.false_triggers), _hits(it)]
            for source, it in by_source.items()
        ),
    )
    print(f"\nAll: {_hits(tally(seen[0.5]))}")


def _row(result: Tally) -> list[str]:
    score, total = result.score, result.score.labels.total()
    everyday = result.everyday if score.hours else ""
    if score.mean_recall is None:
        return ["", "", "", everyday]
    recalls = [share(hits, total) for hits in (score.hits.total(), result.alone.total())]
    return [*recalls, f"{100 * score.mean_recall:.1f}", everyday]


def _hits(result: Tally) -> str:
    score = result.score
    return ", ".join(f"{it} {score.hits[it]}/{score.labels[it]}" for it in sorted(score.labels))
