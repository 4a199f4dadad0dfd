import numpy as np
import pandas as pd
import pytest

import stenella
from stenella.scanning import load_scan, parse_times


def rows(table, *columns):
    return [tuple(row) for row in table[list(columns)].to_numpy(object)]


def test_an_encounter_runs_across_files_and_presence_has_explicit_zeros(record, scan):
    record("A_20250601T055900Z.wav", 60, low=range(30, 60))
    record("A_20250601T060000Z.wav", 180, low=range(20))
    record("A_20250601T080000Z.wav", 30)
    result = scan()
    assert rows(result.encounters, "site", "recorder", "start_time", "end_time", "label") == [
        ("audio", "A", "2025-06-01T05:59:29Z", "2025-06-01T06:00:21Z", "low")
    ]
    assert rows(result.encounters, "windows", "effort_s", "share_low") == [(50, 52, 1)]
    presence = result.presence.assign(hour=parse_times(result.presence["bin_start"]).dt.hour)
    assert rows(presence, "hour", "label", "minutes_recorded", "minutes_positive") == [
        *[(5, "low", 1, 1), (5, "high", 1, 0), (5, "any", 1, 1)],
        *[(6, "low", 3, 1), (6, "high", 3, 0), (6, "any", 3, 1)],
        *[(8, "low", 0.5, 0), (8, "high", 0.5, 0), (8, "any", 0.5, 0)],
    ]
    assert presence["minutes_positive_boop"].equals(presence["minutes_positive"])
    assert not presence["minutes_positive_beep"].any()


def test_stray_detections_are_listed_but_are_not_presence(record, scan):
    record("A_20250601T060000Z.wav", 120, high=[50])
    result = scan()
    assert rows(result.detections, "start_s", "end_s", "start_time", "label", "call_type") == [
        (49, 51, "2025-06-01T06:00:49Z", "high", "beep"),
        (50, 52, "2025-06-01T06:00:50Z", "high", "beep"),
    ]
    assert result.encounters.empty
    assert not result.presence["minutes_positive"].any()
    assert len(scan(rule="cetusid").encounters) == 1


def test_encounters_never_cross_recorders_sites_or_untimed_files(record, scan):
    for name in (
        "x/A_20250601_060000",
        "x/B_20250601_060020",
        "y/A_20250601_060020",
        "y/a1",
        "y/a2",
    ):
        record(f"{name}.wav", 20, seed=list(name.encode()), low=range(20))
    encounters = scan().encounters.fillna("")
    assert rows(encounters, "site", "recorder", "start_time", "start_s", "end_s") == [
        ("x", "A", "2025-06-01T06:00:00", 0, 20),
        ("x", "B", "2025-06-01T06:00:20", 0, 20),
        ("y", "A", "2025-06-01T06:00:20", 0, 20),
        ("y", "a1", "", 0, 20),
        ("y", "a2", "", 0, 20),
    ]


def test_channels_are_scanned_apart_and_count_once(record, scan, sea):
    beeps = sea(60, low=range(10, 40))
    record("A_20250601T060000Z.wav", np.column_stack([beeps, sea(60, seed=1), -beeps]))
    result = scan()
    assert result.detections["channel"].value_counts().to_dict() == {1: 31, 3: 31}
    assert rows(result.encounters, "windows") == [(31,)]
    assert set(result.presence["minutes_recorded"]) == {1}


def test_two_species_in_turn_are_mixed_and_each_has_its_own_minutes(record, scan):
    record("A_20250601T060000Z.wav", 180, low=range(5, 110), high=range(125, 170))
    result = scan()
    assert rows(result.encounters, "label", "species") == [("mixed", "low + high")]
    assert rows(result.presence, "label", "minutes_positive") == [
        ("low", 2),
        ("high", 1),
        ("any", 3),
    ]


def test_an_unknown_encounter_counts_only_under_any(record, scan):
    record("A_20250601T060000Z.wav", 60, low=range(10, 40), high=range(10, 40))
    result = scan()
    assert rows(result.encounters, "label", "share_unknown") == [("unknown", 1)]
    assert rows(result.presence, "label", "minutes_positive") == [
        ("low", 0),
        ("high", 0),
        ("any", 1),
    ]


def test_a_file_adds_effort_only_for_labels_that_its_rate_can_hear(record, scan):
    record("A_20250601T060000Z.wav", 30, rate=4000)
    record("A_20250601T070000Z.wav", 30, rate=1000)
    result = scan()
    assert rows(result.files, "status", "seconds_scanned") == [("ok", 30), ("out_of_band", 0)]
    assert "cannot hear high" in result.files["message"][0]
    assert rows(result.presence, "label", "minutes_recorded") == [("low", 0.5), ("any", 0.5)]


def test_noise_is_the_level_in_each_band_and_ignores_calls_and_offset(record, scan, sea):
    record("A_20250601T060000Z.wav", sea(60, low=range(60)) + 0.2)
    record("A_20250601T070000Z.wav", 10 * sea(60))
    quiet = -40 + 10 * np.log10(np.array([1000, 2000, 3500]) / 4000)
    assert scan().presence["noise_db"].tolist() == pytest.approx([*quiet, *(quiet + 20)], abs=0.4)


def test_the_default_gap_covers_the_duty_cycle_and_cut_encounters_say_so(record, scan):
    for hour in range(5):
        record(f"A_20250601T0{hour}0000Z.wav", 30, low=range(30 * (hour < 3)))
    result = scan()
    assert rows(result.recorders, "on_s", "period_s", "encounter_gap_minutes") == [(30, 3600, 60)]
    assert rows(result.encounters, "effort_s", "cut_start", "cut_end") == [(90, True, False)]
    assert rows(scan(gap_minutes=15).encounters, "cut_start", "cut_end") == [(True, True)] * 3


@pytest.mark.parametrize(
    ("length", "starts"),
    [
        ("10min", ["05-31T23:50", "06-01T00:00"]),
        ("6h", ["05-31T18:00", "06-01T00:00"]),
        ("day", ["05-31T00:00", "06-01T00:00"]),
        ("week", ["05-26T00:00"]),
        ("month", ["05-01T00:00", "06-01T00:00"]),
    ],
)
def test_bins_line_up_with_the_calendar(record, scan, length, starts):
    record("A_20250531T235950Z.wav", 20)
    found = scan(bin=length).presence["bin_start"].unique().tolist()
    assert found == [f"2025-{start}:00Z" for start in starts]


def test_bad_files_get_their_true_status_and_effort(record, scan, sea):
    holed, spiked = sea(30), sea(30)
    holed[80_000:160_000], spiked[100_000] = 0, np.nan
    record("1_silent.wav", np.zeros(80_000))
    record("2_dropout.wav", holed)
    record("3_nan.wav", spiked, subtype="FLOAT")
    record("4_clipped.wav", np.clip(sea(10) * 100, -1, 1))
    cut = record("5_truncated.wav", 30)
    cut.write_bytes(cut.read_bytes()[: 44 + 16_000 * 12])
    cut.with_name("6_text.wav").write_text("not audio")
    record("7_brief.wav", 0.5)
    result = scan()
    assert rows(result.files, "status", "seconds_scanned") == [
        *[("failed", 0), ("partial", 20), ("partial", 29), ("ok", 10)],
        *[("partial", 12), ("failed", 0), ("ok", 0.5)],
    ]
    causes = ["silence", "10 s of digital silence", "invalid", "clipped", "truncated", "not audio"]
    assert all(map(str.__contains__, result.files["message"], causes))
    assert result.detections.empty
    effort_s = 60 * result.presence.query("label == 'any'")["minutes_recorded"].sum()
    assert effort_s == pytest.approx(71.5, abs=1e-3)


def test_damage_inside_a_flac_ends_it_at_the_same_place_for_any_block(record, scan):
    path = record("damaged.flac", 300, low=range(300))
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 30_000] = bytes(30_000)
    path.write_bytes(content)
    small, large = scan("small", block_s=7), scan("large", block_s=400)
    [(status, scanned_s)] = rows(small.files, "status", "seconds_scanned")
    assert status == "partial" and 140 < scanned_s < 151
    assert rows(large.files, "status", "seconds_scanned") == [(status, scanned_s)]
    assert small.detections["start_s"].equals(large.detections["start_s"])
    assert small.detections["end_s"].max() <= scanned_s


def test_skip_start_drops_effort_and_detections(record, scan):
    record("A_20250601T060000Z.wav", 60, high=range(4))
    result = scan(skip_start_s=6)
    assert result.detections.empty
    assert set(result.presence["minutes_recorded"]) == {0.9}


@pytest.mark.parametrize(("rate", "suffix"), [(8000, "wav"), (11_025, "flac"), (4000, "wav")])
def test_scores_do_not_depend_on_the_block_size(record, scan, sea, model, rate, suffix):
    samples = np.round(sea(41.6, rate=rate, low=range(0, 40, 3)) * 2**15) / 2**15
    record(f"a.{suffix}", samples, rate=rate)
    whole = stenella.score(samples, rate, model=model, threshold=0)
    for block_s in (1, 7, 100):
        found = scan(f"out{block_s}", block_s=block_s, threshold=0).detections
        assert found["start_s"].tolist() == whole["start_s"].tolist()
        for column in ("score", "presence"):
            np.testing.assert_allclose(found[column], whole[column], atol=1e-5)


def test_scan_and_classify_give_a_clip_the_same_score(record, scan, model):
    path = record("clip.wav", 2, rate=11_025, low=[0])
    written = pd.read_csv(scan().folder / "detections.csv")
    expected = stenella.classify(path, model=model)
    assert written["score"].tolist() == pytest.approx(expected["score"].tolist(), abs=1e-6)


def test_a_finished_scan_loads_as_it_was_returned(record, scan):
    record("A_20250601T060000Z.wav", 30, low=range(30))
    record("untimed.wav", 5)
    result = scan()
    loaded = load_scan(result.folder)
    assert loaded.summary == result.summary
    assert loaded.models["beeps"].labels == ("low", "high")
    for name in ("files", "detections", "encounters", "presence", "recorders", "effort"):
        assert getattr(loaded, name).to_csv() == getattr(result, name).to_csv()


def test_a_scan_with_nothing_in_band_still_writes_every_table(record, scan):
    record("A_20250601T060000Z.wav", 5, rate=1000)
    folder = scan(export=["audacity", "parquet"]).folder
    for name in ("detections", "encounters", "presence"):
        assert pd.read_csv(folder / f"{name}.csv").empty
