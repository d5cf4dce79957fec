"""One person's views, made into one skeleton."""

from dataclasses import dataclass, field

import numpy as np

from appliance.core.geometry import body_frame
from appliance.core.skeleton import JOINT_COUNT, Floats, States
from appliance.fusion.basis import READING_JOINTS, READING_SIGNS, Trust, trust_in
from appliance.fusion.geometry import Pose, nearest_rotation
from appliance.fusion.sightings import EVEN, MAX_CAMERAS, Sighting
from appliance.fusion.snapshot import Snapshot

Sample = tuple[float, Floats, States]

_STALE = 0.35  # s after which a view is left out
_HALF_WEIGHT_AGE = 0.05  # s
_AGREEMENT = 0.12  # m within which two views of a joint back each other up
_SWAPPED_WEIGHT = 0.3  # a tracker that has the sides wrong has more wrong than that
_FROZEN = 0.05  # m: a view that moves less may be of a coat or a bystander, not of this person
_FROZEN_WEIGHT = 0.05
_BEHIND_WEIGHT = 0.02  # still more than a guess
_TORN = 0.25  # m
_LEAD_LOYALTY = 2  # times better that a view must be to take the lead
_LEAD_AGE = 0.12  # s after which a view loses it


@dataclass(frozen=True, slots=True)
class Weights:
    """What a view's say in a joint depends on. Benchmarks turn these off to measure them."""

    share: bool = True  # the view's share of tracked joints, as in Kuo's paper
    joint: bool = True  # the state of that joint, and of those that give the basis
    facing: bool = True  # how clear a look the camera has at it
    agreement: bool = True  # whether other views put it in the same place
    life: bool = True  # whether the body moves when the other views do


NO_WEIGHTS = Weights(share=False, joint=False, facing=False, agreement=False, life=False)


@dataclass(slots=True, eq=False)
class Blender:
    """Averages the views on the body's own basis, then stands the result where one view has it.

    That view is the lead. The samples stay in the frame of the first camera that led: when another
    takes over, it is turned and shifted so that the person stays where they were.
    """

    weights: Weights
    torn: bool = False  # the views of the latest sample put a joint far apart
    _lead: str | None = None
    _placement: Pose | None = None  # from the lead's frame; None for the first camera's own
    _latest: Sample | None = None
    # For each camera, a sum of outer products: the trunk in the samples' frame, and in its own.
    _uprights: dict[str, Floats] = field(default_factory=dict)

    def sample(self, pacer: Sighting, sightings: list[Sighting]) -> Sample:
        """The person at the time of the pacer's latest frame."""
        others = [view for view in sightings if view is not pacer and pacer.t - view.t < _STALE]
        if others or pacer.reading or self._lead not in (None, pacer.camera):
            joints, state = self._blend(pacer.t, [pacer, *others])
        else:
            self._lead, pacer.shares, self.torn = pacer.camera, EVEN, False
            joints, state = pacer.body.joints, pacer.body.state
        if self._placement is not None:
            joints = self._placement.to_room(joints)
        self._latest = pacer.t, joints, state
        return self._latest

    def level(self, now: Snapshot, rows: list[int]) -> None:
        """Note which way is up in each view, for when it takes the lead."""
        if len(self._uprights) > MAX_CAMERAS:
            self._uprights.clear()
        sound = [row for row in rows if now.sound[row] and not now.sightings[row].reading]
        for lead in (row for row in sound if now.sightings[row].camera == self._lead):
            up = now.basis[lead, 1]
            up = up if self._placement is None else self._placement.rotation @ up
            for row in sound:
                camera = now.sightings[row].camera
                self._uprights[camera] = (
                    self._uprights.get(camera, 0) + up[:, None] * now.basis[row, 1]
                )

    def _blend(self, t: float, views: list[Sighting]) -> tuple[Floats, States]:
        """An older view is used as it is: carrying it forward adds more jitter than it saves."""
        states = [view.body.state for view in views]
        trusts = [trust_in(state.tobytes()) for state in states]
        joints = np.array([view.body.joints for view in views])
        origins, bases = body_frame(joints, np.array([trust.frame for trust in trusts]))
        poses = (joints - origins) @ bases.mT
        weights, lead = self._weigh(t, views, trusts)
        for row, view in enumerate(views):
            if view.reading:
                order = READING_JOINTS[view.reading]
                poses[row] = poses[row, order] * READING_SIGNS[view.reading]
                weights[row], states[row] = weights[row, order], states[row][order]
        apart = poses[:, None] - poses
        apart = np.vecdot(apart, apart)
        self.torn = bool(apart.max() > _TORN**2)
        if self.weights.agreement:
            weights *= (weights / (_AGREEMENT**2 + apart)).sum(1)
        weights /= weights.sum(0)
        for view, shares in zip(views, weights, strict=True):
            view.shares = shares

        self._hand_over(views[lead].camera, origins[lead, 0], bases[lead])
        pose = (poses * weights[..., None]).sum(0)
        return pose @ bases[lead] + origins[lead], np.maximum.reduce(states)

    def _weigh(self, t: float, views: list[Sighting], trusts: list[Trust]) -> tuple[Floats, int]:
        """(views, 20) weights, before agreement; and which view is to lead."""
        use = self.weights
        for view in views:
            view.watch_for_life()
        some_move = use.life and any(view.stirring and not view.behind for view in views)
        rows, claims = [], []
        for view, trust in zip(views, trusts, strict=True):
            age = max(t - view.t, 0)
            weight = (trust.share + 0.01 if use.share else 1) * (trust.trunk if use.joint else 1)
            weight *= _FROZEN_WEIGHT if some_move and view.reach < _FROZEN else 1
            weight *= _BEHIND_WEIGHT if view.behind else 1
            weight *= _SWAPPED_WEIGHT if view.reading else 1
            rows.append([weight / (1 + (age / _HALF_WEIGHT_AGE) ** 2)])
            weight *= view.clarity.item(0) if use.facing else 1
            weight *= _LEAD_LOYALTY if view.camera == self._lead else 1
            claims.append(weight / (100 if view.reading or age > _LEAD_AGE else 1))
        weights = np.array(rows, np.float32).repeat(JOINT_COUNT, 1)
        if use.joint:
            weights *= np.array([trust.joints for trust in trusts]) + 1e-7
        if use.facing:
            weights *= np.array([view.clarity for view in views])
        return weights, claims.index(max(claims))

    def _hand_over(self, camera: str, its_origin: Floats, its_basis: Floats) -> None:
        if camera != self._lead and self._latest is not None:
            _, joints, state = self._latest
            origin, basis = body_frame(joints[None], trust_in(state.tobytes()).frame)
            turn = basis[0].T @ its_basis
            # That alone would pass its error on at every change, until up was no longer up.
            if (upright := self._uprights.get(camera)) is not None:
                turn += 20 * upright / (np.linalg.norm(upright) + 1e-9)
            rotation = nearest_rotation(turn)
            position = origin[0, 0] - rotation @ its_origin
            self._placement = Pose(rotation.astype(np.float32), position.astype(np.float32))
        self._lead = camera
