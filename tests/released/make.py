"""Write the folder 0.1.0. Run it with Stenella as it was at commit 9fbf7f2, and with no other.

The scans name their recordings by relative paths, so that they say nothing of this computer.
"""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from unittest import mock

import recordings
from stenella.reviewing.judging import Judging

import stenella

STORED = Path(__file__).absolute().parent / "0.1.0"
VERDICTS = {
    "dolphin": ["accepted", "confirmed spinner", "rejected"],
    "whales": ["confirmed moaner", "rejected"],
}


def review(scan, verdicts):
    judging = Judging(scan, "Ada")
    for number, (verdict, *species) in enumerate(map(str.split, verdicts), 1):
        judging.judge_encounter(number, verdict, species)
    judging.judge_encounter(1, "rejected")
    judging.undo("encounter")
    for number, detected in enumerate(judging.sample()["presence"].notna()[:40], 1):
        judging.judge_sampled(number, "accepted" if detected != (number % 7 == 0) else "rejected")
    accuracy = stenella.review(scan.folder, serve=False).accuracy
    (STORED / f"{scan.folder.name}-accuracy.txt").write_text(f"{accuracy}\n")
    with closing(sqlite3.connect(scan.folder / "verdicts.sqlite")) as db:
        db.execute("VACUUM")


def main():
    recordings.write_mooring(Path("mooring"))
    low = recordings.write_labelled(Path("low"), ["hummer", "moaner"], 250)
    high = recordings.write_labelled(Path("high"), ["piper", "looper"], recordings.RATE)
    new_low = recordings.write_labelled(Path("new"), ["hummer", "moaner"], 250, seed=200)
    STORED.mkdir()
    stenella.train(low, STORED / "whales.stenella")
    stenella.train(high, STORED / "whistlers.stenella", recipe="mfcc-svm")
    stenella.evaluate(new_low, "tested", model=STORED / "whales.stenella")
    stenella.evaluate(high, "cross-validated", recipe="mfcc-svm", folds=2)
    for name in ("tested", "cross-validated"):
        shutil.copy(Path(name, "predictions.csv"), STORED / f"{name}.csv")
    for name in ("dolphin", "whales", "whistlers"):
        model = None if name == "dolphin" else STORED / f"{name}.stenella"
        with mock.patch("stenella.scanning.survey.os", **{"path.abspath": str}):
            scan = stenella.scan("mooring", name, model=model, gap_minutes=15, report=False)
        if name in VERDICTS:
            review(scan, VERDICTS[name])
        unwanted = ["selections.txt", "*.lock", *(["model.stenella"] if model else [])]
        shutil.copytree(name, STORED / name, ignore=shutil.ignore_patterns(*unwanted))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
