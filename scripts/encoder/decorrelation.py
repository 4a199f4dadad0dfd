"""A last, linear layer that takes from each band what noise changes in its neighbours too."""

import torch
from torch import Tensor, nn

_FLOOR = 0.1  # added to variances whose mean is 1


def decorrelation(pairs: Tensor) -> nn.Module:
    """Fitted to two versions of each scene, (scenes, 2, channels, bands), for any band count."""
    channels = pairs.shape[2]
    changes = (pairs[:, 0] - pairs[:, 1]) / pairs.var(dim=(0, 1)).mean(dim=1, keepdim=True).sqrt()
    covariance = torch.einsum("ncb,ncd->bd", changes, changes)
    variances, axes = torch.linalg.eigh(covariance / covariance.diagonal().mean())
    whitening = (axes * (variances + _FLOOR) ** -0.5) @ axes.T
    taps = torch.stack([whitening.diagonal(offset).mean() for offset in (-1, 0, 1)])
    layer = nn.Conv1d(channels, channels, 3, padding=1, groups=channels, bias=False)
    layer.weight = nn.Parameter(taps.repeat(channels, 1, 1))
    return nn.Sequential(nn.Unflatten(1, (channels, -1)), layer, nn.Flatten())
