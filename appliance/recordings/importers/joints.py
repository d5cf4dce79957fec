"""What trackers call their joints, and in what order they give them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from appliance.core.skeleton import Joint

# A point is one of our joints, by its squashed name, or something that joints are derived from.
JOINTS = [joint.name.lower().replace("_", "") for joint in Joint]
UNUSED = "unused"

# Where a file has two names for one point, the earlier counts.
_MIDDLE = {
    "hipcenter": "hipcenter hipcentre centerhip spinebase basespine pelvis hips midhip waist hip",
    "spine": "spine spinemid midspine spinenavel spinenaval torso abdomen spinechest chest spine1",
    "shouldercenter": "shouldercenter shouldercentre centershoulder spineshoulder shoulderspine "
    "neck neck1 neck01",
    "head": "head",
    "nose": "nose",
}
_SIDED = {
    "shoulder": "upperarm uparm shldr arm shoulder",
    "elbow": "elbow forearm lowerarm lowarm",
    "wrist": "wrist",
    "hand": "hand",
    "hip": "upleg upperleg thigh femur hip",
    "knee": "knee lowerleg lowleg shin calf tibia leg",
    "ankle": "ankle",
    "foot": "foot footindex toebase toes toe",
    "ear": "ear",
    "index": "index",
    "pinky": "pinky",
    UNUSED: "handtip thumb fingertip clavicle collar eye eyeinner eyeouter mouth heel",
}


def _spellings() -> dict[str, tuple[str, int]]:
    found = {
        name: (point, rank)
        for point, names in _MIDDLE.items()
        for rank, name in enumerate(names.split())
    }
    for part, names in _SIDED.items():
        for side in ("left", "right"):
            for rank, name in enumerate(names.split()):
                for mark in (side, side[0]):
                    point = part if part == UNUSED else part + side
                    found[name + mark] = found[mark + name] = point, rank
    return found


SPELLINGS = _spellings()
PREFIX = (
    r"(?:k4abt|nite|xn|nui|kinect|skeleton|skel|body|joints?|type|id|position|pos|pose|world|"
    r"landmarks?|lm|keypoints?|kp|points?|mixamorig|bip0*1|user|person|j|p){0,5}?"
)
NAME = "|".join(sorted(SPELLINGS, key=len, reverse=True))
_JOINT = re.compile(rf"{PREFIX}({NAME})(?:joint)?")


def _both(names: str) -> list[str]:
    return [side + name for name in names.split() for side in ("left", "right")]


def _each(names: str) -> list[str]:
    return [side + name for side in ("left", "right") for name in names.split()]


_KINECT_2 = [*JOINTS[:2], "neck", *JOINTS[3:], "spineshoulder", *_each("handtip thumb")]
# For joints that have only a number. Two with one count are told apart by the bones that they give.
ORDERS = {
    "Kinect v1": JOINTS,
    "UTD-MHAD": [*JOINTS[3::-1], *JOINTS[4:]],
    "MSRAction3D": [
        *_both("shoulder"), "shouldercenter", "spine", *_both("hip"), "hipcenter",
        *_both("elbow wrist hand knee ankle foot"), "head",
    ],
    "Kinect v2": _KINECT_2,
    "Azure Kinect": [
        "pelvis", "spinenavel", "spinechest", "neck",
        *_each("clavicle shoulder elbow wrist hand handtip thumb"), *_each("hip knee ankle foot"),
        "head", "nose", *_each("eye ear"),
    ],
    "NiTE": ["head", "neck", *_both("shoulder elbow hand"), "torso", *_both("hip knee foot")],
    "OpenNI": ["head", "neck", "torso", *_each("shoulder elbow hand"), *_each("hip knee foot")],
    "MediaPipe": [
        "nose", *_each("eyeinner eye eyeouter"),
        *_both("ear mouth shoulder elbow wrist pinky index thumb hip knee ankle heel footindex"),
    ],
}  # fmt: skip


@lru_cache(1024)
def joint_in(cell: str) -> str | None:
    """The spelling of the joint that a cell names."""
    match = _JOINT.fullmatch(squashed(cell)) if len(cell) < 100 else None
    return match[1] if match else None


def best_spellings(spellings: Sequence[str | None]) -> dict[str, int]:
    """For each point that is of use, the position of the name that stands for it."""
    known = ((position, it) for position, it in enumerate(spellings) if it)
    ranked = sorted(known, key=lambda it: (-SPELLINGS[it[1]][1], -it[0]))
    best = {SPELLINGS[spelling][0]: position for position, spelling in ranked}
    return {point: position for point, position in sorted(best.items()) if point != UNUSED}


def spoken(point: str) -> str:
    """As in the Kinect's SDK: HandRight."""
    return re.sub("(left|right|center)$", r" \1", point).title().replace(" ", "")


def squashed(name: str) -> str:
    """What is left of a name whatever its letter case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name)).lower()
