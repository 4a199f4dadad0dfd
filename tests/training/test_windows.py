import numpy as np
import pandas as pd
import soundfile

from stenella.audio import open_recording
from stenella.features import FrontEnd, Picture, Windows
from stenella.recipe import changed, load_recipe
from stenella.simulation import band_limit
from stenella.training.examples.plan import balanced_weights, plan_examples
from stenella.training.examples.views import Excerpt, View, view_features
from stenella.training.examples.windows import windows_of


def annotations(*rows, **columns):
    table = pd.DataFrame(rows, columns=["label", "start_s", "end_s"])
    same = {
        "path": "a",
        "file": "a",
        "channel": 1,
        "group": "g",
        "call_type": "",
        "recording": None,
    }
    same |= {"duration_s": 60.0, "sample_rate": 48_000, "whole_file": False, "implied": False}
    return table.assign(**same | columns)


def spans(table):
    return windows_of(table, FrontEnd())[["start_s", "end_s"]].to_numpy().tolist()


def test_a_short_call_is_centred_in_its_surroundings_but_stays_in_the_file():
    table = annotations(("orca", 10.0, 10.5), ("orca", 0.0, 0.2), ("orca", 59.9, 59.9))
    assert spans(table) == [[9.25, 11.25], [0, 2], [58, 60]]


def test_a_long_call_is_tiled_to_its_end():
    assert spans(annotations(("orca", 10.0, 13.5))) == [[10, 12], [11, 13], [11.5, 13.5]]


def test_background_never_reaches_into_unlabelled_time():
    assert spans(annotations(("background", 10.0, 10.5))) == [[10, 10.5]]


def test_background_that_overlaps_a_call_is_not_background():
    table = annotations(("background", 0.0, 5.0), ("orca", 3.5, 4.0))
    assert spans(table) == [[0, 2], [1, 3], [2.75, 4.75]]


def test_windows_with_two_species_know_both_and_stay_out_of_the_softmax():
    table = annotations(("orca", 10.0, 10.5), ("beluga", 11.0, 11.2), ("orca", 30.0, 30.5))
    examples = plan_examples(windows_of(table, FrontEnd()), load_recipe())
    calls = examples[examples["label"] != "background"]
    assert set(calls["annotation"]) == {0, 1, 2}
    assert set(calls.loc[calls["trains_label"], "annotation"]) == {2}
    assert calls.groupby("annotation")["other_labels"].first().tolist() == [
        ("beluga",),
        ("orca",),
        (),
    ]


def test_species_on_different_channels_do_not_share_a_window():
    table = annotations(("orca", 10.0, 10.5), ("beluga", 10.0, 10.5), channel=[1, 2])
    assert not windows_of(table, FrontEnd())["other_labels"].map(len).any()


def test_noise_copies_move_a_call_about_but_keep_it_whole():
    examples = plan_examples(
        windows_of(annotations(("orca", 10.0, 10.5)), FrontEnd()), load_recipe()
    )
    excerpts = [view.excerpt for view in examples.loc[~examples["simulated"], "view"]]
    assert len({excerpt.start_s for excerpt in excerpts}) == len(excerpts)
    assert all(excerpt.start_s <= 10 and excerpt.end_s >= 10.5 for excerpt in excerpts)


def test_the_budget_thins_long_annotations_but_drops_none():
    table = annotations(("orca", 0.0, 40.0), ("orca", 45.0, 46.0), ("orca", 50.0, 51.0))
    examples = plan_examples(
        windows_of(table, FrontEnd()), changed(load_recipe(), {"examples.budget": 5})
    )
    plain = examples[(examples["copy"] == 0) & ~examples["simulated"]]
    assert plain["annotation"].value_counts().to_dict() == {0: 3, 1: 1, 2: 1}


def test_weights_balance_labels_and_damp_large_groups():
    examples = pd.DataFrame(
        {"annotation": [0, 0, 1, 2, 3, 4, 5], "group": list("xxyyyyz"), "label": list("aaaaaab")}
    )
    weights = balanced_weights(examples.assign(copy=0), examples["label"])
    assert (weights * 12).round(5).tolist() == [1, 1, 1, 1, 1, 1, 6]


def test_smearing_keeps_a_steady_tone_and_dissolves_a_call(tmp_path):
    rate, rng = 2_000, np.random.default_rng(0)
    time_s = np.arange(8 * rate) / rate
    call = np.sin(2 * np.pi * (500 + 20 * time_s) * time_s) * (np.abs(time_s - 2) < 0.25)
    samples = np.sin(2 * np.pi * 100 * time_s) + call + rng.normal(0, 0.1, len(time_s))
    soundfile.write(tmp_path / "a.wav", samples / 4, rate, "FLOAT")
    front_end = FrontEnd(
        windows=Windows(sample_rate=rate, length_s=4), picture=Picture(kind="waveform")
    )
    excerpt = Excerpt(open_recording(tmp_path / "a.wav"), 1, 0, 4)
    plain, smeared = (view_features(View(excerpt, smeared=on), front_end) for on in (False, True))
    np.testing.assert_allclose(*(np.abs(np.fft.rfft(x))[1:-1] for x in (plain, smeared)), atol=0.01)
    call_power = [
        np.square(band_limit(x, rate, low_hz=400)).reshape(8, -1).mean(axis=1)
        for x in (plain, smeared)
    ]
    assert call_power[0].max() / call_power[0].sum() > 0.4
    assert call_power[1].max() / call_power[1].sum() < 0.3


def test_short_background_from_a_long_file_fills_its_window_without_a_seam(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.linspace(-1, 1, 8_000), 1_000, "FLOAT")
    front_end = FrontEnd(windows=Windows(sample_rate=1_000), picture=Picture(kind="waveform"))
    excerpt = Excerpt(open_recording(tmp_path / "a.wav"), 1, 3, 3.7)
    samples = view_features(View(excerpt), front_end)
    assert len(samples) == 2_000
    assert np.abs(np.diff(samples)).max() < 1e-3
