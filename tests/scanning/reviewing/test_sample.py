from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stenella
from stenella.formats.verdicts import VerdictStore
from stenella.reviewing import accuracy
from stenella.reviewing.accuracy import measure_accuracies, rates, stratum_weights
from stenella.reviewing.session import ReviewSession

WINDOW = ["fingerprint", "channel", "start_s"]


def accuracy_of(scan):
    (only,) = measure_accuracies(scan).values()
    return only


@pytest.fixture
def survey(record, scan):
    """Two sites, each in two months, with beeps in a part of each file."""
    for seed, name in enumerate(["n/a_20250601", "n/a_20250701", "s/b_20250601", "s/b_20250701"]):
        record(f"{name}T000000Z.wav", 120, seed=seed, low=range(10, 40, 2))
    return scan()


def test_the_same_seed_draws_the_same_sample_and_another_does_not(survey, scan):
    first, again = (ReviewSession(one, "").sample()[WINDOW] for one in (survey, scan("again")))
    assert first.equals(again)
    stenella.review(survey.folder, seed=1, serve=False)
    assert not ReviewSession(survey, "").sample()[WINDOW][:20].equals(first[:20])


def test_its_start_covers_every_site_and_month_detected_or_not(survey):
    sample = ReviewSession(survey, "").sample()
    assert not sample.duplicated(WINDOW).any()
    assert sample["end_s"].max() <= 120
    start = sample[:20]
    assert len(start.groupby(["file_id", start["presence"].notna()])) == 8


def test_a_higher_threshold_keeps_the_sample_and_its_verdicts(survey, scan):
    session = ReviewSession(survey, "")
    session.judge_sampled(3, "rejected")
    after = ReviewSession(scan(threshold=0.9), "").sample()
    assert after[WINDOW].equals(session.sample()[WINDOW])
    assert after["verdict"].dropna().to_dict() == {2: "rejected"}


def test_encounters_that_a_reviewer_chose_say_nothing_of_accuracy(survey):
    ReviewSession(survey, "").judge_encounter(1, "accepted")
    result = stenella.review(survey.folder, serve=False).accuracy
    assert (result.judged, result.precision, result.recall) == (0, None, None)


def test_part_of_the_sample_estimates_what_counting_every_window_gives(survey, cli):
    session = ReviewSession(survey, "")
    sample = session.sample()
    assert len(sample) == 4 * 119  # this small a scan has every window drawn
    animal, detected = sample["start_s"].between(17, 50), sample["presence"].notna()
    for row in range(100):
        session.judge_sampled(row + 1, "accepted" if animal[row] else "rejected")
    result = accuracy_of(survey)
    hits = (animal & detected).sum()
    for share, truth in (
        (result.precision, hits / detected.sum()),
        (result.recall, hits / animal.sum()),
    ):
        assert 0.5 < truth < 0.8
        assert share.low < truth < share.high < share.low + 0.4
    assert result.species is None
    assert survey.encounters["verdict"].isna().all()
    assert f"Recall: {result.recall}" in cli("review", survey.folder, "--summary").stdout


def test_only_confirmed_species_score_species(survey):
    session = ReviewSession(survey, "")
    detected = 1 + np.flatnonzero(session.sample()["presence"].notna())
    for number, species in zip(detected, [["low"], ["high"], [], []], strict=False):
        session.judge_sampled(number, "confirmed" if species else "accepted", species)
    assert accuracy_of(survey).species.value == pytest.approx(0.5, abs=0.05)


def test_the_threshold_is_the_lowest_that_gives_the_wanted_precision(survey, monkeypatch):
    sample = ReviewSession(survey, "").sample()
    sample = sample[sample["presence"].notna()].iloc[:100]
    scores = np.linspace(0.5, 0.995, 100).round(3).astype(np.float32)
    verdicts = np.where(scores > 0.699, "accepted", "rejected")  # 60 are true
    sample = sample.assign(
        presence=scores, verdict=verdicts, species=None, cell=sample["cell"].iloc[0]
    )
    monkeypatch.setattr(accuracy, "load_sample", lambda *_: sample)
    for wanted, lowest in ((1.0, 0.7), (0.8, 0.625), (0.5, 0.5)):
        VerdictStore(survey.folder).change_settings(precision=wanted)
        assert accuracy_of(survey).threshold.value == pytest.approx(lowest, abs=2e-4)


def test_a_sample_older_than_the_model_is_flagged(survey, scan, model):
    ReviewSession(survey, "").judge_sampled(1, "accepted")
    assert not accuracy_of(survey).other_model
    other = replace(model, card=model.card.model_copy(update={"name": "retrained"}))
    assert accuracy_of(scan(model=other, overwrite=True)).other_model


def test_intervals_hold_the_truth_in_about_95_of_100_samples():
    strata = pd.DataFrame(
        {
            "proximity": [0, 0, 1, 1, 2, 2],
            "cell": list("ababab"),
            "population": [900, 100, 2000, 500, 40_000, 10_000],
            "share": [0.9, 0.4, 0.15, 0.05, 0.004, 0.001],
            "drawn": [75, 25, 27, 13, 40, 20],
        }
    )
    animals = strata["population"] * strata["share"]
    truths = animals[:2].sum() / 1000, animals[:2].sum() / animals.sum()
    rng, held = np.random.default_rng(0), []
    sample = strata.loc[strata.index.repeat(strata["drawn"])].reset_index().assign(verdict="any")
    sample["weight"] = stratum_weights(sample)
    assert sample.groupby("index")["weight"].sum().tolist() == pytest.approx(strata["population"])
    for _ in range(200):
        animal = rng.random(len(sample)) < sample["share"].to_numpy()
        shares = rates(sample, sample["proximity"].to_numpy() == 0, animal)
        held.append([s.low <= truth <= s.high for s, truth in zip(shares, truths, strict=True)])
    assert (np.mean(held, axis=0) >= 0.9).all()
