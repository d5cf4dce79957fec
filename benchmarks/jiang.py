"""Jiang's Tables 2, 3 and 5, its joint contributions, and the cost of one training run."""

import resource

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from appliance.core.skeleton import Joint
from appliance.training.methods.jiang import JiangClassifier, posture_sequences
from appliance.training.methods.jiang.postures import INFORMATIVE_SHARE, entropies, leading
from benchmarks._clips import ACTION_SETS, Collection, Outcome, Split, collection, outcome
from benchmarks._plots import draw_confusions, save
from benchmarks._tables import print_table

VARIANTS = {
    "informative joints": JiangClassifier(),
    "all joints": JiangClassifier(informative=False),
}


def two_thirds_train(clips: Collection) -> list[Split]:
    """Experiment I: every third clip tests, so both sides have the same people."""
    return [clips.split(np.arange(len(clips)) % 3 < 2)]


def action_set_table(title: str, splits: dict[str, list[Split]]) -> dict[str, Outcome]:
    """Prints the table, and returns the outcomes with informative joints."""
    results = {
        name: [outcome(method, each) for each in splits.values()]
        for name, method in VARIANTS.items()
    }
    rows = (
        [name, *(r.accuracy() for r in row), f"{100 * np.mean([r.right.mean() for r in row]):.1f}"]
        for name, row in results.items()
    )
    print_table(title, ["contexts of", *splits, "mean"], rows)
    return {
        f"{name}, {title}": r for name, r in zip(splits, results["informative joints"], strict=True)
    }


def utkinect_table() -> None:
    clips = collection("utkinect")
    # Each of five runs leaves out one sequence of four people, so every clip is tested once.
    splits = clips.each_left_out((clips.subjects + clips.takes) % 5)
    results = ((name, outcome(method, splits)) for name, method in VARIANTS.items())
    rows = (
        [name, *(f"{x:.0f}" for x in r.recalls().values()), r.accuracy()] for name, r in results
    )
    print_table("Table 5", ["contexts of", *np.unique(clips.labels), "all"], rows)


def cost_table() -> None:
    everything = collection("msraction3d")
    result = outcome(JiangClassifier(), [(everything, everything[np.arange(1)])])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    row = [len(everything), f"{result.training:.0f}", f"{peak:.2f}"]
    print_table("Training on all of MSRAction3D", ["clips", "CPU s", "peak memory, GB"], [row])


def draw_contributions() -> None:
    """Figures 4, 6, 11 and 12, over all clips."""
    figure = Figure((16, 11), layout="constrained")
    panels = figure.subplots(2, 2, height_ratios=[2, 1], sharey="row")
    joints = [joint.name.lower() for joint in Joint]
    for source, (bars, grid) in zip(("msraction3d", "utkinect"), panels, strict=True):
        clips = collection(source)
        actions = np.unique(clips.labels)
        entropy = (actions[:, None] == clips.labels) @ entropies(posture_sequences(clips.clips))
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
    cost_table()
    draw_contributions()
    sets = {name: collection("msraction3d").only(actions) for name, actions in ACTION_SETS.items()}
    first = action_set_table("Table 2", {name: two_thirds_train(c) for name, c in sets.items()})
    second = action_set_table("Table 3", {name: c.random_halves() for name, c in sets.items()})
    draw_confusions(first | second, "jiang-confusion.png")
    utkinect_table()


if __name__ == "__main__":
    main()
