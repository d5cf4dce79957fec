"""The form in which the cameras' places are kept, in calibration.json."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import msgspec
import numpy as np

from appliance.core.errors import ApplianceError
from appliance.fusion.geometry import Pose
from appliance.fusion.level import Level
from appliance.fusion.sightings import MAX_CAMERAS

_Metres = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]
_Vector = tuple[_Metres, _Metres, _Metres]


class StoredPose(msgspec.Struct):
    position: _Vector
    rotation: tuple[_Vector, _Vector, _Vector]

    def __post_init__(self) -> None:
        rotation = np.array(self.rotation)
        if not np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01):
            raise ValueError("Expected a rotation")

    @classmethod
    def of(cls, pose: Pose) -> Self:
        return cls(pose.position.round(4).tolist(), pose.rotation.round(6).tolist())

    def pose(self) -> Pose:
        return Pose(np.array(self.rotation), np.array(self.position))


_Poses = Annotated[dict[str, StoredPose], msgspec.Meta(max_length=10 * MAX_CAMERAS)]


class StoredRoom(msgspec.Struct):
    cameras: _Poses  # in the room, the earliest placed first
    rank: float  # of the level that the room stands on
    levels: dict[str, Level]
    tilted: list[str]
    disputes: list[tuple[str, str]]


class Stored(msgspec.Struct, omit_defaults=True):
    poses: Literal[1]
    cameras: _Poses  # relative to each other
    room: StoredRoom | None = None

    @classmethod
    def parsed(cls, data: Mapping[str, Any]) -> Self:
        try:
            return msgspec.convert(data, cls)
        except msgspec.ValidationError as error:
            raise ApplianceError(
                f"the stored camera positions are damaged or from a later release ({error}); "
                "delete them, and they are learned again as someone walks about"
            ) from None

    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return data
