import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as oracle

from stenella.evaluation import metrics
from stenella.evaluation.baselines import no_audio_scores
from stenella.evaluation.protocol import Protocol
from stenella.evaluation.scan_scores import poisson_upper


@pytest.fixture(params=range(3))
def table(request):
    rng = np.random.default_rng(request.param)
    truth = rng.choice(list("abc"), 200, p=[0.6, 0.3, 0.1])
    answer = np.where(rng.random(200) < 0.6, truth, rng.choice(list("abcz"), 200))
    return pd.DataFrame({"truth": truth, "top_label": answer, "group": range(200), "shuffle": 1})


def test_figures_agree_with_scikit_learn(table):
    figures, pair = metrics.summary(table), (table["truth"], table["top_label"])
    assert figures["accuracy"] == pytest.approx(oracle.accuracy_score(*pair))
    for average in ("macro", "weighted"):
        expected = oracle.precision_recall_fscore_support(
            *pair, labels=list("abc"), average=average
        )
        ours = [figures[f"{average}_{name}"] for name in ("precision", "recall", "f1")]
        assert ours == pytest.approx(expected[:3])
    counts = oracle.confusion_matrix(*pair, labels=list("abcz"))[:3]
    assert metrics.confusion(table)["counts"] == counts.tolist()


def test_repeating_a_groups_rows_does_not_narrow_the_interval(table):
    once = metrics.group_intervals(table)
    repeated = metrics.group_intervals(pd.concat([table] * 20))
    np.testing.assert_allclose(list(repeated.values()), list(once.values()))
    accuracy = metrics.summary(table)["accuracy"]
    half = 1.96 * np.sqrt(accuracy * (1 - accuracy) / len(table))
    assert once["accuracy"] == pytest.approx([accuracy - half, accuracy + half], abs=0.01)


def test_calibration_error_is_the_weighted_gap_between_score_and_accuracy():
    table = pd.DataFrame({"score": [0.95] * 4 + [0.25], "truth": "a", "top_label": list("aaabb")})
    figures = metrics.calibration(table)
    assert figures["expected_error"] == pytest.approx(0.8 * 0.2 + 0.2 * 0.25)
    assert figures["accuracy_by_share_answered"][-1] == {"share": 1, "accuracy": 0.6}


def test_no_false_encounter_still_leaves_room_for_three():
    assert poisson_upper(0) == pytest.approx(-np.log(0.05))


def test_the_audit_sees_a_label_that_the_sample_rate_gives_away():
    labels = np.repeat(["a", "b"], 40)
    table = pd.DataFrame({"label": labels, "group": np.arange(80) // 4, "file": "clip.wav"})
    table = table.assign(start_s=0, end_s=2, sample_rate=np.where(labels == "a", 8_000, 96_000))
    scores = no_audio_scores(table, Protocol())
    assert scores["sample_rate"]["accuracy"] == 1
    assert scores["duration"]["accuracy"] <= 0.5
