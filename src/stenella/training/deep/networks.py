"""The PyTorch networks, each from pictures (batch, channels, height, width) to embeddings."""

from pathlib import Path
from typing import Any

import timm
import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from stenella.errors import StenellaError
from stenella.recipe import Recipe
from stenella.training.examples.views import View, view_features

_FILTERS, _KERNEL, _POOL, _UNITS = 32, 4, 4, 64


def example_batch(recipe: Recipe) -> torch.Tensor:
    """Two pictures of the shape that `recipe` makes."""
    picture = torch.from_numpy(view_features(View(None), recipe.front_end))
    return torch.stack([picture, 1 - picture])


def build_network(recipe: Recipe) -> nn.Module:
    """The recipe's network, with its starting weights, and without a last layer."""
    example = example_batch(recipe)
    if recipe.network.kind == "cetusid":
        return _cetusid(example, recipe.network.dropout)
    network = _Backbone(_timm(recipe, example.shape[2:]))
    try:
        _try_out(network, example)
    except (RuntimeError, AssertionError) as error:
        size = " x ".join(map(str, example.shape[2:]))
        raise StenellaError(f"{recipe.network.name} cannot take {size} px pictures") from error
    return network


def classifier(network: nn.Module, example: torch.Tensor, count: int, dropout: float) -> nn.Module:
    """`network` followed by dropout and a layer, named `last`, that gives `count` logits."""
    model = nn.Sequential()
    model.add_module("network", network)
    model.add_module("dropout", nn.Dropout(dropout))
    model.add_module("last", nn.Linear(_try_out(network, example).shape[1], count))
    return model


def network_cost(recipe: Recipe, count: int) -> tuple[int, float]:
    """The parameters with `count` classes, and the billions of multiply-adds for one picture,
    which is what model tables call GFLOPs."""
    blank = recipe.network.model_copy(update={"pretrained": False, "file": ""})
    example = example_batch(recipe)[:1]
    network = build_network(recipe.model_copy(update={"network": blank}))
    model = classifier(network, example, count, 0).eval()
    # The counter does not see inside the CPU's fused attention.
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        model(example)
    return sum(weights.numel() for weights in model.parameters()), counter.get_total_flops() / 2e9


def _cetusid(example: torch.Tensor, dropout: float) -> nn.Module:
    # Each picture is standardised, which takes no parameters. On raw pixels, hundreds of steps go
    # by before the loss falls.
    layers = nn.Sequential(nn.GroupNorm(1, example.shape[1], affine=False))
    for channels in (example.shape[1], _FILTERS, _FILTERS):
        # CetusID rectifies before it drops and pools. After is the same, and quicker.
        convolution = nn.Conv2d(channels, _FILTERS, _KERNEL)
        layers += nn.Sequential(convolution, _QuickDropout(dropout), nn.MaxPool2d(_POOL), nn.ReLU())
    layers.append(nn.Flatten())
    layers += nn.Sequential(nn.Linear(_try_out(layers, example).shape[1], _UNITS), nn.ReLU())
    for layer in layers:
        if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
            nn.init.xavier_uniform_(layer.weight)  # as Keras starts them
            nn.init.zeros_(layer.bias)
    return layers


def _timm(recipe: Recipe, size: torch.Size) -> nn.Module:
    settings = recipe.network
    if not timm.is_model(settings.name):
        raise StenellaError(f"network.name: timm has no model named {settings.name!r}")
    options: dict[str, Any] = {"pretrained": settings.pretrained or bool(settings.file)}
    if settings.file:
        from_file = {"file": settings.file, "custom_load": Path(settings.file).suffix == ".npz"}
        options["pretrained_cfg_overlay"] = from_file
    try:
        known = timm.models.get_pretrained_cfg(settings.name)
        if known and known.fixed_input_size:
            options["img_size"] = tuple(size)
        return timm.create_model(settings.name, num_classes=0, **options)
    except Exception as error:  # the hub, HTTP, safetensors and PyTorch each have their own
        cause = str(error).strip().partition("\n")[0][:100]
        if not options["pretrained"]:
            raise StenellaError(f"{settings.name} could not be built: {cause}") from error
        raise StenellaError(
            f"the pretrained weights of {settings.name} could not be loaded from "
            f"{settings.file or 'the Hugging Face hub'} ({cause}). Name a file of them in "
            "network.file, or set network.pretrained = false to start from random weights"
        ) from error


class _QuickDropout(nn.Dropout):
    """On a CPU, drawing a number for each pixel takes longer than the convolutions. This cuts each
    64-bit number into four."""

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not (self.training and input.is_cpu):
            return super().forward(input)
        shape = input.permute(0, 2, 3, 1).shape  # channels last, as in training
        drawn = torch.empty(shape.numel() // 4, dtype=torch.int64).random_(-(2**63), None)
        kept = drawn.view(torch.int16).view(shape) >= int((self.p - 0.5) * 2**16)
        return input * kept.to(input.dtype).div_(1 - self.p).permute(0, 3, 1, 2)


class _Backbone(nn.Module):
    """A timm model behind the normalisation that it was trained with. Grey becomes colour."""

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        for name in ("mean", "std"):
            self.register_buffer(name, torch.tensor(model.pretrained_cfg[name]).view(1, -1, 1, 1))

    def forward(self, pictures: torch.Tensor) -> torch.Tensor:
        return self.model((pictures - self.mean) / self.std)


@torch.no_grad()
def _try_out(network: nn.Module, example: torch.Tensor) -> torch.Tensor:
    return network.eval()(example)
