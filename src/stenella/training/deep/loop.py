"""The one PyTorch training loop."""

import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from stenella._typing import Floats, Ints
from stenella.errors import StenellaError
from stenella.progress import log, track
from stenella.recipe.recipe import Training
from stenella.training.deep.memory import memory_kept
from stenella.writing import replacing

_GENERATOR_LOCK = threading.RLock()


@dataclass(frozen=True, eq=False)
class Examples:
    """`load` gives the inputs of some rows, `classes` each row's class, and `class_weights` the
    weight of each class in the loss."""

    load: Callable[[Ints], Floats]
    classes: Ints
    class_weights: Floats


@contextmanager
def seeded(seed: int, *, threads: int) -> Iterator[None]:
    """Lend this thread PyTorch's generator, which all threads share, and put it back after."""
    with _GENERATOR_LOCK, torch.random.fork_rng(devices=[]):
        before = torch.get_num_threads()
        torch.set_num_threads(threads)
        torch.manual_seed(seed)
        try:
            yield
        finally:
            torch.set_num_threads(before)


@memory_kept()
def train_loop(
    model: nn.Module,
    examples: Examples,
    training: Training,
    *,
    seed: int,
    checkpoint: Path | None = None,
) -> None:
    """Train `model` in place, and leave it on the CPU in evaluation mode.

    `checkpoint` is written after each epoch. A run that finds it carries on, and on the CPU ends
    with the weights that an unbroken run would have.
    """
    learner = _Learner(model, examples, training)
    done = learner.restore(checkpoint) if checkpoint and checkpoint.is_file() else 0
    if 0 < done < training.epochs:
        log.info("Resuming after epoch %d of %d", done, training.epochs)
    for epoch in track(range(done, training.epochs), "Training"):
        try:
            loss = learner.run_epoch(epoch, np.random.default_rng([seed, epoch]))
        except torch.OutOfMemoryError:
            raise StenellaError("the GPU ran out of memory; lower training.batch_size") from None
        if not math.isfinite(loss):
            raise StenellaError(f"epoch {epoch + 1} diverged; lower training.learning_rate")
        log.debug("Epoch %d of %d: loss %.3f", epoch + 1, training.epochs, loss)
        if checkpoint:
            learner.save(checkpoint, epoch + 1)
    model.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


def choose_device(wanted: str) -> str:
    """The device of that name, or for "auto" the quickest that there is."""
    found = {"cuda": torch.cuda.is_available(), "mps": torch.mps.is_available(), "cpu": True}
    if wanted == "auto":
        return next(name for name, there in found.items() if there)
    if not found[wanted]:
        raise StenellaError(f"training.device is {wanted!r}, but PyTorch finds no such device")
    return wanted


class _Learner:
    def __init__(self, model: nn.Module, examples: Examples, training: Training) -> None:
        self.examples, self.training = examples, training
        self.device = choose_device(training.device)
        self.precision = _precision(training.precision, self.device)
        # Channels last is quicker, but some of its backward passes fail on MPS.
        layout = torch.contiguous_format if self.device == "mps" else torch.channels_last
        self.model = model.to(self.device, memory_format=layout)  # type: ignore[call-overload]
        self.layout = layout
        self.optimizer = torch.optim.Adam(model.parameters(), training.learning_rate, fused=True)
        self.scaler = torch.GradScaler("cuda", enabled=self.precision == torch.float16)
        weights = torch.tensor(examples.class_weights, dtype=torch.float32, device=self.device)
        self.loss = nn.CrossEntropyLoss(weights)

    def run_epoch(self, epoch: int, rng: np.random.Generator) -> float:
        """One pass over the examples. Returns the mean loss."""
        training, count = self.training, len(self.examples.classes)
        decays = epoch // training.decay_epochs if training.decay_epochs else 0
        self.optimizer.param_groups[0]["lr"] = training.learning_rate * training.decay**decays
        torch.manual_seed(rng.integers(2**63))
        # Even batches: a last one of a single picture would upset batch normalisation.
        batches = np.array_split(rng.permutation(count), math.ceil(count / training.batch_size))
        self.model.train()
        losses = []
        with ThreadPoolExecutor(1) as reader:
            coming = reader.submit(self.examples.load, batches[0])
            for rows, following in zip(batches, [*batches[1:], None], strict=True):
                inputs = coming.result()
                if following is not None:
                    coming = reader.submit(self.examples.load, following)
                losses.append(self._step(inputs, self.examples.classes[rows]))
        return float(torch.stack(losses).mean())

    def save(self, path: Path, epochs: int) -> None:
        state = {"epochs": epochs, "model": self.model.state_dict()}
        if epochs < self.training.epochs:
            state |= {"optimizer": self.optimizer.state_dict(), "scaler": self.scaler.state_dict()}
        with replacing(path) as scratch, scratch.open("wb") as file:
            torch.save(state, file)

    def restore(self, path: Path) -> int:
        """Returns the number of epochs that were done."""
        state = torch.load(path, map_location="cpu", weights_only=True)
        self.model.load_state_dict(state["model"])
        if "optimizer" in state:
            self.optimizer.load_state_dict(state["optimizer"])
        if state.get("scaler"):
            self.scaler.load_state_dict(state["scaler"])
        return state["epochs"]

    def _step(self, inputs: Floats, classes: Ints) -> torch.Tensor:
        batch = torch.from_numpy(inputs).to(self.device)
        if batch.ndim == 4:
            batch = batch.contiguous(memory_format=self.layout)
        mixed = self.precision != torch.float32
        with torch.autocast(self.device, self.precision if mixed else None, enabled=mixed):
            logits = self.model(batch)
        loss = self.loss(logits.float(), torch.tensor(classes, device=self.device).long())
        self.optimizer.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.step(self.optimizer)
        self.scaler.update()
        return loss.detach()


def _precision(wanted: str, device: str) -> torch.dtype:
    if wanted != "auto":
        return getattr(torch, wanted)
    if device != "cuda":
        return torch.float32
    native = torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float16
