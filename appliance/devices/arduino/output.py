"""A pin, as the conversation with its board sees it."""

from abc import ABC, abstractmethod
from typing import ClassVar

Request = tuple[str, tuple[int, ...]]


class PinOutput(ABC):
    """All of it is used with the board's link in hand, on one thread or another."""

    PATIENCE_S: ClassVar[float]  # how long a command may wait for the board
    MOVES: ClassVar[bool] = False

    pin: int

    @property
    @abstractmethod
    def level(self) -> int:
        """As last confirmed, or else as presumed."""

    @abstractmethod
    def set_up(self, fresh: bool) -> Request:
        """`fresh` is whether the board has been reset, and so knows nothing."""

    @abstractmethod
    def go_to(self, level: int, gently: bool) -> Request:
        """`gently` after the first try has reset the board."""

    @abstractmethod
    def confirm(self, word: str, value: int, moving: bool) -> None:
        """The board's answer to a request of that word."""

    @abstractmethod
    def settle(self, ticket: int | None, failure: str | None = None) -> None: ...

    @abstractmethod
    def supersede(self, ticket: int | None) -> None: ...

    @property
    def astray(self) -> bool:
        """Whether it was found on, and must be switched off."""
        return False

    def stay_off(self) -> None:  # noqa: B027 (only a light returns by itself)
        """It was told to go off while its board was away."""

    def forget(self) -> None:  # noqa: B027
        """If the board has lost its level, that is not to be restored."""

    def lose_track(self, level: int | None, coasted: bool) -> None:  # noqa: B027
        """A move to that level was interrupted, at once or after the board had waited for us."""
