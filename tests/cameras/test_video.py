"""Colour clips of real people through the real networks."""

import itertools
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from appliance.cameras.video import VideoCamera, VideoSettings
from appliance.cameras.video_capture import shots
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import INFERRED, TRACKED, Joint
from appliance.vision.colour.tracker import VideoTracker
from tests.support.waiting import wait_for


def video(**keys):
    return VideoSettings(source="video", **keys)


def picture(path, number):
    capture = cv2.VideoCapture(str(path))
    capture.set(cv2.CAP_PROP_POS_FRAMES, number)
    return capture.read()[1]


def bodies_in(image, weights, **options):
    tracker = VideoTracker(weights, 65, **options)
    return [tracker.track(n / 3, image) for n in range(4)][-1]


def test_sides_sizes_and_states_follow_the_sdk(data, weights):
    (body,) = bodies_in(picture(data / "video/help.mkv", 27), weights)
    across = body.joints[Joint.SHOULDER_RIGHT] - body.joints[Joint.SHOULDER_LEFT]
    assert 0.25 < across[0] < 0.45
    assert 0.4 < body.joints[Joint.HEAD, 1] - body.joints[Joint.HIP_CENTER, 1] < 0.8
    assert 0.7 < body.joints[Joint.SPINE, 2] < 2
    assert (body.state[Joint.SHOULDER_CENTER : Joint.HIP_LEFT] == TRACKED).all()
    assert body.state[Joint.ANKLE_LEFT] == body.state[Joint.ANKLE_RIGHT] == INFERRED


def test_a_mirrored_picture_is_turned_back(data, weights):
    image = picture(data / "video/help.mkv", 27)
    (plain,), (turned,) = (
        bodies_in(image, weights),
        bodies_in(image[:, ::-1], weights, mirrored=True),
    )
    np.testing.assert_allclose(turned.joints, plain.joints, atol=0.01)


def test_two_people_are_two_bodies(data, weights):
    pair = [picture(data / "video" / name, 5)[:, 120:520] for name in ("help.mkv", "walk.mkv")]
    assert len(bodies_in(np.hstack(pair), weights)) == 2


def test_an_empty_room_is_nobody(data, weights):
    assert not bodies_in(picture(data / "video/one-by-one-person-detection.mp4", 47), weights)


def test_a_file_plays_in_a_worker_and_leaves_an_empty_room(data, weights):
    camera, frames = VideoCamera("laptop", video(file=data / "video/night.mkv")), []
    camera.start(frames.append)
    try:
        wait_for(lambda: any(frame.bodies for frame in frames) and not frames[-1].bodies)
    finally:
        camera.stop()
    assert camera.status().restarts == 0


def test_a_stream_is_read_until_it_is_lost(data, weights):
    handler = partial(SimpleHTTPRequestHandler, directory=data / "video")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://me:secret@127.0.0.1:{server.server_port}"
        try:
            stream = shots(video(url=f"{address}/help.mkv"))
            next(stream)
            with pytest.raises(ApplianceError, match="was lost"):
                list(itertools.islice(stream, 100))
            with pytest.raises(ApplianceError, match="does not answer") as refusal:
                next(shots(video(url=f"{address}/absent.mkv")))
        finally:
            server.shutdown()
    assert "secret" not in str(refusal.value)


def test_a_webcam_is_a_number_or_a_path():
    assert [video(device=it).device for it in (1, " 1", "/dev/video1")] == [1, 1, "/dev/video1"]
    with pytest.raises(ValueError, match="not a webcam"):
        video(device="clip.mp4")


def test_what_cannot_be_opened_is_named(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    with pytest.raises(ApplianceError, match=r"notes\.mp4 is not a video"):
        next(shots(video(file=tmp_path / "notes.mp4")))
    with pytest.raises(ApplianceError, match="cannot be opened; plug it in"):
        next(shots(video(device=str(tmp_path / "video9"))))
