"""Finding a device's place by pointing at it from two spots."""

import asyncio
from contextlib import suppress

from appliance.core.errors import ApplianceError
from appliance.core.events import Point
from appliance.rules.pointing import place_from
from appliance.web.display import Json
from appliance.web.host import Host
from appliance.web.listening import listening

SECONDS = 120.0  # gestures drive nothing meanwhile, so it has to end by itself
_STEP = 0.1


class Placing:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.progress: Json | None = None

    async def locate(self) -> Point:
        """From the last two pointings, once they meet. Nothing is saved."""
        with listening(self._host) as heard, suppress(TimeoutError):
            try:
                async with asyncio.timeout(SECONDS):
                    while True:
                        pointings, problem = list(heard.pointings), None
                        if len(pointings) > 1:
                            try:
                                x, y, height = (round(it, 2) for it in place_from(pointings[-2:]))
                                return x, y, max(height, 0.0)
                            except ApplianceError as error:
                                problem = str(error)
                        self.progress = {"count": len(pointings), "problem": problem}
                        await asyncio.sleep(_STEP)
            finally:
                self.progress = None
        raise ApplianceError(
            "the place was not found in time; stand where Live shows your whole arm, and hold it "
            "straight and still for two seconds"
        )
