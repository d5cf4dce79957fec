"""The daemon's recognition, without cameras, rules or devices."""

from collections.abc import Iterable
from pathlib import Path

from appliance.config.models import open_model
from appliance.core.errors import ApplianceError
from appliance.core.events import Gesture
from appliance.core.resources import SHIPPED_MODEL
from appliance.core.skeleton import Frame
from appliance.fusion import Fusion
from appliance.library.frames import PathName
from appliance.recognition.detector import DEFAULT_SENSITIVITY
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer


class StreamingRecognizer:
    """Follows everyone in one room. `sensitivity` runs from 0 to 1, as in the config."""

    def __init__(
        self, model: PathName = SHIPPED_MODEL, sensitivity: float = DEFAULT_SENSITIVITY
    ) -> None:
        if not 0 <= sensitivity <= 1:
            raise ApplianceError(f"the sensitivity is {sensitivity}; give a number from 0 to 1")
        opened = open_model(Path(model))
        self.gestures: tuple[str, ...] = opened.gestures
        self._pipeline = Pipeline(Fusion(), Recognizer(opened, sensitivity))
        self._latest: dict[str, float] = {}

    def push(self, frames: Frame | Iterable[Frame]) -> list[Gesture]:
        """The gestures that these frames complete, whether they come singly or all at once."""
        several = [frames] if isinstance(frames, Frame) else frames
        return list(self._pipeline.run(map(self._in_order, several)))

    def _in_order(self, frame: Frame) -> Frame:
        """Fusion would drop a late frame in silence, and so all of a second recording."""
        if frame.t < (latest := self._latest.get(frame.camera, frame.t)):
            raise ApplianceError(
                f"time runs back from {latest:g} to {frame.t:g} s; sort the frames by t, or make "
                "a recogniser for each recording"
            )
        self._latest[frame.camera] = frame.t
        return frame
