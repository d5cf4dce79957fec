import queue

import numpy as np

from appliance.cameras.simulated import SCRIPT, STANDING, Scene, SimulatedCamera
from appliance.skeleton import INFERRED, TRACKED, Joint


class Stage:
    def __init__(self):
        self.t = 0.0
        self.scene = Scene(lambda: self.t)

    def play(self, seconds):
        """What was done, in order, and the longest jump of a joint between two frames."""
        done, poses = [], [self.scene.joints(self.t)]
        for _ in range(int(seconds * 30)):
            self.t += 1 / 30
            poses.append(self.scene.joints(self.t))
            if [self.scene.doing] != done[-1:]:
                done.append(self.scene.doing)
        return done, np.linalg.norm(np.diff(poses, axis=0), axis=2).max()


def test_the_script_loops_without_a_jump():
    done, jump = Stage().play(130)
    assert tuple(done[: len(SCRIPT) + 1]) == (*SCRIPT, SCRIPT[0])
    assert jump < 0.2


def test_a_request_breaks_in_smoothly_and_the_script_comes_back_later():
    stage = Stage()
    stage.play(11)
    before = stage.scene.joints(stage.t)
    stage.scene.perform("kick")
    assert np.allclose(stage.scene.joints(stage.t), before)
    assert stage.play(20)[0] == [STANDING, "kick", STANDING]
    assert stage.play(20)[0][1] in SCRIPT


def test_a_blocked_camera_guesses_and_an_unplugged_one_is_silent():
    scene = Scene()
    camera, other = SimulatedCamera("left", scene, -45), SimulatedCamera("front", scene)
    scene.block("left", True)
    assert camera.frame(0).bodies[0].state[Joint.HAND_RIGHT] == INFERRED
    assert other.frame(0).bodies[0].state[Joint.HAND_RIGHT] == TRACKED
    scene.unplug("left", True)
    assert camera.frame(0) is None
    assert "unplugged" in camera.status().problem
    scene.unplug("left", False)
    assert camera.frame(0)
    assert camera.status().problem is None


def test_a_started_camera_delivers_frames_in_time_order():
    frames, camera = queue.SimpleQueue(), SimulatedCamera("front", Scene())
    camera.start(frames.put)
    times = [frames.get(timeout=10).t for _ in range(4)]
    camera.stop()
    assert times == sorted(set(times))
