"""Measurements behind the docs' figures. Each public module is a part with a `main()`."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_PLACES = [ROOT / "data", ROOT.parent / "shared" / "data"]
DATA = Path(os.environ.get("APPLIANCE_DATA") or next(filter(Path.is_dir, _PLACES), _PLACES[0]))
CACHE = ROOT / "build" / "benchmarks"
