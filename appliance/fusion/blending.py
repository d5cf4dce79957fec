"""One person's views, made into one skeleton."""

import enum
from dataclasses import dataclass, field

import numpy as np

from appliance.fusion.basis import READING_JOINTS, READING_SIGNS, Trust, body_frame, trust_in
from appliance.fusion.geometry import UP, Pose, nearest_rotation
from appliance.fusion.sightings import Sighting
from appliance.fusion.snapshot import Snapshot
from appliance.skeleton import JOINT_COUNT, Floats, States, unit

Sample = tuple[float, Floats, States]

_STALE = 0.35  # s after which a view is left out
_HALF_WEIGHT_AGE = 0.06  # s
_AGREEMENT = 0.12  # m within which two views of a joint back each other up
_SWAPPED_WEIGHT = 0.3  # a tracker that has the sides wrong has more wrong than that
_LEAD_LOYALTY = 0.15  # the share of the best view's weight that keeps a view in the lead
_AT_REST, _IN_MOTION = 0.08, 0.2  # m of a joint's recent movement
_MOTION_WEIGHT = 8.0


class Weights(enum.Flag):
    """What a view's say in a joint depends on. Benchmarks turn these off to measure them."""

    NONE = 0
    SHARE = enum.auto()  # the view's share of tracked joints, as in Kuo's paper
    JOINT = enum.auto()  # the state of that joint, and of those that give the basis
    FACING = enum.auto()  # the angle at which the camera sees it
    AGREEMENT = enum.auto()  # whether other views put it in the same place
    MOTION = enum.auto()  # whether it moves: a frozen limb or a coat must not dampen a gesture
    ALL = SHARE | JOINT | FACING | AGREEMENT | MOTION


def merits(now: Snapshot, weights: Weights) -> Floats:
    """(n, 20): the part of the weights that changes too slowly to need working out every frame."""
    merit = (
        now.clarity * now.steadiness[:, None]
        if Weights.FACING in weights
        else np.ones_like(now.clarity)
    )
    if Weights.MOTION in weights:
        moved = np.sqrt(np.vecdot(now.motion, now.motion)) * now.motion_trust
        merit = merit * (
            1 + _MOTION_WEIGHT * ((moved - _AT_REST) / (_IN_MOTION - _AT_REST)).clip(0, 1)
        )
    return merit


@dataclass(slots=True, eq=False)
class Blender:
    """Averages the views on the body's own basis, then stands the result where one view has it.

    That view is the lead. The samples stay in the frame of the first camera that led: when another
    takes over, it is turned and shifted so that the person stays where they were.
    """

    weights: Weights
    _lead: str | None = None
    _placement: Pose | None = None  # from the lead's frame; None for the first camera's own
    _latest: Sample | None = None
    _uprights: dict[str, Floats] = field(default_factory=dict)  # the samples' y, in each camera

    def sample(self, t: float, sightings: list[Sighting]) -> Sample:
        views = sightings
        if len(views) > 1:
            views = [view for view in views if t - view.t < _STALE]
        view = views[0]
        if len(views) == 1 and not view.reading and self._lead in (None, view.camera):
            self._lead, view.weight = view.camera, 1.0
            joints, state = view.body.joints, view.body.state
        else:
            joints, state = self._blend(t, views)
        if self._placement is not None:
            joints = self._placement.to_room(joints)
        self._latest = t, joints, state
        return self._latest

    def _blend(self, t: float, views: list[Sighting]) -> tuple[Floats, States]:
        trusts = [trust_in(view.body.state.tobytes()) for view in views]
        joints = np.array([view.at(t) for view in views])
        origins, bases = body_frame(joints, np.array([trust.frame for trust in trusts]))
        poses = (joints - origins) @ bases.mT
        states = np.array([view.body.state for view in views])
        overall = [self._overall(t, *pair) for pair in zip(views, trusts, strict=True)]
        weights = np.array([view.merit for view in views]) * np.array(overall, np.float32)[:, None]
        if Weights.JOINT in self.weights:
            weights *= np.array([trust.joints for trust in trusts]) + 1e-6
        for row, view in enumerate(views):
            if view.reading:
                order = READING_JOINTS[view.reading]
                poses[row] = poses[row, order] * READING_SIGNS[view.reading]
                weights[row], states[row] = weights[row, order], states[row, order]
        if Weights.AGREEMENT in self.weights:
            apart = poses[:, None] - poses
            weights *= (weights / (_AGREEMENT**2 + np.vecdot(apart, apart))).sum(1)
        weights /= weights.sum(0)
        for view, total in zip(views, weights.sum(1).tolist(), strict=True):
            view.weight = total / JOINT_COUNT

        lead = self._choose_lead(views, overall, origins, bases)
        pose = (poses * weights[..., None]).sum(0)
        return pose @ bases[lead] + origins[lead], states.max(0)

    def _overall(self, t: float, view: Sighting, trust: Trust) -> float:
        weight = 1 / (1 + (max(t - view.t, 0) / _HALF_WEIGHT_AGE) ** 2)
        if view.reading:
            weight *= _SWAPPED_WEIGHT
        if Weights.SHARE in self.weights:
            weight *= trust.share + 0.01
        return weight * trust.trunk if Weights.JOINT in self.weights else weight

    def _choose_lead(
        self, views: list[Sighting], overall: list[float], origins: Floats, bases: Floats
    ) -> int:
        claims = [
            weight
            / (100 if view.reading else 1)
            / (_LEAD_LOYALTY if view.camera == self._lead else 1)
            for view, weight in zip(views, overall, strict=True)
        ]
        lead = claims.index(max(claims))
        camera = views[lead].camera
        if camera != self._lead and self._latest is not None:
            _, joints, state = self._latest
            origin, basis = body_frame(joints[None], trust_in(state.tobytes()).frame)
            # The basis alone would pass its error on at every change, until up was no longer up.
            upright = unit(self._uprights.get(camera, UP * 0))
            rotation = nearest_rotation(basis[0].T @ bases[lead] + 20 * np.outer(UP, upright))
            position = origin[0, 0] - rotation @ origins[lead, 0]
            self._placement = Pose(rotation.astype(np.float32), position.astype(np.float32))
        self._lead = camera
        return lead

    def level(self, now: Snapshot, rows: list[int]) -> None:
        """Note which way is up in each view, for when it takes the lead."""
        sound = [row for row in rows if now.sound[row] and not now.sightings[row].reading]
        for lead in (row for row in sound if now.sightings[row].camera == self._lead):
            up = UP if self._placement is None else self._placement.rotation[1]
            for row, upright in zip(sound, now.basis[lead] @ up @ now.basis[sound], strict=True):
                camera = now.sightings[row].camera
                self._uprights[camera] = self._uprights.get(camera, 0) + upright
