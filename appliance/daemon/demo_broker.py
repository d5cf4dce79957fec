"""A mosquitto of the demo's own, on loopback only."""

import shutil
import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LOOPBACK = "127.0.0.1"


@contextmanager
def demo_broker(folder: Path) -> Iterator[int | None]:
    """Yields its port, or None if mosquitto is not installed or will not run."""
    if not (program := shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")):
        yield None
        return
    with socket.create_server((LOOPBACK, 0)) as probe:
        port: int = probe.getsockname()[1]
    config = folder / "mosquitto.conf"
    lines = f"listener {port} {LOOPBACK}", "allow_anonymous true", "log_type information"
    config.write_text("\n".join([*lines, "connection_messages false", ""]), encoding="utf-8")
    with subprocess.Popen([program, "-c", config], stderr=subprocess.PIPE) as broker:
        try:
            yield port if any(b" running" in line for line in broker.stderr or ()) else None
        finally:
            broker.terminate()
