"""How time and memory grow when a job is ten times the size.

Usage: python benchmarks/scaling.py WORK [--only evaluate cross-validate train deployments]
       [--workers N]
WORK is a folder for the simulated inputs (300 MB), which later runs use again. The exit status is 1
if a case takes over twelve times the CPU time, or over 2 GB. It needs Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import soundfile

_MOST_RATIO = 12
_MOST_MB = 2_000
_RATE = 500
_BANDS_HZ = {"low": (30, 60), "middle": (70, 110), "high": (120, 170)}
_CLIP_S = 2
_CLIPS_A_DAY = 120
_MODEL_CLIPS = 360
_CALLS_S = range(8, 48, 4)
_DEPLOYMENT_ROWS = {
    "files at one site": "{stem}.wav,Reef",
    "a site for each file": "{stem}.wav,Station {number}",
    "patterns": "{stem}*,Reef",
}
_SURVEY = (
    "import sys; from pathlib import Path; "
    "from stenella.survey.survey import survey_recordings as survey; "
    "survey(Path(sys.argv[1]), deployments=Path(sys.argv[2]))"
)


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mb: float


def measure(arguments: list[object]) -> Cost:
    """Run Python. The CPU time includes any workers, and the peak is the largest process's."""
    started_s = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"failed: {process.args}")
    peak_mb = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started_s, peak_mb)


def write_recording(
    path: Path, rng: np.random.Generator, duration_s: int, label: str, starts_s: list[float]
) -> None:
    """Noise, with a falling sweep of one second in the label's band at each of `starts_s`."""
    samples = rng.normal(0, 0.01, duration_s * _RATE)
    for start_s in starts_s:
        sweep_hz = np.linspace(*(np.array(_BANDS_HZ[label][::-1]) * rng.uniform(0.9, 1.1)), _RATE)
        call = np.sin(2 * np.pi * np.cumsum(sweep_hz) / _RATE) * np.hanning(_RATE)
        samples[round(start_s * _RATE) :][:_RATE] += rng.uniform(0.05, 0.15) * call
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, _RATE)


def stem_at(number: int, *, hours_apart: float) -> str:
    return f"A_{datetime(2025, 1, 1) + timedelta(hours=number * hours_apart):%Y%m%dT%H%M%S}Z"


def clips(work: Path, count: int) -> Path:
    """A table of short clips of three labels, with a group for each day."""
    table, rng = work / f"clips-{count}" / "labels.csv", np.random.default_rng(count)
    if not table.exists():
        rows = []
        for number in range(count):
            label, day = list(_BANDS_HZ)[number % len(_BANDS_HZ)], number // _CLIPS_A_DAY
            file = f"{label}/{stem_at(number, hours_apart=24 / _CLIPS_A_DAY)}.wav"
            write_recording(table.parent / file, rng, _CLIP_S, label, [rng.random()])
            rows.append({"file": file, "label": label, "group": f"day {day}"})
        pd.DataFrame(rows).to_csv(table, index=False)
    return table


def minutes(work: Path, count: int) -> Path:
    """A table of the calls in one-minute files, two hours apart, so each is an encounter."""
    table, rng = work / f"minutes-{count}" / "calls.csv", np.random.default_rng(count)
    if not table.exists():
        rows = []
        for number in range(count):
            label = list(_BANDS_HZ)[number % len(_BANDS_HZ)]
            file = f"{stem_at(number, hours_apart=2)}.wav"
            write_recording(table.parent / file, rng, 60, label, list(_CALLS_S))
            rows += [{"file": file, "start_s": s, "end_s": s + 1, "label": label} for s in _CALLS_S]
        pd.DataFrame(rows).to_csv(table, index=False)
    return table


def train(work: Path, count: int, *, options: list[str]) -> Cost:
    model = work / f"clips-{count}.stenella"
    model.unlink(missing_ok=True)
    return measure(["-m", "stenella", "train", clips(work, count), "-o", model, *options])


def evaluate(work: Path, count: int, *, options: list[str]) -> Cost:
    with tempfile.TemporaryDirectory(dir=work) as output:
        options = [*options, "--fully-annotated", "-o", output]
        return measure(["-m", "stenella", "evaluate", minutes(work, count), *options])


def evaluate_model(work: Path, count: int, *, options: list[str]) -> Cost:
    model = work / f"clips-{_MODEL_CLIPS}.stenella"
    if not model.exists():
        train(work, _MODEL_CLIPS, options=options)
    return evaluate(work, count, options=[*options, "--model", str(model)])


def survey(work: Path, count: int, *, row: str) -> Cost:
    """Place short recordings by a deployments table that has a `row` for each."""
    folder = work / f"deployed-{count}"
    table = folder / "deployments.csv"
    stems = [stem_at(number, hours_apart=1 / 6) for number in range(count)]
    rng = np.random.default_rng(0)
    for stem in stems:
        write_recording(folder / f"{stem}.wav", rng, 1, "", [])
    rows = (row.format(stem=stem, number=number) for number, stem in enumerate(stems))
    table.write_text("\n".join(["path,site", *rows]))
    return measure(["-c", _SURVEY, folder, table])


def within_limits(name: str, case: Callable[[int], Cost], size: int) -> bool:
    """Print the case's costs at `size` and at ten times that."""
    costs = []
    for count in (size, 10 * size):
        costs.append(cost := case(count))
        figures = f"CPU {cost.cpu_s:.1f} s, wall {cost.wall_s:.1f} s, peak {cost.peak_mb:,.0f} MB"
        print(f"{name}, {count:,} files: {figures}", flush=True)
    small, large = costs
    ratio = large.cpu_s / small.cpu_s
    print(f"{name}: CPU ratio {ratio:.1f}, wall ratio {large.wall_s / small.wall_s:.1f}")
    return ratio <= _MOST_RATIO and large.peak_mb < _MOST_MB


def main() -> None:
    kinds = ["evaluate", "cross-validate", "train", "deployments"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds)
    parser.add_argument("--workers", help="the default is all cores")
    given = parser.parse_args()
    work, options = given.work, ["--workers", given.workers] if given.workers else []
    work.mkdir(parents=True, exist_ok=True)
    cases = {
        "evaluate": [("evaluate", partial(evaluate_model, work, options=options), 220)],
        "cross-validate": [("cross-validate", partial(evaluate, work, options=options), 220)],
        "train": [("train", partial(train, work, options=options), 4_800)],
        "deployments": [
            (f"deployments, {name}", partial(survey, work, row=row), 250)
            for name, row in _DEPLOYMENT_ROWS.items()
        ],
    }
    passed = [within_limits(*case) for kind in given.only for case in cases[kind]]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
