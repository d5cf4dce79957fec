"""The training loop. It can be stopped at any time, and goes on from its last checkpoint."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from appliance.core.skeleton import PARENT
from appliance.training.depth.examples import EXAMPLE, Examples, gather, mirrored
from appliance.training.depth.network import VotingNetwork
from appliance.training.depth.scenes import Scenes

_PEOPLE, _EMPTY = 72, 20  # crops in a batch
_BATCHES = 100  # in a round, which renders its own scenes and ends with a checkpoint
_HARD = 500  # empty crops that looked most like people, shown again in the next round
_MISTAKEN = 0.2  # metres; a joint found that far off is not to be called seen
_RATE, _DECAY = 2.5e-3, 0.06
_COOLING = 0.9  # the last share of the rounds, over which the rate falls to nothing
_IMPORTANCE = torch.tensor([1, 1, 1, 1, *[1.2, 2, 3, 2] * 2, *[0.6, 0.7, 0.9, 0.4] * 2])


class Fitting:
    def __init__(self, checkpoint: Path) -> None:
        torch.manual_seed(0)
        self.network = VotingNetwork().to(memory_format=torch.channels_last)
        self.round, self._checkpoint, self._hard = 0, checkpoint, np.zeros(0, EXAMPLE)
        # Muon learns much faster than Adam, but takes only matrices: it is given views.
        inner = {
            name: weight
            for name, weight in self.network.named_parameters()
            if name.endswith("weight") and weight.ndim > 1 and min(weight.shape[:2]) >= 32
            if name != "guesses.weight"
        }
        self._views = [(weight, _as_matrix(weight.detach())) for weight in inner.values()]
        rest = [weight for name, weight in self.network.named_parameters() if name not in inner]
        views = [view for _, view in self._views]
        self._optimisers = (
            torch.optim.Muon(
                views, weight_decay=_DECAY, ns_steps=4, adjust_lr_fn="match_rms_adamw"
            ),
            torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        )
        if checkpoint.exists():
            self.round, weights, states = torch.load(checkpoint)
            self.network.load_state_dict(weights)
            for optimiser, state in zip(self._optimisers, states, strict=True):
                optimiser.load_state_dict(state)

    def run(self, scenes: Scenes, rounds: int) -> Iterator[str]:
        """Yields a line of progress after each round."""
        while self.round < rounds:
            started, rng = time.process_time(), np.random.default_rng(self.round)
            people, empty = _PEOPLE * _BATCHES // 2, _EMPTY * _BATCHES - len(self._hard)
            someone, nobody = gather(scenes.stream(rng), rng, people, empty)
            someone = np.concatenate([someone, mirrored(someone)])
            nobody = np.concatenate([nobody, mirrored(self._hard)])[
                rng.permutation(_EMPTY * _BATCHES)
            ]
            figures, suspicion = [], []
            for n, chosen in enumerate(rng.permutation(len(someone)).reshape(_BATCHES, -1)):
                done = self.round + n / _BATCHES
                rate = _RATE * min(1, done / 2 + 0.01, (1 - done / rounds) / _COOLING)
                batch = np.concatenate([someone[chosen], nobody[n * _EMPTY : (n + 1) * _EMPTY]])
                measured, person = self._step(batch, rate)
                figures.append(measured)
                suspicion.append(person[_PEOPLE:])
            self._hard = nobody[torch.cat(suspicion).topk(_HARD).indices.numpy()]
            self.round += 1
            self._save()
            wrists, facing, missed, imagined = torch.stack(figures).mean(0).mul(100).tolist()
            yield (
                f"round {self.round} of {rounds}: wrists {wrists:.1f} cm, facing {facing:.1f}%, "
                f"missed {missed:.1f}%, imagined {imagined:.1f}%, "
                f"{time.process_time() - started:.1f} s"
            )

    def _step(self, batch: Examples, rate: float) -> tuple[Tensor, Tensor]:
        square, distance = (torch.from_numpy(batch[name].copy()) for name in ("square", "distance"))
        joints, seen, facing, followed = (
            torch.from_numpy(batch[name][:_PEOPLE].copy())
            for name in ("joints", "seen", "facing", "followed")
        )
        belief = functional.normalize(
            facing + 0.4 * torch.rand(_PEOPLE, 1) * torch.randn(_PEOPLE, 3)
        )
        belief *= followed[:, None]
        with torch.autocast("cpu", torch.bfloat16):
            person, way, found, sight, rough, log_weights = self.network(square, distance, belief)

        # A first look has only to say where to look again: it cannot know left from right.
        care = _IMPORTANCE * (0.3 + 0.7 * seen) * (0.25 + 0.75 * followed[:, None])
        care[:, :4] = 1
        miss = torch.stack([found, rough]) - joints
        depth = (1 + joints[..., 2:] / distance[:_PEOPLE, None, None]).clamp(min=0.2)
        nearness = -torch.cdist(joints[..., :2] / depth, self.network.cells[None]).square() / 0.025
        trusted = seen * (_length(miss[0]) < _MISTAKEN)
        there = (torch.arange(len(batch)) < _PEOPLE).float()
        loss = (
            14 * (care * (_cost(miss) + 0.4 * _cost(miss - miss[:, :, PARENT]))).mean()
            - 0.15 * (care * seen * (nearness.softmax(-1) * log_weights).sum(-1)).mean()
            + 0.4 * functional.binary_cross_entropy_with_logits(sight, trusted)
            + 1.5 * functional.binary_cross_entropy_with_logits(person, there, 2 - there)
            + 0.5 * (way[:_PEOPLE] - facing).square().sum(-1).mean()
        )
        self.network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 3.0, foreach=True)
        for weight, view in self._views:
            view.grad = _as_matrix(weight.grad)
        for optimiser in self._optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()

        counted = (seen * followed[:, None])[:, [6, 10]]
        figures = [
            (_length(miss[0])[:, [6, 10]] * counted).sum() / counted.sum(),
            ((way[:_PEOPLE] * facing).sum(-1) > 0).float().mean(),
            (person[:_PEOPLE] < 0).float().mean(),
            (person[_PEOPLE:] > 0).float().mean(),
        ]
        return torch.stack(figures).detach(), person.detach()

    def _save(self) -> None:
        states = [optimiser.state_dict() for optimiser in self._optimisers]
        unfinished = self._checkpoint.with_suffix(".part")
        torch.save((self.round, self.network.state_dict(), states), unfinished)
        unfinished.replace(self._checkpoint)


def _as_matrix(weight: Tensor) -> Tensor:
    return weight.movedim(1, -1).view(len(weight), -1)


def _cost(misses: Tensor) -> Tensor:
    """It flattens out, so that what cannot be known does not blur what can."""
    return 0.25 * (_length(misses) / 0.15).log1p()


def _length(vectors: Tensor) -> Tensor:
    return (vectors.square().sum(-1) + 1e-4).sqrt()
