"""The video tracker on colour clips of real people, none of whom makes one of our gestures."""

from pathlib import Path

import cv2

from appliance.cameras.video import VideoSettings
from appliance.core.resources import SHIPPED_MODEL
from appliance.core.skeleton import Frame
from appliance.fusion import Fusion
from appliance.recognition.model import load_model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.vision.colour.tracker import VideoTracker
from appliance.vision.colour.weights import fetch_weights
from benchmarks import DATA
from benchmarks._tables import print_table


def tracked(path: Path) -> list[Frame]:
    tracker = VideoTracker(fetch_weights(), VideoSettings(source="video").field_of_view)
    capture = cv2.VideoCapture(str(path))
    rate = capture.get(cv2.CAP_PROP_FPS)
    frames: list[Frame] = []
    while (picture := capture.read()[1]) is not None:
        t = len(frames) / rate
        frames.append(Frame(t, "video", tracker.push(picture, t)))
    return frames


def row(path: Path) -> list[object]:
    frames = tracked(path)
    counts = [len(frame.bodies) for frame in frames]
    events = Pipeline(Fusion(), Recognizer(load_model(SHIPPED_MODEL))).run(frames)
    gestures = ", ".join(f"{event.gesture} at {event.t:.1f} s" for event in events)
    crowded = sum(count > 1 for count in counts)
    return [path.name, len(frames), counts.count(1), crowded, gestures or "none"]


def main() -> None:
    header = ["clip", "frames", "with one person", "with more", "gestures reported"]
    print_table("Colour video", header, map(row, sorted((DATA / "video").iterdir())))


if __name__ == "__main__":
    main()
