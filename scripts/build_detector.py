"""Rebuild the built-in dolphin detector: python scripts/build_detector.py DATA WORK

DATA holds sanctsound/clips.csv, of which only the background clips are read. WORK keeps each
finished step, about 3 GB, so a build that is stopped carries on; empty it to start afresh. It also
gets the models that did not train on one site, which benchmarks/detector.py tests on that site.
"""

import argparse
import copy
import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from detector import sets
from detector.fitting import fit, presence
from detector.network import Detector
from detector.packaging import package
from detector.sets import Examples

from stenella.model import save_model
from stenella.progress import log, track
from stenella.training.data import background_in
from stenella.writing import replacing

BUILTIN = Path(__file__).parents[1] / "src" / "stenella" / "model" / "builtin" / "dolphin.stenella"

# Each use of random numbers has its own stream, and the benchmark uses none of these.
TRAINING, MINING, REAL, THRESHOLD = range(101, 105)
TRAINING_SHARDS, MINING_SHARDS, THRESHOLD_SHARDS = 44, 22, 8
MINED_SHARE = 0.15
EXAMPLES_PER_CLIP = 130
REAL_SHARE = 0.3  # of each batch, in the last step
FALSE_SHARE = 0.001  # of fresh windows full of impostors, at the default threshold


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("-o", "--output", type=Path, default=BUILTIN)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.set_num_threads(options.threads)
    build(options.data, options.work, options.output)


def build(data: Path, work: Path, output: Path) -> None:
    """Learn from simulation, then from its own false alarms, then briefly from real noise."""
    sites = sets.background_by_site(data)
    torch.manual_seed(0)
    simulated = shards(
        work, TRAINING, TRAINING_SHARDS, partial(sets.simulated, dolphin_chance=0.55)
    )
    first = trained(work / "first.pt", Detector(), simulated, steps=12_000, learning_rate=5e-3)

    mined = shards(work, MINING, MINING_SHARDS, partial(false_alarms, first))
    simulated = sets.join([simulated, mined])
    base = trained(work / "base.pt", first, simulated, steps=9_000, learning_rate=2.5e-3)

    real = {
        site: sets.cached(
            work / f"real_{site}.npz",
            partial(sets.over_real_noise, [REAL, index], clips, EXAMPLES_PER_CLIP * len(clips)),
        )
        for index, (site, clips) in enumerate(sites.items())
    }
    rehearsed = simulated.take(slice(-20_000, None))
    final = adapted(work / "final.pt", base, rehearsed, list(real.values()))
    audio_hashes = set(background_in(data / "sanctsound" / "background", [])["audio_hash"])
    threshold = choose_threshold(final, work)
    save_model(package(final, threshold, audio_hashes), output)
    log.info("wrote %s with a threshold of %s", output, threshold)

    for site in real:
        others = [examples for name, examples in real.items() if name != site]
        network = adapted(work / f"without_{site}.pt", base, rehearsed, others)
        save_model(package(network, threshold, audio_hashes), work / f"without_{site}.stenella")


def shards(work: Path, stream: int, count: int, make: Callable[[list[int]], Examples]) -> Examples:
    """`count` shards, each made from a seed of its own."""
    return sets.join(
        sets.cached(work / f"shard_{stream}_{index}.npz", partial(make, [stream, index]))
        for index in track(range(count), "Simulating")
    )


def false_alarms(network: Detector, seed: list[int]) -> Examples:
    """The windows of a fresh shard with no dolphin that `network` most takes for one."""
    shard = sets.simulated(seed, dolphin_chance=0)
    return shard.take(
        np.argsort(-presence(network, shard.pictures))[: int(MINED_SHARE * sets.SHARD)]
    )


def trained(path: Path, start: Detector, examples: Examples, **options) -> Detector:
    """The network in `path`, which is trained from `start` first if it is missing."""
    network = copy.deepcopy(start)
    if not path.exists():
        log.info("training %s", path.stem)
        fit(network, examples, seed=options["steps"], **options)
        with replacing(path) as scratch:
            torch.save(network.state_dict(), scratch)
    network.load_state_dict(torch.load(path))
    return network


def adapted(path: Path, base: Detector, simulated: Examples, sites: list[Examples]) -> Detector:
    """`base` after a short spell on real noise, with simulated examples so that it forgets none."""
    examples = sets.join([simulated, *sites])
    is_real = np.arange(len(examples.truth)) >= len(simulated.truth)
    shares = np.where(is_real, REAL_SHARE / is_real.sum(), (1 - REAL_SHARE) / (~is_real).sum())
    return trained(path, base, examples, steps=350, learning_rate=4e-4, shares=shares)


def choose_threshold(network: Detector, work: Path) -> float:
    """The score that FALSE_SHARE of fresh simulated windows with no dolphin pass, rounded up."""
    fresh = shards(work, THRESHOLD, THRESHOLD_SHARDS, partial(sets.simulated, dolphin_chance=0))
    return float(
        np.ceil(100 * float(np.quantile(presence(network, fresh.pictures), 1 - FALSE_SHARE))) / 100
    )


if __name__ == "__main__":
    main()
