"""How a survey's time grows with a deployments table that has a row for each file.

    python benchmarks/scaling_deployments.py [--rows 250]

Ten times the rows may take at most twelve times as long. The exit status is 1 if they take more.
"""

import argparse
import sys
import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import soundfile

from stenella.survey.survey import survey_recordings

_MOST_RATIO = 12
_REPEATS = 3
_ROWS = {
    "files at one site": "{name}.wav,Reef",
    "a site for each file": "{name}.wav,Station {number}",
    "patterns": "{name}*,Reef",
}


def write_files(folder: Path, count: int) -> list[str]:
    """Write short recordings ten minutes apart, and return their stems."""
    rng, first = np.random.default_rng(0), datetime(2025, 1, 1)
    names = [f"A_{first + timedelta(minutes=10 * n):%Y%m%dT%H%M%S}Z" for n in range(count)]
    for name in names:
        soundfile.write(folder / f"{name}.wav", rng.normal(0, 0.01, 1000), 1000)
    return names


def survey_s(folder: Path, names: list[str], row: str) -> float:
    """The least CPU time of a few surveys."""
    table = folder / "deployments.csv"
    rows = (row.format(name=name, number=number) for number, name in enumerate(names))
    table.write_text("\n".join(["path,site", *rows]))
    times_s = []
    for _ in range(_REPEATS):
        started_s = time.process_time()
        survey_recordings(folder, deployments=table)  # so little audio that it starts no workers
        times_s.append(time.process_time() - started_s)
    return min(times_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=250, help="the smaller size")
    rows, ratios = parser.parse_args().rows, []
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        few, many = write_files(Path(small), rows), write_files(Path(large), 10 * rows)
        for kind, row in _ROWS.items():
            small_s, large_s = survey_s(Path(small), few, row), survey_s(Path(large), many, row)
            ratios.append(large_s / small_s)
            print(
                f"{kind}: {small_s:.2f} s for {rows:,} rows, {large_s:.2f} s for {10 * rows:,}; "
                f"ratio {ratios[-1]:.1f}"
            )
    sys.exit(max(ratios) > _MOST_RATIO)


if __name__ == "__main__":
    main()
