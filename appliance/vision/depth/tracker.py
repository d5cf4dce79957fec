"""People's skeletons from a Kinect's depth images alone."""

import itertools
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from appliance.core.skeleton import Body, Flags, Floats, Ints
from appliance.vision.colour.body import HEAD, HIPS, MAX_PEOPLE, SHOULDERS, sdk_body
from appliance.vision.colour.network import Crop, LandmarkNetwork
from appliance.vision.depth import blobs
from appliance.vision.depth.background import Background
from appliance.vision.depth.geometry import FOCAL, area, metres, noise, solid, to_pixels
from appliance.vision.depth.lifting import LiftedBody, lift
from appliance.vision.depth.likeness import could_be_human, has_curves, is_surely_human
from appliance.vision.depth.search import Search
from appliance.vision.depth.shading import BACKDROP, shade
from appliance.vision.steadying import Steadier

_USUAL_CROP, _LARGEST_CROP = 2.55, 3.3  # metres
_LOOKS_TO_BELIEVE = 3
_MOVED_AREA = 0.002  # square metres: a third of a hand
_SAME_PERSON_METRES = 0.22
_STRIDE_METRES = 0.25  # between two images
# Seconds.
_STILL_LOOK_INTERVAL = 0.5  # the network is spared while someone keeps still
_HIDDEN_LIMIT = 0.5  # with no pixels
_FLAT_LIMIT = 1.5  # with neither a head's curves nor a chest's
_LIFELESS_LIMIT = 60.0  # neither moving nor surely human


@dataclass(slots=True, eq=False)
class _Person:
    id: int
    pose: LiftedBody
    image: Floats  # the depth image at the last look
    pixels: Flags
    looked: float
    curved: float  # when it last had a body's curves
    alive: float  # when it last moved, or was surely human
    looks: int = 1
    steadier: Steadier = field(default_factory=Steadier)


class DepthTracker:
    def __init__(self, weights: Path) -> None:
        self._network = LandmarkNetwork(weights)
        self._background: Background | None = None
        self._search = Search()
        self._people: list[_Person] = []
        self._ids = itertools.count(1)

    def track(self, t: float, image: Ints) -> tuple[Body, ...]:
        """`image` is libfreenect's 11-bit depth, halved to 320x240."""
        depth = metres(image)
        background = self._background = self._background or Background(t, depth)
        foreground = background.foreground(depth)
        shares = blobs.share_out(depth, foreground, [person.pose.parts for person in self._people])
        taken, kept = np.zeros((2, *depth.shape), bool)
        known, self._people, bodies = self._people, [], []
        for person, share in zip(known, shares, strict=True):
            if share.present and not self._follow(person, t, depth, share.pixels):
                continue
            if t - person.looked > _STILL_LOOK_INTERVAL + _HIDDEN_LIMIT or self._has(person.pose):
                continue
            self._people.append(person)
            taken |= share.flesh
            kept |= share.attached
            if share.present and person.looks >= _LOOKS_TO_BELIEVE:
                parts = person.steadier.push(t, person.pose.parts)
                bodies.append(sdk_body(person.id, parts, person.pose.seen))
        if len(self._people) < MAX_PEOPLE and (newcomer := self._find(t, depth, foreground, taken)):
            self._people.append(newcomer)
            (share,) = blobs.share_out(depth, newcomer.pixels, [newcomer.pose.parts])
            background.forget(share.flesh, depth)
            kept |= share.flesh
        background.learn(t, depth, kept)
        return tuple(bodies)

    def _find(self, t: float, depth: Floats, foreground: Flags, taken: Flags) -> _Person | None:
        candidate = self._search.candidate(t, depth, foreground, taken)
        if candidate is None:
            return None
        pixels, hips = candidate
        own = np.where(pixels, depth, np.inf)
        pose = self._look(own, pixels, hips, _USUAL_CROP)
        if pose and not is_surely_human(pose, own):
            pose = self._look(own, pixels, *_framing(pose))  # now better centred
        if pose and is_surely_human(pose, own) and not self._has(pose):
            return _Person(next(self._ids), pose, depth, pixels, t, t, t)
        return None

    def _follow(self, person: _Person, t: float, depth: Floats, pixels: Flags) -> bool:
        """Updates the person. False if this is no person, or no longer one."""
        believed = person.looks >= _LOOKS_TO_BELIEVE
        moved = _has_moved(person, depth, pixels)
        if believed and not moved and t - person.looked < _STILL_LOOK_INTERVAL:
            return True
        own = np.where(pixels, depth, np.inf)
        pose = self._look(own, pixels, *_framing(person.pose))
        sure = pose is not None and is_surely_human(pose, own)
        if pose and could_be_human(pose):
            person.pose = pose
        elif moved:  # the last pose goes along with the pixels, every joint inferred
            shift = blobs.middle(depth, pixels) - blobs.middle(person.image, person.pixels)
            shift *= np.linalg.norm(shift) < _STRIDE_METRES
            person.pose = LiftedBody(person.pose.parts + shift, np.zeros_like(person.pose.seen), 0)
        person.image, person.pixels, person.looked = depth, pixels, t
        person.looks += sure
        if sure or moved:
            person.alive = t
        if sure or has_curves(person.pose, own):
            person.curved = t
        lapsed = t - person.curved > _FLAT_LIMIT or t - person.alive > _LIFELESS_LIMIT
        return sure or (believed and not lapsed)

    def _look(self, own: Floats, pixels: Flags, hips: Floats, side: float) -> LiftedBody | None:
        x, y = to_pixels(hips).tolist()
        crop = Crop(x, y, side * FOCAL / float(hips[2]))
        return lift(self._network.locate(shade(own, pixels), crop, BACKDROP), own)

    def _has(self, pose: LiftedBody) -> bool:
        """Whether someone already kept in this image stands there."""
        apart = (other.pose.parts[SHOULDERS] - pose.parts[SHOULDERS] for other in self._people)
        return any(np.linalg.norm(gap.mean(axis=0)) < _SAME_PERSON_METRES for gap in apart)


def _framing(pose: LiftedBody) -> tuple[Floats, float]:
    """A crop's middle and side, as the network was trained: the whole body, with a margin."""
    hips = pose.parts[HIPS].mean(axis=0)
    reach = np.linalg.norm(pose.parts - hips, axis=1)
    return hips, min(2.8 * float(max(reach.max(), 1.25 * reach[HEAD])), _LARGEST_CROP)


def _has_moved(person: _Person, depth: Floats, pixels: Flags) -> bool:
    either = pixels | person.pixels
    now, before = depth[either].clip(max=99), person.image[either].clip(max=99)
    nearer = np.minimum(now, before)
    changed = np.zeros_like(either)
    changed[either] = np.abs(now - before) > noise(nearer) / 2
    return area(nearer[solid(changed)[either]]) > _MOVED_AREA
