"""Following people's movement from the page, while it drives nothing."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from appliance.core.errors import ApplianceError
from appliance.core.events import Pointing
from appliance.core.room import Room
from appliance.core.skeleton import Track
from appliance.web.host import Host

_MAX_PIECES = 20_000  # a whole lesson of sixteen people
_MAX_POINTINGS = 100


class Heard:
    """The daemon's thread fills it, and the page's takes from it."""

    def __init__(self) -> None:
        self.pointings = deque[Pointing](maxlen=_MAX_POINTINGS)
        self._pieces = deque[Track](maxlen=_MAX_PIECES)

    def add(self, tracks: Sequence[Track], rooms: Sequence[Room]) -> None:
        self._pieces.extend(tracks)
        events = (event for room in rooms for event in room.events)
        self.pointings.extend(event for event in events if isinstance(event, Pointing))

    def take_tracks(self) -> list[Track]:
        """Each person's movement since the last call."""
        people = defaultdict(list)
        for _ in range(len(self._pieces)):
            piece = self._pieces.popleft()
            people[piece.person].append(piece)
        return [Track.joined(own) for own in people.values()]


@contextmanager
def listening(host: Host) -> Iterator[Heard]:
    if host.history.listener:
        raise ApplianceError("someone is teaching a gesture or placing a device; wait for them")
    heard = Heard()
    host.history.listener = heard.add
    host.call(lambda: host.hold(True))
    try:
        yield heard
    finally:
        host.history.listener = None
        host.call(lambda: host.hold(False))
