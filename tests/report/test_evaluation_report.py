from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stenella
from stenella.evaluation.predictions import Predictions
from stenella.evaluation.result import measure
from stenella.recipe import Recipe
from stenella.report.evaluation.labelling_advice import advice, learning_curve
from stenella.report.evaluation.page import worst_mistakes, write_evaluation_report
from stenella.report.recipe_prose import recipe_sentences
from stenella.report.text import verdict
from stenella.simulation import SPECIES, write_labelled

AWKWARD = r"<b>$\x_$</b> イルカ"


@pytest.fixture(scope="module")
def tested(tmp_path_factory):
    """The built-in detector, tried on one label and background."""
    folder = tmp_path_factory.mktemp("tested")
    table = write_labelled(folder, species=SPECIES[:1], recordings=2, bouts=2)
    rows = pd.read_csv(table)
    rows = rows[rows["label"] != "background"]
    rows.assign(label="dolphin").to_csv(table, index=False)
    model = stenella.model.resolve_model(None)
    return stenella.evaluate(table, folder / "out", model=model, workers=1), folder / "out"


def guessed(result, labels, clips):
    """`result` with other labels, and answers that are right about half of the time."""
    rng = np.random.default_rng(0)
    rows = rng.integers(len(result.predictions), size=clips)
    truth = np.resize(labels, clips)
    table = result.predictions.iloc[rows].reset_index(drop=True)
    annotations = result.annotations.loc[table["annotation"]].reset_index(drop=True)
    answers = np.where(rng.random(clips) < 0.5, truth, np.roll(truth, 1))
    table = table.assign(annotation=table.index, truth=truth, top_label=answers, label=answers)
    table = table.assign(score=rng.random(clips), fold=1 + table.index % 3)
    curve = [{"clips_per_label": size, "accuracy": 0.3, "macro_f1": 0.3} for size in (1, 2, 5, 10)]
    metrics = result.metrics | measure(Predictions(table, table), []) | {"learning_curve": curve}
    return replace(
        result,
        metrics=metrics,
        predictions=table,
        windows=table,
        annotations=annotations.assign(label=truth),
        embeddings=pd.DataFrame(rng.normal(size=(clips, 8))),
    )


def test_a_tested_model_gets_its_verdict_and_no_learning_curve(tested, read_report):
    result, folder = tested
    report = read_report(folder)
    assert verdict(result.metrics) in report.text
    assert report.figures - {"embedding-map"} == {
        *("confusion", "scores-by-label", "reliability", "coverage")
    }
    assert "leaving out any recording that it had been trained on" in report.text
    assert "more labelling" not in report.text


def test_fully_annotated_recordings_add_the_scores_of_a_whole_scan(tested, tmp_path, read_report):
    hours = {"true": 7, "reported": 9, "both": 5}
    scan = dict.fromkeys(("true", "found", "rightly_named", "reported", "false"), 3)
    scan = {f"{name}_encounters": count for name, count in scan.items()}
    scan |= {"hours": 24, "false_encounters_per_day_upper": 7.8, "positive_hours": {"any": hours}}
    write_evaluation_report(
        replace(tested[0], metrics=tested[0].metrics | {"scan": scan}), tmp_path
    )
    text = read_report(tmp_path).text
    assert "at most 7.8 false encounters a day" in text
    assert "Found False hours any 7 5 4" in text


@pytest.mark.slow
def test_cross_validation_gets_its_audit_and_methods(tmp_path, read_report):
    table = write_labelled(tmp_path, species=SPECIES[:1], recordings=2, bouts=2, bout_s=2)
    recipe = Recipe(first_stage="none", picture={"height": 32, "frames_per_column": 8})
    result = stenella.evaluate(table, tmp_path / "out", recipe=recipe, folds=2, workers=1)
    report = read_report(tmp_path / "out")
    findings = result.metrics["audit"]["findings"]
    assert findings and all(finding in report.text for finding in findings)
    assert "2-fold cross-validation that kept each of 2 groups" in report.text
    assert "of 32 bands" in report.text
    assert "Will more labelling pay?" in report.text


@pytest.mark.parametrize(("labels", "clips"), [(2, 6), (50, 300)])
def test_few_or_many_labels_are_all_named_and_stay_text(
    tested, tmp_path, read_report, labels, clips
):
    names = [AWKWARD, *(f"_species {number}" for number in range(1, labels))]
    result = replace(guessed(tested[0], names, clips), failures=[("<i>.wav", "empty")])
    write_evaluation_report(result, tmp_path)
    report = read_report(tmp_path)
    assert set(names) <= report.figure_texts
    assert AWKWARD in report.text and AWKWARD not in report.source
    assert "<i>.wav empty" in report.text
    assert "embedding-map" in report.figures
    wrong = (result.predictions["truth"] != result.predictions["top_label"]).sum()
    assert report.thumbnails == min(12, wrong)


def test_a_rare_confusion_is_shown_beside_the_surest_of_a_common_one(tested):
    clips = pd.DataFrame(
        [("a", "b", 0.99 - number / 100) for number in range(20)]
        + [("b", "a", 0.4), ("a", "a", 1.0), ("lone", "a", 1.0)],
        columns=["truth", "top_label", "score"],
    )
    clips["annotation"] = clips.index
    result = replace(tested[0], predictions=clips, metrics={"untestable": ["lone"]})
    assert worst_mistakes(result)["annotation"].tolist() == [*range(11), 20]


@pytest.mark.parametrize(
    ("clips", "macro_f1", "answer"),
    [
        (50, 0.7, "More labelling should pay."),
        (50, 0.52, "More clips from the same recordings will add little."),
        (50, 0.97, "The curve is still rising, but is near the top."),
        (1, 0.5, "It is too early to tell."),
    ],
)
def test_advice_follows_the_end_of_the_learning_curve(clips, macro_f1, answer):
    metrics = {
        "folds": [{"fold": fold} for fold in range(5)],
        "per_class": {"a": {"count": clips}},
        "learning_curve": [{"clips_per_label": n, "macro_f1": n / 20} for n in (1, 2, 5, 10)],
        "accuracy": macro_f1,
        "macro_f1": macro_f1,
    }
    assert advice(learning_curve(metrics))[0] == answer


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"band_pass": {"enabled": True}}, "order 4, from 2 kHz to 19 kHz"),
        ({"picture": {"kind": "cetusid"}, "network": {"kind": "cetusid"}}, "20 epochs with Adam"),
        (
            {"picture": {"kind": "mfcc"}, "network": {"kind": "none"}, "head": {"kind": "svm"}},
            "radial",
        ),
        (
            {"picture": {"kind": "phase"}, "network": {"kind": "timm", "name": "x"}},
            "x from timm, frozen",
        ),
        (
            {"picture": {"kind": "waveform"}, "network": {"kind": "onnx", "file": "me/p.onnx"}},
            "encoder p.onnx",
        ),
    ],
)
def test_methods_follow_the_recipe(settings, words):
    assert words in " ".join(recipe_sentences(Recipe.model_validate(settings)))
