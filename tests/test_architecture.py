import ast
import graphlib
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "appliance").rglob("*.py")
}
IMPORTS = {name: set(imports_of(path)) for name, path in MODULES.items()}


def test_imports_run_one_way():
    order = list(graphlib.TopologicalSorter(IMPORTS).static_order())
    assert order.index("appliance.core.skeleton") < order.index("appliance.daemon.loop")


@pytest.mark.parametrize(
    "part", ["appliance.fusion", "appliance.recognition", "appliance.rules.rules"]
)
def test_the_pipeline_reads_no_clock_and_opens_no_connection(part):
    used = {each for name in IMPORTS if name.startswith(part) for each in IMPORTS[name]}
    assert used
    assert used.isdisjoint({"time", "datetime", "threading", "socket", "serial", "logging"})


def test_the_daemon_starts_without_the_heavy_libraries():
    script = "import sys, appliance.daemon.serving; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "appliance.daemon.loop" in loaded
    assert {"appliance.training", "sklearn", "scipy", "cv2"}.isdisjoint(loaded)


def test_no_two_classes_have_one_name():
    names = Counter(
        node.name
        for path in MODULES.values()
        for node in ast.parse(path.read_text()).body
        if isinstance(node, ast.ClassDef)
    )
    assert [name for name, count in names.items() if count > 1] == []
