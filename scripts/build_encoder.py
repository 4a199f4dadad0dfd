"""Rebuild the built-in encoder from ImageNet weights and simulated calls. No real audio goes in.

Each scene is rendered clearly, and again through more noise, other echoes and another recorder. The
encoder learns to give both the embedding that the ImageNet network gives the clear one. Its
weights then go half of the way back, since real sounds are more varied than simulated ones, and a
last layer shrinks the differences that remain.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from encoder.decorrelation import decorrelation
from encoder.network import CHANNELS, Encoder
from encoder.scenes import scene_pictures
from torch.nn import functional

from stenella.training.deep.export import to_onnx
from stenella.writing import replacing

OUTPUT = Path(__file__).parents[1] / "src/stenella/model/builtin/encoder.onnx"
BATCH = 24
CHECKED_SCENES = 480
LAST_SCENES = 2_400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/encoder"), help="kept to resume")
    parser.add_argument("--output", type=Path, default=OUTPUT)
    parser.add_argument("--scenes", type=int, default=6_000)
    parser.add_argument("--steps", type=int, default=900, help="0 exports the ImageNet weights")
    parser.add_argument("--rate", type=float, default=5e-4)
    parser.add_argument("--clear", type=float, default=2.0, help="weight of the clear hearing")
    options = parser.parse_args()
    encoder = Encoder().eval()  # also while it learns: the batch statistics stay ImageNet's
    if options.steps:
        pictures, clear = prepare(encoder.to(memory_format=torch.channels_last), options)
        train(encoder, pictures, clear, options)
        with torch.no_grad():
            for learned, first in zip(encoder.parameters(), Encoder().parameters(), strict=True):
                learned.lerp_(first, 0.5)
            pairs = torch.cat(
                [embed(encoder, part) for part in pictures[:LAST_SCENES].split(BATCH)]
            )
        last = decorrelation(pairs.unflatten(2, (CHANNELS, -1)))
        encoder = torch.nn.Sequential(encoder, last).eval()
    options.output.write_bytes(to_onnx(encoder, torch.zeros(1, 1, 224, 96), any_size=True))


def prepare(encoder: Encoder, options: argparse.Namespace) -> tuple[torch.Tensor, torch.Tensor]:
    """The scenes' pictures, and the untrained encoder's embeddings of the clear ones."""
    path = options.work / f"scenes-{options.scenes}.pt"
    if not path.exists():
        seeds = range(options.scenes + CHECKED_SCENES)
        pictures = torch.from_numpy(np.stack([scene_pictures(seed) for seed in seeds]))
        with torch.no_grad(), replacing(path) as scratch:
            clear = torch.cat([embed(encoder, part)[:, 0] for part in pictures[:, :1].split(BATCH)])
            torch.save((pictures, clear), scratch)
    return torch.load(path, mmap=True)


def embed(encoder: Encoder, pictures: torch.Tensor) -> torch.Tensor:
    """(scenes, versions, rows, columns) to (scenes, versions, numbers)."""
    batch = (pictures.flatten(0, 1)[:, None] / 255).contiguous(memory_format=torch.channels_last)
    return encoder(batch).unflatten(0, pictures.shape[:2])


def train(
    encoder: Encoder, pictures: torch.Tensor, clear: torch.Tensor, options: argparse.Namespace
) -> None:
    centre, scale = clear.mean(dim=0), clear.std(dim=0)

    def standard(scenes: np.ndarray) -> torch.Tensor:
        return (embed(encoder, pictures[scenes]) - centre) / scale

    @torch.no_grad()
    def likeness() -> float:
        """The mean cosine between the two versions of scenes that are not trained on."""
        batches = np.arange(options.scenes, len(pictures)).reshape(-1, BATCH)
        pairs = torch.cat([standard(batch) for batch in batches])
        return functional.cosine_similarity(pairs[:, 0], pairs[:, 1]).mean().item()

    print(f"Likeness of two versions before: {likeness():.3f}", flush=True)
    optimiser = torch.optim.Adam(encoder.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, options.rate, total_steps=options.steps, pct_start=0.1
    )
    parts = {"encoder": encoder, "optimiser": optimiser, "schedule": schedule}
    checkpoint = options.work / f"{options.scenes}-{options.steps}-{options.rate}-{options.clear}"
    if checkpoint.exists():
        for name, state in torch.load(checkpoint).items():
            parts[name].load_state_dict(state)
    for step in range(schedule.last_epoch, options.steps):
        chosen = np.random.default_rng(step).choice(options.scenes, BATCH, replace=False)
        wanted = (clear[chosen, None] - centre) / scale
        found = standard(chosen)
        errors = functional.huber_loss(found, wanted.expand_as(found), reduction="none")
        clear_error, faint_error = errors.mean(dim=(0, 2))
        optimiser.zero_grad()
        (options.clear * clear_error + faint_error).backward()
        optimiser.step()
        schedule.step()
        if step % 50 == 49:
            print(f"Step {step + 1}: clear {clear_error:.3f}, faint {faint_error:.3f}", flush=True)
            with replacing(checkpoint) as scratch:
                torch.save({name: part.state_dict() for name, part in parts.items()}, scratch)
    print(f"Likeness of two versions after: {likeness():.3f}")


if __name__ == "__main__":
    main()
