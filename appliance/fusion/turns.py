"""How each camera's view of one person is to be turned, to lie over the others."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from appliance.core.skeleton import Floats
from appliance.fusion.sightings import MAX_CAMERAS

_GAIN = 0.1  # of each new look, once a turn has settled
_ASTRAY = 2.6  # the trace of a turn by 37°: a look further from the turn than that is wrong...
_PATIENCE = 3  # ...unless they add up to this many more than those that agree
_FIXED = 1e9
_MIRROR = np.array([-1, 1, 1], np.float32)


@dataclass(slots=True, eq=False)
class _Turn:
    matrix: Floats
    mirrored: bool
    looks: float  # that it rests on, each counted by its trust
    doubt: float = 0

    def after(self, look: Floats, worth: float) -> Self | None:
        """None if it has been shown wrong: the view was of somebody else, or the camera moved."""
        if np.vdot(self.matrix, look) < _ASTRAY:
            self.doubt += worth
            return self if self.doubt < min(self.looks, _PATIENCE) else None
        self.looks, self.doubt = self.looks + worth, max(self.doubt - worth, 0)
        self.matrix += worth * max(1 / self.looks, _GAIN) * (look - self.matrix)
        return self


@dataclass(slots=True, eq=False)
class Turns:
    """Cameras stand still, so the turns are averaged over time, and a tracker's wobble drops out.

    They lead to the frame of the first camera that saw the person.
    """

    _turns: dict[str, _Turn] = field(default_factory=dict)
    _basis: Floats | None = None  # the body's, when last seen

    def __bool__(self) -> bool:
        return bool(self._turns)

    def start(self, camera: str, basis: Floats) -> None:
        """For somebody whose samples have so far been that camera's own."""
        self._turns[camera] = _Turn(np.eye(3, dtype=np.float32), False, _FIXED)
        self._basis = basis

    def update(
        self,
        cameras: Sequence[str],
        bases: Floats,
        mirrored: Sequence[bool],
        trusts: Sequence[float],
    ) -> Floats:
        """(views, 3, 3), from the body's basis in each view and how far that can be trusted."""
        if len(self._turns) > MAX_CAMERAS:
            self._turns = {camera: it for camera, it in self._turns.items() if camera in cameras}
        turns = [
            turn if (turn := self._turns.get(camera)) and turn.mirrored == flipped else None
            for camera, flipped in zip(cameras, mirrored, strict=True)
        ]
        claims = [it.looks * trust if it else 0 for it, trust in zip(turns, trusts, strict=True)]
        best = claims.index(max(claims))
        if reference := turns[best]:
            self._basis = bases[best] @ reference.matrix
        elif self._basis is None:
            self._basis = bases[0] * _MIRROR if mirrored[0] else bases[0]
        matrices: Floats = bases.mT @ self._basis
        for row, (turn, matrix) in enumerate(zip(turns, matrices, strict=True)):
            worth = trusts[row] * trusts[best]
            if turn and turn is not reference and turn.looks != _FIXED:
                turn = turn.after(matrix, worth)
            turn = self._turns[cameras[row]] = turn or _Turn(matrix.copy(), mirrored[row], worth)
            matrix[:] = turn.matrix
        return matrices
