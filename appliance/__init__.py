"""Lights and servos driven by gestures. docs/library.md tells of the names below.

Each is imported when first used, so that the daemon starts without any of them.
"""

import importlib
from typing import TYPE_CHECKING

_NAMES = {
    "core.errors": ["ApplianceError"],
    "core.events": ["Gesture"],
    "core.skeleton": ["Body", "Frame", "Joint"],
    "library.clips": ["LabelledClips", "make_clip", "read_clips"],
    "library.frames": ["make_frame", "read_recording"],
    "library.streaming": ["StreamingRecognizer"],
    "recordings.file": ["Label", "Recording"],
    "training.data.clip": ["Clip"],
    "training.methods.default": ["DefaultClassifier"],
    "training.methods.jiang": ["JiangClassifier"],
    "training.methods.kuo": ["KuoClassifier"],
}
_HOMES = {name: home for home, names in _NAMES.items() for name in names}

if TYPE_CHECKING:
    from appliance.core.errors import ApplianceError as ApplianceError
    from appliance.core.events import Gesture as Gesture
    from appliance.core.skeleton import Body as Body
    from appliance.core.skeleton import Frame as Frame
    from appliance.core.skeleton import Joint as Joint
    from appliance.library.clips import LabelledClips as LabelledClips
    from appliance.library.clips import make_clip as make_clip
    from appliance.library.clips import read_clips as read_clips
    from appliance.library.frames import make_frame as make_frame
    from appliance.library.frames import read_recording as read_recording
    from appliance.library.streaming import StreamingRecognizer as StreamingRecognizer
    from appliance.recordings.file import Label as Label
    from appliance.recordings.file import Recording as Recording
    from appliance.training.data.clip import Clip as Clip
    from appliance.training.methods.default import DefaultClassifier as DefaultClassifier
    from appliance.training.methods.jiang import JiangClassifier as JiangClassifier
    from appliance.training.methods.kuo import KuoClassifier as KuoClassifier

    __version__: str
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return importlib.import_module("importlib.metadata").version("gesture-appliance")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__, "__version__"]
