"""`appliance train` on MSRC-12's twelve gestures, then `evaluate` on people left out."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from appliance.recordings.file import write_recording
from appliance.training.data import corpus
from appliance.training.data.datasets import load
from benchmarks import DATA
from benchmarks._tables import print_table, share


def main() -> None:
    strangers = {t.subject for t in corpus.load_corpus(DATA, "msrc12") if corpus.fold(t) == 0}
    with tempfile.TemporaryDirectory() as name:
        folder, appliance = Path(name), [sys.executable, "-m", "appliance"]
        for take in load(DATA, "msrc12"):
            part = "test" if take.subject in strangers else "train"
            write_recording(folder / part / f"{take.name}.jsonl", take.recording())
        started = time.perf_counter()
        train = [*appliance, "train", "train", "-o", "own.joblib"]
        subprocess.run(train, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - started
        evaluate = [*appliance, "evaluate", "test", "--model", "own.joblib", "--json"]
        figures = json.loads(subprocess.check_output(evaluate, cwd=folder))
    row = [
        f"{figures['f1']:.3f}",
        share(figures["hits"], figures["labels"]),
        share(figures["hits"], figures["events"]),
        f"{seconds:.0f}",
    ]
    print_table("MSRC-12", ["F1", "recall %", "precision %", "training, s"], [row])
