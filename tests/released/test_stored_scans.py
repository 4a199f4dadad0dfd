"""Scans and verdicts that 0.1.0 stored open whole, and go on from where they were."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pandas as pd
import pytest

import stenella
from stenella.labels import load_dataset
from stenella.model.window_detector import WindowDetector
from stenella.parallel.pool import WorkerPool
from stenella.parallel.workers import ThisProcess

NAMES = ["dolphin", "whales", "whistlers"]
TABLES = ("files", "detections", "encounters", "presence", "recorders", "gaps")


def assert_tables_are_stored_ones(scan, old):
    """Each column that the old CSV files have is the same, to the letter."""
    for name in TABLES:
        expected = pd.read_csv(old / f"{name}.csv", dtype=str).drop(columns="path", errors="ignore")
        found = getattr(scan, name)[expected.columns]
        assert found.to_csv(index=False) == expected.to_csv(index=False), name


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def model_of(name, stored):
    return (
        stored / name / "store/model.stenella" if name == "dolphin" else stored / f"{name}.stenella"
    )


def rescan(folder, mooring, *models):
    return stenella.scan(mooring, folder, model=models, gap_minutes=15, report=False)


@pytest.fixture
def no_scoring(monkeypatch):
    monkeypatch.setattr(WorkerPool, "workers", lambda *_, **__: ThisProcess())
    monkeypatch.setattr(WindowDetector, "detect", lambda *_, **__: pytest.fail("a detector ran"))


@pytest.mark.parametrize("name", NAMES)
def test_opening_gives_the_stored_tables_and_changes_nothing(name, old_scan, stored):
    folder = old_scan(name)
    before = contents(folder)
    assert_tables_are_stored_ones(stenella.load_scan(folder), stored / name)
    assert contents(folder) == before


@pytest.mark.parametrize("name", NAMES)
def test_scanning_again_uses_the_stored_scores(name, old_scan, stored, mooring, no_scoring):
    folder = old_scan(name)
    opened = stenella.load_scan(folder)
    scan = rescan(folder, mooring, model_of(name, stored))
    for result in (scan, stenella.load_scan(folder)):
        assert_tables_are_stored_ones(result, stored / name)
    assert scan.detections[["low_hz", "high_hz"]].equals(opened.detections[["low_hz", "high_hz"]])
    assert not list(folder.glob("*edited*"))


def test_old_verdicts_stay_with_their_animals_when_a_detector_is_added(old_scan, stored, mooring):
    scan = rescan(
        old_scan("whales"), mooring, *(model_of(n, stored) for n in ("whales", "dolphin"))
    )
    verdicts = scan.encounters.groupby("detector")["verdict"].count()
    assert verdicts.to_dict() == {"whales": 2, "model": 0}
    key, old = ["site", "bin_start", "label"], pd.read_csv(stored / "whales/presence.csv")
    old = old[old["label"] != "any"].set_index(key)["minutes_positive"]
    assert scan.presence.set_index(key)["minutes_positive"][old.index].equals(old)


def test_an_old_acceptance_outlasts_a_scan_that_misses_it(old_scan, stored, mooring):
    old = pd.read_csv(stored / "dolphin/presence.csv").query("label == 'any'")
    options = {"gap_minutes": 15, "report": False, "overwrite": True, "threshold": 1}
    scan = stenella.scan(mooring, old_scan("dolphin"), model=stored / "whales.stenella", **options)
    now = scan.presence.query("label == 'any'")
    assert now["minutes_accepted"].sum() == old["minutes_accepted"].sum() > 2


def test_an_old_scan_can_be_reviewed_exported_and_learned_from(old_scan, stored, mooring, tmp_path):
    folder = old_scan("dolphin")
    assert_tables_are_stored_ones(stenella.review(folder, serve=False).scan, stored / "dolphin")
    assert set(load_dataset(folder).annotations["label"]) == {"spinner", "background"}
    assert len(stenella.export(folder, tmp_path / "clips", encounters=[3], limit=5)) == 5


# Ends the process, with no clean-up, before one step after another of a migration. Each
# attempt is a fork, so that the libraries load once.
KILLED = """
import itertools, os, shutil, sqlite3, sys
import stenella.api.scan, stenella.scanning.tables, stenella.report.scan.page
original, model = sys.argv[1:]
connect = sqlite3.connect
for last in itertools.count():
    folder = shutil.copytree(original, f"{original}-killed-{last}")
    if child := os.fork():
        if os.waitpid(child, 0)[1] == 0:
            break
        continue
    steps = itertools.count()
    def step(changes):
        if changes and next(steps) == last:
            os._exit(9)
    def traced(*arguments, **options):
        db = connect(*arguments, **options)
        if str(arguments[0]) != ":memory:":
            words = ("INSERT INTO scores", "DROP", "PRAGMA user_version =", "UPDATE draws")
            db.set_trace_callback(lambda sql: step(sql.startswith(words)))
        return db
    sqlite3.connect = traced
    moves = (".stenella", "encounters.csv", "calls.parquet", "scan.json")
    def audit(event, paths):
        target = str(paths[1]) if event == "os.rename" else ""
        step(target.endswith(moves) and "staging" not in target)
    sys.addaudithook(audit)
    stenella.scan("mooring", folder, model=model, gap_minutes=15, report=False, workers=1)
    os._exit(0)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded libraries")
def test_a_migration_that_is_killed_at_any_step_loses_nothing(
    old_scan, stored, mooring, no_scoring
):
    original, model = old_scan("whales"), model_of("whales", stored)
    subprocess.run([sys.executable, "-c", KILLED, original, model], check=True)
    versions = set()
    for folder in original.parent.glob("*-killed-*"):
        if (folder / "store/scan.json").exists():  # else the tables were just being replaced
            assert_tables_are_stored_ones(stenella.load_scan(folder), stored / "whales")
        versions.add(
            tuple(map(version_of, [folder / "store/scores.sqlite", folder / "verdicts.sqlite"]))
        )
        assert_tables_are_stored_ones(rescan(folder, mooring, model), stored / "whales")
        assert not list(folder.glob("*edited*"))
    assert versions == {(1, 1), (2, 1), (2, 2)}


def version_of(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]
