from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from stenella.model import Card, Label, Scores, decide
from stenella.model.decisions import present_labels

LABELS = (
    Label(name="fin", low_hz=15, high_hz=30, min_sample_rate=100, threshold=0.6),
    Label(name="orca", low_hz=500, high_hz=9_000, min_sample_rate=8_000, threshold=0.6),
)


def scores(presence, labels):
    return Scores(np.float32(presence), np.float32(labels), np.zeros((len(presence), 0)))


@pytest.mark.parametrize(
    ("presence", "shares", "rate", "background", "expected"),
    [
        (0.9, [0.2, 0.8], 48_000, False, ("orca", "orca", 0.72)),
        (0.9, [0.45, 0.55], 48_000, False, ("unknown", "orca", 0.495)),
        (0.1, [0.2, 0.8], 48_000, False, ("background", "orca", 0.08)),
        (0.1, [0.2, 0.8], 48_000, True, ("background", "background", 0.9)),
        (0.9, [0.2, 0.8], 2_000, False, ("unknown", "orca", 0.72)),
        (0.1, [0.8, 0.2], 50, False, ("unknown", "fin", 0.08)),
    ],
    ids=["sure", "unsure", "empty", "background label", "label out of band", "nothing in band"],
)
def test_answers_follow_presence_thresholds_and_bands(presence, shares, rate, background, expected):
    card = Card(name="test", labels=LABELS, background_is_label=background)
    row = pd.DataFrame(decide(scores([presence], [shares]), card, sample_rate=rate)).iloc[0]
    assert (row["label"], row["top_label"]) == expected[:2]
    assert row["score"] == pytest.approx(expected[2])


def test_a_clip_is_named_by_the_windows_that_hold_an_animal():
    windows = scores([0.9, 0.1, 0.5], [[1, 0], [0, 1], [0, 1]])
    clips = windows.pooled(np.array([7, 7, 9]))
    np.testing.assert_allclose(clips.presence, [0.9, 0.5])
    np.testing.assert_allclose(clips.labels, [[0.9, 0.1], [0, 1]], atol=1e-5)


MULTI = Card(name="test", labels=LABELS, pair_thresholds=((1, 0.8), (0.5, 1)))


def multi_label_scores(*label_presence):
    """Windows in which the softmax is split, and leans to the fin whale."""
    count = len(label_presence)
    split = scores([0.9] * count, [[0.55, 0.45]] * count)
    return replace(split, label_presence=np.float32(label_presence))


@pytest.mark.parametrize(
    ("own", "rate", "expected"),
    [
        ([0.6, 0.9], 48_000, ("orca", "orca + fin", 0.81)),
        ([0.95, 0.9], 48_000, ("fin", "fin + orca", 0.855)),
        ([0.95, 0.7], 48_000, ("unknown", "", 0.495)),
        ([0.95, 0.9], 2_000, ("unknown", "", 0.495)),
    ],
    ids=["orca stronger", "fin stronger", "below its pair's threshold", "one out of band"],
)
def test_two_clear_labels_answer_with_the_stronger(own, rate, expected):
    row = pd.DataFrame(decide(multi_label_scores(own), MULTI, sample_rate=rate)).iloc[0]
    assert (row["label"], row["species"]) == expected[:2]
    assert row["score"] == pytest.approx(expected[2])


def test_background_lists_no_species():
    answers = decide(multi_label_scores([1, 1]), MULTI, sample_rate=48_000, threshold=0.95)
    assert (answers["label"][0], answers["species"][0]) == ("background", "")


def test_present_labels_come_by_window_and_then_by_falling_score():
    found = present_labels(multi_label_scores([0, 0], [0.6, 0.9]), MULTI, sample_rate=48_000)
    assert found.window.tolist() == [0, 1, 1]
    assert found.label.tolist() == [0, 1, 0]
    assert found.sure.tolist() == [False, True, True]
    assert found.score == pytest.approx([0.495, 0.81, 0.54])


def test_a_clip_holds_the_labels_of_all_its_windows():
    clip = multi_label_scores([1, 0], [0, 0.9]).pooled(np.zeros(2, int))
    assert decide(clip, MULTI, sample_rate=48_000)["species"].tolist() == ["fin + orca"]
