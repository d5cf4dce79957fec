import queue

import numpy as np

from appliance.cameras.simulated import SimulatedCamera
from appliance.core.resources import SHIPPED_MODEL
from appliance.core.skeleton import INFERRED, TRACKED, Joint
from appliance.fusion import Fusion
from appliance.recognition.model import load_model
from appliance.recognition.pipeline import Pipeline
from appliance.recognition.recognizer import Recognizer
from appliance.simulation.figure import GESTURES, UNTAUGHT, perform
from appliance.simulation.scene import SCRIPTS, STANDING, Scene

SCRIPT = SCRIPTS[0]


class Stage:
    def __init__(self):
        self.t = 0.0
        self.scene = Scene(lambda: self.t)

    def play(self, seconds):
        """What was done, in order, and the longest jump of a joint between two frames."""
        done, poses = [], [self.scene.bodies(self.t)[0]]
        for _ in range(int(seconds * 30)):
            self.t += 1 / 30
            poses.append(self.scene.bodies(self.t)[0])
            if [self.scene.figures[0].doing] != done[-1:]:
                done.append(self.scene.figures[0].doing)
        return done, np.linalg.norm(np.diff(poses, axis=0), axis=2).max()


def test_the_script_loops_without_a_jump():
    done, jump = Stage().play(130)
    assert tuple(done[: len(SCRIPT) + 1]) == (*SCRIPT, SCRIPT[0])
    assert jump < 0.2


def test_requests_break_into_the_script_smoothly_wait_their_turn_and_keep_it_stopped():
    stage = Stage()
    stage.play(11)
    before = stage.scene.bodies(stage.t)
    stage.scene.perform("wave")
    assert np.allclose(stage.scene.bodies(stage.t), before)
    assert stage.play(2)[0] == [STANDING, "wave"]
    stage.scene.perform("swipe_right")
    assert stage.play(60)[0] == ["wave", "swipe_right", STANDING]
    stage.scene.follow_script(True)
    assert stage.play(1)[0][-1] in SCRIPT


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


def test_the_shipped_model_names_every_gesture_of_the_scene_and_nothing_else():
    stage = Stage()
    cameras = [SimulatedCamera(f"at {angle}", stage.scene, angle) for angle in (0, -45, 45)]
    pipeline = Pipeline(Fusion(), Recognizer(load_model(SHIPPED_MODEL)))

    def frames(seconds):
        seen = []
        for camera in cameras * int(30 * seconds):
            stage.t += 1 / 90
            seen.append(camera.frame(stage.t))
        return seen

    def heard(seconds):
        return [gesture.gesture for gesture in pipeline.run(frames(seconds))]

    lap = sum(perform(name)[0].t[-1] for name in SCRIPT)
    assert heard(lap) == [name for name in SCRIPT if name in GESTURES]
    for name in GESTURES + UNTAUGHT:
        stage.scene.perform(name)
        assert heard(6) == ([name] if name in GESTURES else [])

    for angle in 0, -45, 45:
        stage.scene.block(f"at {angle}", True)
    stage.scene.perform("wave")
    step = pipeline.push(frames(6))
    assert not step.gestures
    assert ("wave", "both arms hidden") in [
        (miss.gesture, miss.reason) for miss in step.near_misses
    ]
