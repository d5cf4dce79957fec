"""A clip as three groups of channels over time, and the pooling that makes features of them."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from appliance.core.skeleton import Floats, Track, bones, resampled, unit
from appliance.core.skeleton import Joint as J
from appliance.recognition.features import channels
from appliance.recognition.limbs import on_body, raw_vectors
from appliance.recognition.pose import facing, mirrored, retargeted

SAMPLES = 32

_MOVERS = [J.HEAD, J.ELBOW_LEFT, J.HAND_LEFT, J.ELBOW_RIGHT, J.HAND_RIGHT]
_MOVERS += [J.KNEE_LEFT, J.ANKLE_LEFT, J.KNEE_RIGHT, J.ANKLE_RIGHT]
_LANDMARKS = np.array(
    [*_MOVERS, J.HIP_CENTER, J.SHOULDER_CENTER, J.SHOULDER_LEFT, J.SHOULDER_RIGHT]
)
_FIRST, _SECOND = _LANDMARKS[np.array(np.triu_indices(len(_LANDMARKS), 1))]
_PATH_SHARE = 0.7  # of the clip's progress; the rest is time, so that a held pose still counts
_EARLIER, _LATER = np.clip(np.arange(SAMPLES) + np.array([[-3], [3]]), 0, SAMPLES - 1)
_SMOOTH = gaussian_filter1d(np.eye(SAMPLES, dtype=np.float32), 0.7, axis=1, mode="nearest")
_FAST_STEP = 0.07  # m a sample
# A constant and two slow cosines. Their products with a channel tell its mean and when it moved.
_PHASE = np.pi * (np.arange(SAMPLES) + 0.5) / SAMPLES
CLOCK = np.array([np.ones(SAMPLES), 2 * np.cos(_PHASE), 2 * np.cos(2 * _PHASE)], np.float32)
FAINT = 0.1  # variance below which a direction of movement fades out


def channel_groups(tracks: Sequence[Track]) -> list[Floats]:
    """Three arrays (2 * clips, channels, SAMPLES): the clips, then their mirror images.

    They tell how the body is held, what follows what, and how far the joints are from each other.
    """
    by_path = _samples(tracks, _PATH_SHARE)
    standard = np.array([facing(joints) for joints in retargeted(by_path)])
    directions = unit(bones(standard)[:, :, 1:]).reshape(len(standard), SAMPLES, -1).mT
    timed = _live_channels(_samples(tracks, 0.0))
    gaps = np.linalg.norm(standard[:, :, _FIRST] - standard[:, :, _SECOND], axis=-1).mT
    groups = [
        (_live_channels(by_path), directions),
        (timed[..., _EARLIER], timed[..., _LATER]),
        (gaps, np.tanh(np.gradient(gaps, axis=-1) / _FAST_STEP)),
    ]
    return [np.concatenate(group, axis=1) @ _SMOOTH for group in groups]


def log_moments(values: Floats) -> Floats:
    """(clips, channels, SAMPLES) as the upper triangle of log(I + M / FAINT).

    M holds the mean products of all pairs of channels and clock rows. Its logarithm says which
    channels move together, and little about how far or how often, which is a matter of style.
    """
    clock = np.broadcast_to(CLOCK, (len(values), *CLOCK.shape))
    rows = np.concatenate([values, clock], axis=1) / SAMPLES**0.5
    # Samples are fewer than channels, so the small matrix gives the same eigenvalues sooner.
    variances, modes = np.linalg.eigh(rows.mT @ rows)
    variances = np.maximum(variances, 1e-6)
    roots = rows @ modes * np.sqrt(np.log1p(variances / FAINT) / variances)[:, None]
    first, second = np.triu_indices(rows.shape[1])
    moments: Floats = (roots @ roots.mT)[:, first, second]
    return moments


def _samples(tracks: Sequence[Track], path_share: float) -> Floats:
    steps = np.linspace(0, 1, SAMPLES)
    joints = np.array([resampled(_progress(k, path_share), k.joints, steps) for k in tracks])
    return np.concatenate([joints, mirrored(joints)])


def _progress(track: Track, path_share: float) -> Floats:
    """From 0 to 1: a blend of the time passed and the way that the limbs have gone."""
    progress: Floats = (track.t - track.t[0]) / (track.t[-1] - track.t[0] + 1e-9)
    if path_share:
        movers = gaussian_filter1d(retargeted(track.joints)[:, _MOVERS], 1, axis=0, mode="nearest")
        path = np.linalg.norm(np.diff(movers, axis=0, prepend=movers[:1]), axis=(1, 2)).cumsum()
        progress += path_share * (path / (path[-1] + 1e-9) - progress)
    return progress


def _live_channels(joints: Floats) -> Floats:
    return channels(on_body(raw_vectors(joints).transpose(0, 2, 3, 1)))
