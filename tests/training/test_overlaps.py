"""One model, trained on species that never overlap, finds them when they call together."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import soundfile
from callers import CALLERS, RATE, at_sea, chorus, write_training

import stenella
from stenella.recipe import changed
from stenella.training.examples.overlay import overlaid

WHISTLERS, SPARSE = ("low_whistler", "high_whistler"), ("looper", "fin")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    @cache
    def train(names, form):
        rates = {"fin": 250} if form == "boxes" else None
        folder = tmp_path_factory.mktemp("training")
        return stenella.train(write_training(folder, names, clips=form == "clips", rates=rates))

    return train


def positive_minutes(model, levels_db, folder, seconds=120):
    path = folder / "reef_20240613_120000.wav"
    soundfile.write(path, at_sea(np.random.default_rng(5), levels_db, seconds), RATE)
    scan = stenella.scan(path, folder / "scan", model=model, workers=1, report=False)
    minutes = scan.presence.groupby("label")["minutes_positive"].sum()
    return {name: minutes[name] for name in model.labels}


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize("levels_db", [(5, 5), (20, 0), (0, 20)], ids=str)
@pytest.mark.parametrize(
    ("names", "form"),
    [
        (SPARSE, "boxes"),
        slow(SPARSE, "clips"),
        slow(WHISTLERS, "boxes"),
        slow(WHISTLERS, "clips"),
        slow(("looper", "moaner"), "boxes"),
        slow(("looper", "moaner"), "clips"),
        slow(("moaner", "fin"), "boxes"),
    ],
    ids=str,
)
def test_two_species_that_call_together_each_get_both_minutes(
    trained, names, form, levels_db, tmp_path
):
    levels = dict(zip(names, levels_db, strict=True))
    assert positive_minutes(trained(names, form), levels, tmp_path) == dict.fromkeys(names, 2)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["boxes", "clips"])
def test_a_loud_callers_harmonics_are_no_second_species(trained, form, tmp_path):
    minutes = positive_minutes(trained(WHISTLERS, form), {"low_whistler": 25}, tmp_path, 420)
    assert minutes == {"low_whistler": 7, "high_whistler": 0}


@pytest.mark.parametrize("alone", [0, 1])
@pytest.mark.parametrize("names", [SPARSE, slow(WHISTLERS)], ids=str)
def test_a_species_that_calls_alone_gives_the_other_no_minute(trained, names, alone, tmp_path):
    minutes = positive_minutes(trained(names, "boxes"), {names[alone]: 8}, tmp_path)
    assert minutes == {names[alone]: 2, names[1 - alone]: 0}


@pytest.mark.slow
def test_a_model_of_four_species_finds_the_three_that_call(trained, tmp_path):
    model = trained((*WHISTLERS, "moaner", "fin"), "boxes")
    calling = dict.fromkeys(["high_whistler", "moaner", "fin"], 8)
    expected = dict.fromkeys(calling, 2) | {"low_whistler": 0}
    assert positive_minutes(model, calling, tmp_path) == expected


def test_a_clip_lists_both_species_and_answers_with_one(trained):
    samples = at_sea(np.random.default_rng(2), dict.fromkeys(SPARSE, 8), 8)
    row = stenella.classify(samples, sample_rate=RATE, model=trained(SPARSE, "boxes")).iloc[0]
    assert sorted(row["species"].split(" + ")) == sorted(SPARSE)
    assert row["species"].startswith(row["label"])


@pytest.mark.slow
def test_a_species_that_is_only_ever_annotated_under_another_is_learned(tmp_path):
    table = pd.read_csv(write_training(tmp_path, ["looper"]))
    rng, rows = np.random.default_rng(3), []
    for day in range(4):
        moans, spans = chorus(rng, "moaner", 50, every_s=6)
        samples = at_sea(rng, {}, 50)
        samples += 2 * samples.std() * (moans + chorus(rng, "looper", 50)[0])
        file = f"both_2024070{day + 1}_120000.wav"
        soundfile.write(tmp_path / file, samples / 4, RATE)
        rows += [(file, "moaner", *span, *CALLERS["moaner"][2]) for span in spans]
        rows.append((file, "looper", 1, 47, *CALLERS["looper"][2]))
    pd.concat([table, pd.DataFrame(rows, columns=table.columns)]).to_csv(
        tmp_path / "calls.csv", index=False
    )
    model = stenella.train(tmp_path / "calls.csv")
    together = positive_minutes(model, {"looper": 6, "moaner": 6}, tmp_path)
    assert together == {"looper": 2, "moaner": 2}


@pytest.mark.slow
def test_a_recipe_can_keep_to_one_label_for_each_window(tmp_path):
    recipe = changed(stenella.load_recipe(), {"head.multi_label": False})
    model = stenella.train(write_training(tmp_path, WHISTLERS), recipe=recipe)
    samples = at_sea(np.random.default_rng(2), dict.fromkeys(WHISTLERS, 8), 20)
    assert not model.multi_label
    assert not stenella.score(samples, RATE, model=model)["species"].str.contains(" \\+ ").any()


def test_overlaying_keeps_a_call_from_a_much_quieter_recorder_audible():
    rng, time_s = np.random.default_rng(0), np.arange(2 * RATE) / RATE
    call = np.sin(2 * np.pi * 3_000 * time_s) * (np.abs(time_s - 1) < 0.2)
    loud, quiet = rng.standard_normal((2, 2 * RATE))

    def rise_db(samples):
        power = np.abs(np.fft.rfft(samples)) ** 2
        return 10 * np.log10(power[6_000] / power[7_000:9_000].mean())

    summed = overlaid(loud, (quiet + call) / 1_000, gain_db=0, bandwidth=1)
    assert rise_db(summed) == pytest.approx(rise_db(quiet + call) - 3, abs=3)
