"""A stick figure whose true joints are known, and cameras that see it without error."""

from dataclasses import replace

import numpy as np

from appliance.core.skeleton import TRACKED, Body, Frame, Track
from appliance.fusion.geometry import Pose

_LEFT_ARM = [[-0.18, 0.42, 0], [-0.22, 0.15, 0], [-0.23, -0.08, -0.08], [-0.23, -0.16, -0.11]]
_LEFT_LEG = [[-0.09, -0.06, 0], [-0.1, -0.5, -0.03], [-0.1, -0.88, 0], [-0.1, -0.93, -0.1]]
_TRUNK = [[0, 0, 0], [0, 0.12, 0], [0, 0.48, 0], [0, 0.66, 0]]
_FLIP = np.array([-1, 1, 1])
REST = np.concatenate([_TRUNK, _LEFT_ARM, _LEFT_ARM * _FLIP, _LEFT_LEG, _LEFT_LEG * _FLIP])
FLOOR = -0.96

CAMERAS = {
    "front": Pose.looking(np.array([0, 0.3, 0]), np.array([0, 0, 3])),
    "left": Pose.looking(np.array([-2, 1.6, 0.9]), np.array([0, 0, 3])),
    "right": Pose.looking(np.array([2.2, 0.6, 1]), np.array([0, 0, 3])),
}


def figure(seconds, *, person=1, at=(0, 3), walk=0.0, lifts=(), arm="right", start=0.0):
    """Faces -z. Walks a circle of radius `walk`; lifts an arm for 1.5 s at each of `lifts`."""
    t = np.arange(round(seconds * 30)) / 30
    joints = np.tile(REST, (len(t), 1, 1))
    shoulder = 8 if arm == "right" else 4
    for begins in lifts:
        angle = 2 * np.sin(np.pi * ((t - begins) / 1.5).clip(0, 1))[:, None]
        limb = joints[:, shoulder : shoulder + 4]
        y, z = (limb - limb[:, :1])[..., 1:].transpose(2, 0, 1)
        limb[..., 1] += y * (np.cos(angle) - 1) - z * np.sin(angle)
        limb[..., 2] += z * (np.cos(angle) - 1) + y * np.sin(angle)
    joints[..., 0] += at[0] + walk * np.sin(t)[:, None]
    joints[..., 2] += at[1] + walk * np.cos(t)[:, None]
    state = np.full((len(t), 20), TRACKED, np.uint8)
    return Track(person, t + start, joints.astype(np.float32), state)


def film(views, cameras=CAMERAS, change=None, delays=None):
    """Frames in order of arrival, from {camera: [the tracks that it sees]}.

    `change(camera, t, body)` returns the body to send, or None.
    """
    frames = []
    for camera, tracks in views.items():
        bodies = {}
        for track in tracks:
            joints = cameras[camera].to_camera(track.joints).astype(np.float32)
            for row, t in enumerate(track.t.tolist()):
                body = Body(track.person, joints[row], track.state[row].copy())
                body = change(camera, t, body) if change else body
                bodies.setdefault(t, []).extend([body] if body else [])
        frames += [Frame(t, camera, tuple(seen)) for t, seen in bodies.items()]
    return sorted(frames, key=lambda frame: frame.t + (delays or {}).get(frame.camera, 0))


def with_floors(frames, cameras=CAMERAS):
    """As from cameras that find the floor."""
    planes = {name: (*it.rotation[1], it.position[1] - FLOOR) for name, it in cameras.items()}
    return [replace(frame, floor=planes[frame.camera]) for frame in frames]


def everywhere(*tracks):
    return dict.fromkeys(CAMERAS, tracks)
