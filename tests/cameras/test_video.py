"""Colour clips of real people through the real networks."""

import itertools
import threading
import time
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from appliance.cameras.footage import open_footage
from appliance.cameras.sight import DARK
from appliance.cameras.video import VideoCamera, VideoSettings
from appliance.cameras.video_capture import _open_stream, shots
from appliance.cameras.worker import Starting
from appliance.core.errors import ApplianceError
from appliance.core.skeleton import INFERRED, TRACKED, Joint
from appliance.vision.colour.tracker import VideoTracker
from tests.support.footage import write_video
from tests.support.waiting import wait_for


def video(**keys):
    return VideoSettings(source="video", **keys)


def picture(path, number):
    capture = cv2.VideoCapture(str(path))
    capture.set(cv2.CAP_PROP_POS_FRAMES, number)
    return capture.read()[1]


def bodies_in(image, weights, **options):
    tracker = VideoTracker(weights, 65, **options)
    return [tracker.push(image, n / 10) for n in range(10)][-1]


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


@pytest.mark.parametrize("left", [0, 460, 920])
@pytest.mark.parametrize("head_to_hips", [190, 140])
def test_someone_small_in_a_large_picture_is_found(data, weights, left, head_to_hips):
    scale = head_to_hips / 345
    person = cv2.resize(picture(data / "video/help.mkv", 5), None, fx=scale, fy=scale)
    wide = np.full((720, 1280, 3), 150, np.uint8)
    wide[-len(person) :, left : left + person.shape[1]] = person
    assert len(bodies_in(wide, weights)) == 1


def test_an_empty_room_is_nobody(data, weights):
    """Its round table on a post is taken for a person at first sight."""
    frames = open_footage(data / "video/one-by-one-person-detection.mp4").frames
    assert not any(frame.bodies for frame in itertools.islice(frames, 60))
    assert not bodies_in(picture(data / "video/one-by-one-person-detection.mp4", 47), weights)


def test_a_file_plays_in_a_worker_and_leaves_an_empty_room(data, weights):
    camera, frames = VideoCamera("laptop", video(file=data / "video/night.mkv")), []
    camera.start(frames.append)
    try:
        wait_for(lambda: any(frame.bodies for frame in frames) and not frames[-1].bodies)
    finally:
        camera.stop()
    assert camera.status().restarts == 0


def test_a_room_whose_light_goes_out_is_unknown_and_not_empty(data, weights, tmp_path):
    lit = picture(data / "video/help.mkv", 27)
    fading = [np.roll(lit, n, axis=1) // (1 if n < 30 else 20) for n in range(120)]
    camera = VideoCamera(
        "laptop", video(file=write_video(tmp_path / "dusk.avi", fading), loop=True)
    )
    camera.start((frames := []).append)
    try:
        wait_for(lambda: frames and camera.status().problem == DARK)
    finally:
        camera.stop()
    assert all(frame.bodies for frame in frames)


@contextmanager
def serving(folder, delay=0):
    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            time.sleep(delay * ("Range" not in self.headers or self.headers["Range"] == "bytes=0-"))
            super().do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://me:secret@127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def test_a_stream_is_read_until_it_is_lost(data, weights):
    with serving(data / "video") as address:
        with pytest.raises(ApplianceError, match="was lost"):
            list(shots(video(url=f"{address}/help.mkv")))
        with pytest.raises(ApplianceError, match="does not answer") as refusal:
            list(shots(video(url=f"{address}/absent.mkv")))
    assert "secret" not in str(refusal.value)


def test_a_stream_that_is_slow_to_answer_is_waited_for_and_decoded_without_lag(data):
    def opened(url):
        captures.append((yield from _open_stream(url)))

    captures = []
    with serving(data / "video", delay=7) as address:
        assert all(isinstance(word, Starting) for word in opened(f"{address}/help.mkv"))
    assert captures[0].get(cv2.CAP_PROP_N_THREADS) == 1


@pytest.mark.parametrize("password", ["se#cret", "12#34", "se@cr#et", "se/cret", "se?cret"])
def test_a_password_that_would_cut_the_url_short_gets_a_hint(password):
    with pytest.raises(ApplianceError, match="%23") as refusal:
        next(shots(video(url=f"rtsp://me:{password}@127.0.0.1/stream")))
    assert password not in str(refusal.value)


@pytest.mark.parametrize("rest", ["me:se%23cret@127.0.0.1/a", "127.0.0.1:554/a?b=c@d", "[::1]/a@b"])
def test_sound_urls_get_no_such_hint(rest):
    assert isinstance(next(shots(video(url=f"rtsp://{rest}"))), Starting)  # before it connects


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
