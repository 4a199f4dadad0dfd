"""Teaching the network."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from detector.muon import KernelMuon
from detector.network import Detector
from detector.sets import Examples
from stenella._typing import Floats
from stenella.progress import log

BATCH = 32
_DRAW_EVERY = 50  # steps
_FALSE_ALARM_COST = 2.0
_WRONG_TYPE_COST = 0.15  # a buzz called a click train is still a dolphin


def fit(
    network: Detector,
    examples: Examples,
    *,
    steps: int,
    learning_rate: float,
    seed: int,
    shares: Floats | float = 1.0,
) -> None:
    """Train in place. Examples are drawn in step with `shares`, and hard ones more often."""
    rng = np.random.default_rng(seed)
    network.train().to(memory_format=torch.channels_last)
    optimisers = _optimisers(network)
    present = examples.truth.any(axis=1)
    errors = np.full(len(present), 0.1)
    for step in range(steps):
        if step % _DRAW_EVERY == 0:
            # Some calls are too faint to learn, so hard positives get less of a boost.
            chances = shares * (1 + np.where(present, 2, 16) * np.minimum(errors, 0.5))
            drawn = rng.choice(len(errors), (_DRAW_EVERY, BATCH), p=chances / chances.sum())
        rows = drawn[step % _DRAW_EVERY]
        with torch.autocast("cpu", torch.bfloat16):
            logits = network(_varied(rng, examples.pictures[rows])).float()
        network.zero_grad()
        _loss(logits, torch.from_numpy(examples.truth[rows])).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = learning_rate * _pace(step / steps)
            optimiser.step()
        errors[rows] = np.abs(logits.detach().amax(1).sigmoid().numpy() - present[rows])
        if step % 1_000 == 999:
            log.info(
                "step %d of %d: mean error %.3f with dolphins, %.3f without",
                *(step + 1, steps, errors[present].mean(), errors[~present].mean()),
            )


@torch.no_grad()
def presence(network: Detector, pictures: Floats) -> Floats:
    """The greatest probability of any call type, for each uint8 picture."""
    network.eval()
    batches = torch.from_numpy(pictures[:, None]).split(8)
    return torch.cat([network(batch / 255).amax(1) for batch in batches]).sigmoid().numpy()


def _optimisers(network: Detector) -> list[torch.optim.Optimizer]:
    kernels = {name: p for name, p in network.named_parameters() if p.ndim == 4 and len(p) >= 16}
    others = [p for name, p in network.named_parameters() if name not in kernels]
    return [
        KernelMuon(kernels.values(), weight_decay=0.05),
        torch.optim.AdamW(others, weight_decay=0.02, fused=True),
    ]


def _pace(progress: float) -> float:
    """The share of the learning rate: a short warm-up, then a straight fall."""
    return min(progress / 0.04 + 0.01, 1 - progress)


def _varied(rng: Generator, pictures: Floats) -> Tensor:
    """A batch moved a little in time and frequency, with its contrast changed."""
    moved = np.zeros_like(pictures)
    bands = pictures.shape[1]
    for source, target in zip(pictures, moved, strict=True):
        down, right = rng.integers(-3, 4), rng.integers(-12, 13)
        rows = np.clip(np.arange(bands) - down, 0, bands - 1)
        target[:] = np.roll(source[rows], right, axis=1)
    contrast = torch.from_numpy(rng.uniform(0.85, 1.2, (len(moved), 1, 1, 1)).astype(np.float32))
    batch = (torch.from_numpy(moved[:, None]) * (contrast / 255)).clamp_(max=1)
    return batch.contiguous(memory_format=torch.channels_last)


def _loss(logits: Tensor, truth: Tensor) -> Tensor:
    absent_cost = torch.where(truth.any(1, keepdim=True), _WRONG_TYPE_COST, _FALSE_ALARM_COST)
    costs = torch.where(truth > 0, 1.0, absent_cost)
    return nn.functional.binary_cross_entropy_with_logits(logits, truth, costs)
