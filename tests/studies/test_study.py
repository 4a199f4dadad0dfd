import json
import logging

import numpy as np
import pandas as pd
import pytest
import soundfile
from sklearn.metrics import f1_score

import stenella
from stenella import StenellaError
from stenella.api.inputs import load_inputs
from stenella.recipe import Recipe
from stenella.studies import runs as study_runs
from stenella.studies.differences import axis_differences, compare
from stenella.studies.study import Cell, cells_of, load_study, study_names
from stenella.studies.tables import cell_figures
from stenella.training.examples import plan as examples

# Both labels call above 2 kHz, so only the faster rate can hear them.
STUDY = """
recipe = "mfcc-svm"
metric = "window_accuracy"
protocol = { split = "loro" }
category_column = "family"

[set]
windows = { length_s = 0.25, hop_s = 0.25 }
picture = { n_fft = 256, frame_hop = 128 }
head = { svm_c = [10], svm_gamma = [0.3] }

[grid]
windows.sample_rate = [2000, 8000]
"""
PITCHES_HZ = {"=low": 2_200, "<b>high": 3_400}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("study"), []
    for number, label in enumerate(3 * list(PITCHES_HZ)):
        tone = np.hanning(24_000) ** 0.1 * np.sin(
            np.arange(24_000) * PITCHES_HZ[label] * np.pi / 4e3
        )
        noise = np.random.default_rng(number).standard_normal(24_000)
        soundfile.write(folder / f"{number}.wav", 0.05 * tone + 0.02 * noise, 8_000)
        rows.append(
            {"file": f"{number}.wav", "label": label, "group": number, "family": label[-3:]}
        )
    pd.DataFrame(rows).to_csv(folder / "data.csv", index=False)
    (folder / "rates.toml").write_text(STUDY)
    return folder


def run(folder, output, **options):
    return stenella.study(folder / "rates.toml", folder / "data.csv", folder / output, **options)


@pytest.fixture(scope="module")
def result(folder):
    return run(folder, "out", workers=1)


def test_a_choice_that_matters_is_found_and_its_recipe_saved(result, folder):
    assert result.results["score"].tolist() == pytest.approx([0.5, 1], abs=0.2)
    assert result.differences[["level", "against", "verdict"]].values.tolist() == [
        ["8000", "2000", "better"]
    ]
    assert stenella.load_recipe(folder / "out" / "best.toml").windows.sample_rate == 8_000


def test_every_cell_has_the_same_folds_and_its_figures_follow_from_them(result, folder):
    runs = pd.concat(map(pd.read_parquet, (folder / "out" / "runs").iterdir()), keys=range(6))
    windows = runs[runs["level"] == "window"]
    assert windows.groupby("group")["fold"].nunique().eq(1).all()
    right = (windows["truth"] == windows["top_label"]).groupby(level=0).mean()
    assert sorted(result.runs["validation_accuracy"]) == pytest.approx(sorted(right))
    slow = result.runs["validation_accuracy"][:3]
    assert result.results["validation_accuracy_sd"][0] == pytest.approx(np.std(slow, ddof=1))
    matrix = next(iter(result.confusions.values()))
    assert matrix.sum(axis=1).tolist() == pytest.approx([1, 1])
    by_category = result.results[["window_f1_low", "window_f1_igh"]].mean(axis=1)
    assert by_category.tolist() == pytest.approx(result.results["window_macro_f1"].tolist())


def test_a_verdict_from_one_seed_says_so(result, folder):
    assert "With one seed" in (folder / "out" / "report.html").read_text(encoding="utf-8")


def test_the_outputs_keep_labels_as_text(result, folder):
    page = (folder / "out" / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;high" in page and "<b>high" not in page
    assert "'=low" in set(pd.read_csv(folder / "out" / "labels.csv")["label"])
    assert json.loads((folder / "out" / "study.json").read_text())["best"].endswith("8000")


def test_a_study_resumes_and_does_only_the_new_runs(result, folder, monkeypatch, caplog):
    done, train_and_test = [], study_runs.StudyRunner.train_and_test

    def fails_once(self, run, cache):
        done.append(run.key)
        if len(done) == 2:
            raise KeyboardInterrupt
        return train_and_test(self, run, cache)

    monkeypatch.setattr(study_runs.StudyRunner, "train_and_test", fails_once)
    one = {"overrides": {"set": {"windows.sample_rate": 2000}}, "workers": 1}
    with pytest.raises(KeyboardInterrupt):
        run(folder, "resumed", **one)
    with caplog.at_level(logging.INFO, "stenella"):
        resumed = run(folder, "resumed", **one)
    assert len(done) == 4
    assert "2 runs to do, in roughly" in caplog.text
    assert resumed.results["score"][0] == result.results["score"][0]


def test_other_labels_or_settings_reuse_no_run(folder):
    annotations = load_inputs(folder / "data.csv", labels=None, group=None).annotations
    plan = load_study(folder / "rates.toml")
    keys = [
        run.key
        for table in (annotations, annotations.assign(label=annotations["label"].str.upper()))
        for run in study_runs.StudyRunner(table, plan.protocol, None, None, None).runs(
            cells_of(plan), 2
        )
    ]
    assert len(set(keys)) == 2 * 2 * 2 * 3


@pytest.mark.slow
def test_a_cluster_gives_the_same_results(result, folder):
    distributed = pytest.importorskip("distributed")
    local = {"n_workers": 1, "threads_per_worker": 2, "processes": False, "dashboard_address": None}
    with distributed.LocalCluster(**local) as cluster:
        remote = run(folder, "remote", scheduler=cluster.scheduler_address)
    pd.testing.assert_frame_equal(*(r.results.drop(columns="fit_s") for r in (remote, result)))


def test_the_command_takes_overrides(result, folder, cli):
    arguments = [folder / "rates.toml", folder / "data.csv", "-o", folder / "out"]
    changes = ["--grid", "windows.sample_rate=8000,2000", "--set", "head.kind=svm"]
    done = cli("study", *arguments, *changes)
    assert "2000 in place of 8000 was worse" in done.stdout, done.stderr
    assert "to do" not in done.stderr


def test_somebody_elses_results_are_not_overwritten(folder, tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(StenellaError, match="not from an earlier study"):
        run(folder, tmp_path)


@pytest.mark.parametrize(
    ("name", "count"),
    [("makropoulos", 8), ("kamalzadeh-rate", 3), ("kamalzadeh-band-pass", 8), ("field-use", 4)],
)
def test_a_preset_has_its_experiments_cells(name, count):
    assert len({cell.recipe for cell in cells_of(load_study(name))}) == count


@pytest.mark.parametrize("name", study_names())
def test_a_preset_takes_fewer_epochs(name):
    cells = cells_of(load_study(name, {"set": {"training.epochs": 2}}))
    assert {cell.recipe.training.epochs for cell in cells} == {2}


def test_a_study_replaces_whole_keys_of_its_base(tmp_path):
    (tmp_path / "mine.toml").write_text('base = "makropoulos"\ngrid.seed = [1, 2]')
    mine = load_study(tmp_path / "mine.toml")
    assert (mine.name, mine.protocol.shuffles, list(mine.grid)) == ("mine", 10, ["seed"])


def test_detection_is_scored_where_background_is_tested():
    truth = ["a", "a", "b", "b", "background", "background", "background", "background"]
    detected = [True, True, True, False, False, False, True, True]
    windows = pd.DataFrame({"truth": truth, "detected": detected, "top_label": truth, "score": 1})
    windows = windows.assign(cell=0, seed=0, shuffle=1, fold=1, group="g", fit_s=0.0)
    table = pd.concat(windows.assign(level=level) for level in ("clip", "window", "training"))
    figures = cell_figures(table.reset_index(), {})
    found = [figures[f"detection_{name}"] for name in ("accuracy", "precision", "recall")]
    assert found == pytest.approx([5 / 8, 3 / 5, 3 / 4])


@pytest.mark.slow
def test_the_papers_svm_scores_as_in_the_paper(real_data, tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "_SIMULATED_WINDOWS", 40)  # they train only presence
    one = {"recipe": "mfcc-svm", "protocol": {"shuffles": 1}}
    clips = real_data / "watkins" / "benchmark.csv"
    result = stenella.study("makropoulos-svm", clips, tmp_path / "out", overrides=one, workers=1)
    assert result.results["window_accuracy"].item() >= 0.94


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grid.windows.lenght_s = [1, 2]", "did you mean 'windows.length_s'"),
        ("grid.seed = 3", "grid.seed"),
        ("grid.seed = [1, 1]", "named differently"),
        ("grid.seed = []", "one or more"),
        ('protocol.split = "daily"', "protocol.split"),
        ("sedes = 2", "sedes"),
        ('base = "bad"', "base must be one of"),
        (f"grid.seed = {list(range(1001))}", "1,000 cells"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_study_gets_one_line(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(StenellaError, match=message):
        cells_of(load_study(tmp_path / "bad.toml"))


def made_up(rng, skills, groups=12):
    """Two cells' answers, where some groups are hard for both."""
    group = np.repeat(np.arange(groups), 20)
    ease, truth = rng.uniform(0.3, 0.8, groups)[group], group % 3
    tables = []
    for cell, skill in enumerate(skills):
        right = rng.random(len(group)) < ease + skill
        answers = {"truth": truth, "top_label": np.where(right, truth, (truth + 1) % 3)}
        tables.append(pd.DataFrame(answers).assign(group=group, cell=cell))
    return pd.concat(tables).assign(level="clip", seed=0, shuffle=1)


def test_a_cells_score_is_scikit_learns():
    table = made_up(np.random.default_rng(0), [0, 0.1])
    cells = [rows for _, rows in table.groupby("cell")]
    expected = [f1_score(rows["truth"], rows["top_label"], average="macro") for rows in cells]
    assert compare(table, "macro_f1").scores == pytest.approx(expected)


@pytest.mark.parametrize(("gain", "least", "most"), [(0, 0, 0.1), (0.2, 0.9, 1)])
def test_intervals_rarely_find_a_difference_unless_there_is_one(gain, least, most):
    rng, cells = np.random.default_rng(0), [Cell({"x": level}, Recipe()) for level in "ab"]
    verdicts = [
        axis_differences(compare(made_up(rng, [0, gain]), "accuracy"), cells)["verdict"][0]
        for _ in range(60)
    ]
    assert least <= np.mean(np.array(verdicts) != "unclear") <= most
