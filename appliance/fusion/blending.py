"""One person's views, made into one skeleton."""

from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from appliance.core.geometry import body_frame
from appliance.core.skeleton import JOINT_COUNT, Floats, Joint, States
from appliance.fusion.basis import BACK_TO_FRONT, MIRRORED, READING_JOINTS, Trust, trust_in
from appliance.fusion.sightings import EVEN, Sighting
from appliance.fusion.turns import Turns

Sample = tuple[float, Floats, States]
_Array = TypeVar("_Array", Floats, States)

_STALE = 0.35  # s after which a view is left out
_OLD = 0.09  # s after which it counts for little
_OLD_WEIGHT, _BEHIND_WEIGHT = 0.002, 0.02  # still more than a guess
_SWAPPED_WEIGHT = 0.3  # a tracker that has the sides wrong has more wrong than that
_FROZEN = 0.05  # m: a view that moves less may be of a coat or a bystander, not of this person
_FROZEN_WEIGHT = 0.05
_LEAD_WEIGHT = 2  # also how many times better a view must be to take the lead
_TORN = 0.2  # m
_ENDS = np.array([Joint.HAND_LEFT, Joint.HAND_RIGHT, Joint.ANKLE_LEFT, Joint.ANKLE_RIGHT])
_EYE = np.eye(JOINT_COUNT, dtype=np.float32)


@dataclass(frozen=True, slots=True)
class Weights:
    """What a view's say in a joint depends on. Benchmarks turn these off to measure them."""

    share: bool = True  # the view's share of tracked joints, as in Kuo's paper
    joint: bool = True  # the state of that joint, and of those that give the basis
    facing: bool = True  # how clear a look the camera has at it
    lead: bool = True  # whether the view leads, and moves when the others do


NO_WEIGHTS = Weights(share=False, joint=False, facing=False, lead=False)


@dataclass(frozen=True, slots=True, eq=False)
class _Recipe:
    """Worked out a few times a second, so that a frame costs only a few products."""

    suits: object  # the views, and whatever about them would change it
    turns: Floats  # (views, 3, 3)
    origin: Floats  # (20,): takes the lead's joints to the point between the shoulders
    # Takes all the views' turned joints to the blend's, then to each view's limbs' ends from those.
    mixture: Floats
    state: States
    lead: str


@dataclass(slots=True, eq=False)
class Blender:
    """Turns the views to lie over each other, averages them, and stands that where one has it.

    That view is the lead. The samples stay in the frame of the first camera that led: when another
    takes over, it is shifted so that the person stays where they were.
    """

    weights: Weights
    torn: bool = False  # the views of the latest sample put a limb far apart
    _turns: Turns = field(default_factory=Turns)
    _recipe: _Recipe | None = None
    _lead: str | None = None
    _pacer: Sighting | None = None
    _shift: Floats = field(default_factory=lambda: np.zeros(3, np.float32))
    _latest: Sample | None = None

    def reconsider(self) -> None:
        """More is known of the views."""
        self._recipe = None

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
        if not (recipe := self._recipe) or recipe.suits != suits:
            recipe = self._recipe = self._work_out(views, old, joints, suits)
        mixed = recipe.mixture @ (joints @ recipe.turns).reshape(-1, 3)
        pose = mixed[:JOINT_COUNT]
        self.torn = max(map(abs, mixed[JOINT_COUNT:].ravel().tolist())) > _TORN
        if recipe.lead != self._lead and self._latest:
            self._shift = recipe.origin @ (self._latest[1] - pose)
        self._lead = recipe.lead
        return pacer.t, pose + self._shift, recipe.state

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
        if not self._turns and self._lead and self._latest:
            _, latest, state = self._latest
            self._turns.start(
                self._lead, body_frame(latest[None], trust_in(state.tobytes()).frame)[1][0]
            )
        cameras = [view.camera for view in views]
        turns = self._turns.update(cameras, bases, mirrored, [trust.trunk for trust in trusts])

        weights, lead = self._weigh(views, old, trusts)
        weights /= np.add.reduce(weights)
        for view, shares in zip(views, weights, strict=True):
            view.shares = _sided(view, shares)
        centred = _EYE - trunks[:, :1]
        blend = np.concatenate(centred * weights[..., None], 1)
        mixture = np.concatenate([blend, *(blend[_ENDS] for _ in views)])
        for row, view_rows in enumerate(centred[:, _ENDS]):
            first, columns = JOINT_COUNT + row * len(_ENDS), _columns(row)
            mixture[first : first + len(_ENDS), columns] -= view_rows
        mixture[:JOINT_COUNT, _columns(lead)] += trunks[lead, 0]
        state = np.maximum.reduce(states)
        return _Recipe(suits, turns, trunks[lead, 0], mixture, state, views[lead].camera)

    def _weigh(
        self, views: list[Sighting], old: list[bool], trusts: list[Trust]
    ) -> tuple[Floats, int]:
        """(views, 20) weights, and which view is to lead."""
        use = self.weights
        some_move = use.lead and any(view.stirring and not view.behind for view in views)
        rows, claims = [], []
        for view, is_old, trust in zip(views, old, trusts, strict=True):
            weight = (trust.share + 0.01 if use.share else 1) * (trust.trunk if use.joint else 1)
            weight *= _FROZEN_WEIGHT if some_move and view.reach < _FROZEN else 1
            weight *= _OLD_WEIGHT if is_old else _BEHIND_WEIGHT if use.lead and view.behind else 1
            weight *= _SWAPPED_WEIGHT if view.reading else 1
            rows.append([weight])
            weight *= view.clarity.item(0) if use.facing else 1
            claims.append(weight * (_LEAD_WEIGHT if view.camera == self._lead else 1))
        lead = claims.index(max(claims))
        rows[lead][0] *= _LEAD_WEIGHT if use.lead else 1
        weights = np.array(rows, np.float32).repeat(JOINT_COUNT, 1)
        if use.joint:
            weights *= np.array([trust.say for trust in trusts])
        if use.facing:
            weights *= np.array([_sided(view, view.clarity) for view in views])
        return weights, lead


def _columns(view: int) -> slice:
    return slice(view * JOINT_COUNT, (view + 1) * JOINT_COUNT)


def _sided(view: Sighting, values: _Array) -> _Array:
    """Something for each joint, with left and right put right."""
    return values[READING_JOINTS[view.reading]] if view.reading else values
