import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

import stenella
from stenella.report.scan.page import write_scan_report
from stenella.simulation import SPECIES, calling, mix, wind

SITE = r"<img src=x> $\bay_$"
RATE = 32_000


def record(path, *, calls):
    rng = np.random.default_rng(0)
    sound = wind(rng, 20, RATE)
    if calls:
        sound = mix(calling(rng, SPECIES[0], 20, RATE), sound, 10)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, 0.01 * sound, RATE)


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deployment")
    record(folder / "audio/a_20250601T230000Z.wav", calls=True)
    record(folder / "audio/a_20250606T020000Z.wav", calls=False)
    (folder / "audio/a_20250603T000000Z.wav").write_bytes(b"not audio")
    table = folder / "deployments.csv"
    table.write_text(f"path,site,latitude,longitude\naudio,{SITE},36.7,-122\n", encoding="utf-8")
    return stenella.scan(folder / "audio", folder / "scan", deployments=table, workers=1)


def test_a_scan_writes_presence_encounters_bad_files_and_methods(scanned, read_report):
    report = read_report(scanned.folder)
    assert "found 1 encounter in 40 s of recording" in report.text
    assert report.figures == {"day-by-hour-1", "presence-1"}
    assert {"Hour (UTC-08:00)", "sunrise", "sunset", "no effort"} <= report.figure_texts
    assert report.thumbnails == 1
    assert "a_20250603T000000Z.wav failed" in report.text
    assert f"reached {scanned.detectors['dolphin'].threshold:g}" in report.text
    assert "doi:10.25921/saca-sp25" in report.text


def test_unchecked_species_are_declared_and_a_sites_name_stays_text(scanned, read_report):
    report = read_report(scanned.folder)
    assert f"Species labels have not been checked at {SITE}" in report.text
    assert "<img src=x" not in report.source


def test_recordings_that_are_gone_cost_only_their_pictures(scanned, tmp_path, read_report):
    moved = replace(scanned, folder=tmp_path, files=scanned.files.assign(path=str(tmp_path / "x")))
    write_scan_report(moved, tmp_path)
    report = read_report(tmp_path)
    assert (report.thumbnails, len(report.figures)) == (0, 2)
    assert "the audio is not at hand" in report.text


@pytest.mark.parametrize(("calls", "verdict"), [(True, "1 encounter"), (False, "no encounter")])
def test_recordings_with_no_clock_get_no_plot(tmp_path, read_report, calls, verdict):
    record(tmp_path / "clip.wav", calls=calls)
    stenella.scan(tmp_path / "clip.wav", tmp_path / "scan", workers=1)
    report = read_report(tmp_path / "scan")
    assert f"found {verdict} in 20 s" in report.text
    assert "No clock time was found for 1 recording" in report.text
    assert (report.figures, report.thumbnails) == (set(), int(calls))


def test_audio_that_cannot_be_heard_is_not_reported_as_absence(tmp_path, read_report):
    soundfile.write(tmp_path / "a_20250601T000000Z.wav", np.zeros(8_000), 2_000)
    stenella.scan(tmp_path / "a_20250601T000000Z.wav", tmp_path / "scan", workers=1)
    text = read_report(tmp_path / "scan").text
    assert "says nothing about presence or absence" in text
    assert "out_of_band" in text


@pytest.mark.parametrize("bin", ["7min", "6h", "day", "month"])
def test_a_new_scan_with_other_bins_leaves_only_its_own_figures(
    scanned, tmp_path, read_report, bin
):
    folder = shutil.copytree(scanned.folder, tmp_path / "scan")
    stenella.scan(scanned.folder.parent / "audio", folder, bin=bin, workers=1)
    by_hour = {"day-by-hour-1"} if bin in ("7min", "6h") else set()
    assert read_report(folder).figures == {"presence-1", *by_hour}


def with_random_presence(scanned, folder, *, sites, labels, hours):
    """Write the report of a scan in which no hour is like the next, which compresses worst."""
    rng = np.random.default_rng(0)
    starts = pd.date_range("2025", periods=hours, freq="h").strftime("%Y-%m-%dT%H:%M:%SZ")
    sites = [f"site {number:02}" for number in range(sites)]
    keys = {"site": sites, "bin_start": starts, "label": [*labels, "any"]}
    presence = pd.MultiIndex.from_product(keys.values(), names=keys).to_frame(index=False)
    presence = presence.assign(
        recorder="a",
        minutes_recorded=60.0,
        minutes_positive=rng.choice([0.0, 3, 10, 20, 50], len(presence)),
        noise_db=rng.normal(-60, 3, len(presence)),
    )
    recorders = pd.concat([scanned.recorders.assign(site=site) for site in sites])
    (detector,) = scanned.summary["detectors"]
    named = [detector["labels"][0] | {"name": name} for name in labels]
    summary = scanned.summary | {"detectors": [detector | {"labels": named}]}
    result = replace(
        scanned, folder=folder, summary=summary, presence=presence, recorders=recorders
    )
    return write_scan_report(result, folder)


def test_a_year_of_many_labels_at_a_dozen_sites_would_stay_under_10_mb(scanned, tmp_path):
    page = with_random_presence(scanned, tmp_path, sites=1, labels="abcdef", hours=8_760)
    assert 12 * page.stat().st_size < 10_000_000


def test_sites_beyond_a_dozen_are_listed_and_not_drawn(scanned, tmp_path, read_report):
    with_random_presence(scanned, tmp_path, sites=13, labels="a", hours=2)
    report = read_report(tmp_path)
    assert len(report.figures) == 12
    assert "presence.csv also has site 12" in report.text
