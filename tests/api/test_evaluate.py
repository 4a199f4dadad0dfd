import json
import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile
from sklearn.metrics import accuracy_score, f1_score

import stenella
from stenella import LabelOptions, StenellaError
from stenella import simulation as sim
from stenella.recipe import changed

pytestmark = pytest.mark.slow

QUICK = changed(stenella.load_recipe(), {"first_stage": "none", "augment.noise_copies": 1})


@pytest.fixture(scope="module")
def evaluated(labelled, tmp_path_factory):
    """The dataset plus a label with one group, and a copy of one file filed as a new group."""
    folder = tmp_path_factory.mktemp("evaluated")
    table = pd.read_csv(labelled)
    table["file"] = [str(labelled.parent / name) for name in table["file"]]
    first = table[table["file"] == table["file"][0]]
    copied = first.assign(
        file=str(shutil.copy(table["file"][0], folder / "copy.wav")), group="copy"
    )
    lone = sim.write_labelled(folder / "lone", species=sim.SPECIES[2:], recordings=1, bouts=2)
    pd.concat([table, copied]).to_csv(folder / "table.csv", index=False)
    stenella.evaluate([folder / "table.csv", lone], folder / "out", recipe=QUICK, folds=3)
    metrics = json.loads((folder / "out" / "metrics.json").read_text(encoding="utf-8"))
    return metrics, pd.read_csv(folder / "out" / "predictions.csv")


def test_the_figures_are_those_of_the_predictions_without_untestable_labels(evaluated):
    metrics, predictions = evaluated
    assert metrics["untestable"] == [sim.SPECIES[2].name]
    tested = predictions[predictions["truth"] != sim.SPECIES[2].name]
    assert len(tested) < len(predictions)
    pair = tested["truth"], tested["top_label"]
    assert metrics["accuracy"] == pytest.approx(accuracy_score(*pair))
    expected = f1_score(*pair, labels=tested["truth"].unique(), average="macro")
    assert metrics["macro_f1"] == pytest.approx(expected)
    assert metrics["macro_f1"] > 0.7


def test_groups_and_copies_of_a_recording_stay_in_one_fold(evaluated):
    metrics, predictions = evaluated
    assert predictions.groupby("group")["fold"].nunique().max() == 1
    (copies,) = metrics["audit"]["duplicates"]
    assert predictions.loc[predictions["file"].isin(copies), "fold"].nunique() == 1


def test_each_prediction_names_the_line_of_the_table_that_it_came_from(evaluated):
    _, predictions = evaluated
    assert predictions["source"].nunique() == 2
    assert predictions["source_row"].dtype == int
    for source, rows in predictions.groupby("source"):
        lines = pd.read_csv(source).iloc[rows["source_row"] - 2]
        assert lines["label"].tolist() == rows["truth"].tolist()
        assert (lines["start_s"].to_numpy() < rows["end_s"]).all()
        assert (lines["end_s"].to_numpy() > rows["start_s"]).all()


def test_the_audit_and_the_learning_curve_are_there(evaluated):
    metrics, _ = evaluated
    assert {"sample_rate", "duration", "file_name_prefix"} <= metrics["audit"]["no_audio"].keys()
    assert 0.5 < metrics["audit"]["random_windows"]["macro_f1"] <= 1
    assert [point["clips_per_label"] for point in metrics["learning_curve"]] == [1, 2, 5, 10]


@pytest.mark.slow
def test_labels_that_only_name_recordings_score_well_only_on_the_leaky_split(tmp_path):
    for number in range(8):
        rng = np.random.default_rng(number)
        call = sim.whistle(rng, 48_000, duration_s=(0.4, 0.4))
        track = np.resize(np.pad(call, (0, 9_000)), 48_000 * 6)
        folder = tmp_path / "ab"[number % 2]
        folder.mkdir(exist_ok=True)
        samples = sim.mix(track, sim.wind(rng, 6, 48_000), 10) / 20
        soundfile.write(folder / f"{chr(107 + number)}.wav", samples, 48_000)
    metrics = stenella.evaluate(tmp_path, recipe=QUICK, folds=4).metrics
    assert metrics["audit"]["random_windows"]["accuracy"] > 0.95
    assert metrics["window"]["accuracy"] < 0.8


def test_noise_that_is_training_data_is_refused(labelled):
    with pytest.raises(StenellaError, match="also training data"):
        stenella.evaluate(labelled, noise=labelled.parent, snr_db=10)


@pytest.fixture(scope="module")
def fresh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fresh")
    return sim.write_labelled(folder, species=sim.SPECIES[:2], recordings=2, bouts=3, seed=9)


def test_loud_noise_lowers_a_models_score(model_file, fresh, tmp_path):
    soundfile.write(tmp_path / "hiss.wav", np.random.default_rng(0).normal(0, 0.1, 240_000), 48_000)
    clean = stenella.evaluate(fresh, model=model_file)
    noisy = stenella.evaluate(fresh, model=model_file, noise=tmp_path, snr_db=-30)
    assert clean.accuracy > 0.8 > 0.5 > noisy.accuracy


def test_a_model_is_not_scored_on_audio_it_learned_from_even_renamed(
    model_file, labelled, fresh, tmp_path
):
    old = pd.read_csv(labelled).head(2)
    samples, rate = soundfile.read(labelled.parent / old["file"][0], dtype="int16")
    soundfile.write(tmp_path / "renamed.flac", samples, rate)
    old.assign(file="renamed.flac").to_csv(tmp_path / "old.csv", index=False)
    result = stenella.evaluate([fresh, tmp_path / "old.csv"], model=model_file)
    assert result.metrics["audit"]["seen_in_training"] == ["renamed.flac"]
    assert len(result.predictions) == len(pd.read_csv(fresh))
    with pytest.raises(StenellaError, match="trained on all"):
        stenella.evaluate(labelled, model=model_file)


def test_fully_annotated_recordings_are_scored_by_encounter(model_file, tmp_path):
    visits = sim.write_deployment(tmp_path, species=sim.SPECIES[:2], file_s=20, period_s=1_200)
    files = sorted(path.name for path in tmp_path.glob("*.wav"))
    # Only the first of the two visits is annotated, so the second counts as false.
    labels = [visits["label"][0] if 3 <= n < 6 else "background" for n in range(len(files))]
    pd.DataFrame({"file": files, "label": labels}).to_csv(tmp_path / "all.csv", index=False)
    options = LabelOptions(fully_annotated=True)
    scores = stenella.evaluate(tmp_path / "all.csv", model=model_file, labels=options).metrics[
        "scan"
    ]
    names = ("true", "found", "rightly_named", "reported", "false")
    assert [scores[f"{name}_encounters"] for name in names] == [1, 1, 1, 2, 1]
    assert scores["positive_hours"]["any"] == {"true": 1, "reported": 2, "both": 1}
    assert scores["false_encounters_per_day"] == pytest.approx(86_400 / (20 * len(files)))

    unsure = [label if n < 6 else "unknown" for n, label in enumerate(labels)]
    pd.DataFrame({"file": files, "label": [*unsure[:-1], "background"]}).to_csv(
        tmp_path / "all.csv", index=False
    )
    again = stenella.evaluate(tmp_path / "all.csv", model=model_file, labels=options)
    assert again.metrics["scan"]["false_encounters"] == 0


@pytest.mark.slow
def test_watkins_species_are_named_on_tapes_held_out(real_data):
    metrics = stenella.evaluate(real_data / "watkins" / "benchmark.csv").metrics
    assert metrics["untestable"] == ["Bowhead_Whale", "Melon_Headed_Whale"]
    assert metrics["macro_f1"] >= 0.6
    assert metrics["answers"]["calls_named"] >= 0.5


def test_a_scan_that_finds_nothing_misses_every_encounter(model_file, tmp_path):
    soundfile.write(
        tmp_path / "sea.wav", sim.wind(np.random.default_rng(0), 8, 48_000) / 20, 48_000
    )
    call = {"file": "sea.wav", "label": sim.SPECIES[0].name, "start_s": 3, "end_s": 4}
    pd.DataFrame([call]).to_csv(tmp_path / "all.csv", index=False)
    options = LabelOptions(fully_annotated=True)
    result = stenella.evaluate(tmp_path / "all.csv", model=model_file, labels=options)
    names = ("true", "found", "rightly_named", "reported", "false")
    assert [result.metrics["scan"][f"{name}_encounters"] for name in names] == [1, 0, 0, 0, 0]
