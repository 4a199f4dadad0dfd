"""Speed and memory of every command, each as a whole process. Run it on a quiet machine.

Usage: python benchmarks/speed/run.py WORK [--rival PYTHON] [--data DATA] [--only scan commands]

WORK keeps about 14 GB of simulated inputs between runs. PYTHON is the interpreter of an environment
with OpenSoundscape, and DATA the folder of real recordings.
"""

import argparse
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import inputs
import pandas as pd
from timing import fresh, median_of, timed, warm

import stenella
from stenella.audio import find_recordings, open_recording
from stenella.model import save_model

HERE = Path(__file__).parent
STENELLA = (sys.executable, "-m", "stenella")
STUDY = "[protocol]\nfolds = 2\n[grid]\naugment.noise_copies = [1, 3]\n"
SCANNED = {
    "sparse": inputs.recording(60),
    "throughout": inputs.recording(60, throughout=True),
    "ten hours": inputs.recording(600, kind="rf64"),
    "flac": inputs.recording(60, kind="flac"),
    "384 kHz": inputs.recording(20, rate=384_000),
    "2 kHz": inputs.recording(600, rate=2_000),
    "four channels": inputs.recording(20, channels=4),
    "1,000 files": inputs.short_files(1_000),
    "10,000 files": inputs.short_files(10_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rival", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", nargs="+", default=["scan", "commands"])
    options = parser.parse_args()
    work = options.work
    folders = {name: inputs.made(work / name, write) for name, write in SCANNED.items()}
    sets = {size: inputs.made(work / f"labelled {size}", inputs.labelled(size)) for size in (4, 40)}
    tables = {size: next(folder.glob("*.csv")) for size, folder in sets.items()}
    models = make_models(work, tables[4])
    if "scan" in options.only:
        print(scans(work, folders, models, options.rival).round(2).to_string(), flush=True)
        print(f"Detections kept by the first stage: {kept(work, folders['sparse'], models):.1%}")
    if "commands" in options.only:
        print(commands(work, tables, folders, models, options.data).round(2).to_string())


def make_models(work: Path, table: Path) -> dict[str, Path | str]:
    """The built-in detector, a species model as it is, ungated and at 48 kHz, and a 2 kHz one."""
    paths = {name: work / f"{name}.stenella" for name in ("species", "ungated", "48 kHz", "baleen")}
    species = stenella.train(table, paths["species"])
    print(*species.card.notes, sep="\n")
    save_model(replace(species, first_stage=None), paths["ungated"])
    slower = stenella.recipe.changed(stenella.load_recipe("default"), {"adapt": False})
    stenella.train(table, paths["48 kHz"], recipe=slower)
    stenella.train(inputs.made(work / "moans", inputs.moans), paths["baleen"])
    return {"built-in": "dolphin", **paths}


def scans(work: Path, folders: dict[str, Path], models: dict, rival: Path | None) -> pd.DataFrame:
    hour = next(folders["sparse"].iterdir())
    warm(hour)
    rows = {("sparse", "floor"): median_of(3, sys.executable, HERE / "floor.py", hour)}
    if rival:
        command = [rival, HERE / "rival.py", hour]
        settings = subprocess.check_output(command, text=True).split()[-2:]
        print("OpenSoundscape's batch size and workers:", *settings, flush=True)
        seconds = subprocess.check_output([*command, *settings], text=True).split()[-1]
        rows["sparse", "OpenSoundscape"] = {"seconds": float(seconds)}
    for name, folder in folders.items():
        warm(folder)
        for model in ("baleen",) if name == "2 kHz" else ("built-in", "species"):
            arguments = (folder, "-o", work / "out", "--model", models[model])
            runs = 3 if name == "sparse" else 1
            rows[name, model] = median_of(runs, *STENELLA, "scan", *arguments, clear=work / "out")
        if name in ("sparse", "throughout"):
            for model in ("48 kHz", "ungated"):
                arguments = (folder, "-o", fresh(work / "out"), "--model", models[model])
                rows[name, model] = timed(*STENELLA, "scan", *arguments)
    table = pd.DataFrame(rows).T
    audio_s = {name: duration_s(folder) for name, folder in folders.items()}
    table["x real time"] = [audio_s[name] for name, _ in table.index] / table["seconds"]
    if rival:
        speeds = table["x real time"]
        table["x OpenSoundscape"] = speeds / speeds["sparse", "OpenSoundscape"]
    return table


def kept(work: Path, folder: Path, models: dict) -> float:
    """The share of a gateless scan's detections on calls that the gated scan also makes."""
    gated, ungated = (
        stenella.scan(folder, fresh(work / "out"), model=models[name], report=False).detections
        for name in ("species", "ungated")
    )
    true = ungated[inputs.in_bout(ungated["start_s"], ungated["end_s"])]
    return true["start_s"].isin(gated["start_s"]).mean()


def commands(
    work: Path, tables: dict[int, Path], folders: dict[str, Path], models: dict, data: Path | None
) -> pd.DataFrame:
    model, out = models["species"], work / "out"
    rows = {
        ("--help", "usual"): median_of(5, *STENELLA, "--help"),
        ("demo", "usual"): timed(*STENELLA, "demo", fresh(out)),
    }
    (work / "study.toml").write_text(STUDY)
    sizes = zip(
        ("usual", "ten times"), tables.values(), ("1,000 files", "10,000 files"), strict=True
    )
    for size, table, clips in sizes:
        runs = {
            "train": (table, "-o", out / "model"),
            "evaluate": (table, "-o", out),
            "classify": (folders[clips], "--model", model, "-o", out / "clips.csv"),
            "inspect": (folders[clips],),
            "study": (work / "study.toml", table, "-o", out),
            "spectrogram": (next(table.parent.glob("*.wav")), "-o", out / "picture.png"),
        }
        for name, arguments in runs.items():
            fresh(out)
            rows[name, size] = timed(*STENELLA, name, *arguments)
    if data:
        for name, output in (("train", out / "model"), ("evaluate", fresh(out))):
            table = data / "watkins/benchmark.csv"
            rows[name, "Watkins"] = timed(*STENELLA, name, table, "-o", output)
    return pd.DataFrame(rows).T.sort_index()


def duration_s(folder: Path) -> float:
    recordings = map(open_recording, find_recordings(folder))
    return sum(recording.duration_s * recording.channels for recording in recordings)


if __name__ == "__main__":
    main()
