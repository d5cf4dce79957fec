"""Runs one part, and says so in a sentence if it lacks its recordings."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from appliance.training.data.datasets import MissingDataError
from benchmarks import DATA


@contextmanager
def skipping_missing_data() -> Iterator[None]:
    try:
        yield
    except MissingDataError as error:
        print(f"Skipped: {error}.")
    except FileNotFoundError as error:
        if not Path(error.filename or "").is_relative_to(DATA):
            raise
        print(f"Skipped: {MissingDataError(error.filename)}.")


if __name__ == "__main__":
    with skipping_missing_data():
        importlib.import_module(f"benchmarks.{sys.argv.pop()}").main()
