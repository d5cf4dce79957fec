"""How figures are printed."""

from collections.abc import Iterable, Sequence

from scipy.stats import binomtest


def share(count: int, total: int) -> str:
    """A percentage with its counts and 95% Wilson interval."""
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{100 * count / total:.1f} ({count}/{total}; {100 * low:.0f}-{100 * high:.0f})"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n## {title}\n")
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
