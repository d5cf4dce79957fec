"""Progress bars for long work. They go to stderr, and only if it is a terminal."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def progress(items: Iterable[T], description: str, total: int | None = None) -> Iterable[T]:
    """One may run inside another. `total` is for items that have no length."""
    return _tracked(items, description, total) if sys.stderr.isatty() else items


def _tracked(items: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    from rich import get_console
    from rich.markup import escape
    from rich.progress import Progress

    (console := get_console()).stderr = True  # shared, so that bars stack
    with Progress(console=console, transient=True, redirect_stdout=False) as bars:
        yield from bars.track(items, total, description=escape(description))
