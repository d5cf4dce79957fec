"""Runs the parts named, or all, each in a process of its own."""

import os
import pkgutil
import subprocess
import sys
import time

import click

import benchmarks
from appliance.core.threads import ONE_THREAD

PARTS = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if not m.name.startswith("_")]


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts: tuple[str, ...]) -> None:
    """Print the figures of PARTS as Markdown tables."""
    if failed := [part for part in parts or PARTS if not ran(part)]:
        raise click.ClickException(f"these parts failed: {', '.join(failed)}")


def ran(part: str) -> bool:
    click.echo(f"\n# {part}\n")
    start = time.monotonic()
    command = [sys.executable, "-u", "-m", "benchmarks._data", part]
    status = subprocess.run(command, env=os.environ | ONE_THREAD, check=False).returncode
    click.echo(f"\n({part} took {time.monotonic() - start:.0f} s)")
    return status == 0


main(prog_name="scripts/benchmark")
