"""Both papers' methods as the daemon's namers, on real people whom nothing was fitted to."""

from collections.abc import Iterator

from appliance.training.data.datasets import Take, load
from appliance.training.fit.train import named_by, train
from appliance.training.methods import estimator
from appliance.training.score.evaluation import score_streams
from benchmarks import DATA
from benchmarks._clips import KUO_TEN, collection
from benchmarks._data import skipping_missing_data
from benchmarks._tables import print_table, share

HEADER = ["named by", "recall, %", "precision, %", "the same spans cut by their labels, %"]


def rows(source: str, labels: str) -> Iterator[list[str]]:
    """One detector, trained on the odd subjects, finds the movements for every row."""
    training, test = collection(source).only(labels).odd_subjects_train()
    takes = [it for it in load(DATA, source) if it.labels[0].label in labels.split()]
    trained_on = [take for take in takes if is_odd(take)]
    detector = train(take.recording() for take in trained_on)
    clips = [*zip(training.labels, training.clips, strict=True)]
    streams = [take.recording() for take in takes if not is_odd(take)]
    for method in ("default", "kuo", "jiang"):
        fitted = estimator(method).fit(training.clips, training.labels)
        model = detector if method == "default" else named_by(method, detector, trained_on, clips)
        [score], _ = score_streams(model, streams, [0.5])
        right = (fitted.predict(test.clips) == test.labels).sum()
        yield [
            "the detector" if method == "default" else method,
            share(score.hits.total(), score.labels.total()),
            share(score.hits.total(), score.events.total()),
            share(right, len(test)),
        ]


def is_odd(take: Take) -> bool:
    return int(take.subject or 0) % 2 == 1


def main() -> None:
    with skipping_missing_data():
        actions = " ".join(set(collection("utkinect").labels))
        print_table("UTKinect's uncut streams", HEADER, list(rows("utkinect", actions)))
    with skipping_missing_data():
        print_table("MSRAction3D, Kuo's ten", HEADER, list(rows("msraction3d", KUO_TEN)))
