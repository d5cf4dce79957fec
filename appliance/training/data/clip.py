"""What a clip classifier names."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from appliance.core.skeleton import Track


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    """One span of one person: the fused track and, where known, each camera's own by name."""

    track: Track
    views: Mapping[str, Track] = field(default_factory=dict)
