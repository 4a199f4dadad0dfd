"""Encounters fit the threshold, the animal and the recorder."""

from dataclasses import replace

import numpy as np
import pytest

from stenella.model import save_model


def with_card(model, **changes):
    return replace(model, card=model.card.model_copy(update=changes))


def positive(result, label="any"):
    return result.presence.query("label == @label")["minutes_positive"].sum()


def test_the_false_rate_follows_the_threshold_unless_it_is_given(record, scan, model):
    record("a.wav", 5)
    noisy = with_card(model, false_rate=0.1)

    def rate(**options):
        return scan(model=noisy, **options).detectors["beeps"].false_rate

    assert [rate(), rate(threshold=0.9), rate(threshold=0.4)] == pytest.approx([0.1, 0.1 / 9, 0.15])
    assert (rate(threshold=1), rate(threshold=0)) == (1e-4, 0.2)
    assert rate(threshold=0.9, false_rate=0.05) == 0.05


def test_nine_calls_are_present_at_a_high_threshold_of_a_noisy_model(record, scan, model):
    record("A_20250601T000000Z.wav", 600, low=range(10, 110, 12))
    assert positive(scan(model=with_card(model, false_rate=0.1), threshold=0.9)) == 2


def test_a_slow_caller_is_present(record, scan, whale_model):
    record("A_20250601T000000Z.wav", 10_800, rate=250, whale=range(5, 10_800, 300))
    result = scan(model=with_card(whale_model, false_rate=0.02))
    assert (len(result.encounters), positive(result)) == (1, 36)


def test_a_few_minutes_a_day_are_not_one_encounter(record, scan):
    for day in range(1, 5):
        record(f"A_2025060{day}T000000Z.wav", 30, seed=day, low=range(30))
    result = scan()
    assert (len(result.encounters), result.recorders["encounter_gap_minutes"][0]) == (4, 15)


@pytest.mark.parametrize(
    ("offsets_s", "heard_in", "timed"),
    [
        ([0, 1], 1, True),
        ([0, 1], 3, True),
        ([7, 8, 9], 1, True),
        ([-2, -1], 1, True),
        ([0], 1, False),
    ],
)
def test_a_recorders_own_sound_makes_no_encounter(record, scan, offsets_s, heard_in, timed):
    for number in range(24):
        seconds = 30 + number % 5
        own = [offset_s % seconds for offset_s in offsets_s] * (number % heard_in == 0)
        name = f"A_20250601T{number // 6:02}{number % 6}000Z" if timed else f"clip{number}"
        record(f"{name}.wav", seconds, seed=number, high=own)
    result = scan()
    assert len(result.detections) and result.encounters.empty
    assert "taken for the recorder's own" in result.summary["notes"][0]


def test_animals_are_found_beside_a_recorders_own_sound(record, scan):
    for number in range(12):
        calls = {"high": [0, 1], "low": range(10, 28) if number == 7 else []}
        record(f"A_20250601T{number // 6:02}{number % 6}000Z.wav", 30, seed=number, **calls)
    found = scan().encounters[["label", "start_time", "duration_s"]]
    assert found.to_numpy().tolist() == [["low", "2025-06-01T01:10:09Z", 20]]


@pytest.mark.parametrize("share", [0.15, 0.5, 0.9])
def test_calls_in_every_file_are_not_the_recorder(record, scan, share):
    rng = np.random.default_rng(0)
    for number in range(24):
        calls = np.flatnonzero(rng.random(20) < share)
        record(f"A_20250601T{number // 6:02}{number % 6}000Z.wav", 20, seed=number, low=calls)
    result = scan()
    assert result.summary["notes"] == [] and result.detections["encounter"].notna().mean() > 0.95


def test_a_models_warnings_reach_the_console_the_notes_and_the_report(cli, record, model, tmp_path):
    warning = "It takes 32% of held-out background for an animal."
    save_model(
        with_card(model, notes=(warning, "Its first stage is cheap.")), tmp_path / "m.stenella"
    )
    path = record("A_20250601T000000Z.wav", 5)
    done = cli("scan", path, "-o", tmp_path / "out", "--model", tmp_path / "m.stenella")
    page = (tmp_path / "out/report.html").read_text("utf-8")
    for text in (done.stderr, (tmp_path / "out/scan.json").read_text("utf-8"), page):
        assert f"warns: {warning}" in text and "warns: Its first" not in text


def test_a_scan_that_could_listen_to_nothing_exits_2(cli, record, model_file, tmp_path):
    done = cli("scan", record("a.wav", 5, rate=1000), "-o", tmp_path / "out", "--model", model_file)
    assert done.returncode == 2 and "3,000 Hz or more" in done.stderr
