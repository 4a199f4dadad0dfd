"""A file or folder whose name is not UTF-8 works everywhere, and is shown with escapes."""

import json
import shutil
import sys

import pandas as pd
import pytest

import stenella
from stenella import StenellaError
from stenella.audio import open_recording
from stenella.labels import load_dataset
from stenella.survey.survey import survey_recordings

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")

RAW, SHOWN = "caf\udce9", r"caf\udce9"


@pytest.fixture
def clips(labelled, tmp_path):
    """Label folders, with a stray byte in a label, in each file's name, and in a broken file's."""
    root = tmp_path / RAW
    for day, path in enumerate(sorted(labelled.parent.glob("*.wav")), 1):
        folder = root / (RAW if "piper" in path.name else "looper")
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / f"{RAW}_202506{day:02}T000000Z.wav")
    (root / RAW / f"{RAW} broken.wav").write_text("not audio")
    return root


def test_tables_show_escapes_and_recordings_keep_their_paths(clips):
    dataset = load_dataset(clips)
    first = dataset.annotations.iloc[0]
    assert first["label"] == SHOWN
    assert first["file"] == f"{SHOWN}/{SHOWN}_20250604T000000Z.wav"
    assert dataset.recordings[first["path"]].path.is_file()
    survey = survey_recordings(clips)
    assert set(survey.files["site"]) == {SHOWN, "looper"}
    assert set(survey.recorders["recorder"]) == {SHOWN}
    (problem,) = stenella.inspect(clips).problems
    assert f"{SHOWN} broken.wav" in problem


def test_a_manifest_may_name_a_file_with_escapes(clips):
    manifest = clips / "labels.csv"
    manifest.write_text(f"file,label\n{SHOWN}/{SHOWN}_20250604T000000Z.wav,orca\n")
    dataset = load_dataset(manifest)
    assert dataset.annotations["group"].tolist() == [f"{SHOWN} 2025-06-04"]
    (recording,) = dataset.recordings.values()
    assert recording.path == clips / RAW / f"{RAW}_20250604T000000Z.wav"


def test_recorders_that_ran_at_once_are_named_after_such_folders(clips):
    for number in (2, 3):
        for path in shutil.copytree(clips / "looper", clips / f"{RAW}{number}").iterdir():
            path.write_bytes(path.read_bytes()[:-4] + bytes([number] * 4))  # so no copy
    (clips / "sites.csv").write_text("path,site\n.,bay\n")
    survey = survey_recordings(clips, deployments=clips / "sites.csv")
    assert {f"{SHOWN}2/{SHOWN}", f"{SHOWN}3/{SHOWN}"} < set(survey.recorders["recorder"])


def test_errors_hold_the_real_name_and_the_command_line_escapes_it(clips, cli):
    broken = clips / RAW / f"{RAW} broken.wav"
    with pytest.raises(StenellaError) as error:
        open_recording(broken)
    assert str(broken) in str(error.value)
    done = cli("classify", broken, "-o", clips / "answers.csv")
    assert done.returncode == 2 and f"{SHOWN} broken.wav: not audio" in done.stderr
    done = cli("classify", clips, "-o", clips / "answers.csv")
    assert done.returncode == 1 and f"{SHOWN}/answers.csv" in done.stdout


def test_a_spectrogram_is_drawn(clips):
    picture = clips / f"{RAW}.png"
    stenella.spectrogram(next((clips / "looper").iterdir()), picture)
    assert picture.read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_model_is_trained_and_scans(clips, tmp_path):
    path = tmp_path / f"{RAW}.stenella"
    noise = tmp_path / f"{RAW} noise"
    stenella.simulation.write_deployment(tmp_path / "noise", species=[], file_s=3)
    (tmp_path / "noise").rename(noise)
    stenella.train(clips, path, background=noise)
    assert SHOWN in [label.name for label in stenella.load_model(path).card.labels]
    result = stenella.scan(clips, tmp_path / "scan", model=path)
    assert SHOWN in set(result.encounters["label"])
    assert f"{SHOWN} broken.wav" in (result.folder / "report.html").read_text("utf-8")
    assert len(stenella.export(result.folder, tmp_path / "exported", limit=2)) == 2


@pytest.mark.slow
def test_a_recipe_is_evaluated(clips, tmp_path):
    folder = tmp_path / f"{RAW} evaluation"
    stenella.evaluate(clips, folder, recipe="mfcc-svm", folds=2)
    assert all(SHOWN in file for file in pd.read_csv(folder / "predictions.csv")["file"])
    (left_out,) = json.loads((folder / "metrics.json").read_text("utf-8"))["left_out"]
    assert left_out["file"] == f"{SHOWN}/{SHOWN} broken.wav"
    assert f"{SHOWN} broken.wav" in (folder / "report.html").read_text("utf-8")
