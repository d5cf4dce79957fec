"""Runs the parts named, or all, each in a process of its own."""

import pkgutil
import subprocess
import sys

import click

import benchmarks

PARTS = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if not m.name.startswith("_")]


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
def main(parts: tuple[str, ...]) -> None:
    """Print the figures of PARTS as Markdown tables."""
    for part in parts or PARTS:
        click.echo(f"\n# {part}\n")
        if subprocess.run([sys.executable, "-m", "benchmarks._data", part], check=False).returncode:
            raise click.ClickException(f"the part {part} failed")


main(prog_name="scripts/benchmark")
