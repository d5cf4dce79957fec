"""The network: a small U-Net whose cells vote for each joint, and a closer look at each arm."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from appliance.core.skeleton import JOINT_COUNT, Joint
from appliance.vision.depth.crop import PIXELS, REACH

CELLS = PIXELS // 8
_FINE, _MIDDLE, _COARSE, _WHOLE, _VOTE = 32, 64, 96, 256, 128  # channels
_PATCH = 32  # pixels round a wrist


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (size - stride + 1) // 2
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=0.03), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.change = nn.Sequential(_layer(channels, channels), _layer(channels, channels)[:2])

    def forward(self, x: Tensor) -> Tensor:
        return functional.relu(self.change(x) + x, inplace=True)


class _Arms(nn.Module):
    """Corrects each arm from a patch round its wrist, in which depth is counted from the wrist."""

    grid: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.patch = nn.Sequential(
            _layer(3, 24, 4, 2), _layer(24, 48, stride=2), _layer(48, 64, stride=2), nn.Flatten()
        )
        self.pose = nn.Linear(12, 64)
        self.mix = nn.Sequential(
            nn.Linear(_PATCH**2 + _VOTE + 64, 192), nn.LayerNorm(192), nn.SiLU(),
            nn.Linear(192, 192), nn.SiLU(), nn.Linear(192, 12),
        )  # fmt: skip
        steps = (2 * torch.arange(_PATCH) + 1 - _PATCH) / PIXELS
        self.register_buffer("grid", torch.cartesian_prod(steps, steps).flip(1))

    def forward(self, square: Tensor, distance: Tensor, joints: Tensor, pooled: Tensor) -> Tensor:
        arms = joints[:, Joint.SHOULDER_LEFT : Joint.HIP_LEFT].reshape(-1, 2, 4, 3).detach()
        wrists = arms[:, :, 2:3]
        scale = (1 + wrists[..., 2:] / distance[:, None, None, None]).clamp(min=0.2)
        grid = self.grid - wrists[..., :2] / scale / REACH
        patch = functional.grid_sample(square[:, None], grid, "nearest", "border", False)
        behind = (REACH * patch[:, 0] - wrists[..., 2]).reshape(-1, 1, _PATCH, _PATCH)
        channels = torch.cat([2 * behind, 7 * behind, 10 * behind.abs() - 1.2], 1).clamp_(-1, 1)
        clues = [
            self.patch(channels.to(_working_type(), memory_format=torch.channels_last)),
            pooled[:, [Joint.WRIST_LEFT, Joint.WRIST_RIGHT]].flatten(0, 1),
            self.pose(8 * (arms - wrists).reshape(-1, 12)),
        ]
        better = arms + 0.1 * self.mix(torch.cat(clues, 1)).view(-1, 2, 4, 3).float()
        trunk, legs = joints[:, : Joint.SHOULDER_LEFT], joints[:, Joint.HIP_LEFT :]
        return torch.cat([trunk, better.flatten(1, 2), legs], 1)


class VotingNetwork(nn.Module):
    """Judges from the picture alone whether it shows a person, and which way they face.

    Only then is it told which way the tracker believes that they face. So it never has to split
    the difference between a left hand and a right one, and a wrong belief cannot confirm itself.
    """

    cells: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(
            _layer(4, _FINE, 6, 4), _layer(_FINE, _FINE), _layer(_FINE, _MIDDLE, stride=2)
        )
        self.position = nn.Parameter(torch.zeros(1, _MIDDLE, CELLS, CELLS))
        self.middle = _Residual(_MIDDLE)
        self.coarse = nn.Sequential(_layer(_MIDDLE, _COARSE, stride=2), _Residual(_COARSE))
        self.coarsest = _layer(_COARSE, 128, stride=2)
        self.whole = nn.Sequential(nn.Linear(128 * 9 + 1, _WHOLE), nn.LayerNorm(_WHOLE), nn.SiLU())
        self.verdict = nn.Sequential(nn.Linear(_WHOLE, 128), nn.SiLU(), nn.Linear(128, 4))
        self.belief = nn.Linear(3, _WHOLE)
        self.plan = nn.Sequential(nn.Linear(_WHOLE, _WHOLE), nn.SiLU())
        self.layout = nn.Linear(_WHOLE, 16 * (CELLS // 2) ** 2)
        self.gates = nn.Linear(_WHOLE, _COARSE + _MIDDLE)
        self.coarse_up = nn.Sequential(
            _layer(_COARSE + 16, _COARSE), _Residual(_COARSE), _layer(_COARSE, _MIDDLE, 1)[:2]
        )
        self.middle_up = nn.Sequential(_Residual(_MIDDLE), _layer(_MIDDLE, _VOTE, 1))
        self.weights = nn.Linear(_VOTE, JOINT_COUNT)
        self.votes = nn.Parameter(torch.zeros(JOINT_COUNT, _VOTE, 4))
        self.guesses = nn.Linear(_WHOLE, JOINT_COUNT * 4)  # for joints that no cell can see
        nn.init.zeros_(self.guesses.weight)
        self.arms = _Arms()
        steps = REACH * (1 - (2 * torch.arange(CELLS) + 0.75) / CELLS)
        self.register_buffer("cells", torch.cartesian_prod(steps, steps).flip(1))

    def forward(self, square: Tensor, distance: Tensor, belief: Tensor) -> tuple[Tensor, ...]:
        """Person (log odds), facing, joints, seen (log odds), first guesses, cells' log weights.

        Joints are worked out for the first `len(belief)` squares only.
        """
        middle = self.middle(self.stem(_features(square)) + self.position.to(_working_type()))
        coarse = self.coarse(middle)
        summary = self.coarsest(coarse).flatten(1)
        whole = self.whole(torch.cat([summary, 2 / distance[:, None]], 1))
        verdict = self.verdict(whole).float()

        if self.training:
            square, middle, coarse, whole, distance = (
                each[: len(belief)] for each in (square, middle, coarse, whole, distance)
            )
        plan = self.plan(whole + self.belief(2 * belief))
        gates = 2 * self.gates(plan).sigmoid()[..., None, None]
        layout = self.layout(plan).view(-1, CELLS // 2, CELLS // 2, 16).permute(0, 3, 1, 2)
        coarse = self.coarse_up(torch.cat([coarse * gates[:, :_COARSE], layout], 1))
        middle = middle * gates[:, _COARSE:] + functional.interpolate(coarse, scale_factor=2)
        cells = self.middle_up(middle).permute(0, 2, 3, 1).flatten(1, 2)
        log_weights = self.weights(cells).transpose(1, 2).float().log_softmax(-1)
        weights = log_weights.exp()
        pooled, guesses = weights @ cells, self.guesses(plan).view(-1, JOINT_COUNT, 4)
        with torch.autocast("cpu", enabled=False):
            votes = torch.einsum("njc,jck->njk", pooled.float(), self.votes) + guesses
            away = 0.25 * votes[..., 2:3]
            across = weights @ self.cells * (1 + away / distance[:, None, None])
            rough = torch.cat([across + 0.1 * votes[..., :2], away], -1)
        joints = self.arms(square, distance, rough, pooled)
        if not self.training:  # again, from where the first patch led
            joints = self.arms(square, distance, joints, pooled)
        return verdict[:, 0], verdict[:, 1:], joints, votes[..., 3], rough, log_weights


def _working_type() -> torch.dtype:
    return torch.bfloat16 if torch.is_autocast_enabled("cpu") else torch.float32


def _features(square: Tensor) -> Tensor:
    """Depth, coarse and fine, and its slopes, in which an arm before a chest stands out."""
    square = square[:, None]
    rightward = functional.pad(square[..., 1:] - square[..., :-1], (0, 1))
    downward = functional.pad(square[..., 1:, :] - square[..., :-1, :], (0, 0, 0, 1))
    channels = torch.cat([square, 4 * square, 16 * rightward, 16 * downward], 1).clamp_(-1, 1)
    return channels.to(_working_type(), memory_format=torch.channels_last)
