"""How long work tells its caller how far it has come."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, items: Sequence[T], description: str, /) -> Iterable[T]: ...


def quietly(items: Sequence[T], _description: str, /) -> Iterable[T]:
    return items
