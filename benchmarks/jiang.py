"""Jiang's Tables 2, 3 and 5, and its joint contributions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from appliance.core.skeleton import Flags, Floats, Joint
from appliance.training.data.clip import Clip
from appliance.training.methods.jiang import JiangClassifier, posture_sequence
from appliance.training.methods.jiang.postures import INFORMATIVE_SHARE, entropies, leading
from benchmarks._clips import ACTION_SETS, Collection, Outcome, Split, collection, outcome
from benchmarks._plots import draw_confusions, save
from benchmarks._tables import print_table


@dataclass(frozen=True, slots=True, eq=False)
class ToldClip(Clip):
    action: str = ""


class LeakingClassifier(JiangClassifier):
    """Describes even a test clip by the joints of its true action, which gives the answer away."""

    def _informative(self, clips: Sequence[ToldClip], entropy: Floats) -> Flags:
        return self.joints_[np.searchsorted(self.classes_, [clip.action for clip in clips])]


VARIANTS = {
    "informative joints": JiangClassifier(),
    "all joints": JiangClassifier(informative=False),
}
LEAK = {"LEAK: the true action's joints": LeakingClassifier()}


def told(clips: Collection) -> Collection:
    pairs = zip(clips.clips, clips.labels, strict=True)
    return replace(clips, clips=np.array([ToldClip(it.track, action=name) for it, name in pairs]))


def two_thirds_train(clips: Collection) -> list[Split]:
    """Experiment I: every third clip tests, so both sides have the same people."""
    return [clips.split(np.arange(len(clips)) % 3 < 2)]


def action_set_table(title: str, splits: dict[str, list[Split]]) -> dict[str, Outcome]:
    """Prints the table, and returns the outcomes with informative joints."""
    results = {
        name: [outcome(method, each) for each in splits.values()]
        for name, method in (VARIANTS | LEAK).items()
    }
    rows = (
        [
            name,
            *(r.accuracy() for r in row),
            f"{100 * np.mean([r.right.mean() for r in row]):.1f}",
            f"{np.mean([r.training for r in row]):.1f}",
        ]
        for name, row in results.items()
    )
    print_table(title, ["contexts of", *splits, "mean", "training, CPU s"], rows)
    return {
        f"{name}, {title}": r for name, r in zip(splits, results["informative joints"], strict=True)
    }


def utkinect_table() -> None:
    clips = collection("utkinect")
    # The paper's ten runs, each of which tests one of the twenty sequences, drawn at random.
    splits = clips.each_left_out(10 * clips.subjects + clips.takes)
    splits = [splits[run] for run in np.random.default_rng(0).permutation(len(splits))[:10]]
    results = ((name, outcome(method, splits)) for name, method in VARIANTS.items())
    rows = (
        [name, *(f"{x:.0f}" for x in r.recalls().values()), r.accuracy()] for name, r in results
    )
    print_table("Table 5", ["contexts of", *np.unique(clips.labels), "all"], rows)


def draw_contributions() -> None:
    """Figures 4, 6, 11 and 12, over all clips."""
    figure = Figure((16, 11), layout="constrained")
    panels = figure.subplots(2, 2, height_ratios=[2, 1], sharey="row")
    joints = [joint.name.lower() for joint in Joint]
    for source, (bars, grid) in zip(("msraction3d", "utkinect"), panels, strict=True):
        clips = collection(source)
        actions = np.unique(clips.labels)
        each = [entropies(posture_sequence(clip.track)) for clip in clips.clips]
        entropy = (actions[:, None] == clips.labels) @ np.array(each)
        shares = 100 * entropy / entropy.sum(axis=1, keepdims=True)
        for joint, name in enumerate(joints):
            start = shares[:, :joint].sum(axis=1)
            bars.barh(
                actions, shares[:, joint], left=start, label=name, color=colormaps["tab20"](joint)
            )
        bars.set(title=f"{source}: share of the entropy, %", xlim=(0, 100))
        grid.imshow(leading(entropy, INFORMATIVE_SHARE), cmap="Greys", aspect="auto")
        grid.set_xticks(range(len(joints)), joints, rotation=90)
        grid.set_title("informative joints")
    figure.legend(*bars.get_legend_handles_labels(), loc="outside left center")
    save(figure, "jiang-joints.png")


def main() -> None:
    msr = told(collection("msraction3d"))
    sets = {name: msr.only(actions) for name, actions in ACTION_SETS.items()}
    first = action_set_table("Table 2", {name: two_thirds_train(c) for name, c in sets.items()})
    second = action_set_table("Table 3", {name: c.random_halves() for name, c in sets.items()})
    draw_confusions(first | second, "jiang-confusion.png")
    utkinect_table()
    draw_contributions()
