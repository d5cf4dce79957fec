"""Which sightings, in different cameras, are of one person."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from appliance.core.skeleton import Flags, Floats, Joint
from appliance.fusion.echoes import Echoes
from appliance.fusion.geometry import Pose
from appliance.fusion.neighbours import alike_surroundings
from appliance.fusion.sightings import Sighting, Spell
from appliance.fusion.snapshot import Snapshot, likeness
from appliance.fusion.trust import AS_SEEN, BACK_TO_FRONT, READING_JOINTS, READING_SIGNS

# A pair's score is a sum of evidence. Above zero, the two are taken to be one person.
_POSE_MEMORY = 0.6  # s
_POSE_SCALE = 0.25  # m between two poses' joints, at which they count neither way
_POSE_WORTH = 2.0
_MOTION_MEMORY = 15.0  # s
_MOTION_WORTH = 8.0  # a second of moving alike
_MOTION_LIMITS = -3.0, 6.0
_TRAVEL_JITTER = 0.05  # m
_TRAVEL_NOISE = 0.13  # m
_TRAVEL_ALIKE = 0.88  # likeness of two walking speeds at which they count neither way
_PLACE_MEMORY = 0.4  # s
_PLACE_SCALE = 0.45  # m between two chests, at which they count neither way
_PLACE_WORTH = 8.0
_DOUBTED_PLACE = -2.2  # the most that place counts against two who ought to have partners
_AROUND_MEMORY = 1.0  # s
_AROUND_WORTH = 12.0  # in choosing between partners
_AROUND_PROOF = 1.5  # in deciding that there is one: two rows of desks look alike
_SURE = 4.0  # a score, either way, that needs no second look soon
_LOYALTY = 1.0  # for staying together
_READING_COST = np.array([0, 0.01, 0.03, 0.01], np.float32)[:, None, None]  # m
_READING_LOYALTY = 0.012  # m
_HALF_VIEW = np.array([0.55, 0.45])  # tangents, across and up
_RANGE = 4.5  # m
# Only limbs that move alike, or one place, prove that two sightings are of one person.
_PROOF_LIMITS = -0.5, 3.0
_PROVEN, _AT_ODDS = 0.7, -0.25
_ONE_PLACE = _PLACE_WORTH * (1 - 0.3 / _PLACE_SCALE)  # no two chests are within 0.3 m
_MET_FOR = 2.0  # s for which that proof lasts
_POSE, _MOTION, _PLACE, _PROOF, _MET, _AROUND, _AGE = slice(0, 4), *range(4, 10)
_WRISTS = [Joint.WRIST_LEFT, Joint.WRIST_RIGHT]


@dataclass(frozen=True, slots=True, eq=False)
class Matches:
    """Of a snapshot's rows."""

    groups: list[list[int]]  # one for each person
    sure: bool  # whether those need no second look soon
    settled: bool  # and whether each group is proven
    in_step: Flags  # (n, n): have lately moved alike
    at_odds: Flags  # (n, n): have lately moved differently
    proven: Flags  # (n, n): surely the same person
    lags: list[float]  # s by which each repeats another of its group


class Matcher:
    """Gathers evidence about every pair of sightings: from pose, movement and, if known, place."""

    def __init__(self) -> None:
        self._rows: dict[Sighting, int] = {}
        self._evidence: Floats = np.zeros((10, 0, 0), np.float32)
        self._spells: set[Spell] = set()
        self._echoes = Echoes()
        self._t = -np.inf

    def match(
        self, t: float, now: Snapshot, owners: Sequence[int], poses: Mapping[str, Pose]
    ) -> Matches:
        """Rows with equal `owners` have been together so far."""
        self._carry_over(now.sightings)
        present = np.array([sighting.present for sighting in now.sightings])
        scores = self._scores(t, now, poses)
        scores += _LOYALTY * np.equal.outer(owners, owners)
        sure = bool((now.same_camera | (np.abs(scores) > _SURE)).all())
        scores[now.same_camera] = 0
        scores[now.same_camera & present & present[:, None]] = -np.inf
        groups = _clustered(scores, scores + _AROUND_WORTH * self._evidence[_AROUND])
        proof = self._evidence[_PROOF]
        in_step = (proof > _PROVEN) | np.eye(len(proof), dtype=bool)
        proven = in_step | (self._evidence[_MET] > 0)
        settled = bool((proven | now.same_camera | (scores < -_SURE)).all())
        lags = self._echoes.lags(groups)
        return Matches(groups, sure, settled, in_step, proof < _AT_ODDS, proven, lags)

    def settle_readings(self, now: Snapshot, group: Sequence[int]) -> None:
        """Decide which of a person's views have left and right, or front and back, swapped."""
        views = [now.sightings[row] for row in group]
        costs = (self._evidence[_POSE, group][:, :, group] + _READING_COST).transpose(1, 2, 0)
        if not costs.argmin(2).any() and not any(view.reading for view in views):
            return
        for view, apart in reversed(list(zip(views, costs.tolist(), strict=True))):
            others = [(o.reading, cost) for o, cost in zip(views, apart, strict=True) if o != view]
            totals = [
                sum(cost[reading ^ theirs] for theirs, cost in others)
                - _READING_LOYALTY * len(others) * (reading == view.reading)
                for reading in range(4)
            ]
            view.reading = totals.index(min(totals))
        # The majority is right. In a tie it helps that people keep their hands in front of them.
        forward = -now.vectors[0, group][:, _WRISTS, 2].mean(1).clip(-0.3, 0.3)
        votes = [0.1, 0.0, 0.0, 0.0]
        for view, reach in zip(views, forward.tolist(), strict=True):
            votes[view.reading] += 1
            for reading in range(4):
                facing = -1 if (view.reading ^ reading) & BACK_TO_FRONT else 1
                votes[reading] += facing * reach / len(views)
        if (winner := votes.index(max(votes))) != AS_SEEN:
            for view in views:
                view.reading ^= winner

    def _carry_over(self, sightings: Sequence[Sighting]) -> None:
        if list(self._rows) != sightings:
            rows = [self._rows.get(sighting, -1) for sighting in sightings]
            self._evidence = np.pad(self._evidence, [(0, 0), (0, 1), (0, 1)])[:, rows][:, :, rows]
            self._echoes.carry_over(rows)
            self._rows = {sighting: row for row, sighting in enumerate(sightings)}
        for row, sighting in enumerate(sightings):
            if sighting.spell not in self._spells:
                proofs = self._evidence[_PROOF : _MET + 1]
                proofs[:, row] = proofs[:, :, row] = 0
        self._spells = {sighting.spell for sighting in sightings}

    def _scores(self, t: float, now: Snapshot, poses: Mapping[str, Pose]) -> Floats:
        fresh = np.array([t - sighting.t < 0.3 for sighting in now.sightings]) * now.steadiness
        elapsed = min(max(t - self._t, 0.01), 0.4) * (fresh * fresh[:, None]) + 1e-6
        self._t = t
        evidence = self._evidence
        age = evidence[_AGE]
        age += elapsed

        weights = now.trust * np.sqrt(now.clarity)
        energy, alike = _compared(now.vectors, weights)
        apart = np.sqrt(np.abs(energy[0] - alike[0]))
        evidence[_POSE] += (apart - evidence[_POSE]) * (elapsed / np.minimum(age, _POSE_MEMORY))

        limbs = likeness(alike[1], energy[1]).max(0)
        worth, kept = _MOTION_WORTH * elapsed, 1 - elapsed / _MOTION_MEMORY
        gain = worth * limbs
        evidence[_PROOF] = (evidence[_PROOF] * kept + gain).clip(*_PROOF_LIMITS)
        gain += worth * _in_step(now)
        evidence[_MOTION] = (evidence[_MOTION] * kept + gain).clip(*_MOTION_LIMITS)
        echo = self._echoes.listen(t, now, weights[1], worth, gain)
        echo = np.minimum(echo, _MOTION_LIMITS[1])

        pose = 1 - (evidence[_POSE] + _READING_COST).min(0) / _POSE_SCALE
        scores: Floats = np.maximum(_POSE_WORTH * pose + evidence[_MOTION], echo + _POSE_WORTH / 2)
        cameras = {sighting.camera for sighting in now.sightings}
        needed = len(cameras) < len(now.sightings) and not cameras <= poses.keys()
        around = alike_surroundings(now) if needed else 0
        evidence[_AROUND] += (
            (around - evidence[_AROUND]) * elapsed / np.minimum(age, _AROUND_MEMORY)
        )
        scores += _AROUND_PROOF * evidence[_AROUND]
        evidence[_MET] -= elapsed
        if len(poses) > 1:
            place = _place_scores(now, poses, evidence[_MOTION])
            evidence[_PLACE] += (
                (place - evidence[_PLACE]) * elapsed / np.minimum(age, _PLACE_MEMORY)
            )
            scores += evidence[_PLACE]
            evidence[_MET, (place > _ONE_PLACE) & (elapsed > 1e-5)] = _MET_FOR
        return scores


def _compared(vectors: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Weighted means over the joints of |a|² + |b|², and of 2 a·b, for each reading of each pair.

    Takes a snapshot's vectors, and their weights; gives two of (2, 4, n, n).
    """
    kinds, n = weights.shape[:2]
    weighted = vectors * weights[..., None]
    squares = np.vecdot(weighted, vectors)
    theirs = (weighted[:, :, READING_JOINTS] * READING_SIGNS[:, None]).reshape(kinds, n, 4, -1)
    their_weights = weights[:, :, READING_JOINTS].transpose(0, 2, 3, 1)
    their_squares = squares[:, :, READING_JOINTS].transpose(0, 2, 3, 1)
    own_weights = weights[:, None]
    total = own_weights @ their_weights + 0.1
    energy = squares[:, None] @ their_weights + own_weights @ their_squares
    shared = weighted.reshape(kinds, 1, n, -1) @ theirs.transpose(0, 2, 3, 1)
    return energy / total, 2 * shared / total


def _in_step(now: Snapshot) -> Floats:
    """(n, n): positive for two who walk at one speed, negative if one walks and the other not."""
    travel = np.maximum(now.travel - _TRAVEL_JITTER, 0)
    known = now.trust[1].max(1) > 0.1
    both = travel**2 + travel[:, None] ** 2
    alike = (2 * travel * travel[:, None] - _TRAVEL_ALIKE * both) / (both + 2 * _TRAVEL_NOISE**2)
    in_step: Floats = alike * (known & known[:, None])
    return in_step


def _place_scores(now: Snapshot, poses: Mapping[str, Pose], motion: Floats) -> Floats:
    anywhere = next(iter(poses.values()))
    cameras = [poses.get(sighting.camera, anywhere) for sighting in now.sightings]
    placed = np.array([sighting.camera in poses for sighting in now.sightings])
    known = placed & placed[:, None] & ~now.same_camera
    rotations = np.array([pose.rotation for pose in cameras])
    positions = np.array([pose.position for pose in cameras])[:, None]
    chests = ((now.origin + now.drift)[:, None] @ rotations.mT + positions)[:, 0]
    offsets = chests - chests[:, None]
    near = 1 - np.sqrt(np.vecdot(offsets, offsets)) / _PLACE_SCALE
    scores: Floats = _PLACE_WORTH * near.clip(-1.2, 0.8) * known
    if scores.min() < _DOUBTED_PLACE:
        # A camera may well have been moved if it shows somebody whom the other misses, and either
        # they stand where the other should see them, or the other's lone body walks in step.
        seen = (chests - positions) @ rotations
        depth = seen[..., 2:]
        in_view = ((np.abs(seen[..., :2]) < _HALF_VIEW * depth) & (depth < _RANGE)).all(2)
        partnered = (scores > 0) @ now.same_camera
        in_step = (motion > _SURE) & (_in_step(now) > 0.05)
        doubted = (in_view | in_view.T | in_step) & ~(partnered | partnered.T)
        np.maximum(scores, _DOUBTED_PLACE, out=scores, where=doubted)
    return scores


def _clustered(scores: Floats, ranks: Floats) -> list[list[int]]:
    """Joins the likeliest pairs first, while the groups that they belong to agree on the whole."""
    table = scores.tolist()
    firsts, seconds = np.nonzero(scores > 0)
    groups = [[row] for row in range(len(table))]
    for _, a, b in sorted(
        (-ranks.item(a, b), a, b)
        for a, b in zip(firsts.tolist(), seconds.tolist(), strict=True)
        if a < b
    ):
        one, other = groups[a], groups[b]
        if one is not other and sum(table[i][j] for i in one for j in other) > 0:
            one += other
            for row in other:
                groups[row] = one
    return [sorted(group) for row, group in enumerate(groups) if group[0] == row]
