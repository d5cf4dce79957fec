"""Measurements behind the docs' figures. Each public module is a part with a `main()`."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
DATA = ROOT.parent / "shared" / "data"
CACHE = ROOT / "build" / "benchmarks"
