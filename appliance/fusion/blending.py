"""One person's views, made into one skeleton."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from appliance.core.geometry import body_frame
from appliance.core.skeleton import Floats, States
from appliance.fusion.sightings import EVEN, Sighting
from appliance.fusion.trust import BACK_TO_FRONT, MIRRORED, READING_JOINTS, Trust, trust_in
from appliance.fusion.turns import Turns

Sample = tuple[float, Floats, States]
_Array = TypeVar("_Array", Floats, States)

_STALE = 0.35  # s after which a view is left out
_OLD = 0.09  # s after which it counts for little
_OLD_WEIGHT, _BEHIND_WEIGHT = 0.002, 0.02  # still more than a guess
_SWAPPED_WEIGHT = 0.3  # a tracker that has the sides wrong has more wrong than that
_LEAD_LOYALTY = 2  # times better that a view must be to take the lead
_STIRS = 0.35  # m/s
_TORN = 0.2  # m
_STEP = 0.08  # m from a joint's last place, at which a view of it has half the weight


@dataclass(frozen=True, slots=True)
class Weights:
    """What a view's say in a joint depends on. Benchmarks turn these off to measure them."""

    joint: bool = True  # the state of that joint, and of those that give the basis
    continuity: bool = True  # whether the joint is near where it just was
    movement: bool = True  # whether the view moves when the others do


NO_WEIGHTS = Weights(joint=False, continuity=False, movement=False)


@dataclass(frozen=True, slots=True, eq=False)
class _Recipe:
    """Worked out a few times a second, so that a frame costs only a few products."""

    suits: object  # the views, and whatever about them would change it
    turns: Floats  # (views, 3, 3)
    origins: Floats  # (views, 1, 20): takes the joints to the point between the shoulders
    weights: Floats  # (views, 20)
    state: States
    lead: int


@dataclass(slots=True, eq=False)
class Blender:
    """Turns the views to lie over each other, averages them, and stands that where one has it.

    That view is the lead. The samples stay in the frame of the first camera that led: when another
    takes over, it is shifted so that the person stays where they were.
    """

    weights: Weights
    torn: bool = False  # some view put a joint of the latest sample far from its last place
    in_step: bool = False  # all the views have been seen to move at the same time
    _turns: Turns = field(default_factory=Turns)
    _recipe: _Recipe | None = None
    _outdated: bool = False
    _rotations: Mapping[str, Floats] = field(default_factory=dict)
    _lead: str | None = None
    _pacer: Sighting | None = None
    _shift: Floats = field(default_factory=lambda: np.zeros(3, np.float32))
    _pose: Floats | None = None  # the latest blend, about its origin
    _latest: Sample | None = None

    def reconsider(self, rotations: Mapping[str, Floats]) -> None:
        """More is known of the views. Takes the rotations of those cameras that are placed."""
        self._outdated, self._rotations = True, rotations

    def sample(self, pacer: Sighting, sightings: list[Sighting]) -> Sample:
        """The person at the time of the pacer's latest frame.

        An older view is used as it is: carrying it forward adds more jitter than it saves.
        """
        views = [view for view in sightings if pacer.t - view.t < _STALE] or [pacer]
        if len(views) > 1 or self._turns or pacer.reading or self._lead not in (None, pacer.camera):
            self._latest = self._blend(pacer, views)
        else:
            self._lead, pacer.shares = pacer.camera, EVEN
            self._latest = pacer.t, pacer.body.joints, pacer.body.state
        self._pacer = pacer
        return self._latest

    def _blend(self, pacer: Sighting, views: list[Sighting]) -> Sample:
        joints = np.array([_sided(view, view.body.joints) for view in views])
        # A camera stops setting the pace only when its frame is overdue.
        old = [pacer.t - it.t > _OLD or (it is self._pacer and it is not pacer) for it in views]
        suits = old, [(it, it.body.state.tobytes(), it.reading) for it in views]
        recipe = before = self._recipe
        if not recipe or self._outdated or recipe.suits != suits:
            recipe = self._recipe = self._work_out(views, old, joints, suits)
        poses = joints @ recipe.turns
        origins = recipe.origins @ poses
        poses -= origins
        steps = poses - (poses[recipe.lead] if self._pose is None else self._pose)
        strides = np.vecdot(steps, steps)
        self.torn = max(strides.ravel().tolist()) > _TORN**2
        weights = recipe.weights
        if self.weights.movement and not (self.in_step or any(view.behind for view in views)):
            # They may be different people, or one may lag: whichever moves first is followed.
            speeds = [view.hand_speed() for view in views]
            if (fastest := max(speeds)) > _STIRS:
                rows = [[_BEHIND_WEIGHT if speed < fastest / 4 else 1] for speed in speeds]
                weights = weights * np.array(rows, np.float32)
        if self.weights.continuity:
            weights = weights / (strides + _STEP**2)
        shares = weights / np.add.reduce(weights)
        for view, theirs in zip(views, shares, strict=True):
            view.shares = _sided(view, theirs)
        self._pose = np.add.reduce(poses * shares[..., None])
        if (lead := views[recipe.lead].camera) != self._lead and self._latest:
            self._shift = recipe.origins[recipe.lead] @ self._latest[1] - origins[recipe.lead]
        elif before and before is not recipe:  # a slightly different turn would move them far
            change = before.turns[before.lead] - recipe.turns[recipe.lead]
            self._shift = self._shift + recipe.origins[recipe.lead] @ joints[recipe.lead] @ change
        self._lead, self._outdated = lead, False
        return pacer.t, self._pose + (origins[recipe.lead] + self._shift), recipe.state

    def _work_out(
        self, views: list[Sighting], old: list[bool], joints: Floats, suits: object
    ) -> _Recipe:
        states = [_sided(view, view.body.state) for view in views]
        trusts = [trust_in(state.tobytes()) for state in states]
        trunks = np.array([trust.frame for trust in trusts])
        bases = body_frame(joints, trunks)[1]
        mirrored = [view.reading in (MIRRORED, BACK_TO_FRONT) for view in views]
        if any(mirrored):
            bases[mirrored, 2] *= -1
        elif all(view.camera in self._rotations for view in views):
            # One body's basis can be far out in a view, and the cameras' own rotations cannot.
            rotations = np.array([self._rotations[view.camera] for view in views])
            best = max(range(len(views)), key=lambda row: trusts[row].trunk)
            bases = bases[best] @ rotations[best].T @ rotations
        if not self._turns and self._lead and self._latest:
            _, latest, state = self._latest
            _, (basis,) = body_frame(latest[None], trust_in(state.tobytes()).frame)
            self._turns.start(self._lead, basis)
        cameras = [view.camera for view in views]
        turns = self._turns.update(cameras, bases, mirrored, [trust.trunk for trust in trusts])

        weights, lead = self._weigh(views, old, trusts)
        return _Recipe(suits, turns, trunks[:, :1], weights, np.maximum.reduce(states), lead)

    def _weigh(
        self, views: list[Sighting], old: list[bool], trusts: list[Trust]
    ) -> tuple[Floats, int]:
        """(views, 20) weights, and which view is to lead."""
        use = self.weights
        says, claims = [], []
        for view, is_old, trust in zip(views, old, trusts, strict=True):
            weight = trust.trunk if use.joint else 1
            if is_old:
                weight *= _OLD_WEIGHT
            elif use.movement and view.behind:
                weight *= _BEHIND_WEIGHT
            weight *= _SWAPPED_WEIGHT if view.reading else 1
            says.append(weight * (trust.say if use.joint else EVEN))
            claims.append(weight * (_LEAD_LOYALTY if view.camera == self._lead else 1))
        return np.array(says), claims.index(max(claims))


def _sided(view: Sighting, values: _Array) -> _Array:
    """Something for each joint, with left and right put right."""
    return values[READING_JOINTS[view.reading]] if view.reading else values
