"""The topic contract. Names match NAME_PATTERN, so none can add a level or a wildcard."""

from dataclasses import dataclass

ONLINE, OFFLINE = "online", "offline"
ROOT = "appliance"


@dataclass(frozen=True, slots=True)
class Topics:
    room: str

    def __call__(self, *levels: str) -> str:
        return "/".join((ROOT, self.room, *levels))

    def frames(self, camera: str) -> str:
        return self("camera", camera, "frame")


def is_frame(topic: str) -> bool:
    return topic.startswith(ROOT) and topic.endswith("/frame")


def availability(online: bool) -> str:
    return ONLINE if online else OFFLINE
