"""Do species hold up in a scan? Watkins clips, unlooped, in continuous real noise at 10 dB.

Usage: python benchmarks/species_in_scan.py DATA [--folds 5] [--named TEXT]

For each by-tape fold, a model learns the other tapes. Each held-out species on each held-out tape
then pays one visit to a recorder that runs for a minute in every ten: its clips are strewn over two
files, with four files of noise alone between visits. A visit's files share one stretch of noise.
"""

import argparse
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

import stenella
from stenella._typing import Floats
from stenella.audio import find_recordings, open_recording, read_sound
from stenella.labels.folds import grouped_folds, untestable_labels
from stenella.scanning import ScanResult, parse_times
from stenella.simulation.synthesis import unit_rms

RATE, FILE_S, PERIOD_S = 48_000, 60, 600
SNR_DB = 10
LONGEST_CLIP_S = 10
QUIET_FILES, VISIT_FILES = 2, 2  # quiet ones come before and after
START = pd.Timestamp("2025-01-01")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=int, default=5, help="how many of the five to run")
    parser.add_argument("--named", default="", help="only the species whose names hold this")
    options = parser.parse_args()
    clips = pd.read_csv(options.data / "watkins/benchmark.csv", dtype=str)
    clips = clips[clips["label"].str.contains(options.named)].reset_index(drop=True)
    clips["file"] = [str((options.data / "watkins" / name).resolve()) for name in clips["file"]]
    folds = grouped_folds(clips["label"], clips["group"])
    testable = ~clips["label"].isin(untestable_labels(clips["label"], clips["group"]))
    noises = [
        unit_rms(load(path))
        for path in find_recordings(options.data / "sanctsound/background")
        if open_recording(path).sample_rate >= 44_100
    ]
    results = []
    for fold in range(options.folds):
        with tempfile.TemporaryDirectory() as scratch:
            test = clips[(folds == fold) & testable]
            results.append(run_fold(clips[folds != fold], test, noises, Path(scratch), fold))
    visits = pd.concat([visits for visits, _ in results])
    print(visits.to_string(), "", summarise(visits).round(3).to_string(), sep="\n")
    print(pd.DataFrame([totals for _, totals in results]).sum().to_string())


def load(path: Path | str) -> Floats:
    samples = read_sound(open_recording(path)).at_rate(RATE).samples
    return samples - samples.mean()


def run_fold(
    training: pd.DataFrame, test: pd.DataFrame, noises: list[Floats], scratch: Path, seed: int
) -> tuple[pd.DataFrame, dict[str, int]]:
    training.to_csv(scratch / "training.csv", index=False)
    model = stenella.train(scratch / "training.csv")
    rng = np.random.default_rng(seed)
    visits = []
    for number, ((label, _), own) in enumerate(test.groupby(["label", "group"])):
        calls = [unit_rms(load(file)[: LONGEST_CLIP_S * RATE]) for file in own["file"]]
        noise = continuous(noises[rng.integers(len(noises))])
        visit, clips = write_visit(scratch / "sea", number, calls, noise, rng)
        answers = pd.concat(stenella.classify(one, model=model, sample_rate=RATE) for one in clips)
        visit["classify_top_label"] = np.mean(answers["top_label"] == label)
        visit["classify_label"] = np.mean(answers["label"] == label)
        visits.append({"truth": label, **visit})
    scan = stenella.scan(scratch / "sea", scratch / "scan", model=model)
    return match(pd.DataFrame(visits), scan)


def continuous(noise: Floats) -> Floats:
    """A minute of the noise, played forwards and backwards so that it has no seams."""
    return np.resize(np.concatenate([noise, noise[::-1]]), FILE_S * RATE)


def write_visit(
    folder: Path, number: int, calls: list[Floats], noise: Floats, rng: np.random.Generator
) -> tuple[dict, list[Floats]]:
    """Write one visit's files. Returns its times, and each clip as it lies in the noise."""
    folder.mkdir(exist_ok=True)
    count = VISIT_FILES + 2 * QUIET_FILES
    upcoming, times, clips = cycle(calls), [], []
    for file in range(count):
        start = START + pd.Timedelta(seconds=(number * count + file) * PERIOD_S)
        track = np.roll(noise, rng.integers(len(noise)))
        at = int(rng.uniform(2, 8) * RATE) if 0 <= file - QUIET_FILES < VISIT_FILES else len(track)
        while at < len(track) - LONGEST_CLIP_S * RATE:
            call = next(upcoming)
            span = track[at : at + len(call)]
            span += call * span.std() * np.float32(10 ** (SNR_DB / 20))
            clips.append(span.copy())
            times += [start + pd.Timedelta(seconds=s / RATE) for s in (at, at + len(call))]
            at += len(call) + int(rng.uniform(1, 5) * RATE)
        name = f"REC_{start:%Y%m%dT%H%M%S}Z.wav"
        soundfile.write(folder / name, track / np.abs(track).max() / 2, RATE, "PCM_24")
    return {"start": times[0], "end": times[-1]}, clips[: len(calls)]


def match(visits: pd.DataFrame, scan: ScanResult) -> tuple[pd.DataFrame, dict[str, int]]:
    """Set each visit beside the encounter that overlaps it."""
    encounters = scan.encounters
    starts, ends = parse_times(encounters["start_time"]), parse_times(encounters["end_time"])
    rows, matched = [], set()
    for visit in visits.itertuples():
        met = encounters.index[(starts <= visit.end) & (ends >= visit.start)]
        matched.update(met)
        row = {}
        if len(met):
            first = met[0]
            errors = (starts[first] - visit.start, ends[first] - visit.end)
            windows = scan.detections[
                scan.detections["encounter"] == encounters["encounter"][first]
            ]
            row = {
                "label": encounters["label"][first],
                "top_label": windows["top_label"].mode()[0],
                "time_error_s": max(abs(error.total_seconds()) for error in errors),
            }
        rows.append(row)
    hours = scan.presence[scan.presence["label"] == "any"]
    totals = {
        "encounters that meet no visit": len(encounters) - len(matched),
        "hours": len(hours),
        "hours with the right effort": int(np.isclose(hours["minutes_recorded"], 6).sum()),
    }
    found = pd.DataFrame(rows, columns=["label", "top_label", "time_error_s"])
    return visits.drop(columns=["start", "end"]).join(found), totals


def summarise(visits: pd.DataFrame) -> pd.Series:
    """A visit with no encounter counts as wrong. Each visit's clips weigh as one visit."""
    return pd.Series(
        {
            "visits": len(visits),
            "found": visits["label"].notna().mean(),
            "of those, both ends within 10 s": (visits["time_error_s"].dropna() <= 10).mean(),
            "median error of the worse end, s": visits["time_error_s"].median(),
            "encounter label right": (visits["label"] == visits["truth"]).mean(),
            "encounter label unknown": (visits["label"] == "unknown").mean(),
            "encounter's commonest top_label right": (
                visits["top_label"] == visits["truth"]
            ).mean(),
            "classify label right": visits["classify_label"].mean(),
            "classify top_label right": visits["classify_top_label"].mean(),
        }
    )


if __name__ == "__main__":
    main()
