"""A clip as three groups of channels over time."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from appliance.core.geometry import basis
from appliance.core.skeleton import JOINT_COUNT, Floats, Track, bones, from_bones, resampled
from appliance.core.skeleton import Joint as J
from appliance.recognition.features import channels
from appliance.recognition.limbs import lengths, on_body, raw_vectors
from appliance.recognition.pose import BONE_LENGTHS, mirrored

SAMPLES = 32
_EACH_SAMPLE = np.eye(SAMPLES, dtype=np.float32)
SMOOTH = gaussian_filter1d(_EACH_SAMPLE, 0.7, axis=1, mode="nearest")
COSINES = np.cos(np.pi * np.outer(np.arange(SAMPLES), np.arange(SAMPLES) + 0.5) / SAMPLES)
_EARLIER, _LATER = (
    _EACH_SAMPLE[np.clip(np.arange(SAMPLES) + k, 0, SAMPLES - 1)].T for k in (-3, 3)
)
_RATE = np.gradient(_EACH_SAMPLE, axis=1) / 0.07  # 0.07 m a sample is fast

_MOVERS = [J.HEAD, J.ELBOW_LEFT, J.HAND_LEFT, J.ELBOW_RIGHT, J.HAND_RIGHT]
_MOVERS += [J.KNEE_LEFT, J.ANKLE_LEFT, J.KNEE_RIGHT, J.ANKLE_RIGHT]
_LANDMARKS = np.array(
    [*_MOVERS, J.HIP_CENTER, J.SHOULDER_CENTER, J.SHOULDER_LEFT, J.SHOULDER_RIGHT]
)
_FIRST, _SECOND = _LANDMARKS[np.array(np.triu_indices(len(_LANDMARKS), 1))]
# From joints to bones, and from bones' directions to the standard body's joints.
_BONES = bones(np.eye(JOINT_COUNT, dtype=np.float32))[1:]
_STANDARD = from_bones(np.diag(BONE_LENGTHS))[:, 1:]
_GAPS = _STANDARD[_FIRST] - _STANDARD[_SECOND]
_PATH_SHARE = 0.7  # of the clip's progress; the rest is time, so that a held pose still counts
_REACH = 4  # frames that smoothing a path looks to each side
_UP = np.array([0, 1, 0], np.float32)


def sampled(tracks: Sequence[Track]) -> Floats:
    """(2, clips, SAMPLES, 20, 3): mostly by the way that the limbs have gone, then by time.

    The clips are laid end to end and done at once, each with its ends repeated as a buffer.
    """
    sizes = np.array([len(track) for track in tracks])
    clip = np.arange(len(sizes)).repeat(sizes + 2 * _REACH)
    last = (sizes + 2 * _REACH).cumsum() - _REACH - 1
    first = last - sizes + 1
    rows = np.clip(np.arange(len(clip)), first[clip], last[clip]) - _REACH * (2 * clip + 1)
    t = np.concatenate([track.t for track in tracks])[rows]
    joints = np.concatenate([track.joints for track in tracks], dtype=np.float32)[rows]

    def progress(values: Floats) -> Floats:
        shares: Floats = (values - values[first][clip]) / (values[last] - values[first] + 1e-9)[
            clip
        ]
        return shares.clip(0, 1)

    by_time = progress(t)
    by_path = by_time + _PATH_SHARE * (progress(_path(joints)) - by_time)
    # Each clip has a stretch of its own on one rising axis.
    steps = np.linspace(0, 1, SAMPLES) + 2 * np.arange(len(sizes))[:, None]
    return np.array(
        [
            resampled(each + 2 * clip, joints, np.minimum(steps, (each + 2 * clip)[last, None]))
            for each in (by_path, by_time)
        ]
    )


def with_mirror_images(samples: Floats) -> Floats:
    return np.concatenate([samples, mirrored(samples)], axis=1)


def channel_groups(samples: Floats, summary: Floats) -> list[Floats]:
    """Three arrays (clips, channels, n), where `summary` turns SAMPLES moments into n numbers.

    They tell how the body is held, what follows what, and how far the joints are from each other.
    """
    by_path, by_time = np.ascontiguousarray(samples.transpose(0, 1, 3, 4, 2))
    directions = _directions(by_path)
    right = _mixed(_STANDARD[[J.SHOULDER_RIGHT]] - _STANDARD[J.SHOULDER_LEFT], directions)
    facing = basis(right[:, 0].mean(axis=-1), np.broadcast_to(_UP, (len(right), 3))).mT
    turned = (facing[:, None] @ _over_time(directions, summary)).reshape(
        len(right), 3 * len(_BONES), -1
    )
    timed, gaps = _live_channels(by_time), lengths(_mixed(_GAPS, directions))
    groups = [
        (_over_time(_live_channels(by_path), summary), turned),
        (_over_time(timed, _EARLIER @ summary), _over_time(timed, _LATER @ summary)),
        (_over_time(gaps, summary), _over_time(np.tanh(_over_time(gaps, _RATE)), summary)),
    ]
    return [np.concatenate(group, axis=1) for group in groups]


def _path(joints: Floats) -> Floats:
    """How far the standard body's head and limbs have gone by each frame."""
    directions = _directions(np.ascontiguousarray(joints.transpose(1, 2, 0))[None])
    movers = _mixed(_STANDARD[_MOVERS], directions).reshape(-1, len(joints))
    movers = gaussian_filter1d(movers, 1, radius=_REACH)
    steps = np.linalg.norm(np.diff(movers, prepend=movers[:, :1]), axis=0)
    path: Floats = steps.cumsum(dtype=float)
    return path


# Arrays below are (clips, joints or vectors, xyz, time), on which numpy is several times quicker.


def _mixed(weights: Floats, vectors: Floats) -> Floats:
    return (weights @ vectors.reshape(*vectors.shape[:2], -1)).reshape(
        len(vectors), len(weights), 3, -1
    )


def _over_time(values: Floats, weights: Floats) -> Floats:
    return (values.reshape(-1, SAMPLES) @ weights).reshape(*values.shape[:-1], -1)


def _directions(joints: Floats) -> Floats:
    vectors = _mixed(_BONES, joints)
    vectors /= np.maximum(lengths(vectors), 1e-6)[:, :, None]
    return vectors


def _live_channels(joints: Floats) -> Floats:
    raw = raw_vectors(joints.reshape(len(joints), JOINT_COUNT, -1))
    return channels(on_body(raw.reshape(len(joints), -1, 3, SAMPLES)))
