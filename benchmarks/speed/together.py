"""What a second detector adds to a scan's time. Run it on a quiet machine.

Usage: python benchmarks/speed/together.py WORK [--runs N]

It scans an hour at 96 kHz, which holds dolphins and a whale, with a dolphin detector, with a whale
model that works at 250 Hz, and with both. The scans take turns, and each time is a median.
"""

import argparse
import sys
from pathlib import Path

import inputs
import pandas as pd
from timing import fresh, timed, warm

import stenella


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    work = options.work
    hour = inputs.made(work / "dolphins and a whale", inputs.with_low_moans(inputs.recording(60)))
    whale, species = work / "whale.stenella", work / "species.stenella"
    model = stenella.train(inputs.made(work / "low moans", inputs.low_moans), whale)
    assert model.front_end.windows.sample_rate == 250
    stenella.train(
        next(inputs.made(work / "labelled 4", inputs.labelled(4)).glob("*.csv")), species
    )
    warm(hour)

    scans = {"whale": [whale], "dolphin": ["dolphin"], "species": [species]}
    scans |= {f"{name} + whale": [*scans[name], whale] for name in ("dolphin", "species")}
    runs = []
    for _ in range(options.runs):
        for name, models in scans.items():
            flags = [word for model in models for word in ("--model", model)]
            command = (sys.executable, "-m", "stenella", "scan", hour, "-o", fresh(work / name))
            runs.append({"scan": name, **timed(*command, *flags)})
    table = pd.DataFrame(runs).groupby("scan", sort=False).median()
    slower_s = [table.loc[name.split(" + "), "seconds"].max() for name in table.index]
    table["x the slower alone"] = table["seconds"] / slower_s
    table["same detections"] = [same_detections(work, name) for name in table.index]
    print(table.round(2).to_string())


def same_detections(work: Path, name: str) -> bool:
    """Whether a scan found just what the scans of its single detectors found."""
    joint = stenella.load_scan(work / name).detections.drop(columns="encounter")
    for part in name.split(" + "):
        alone = stenella.load_scan(work / part).detections.drop(columns="encounter")
        own = joint[joint["detector"] == part].assign(start_time="")
        if alone.empty or own.to_csv(index=False) != alone.assign(start_time="").to_csv(
            index=False
        ):
            return False
    return True


if __name__ == "__main__":
    main()
