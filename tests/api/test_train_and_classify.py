import shutil

import numpy as np
import pandas as pd
import pytest
import soundfile

import stenella
from stenella import StenellaError
from stenella import simulation as sim
from stenella.audio import resample
from stenella.recipe import changed

RATE = 48_000


def clip(seed, species=None, *, seconds=2.0, rate=RATE):
    rng = np.random.default_rng([77, seed])
    noise = sim.sea_noise(rng, seconds, rate, interference=False)
    if species is None:
        return noise / 20
    samples = sim.mix(sim.calling(rng, species, seconds, rate), noise, 8)
    return samples / np.abs(samples).max() / 2


@pytest.fixture(scope="module")
def model(model_file):
    return stenella.load_model(model_file)


def answer(samples, model, rate=RATE):
    return stenella.classify(samples, model=model, sample_rate=rate).iloc[0]


def test_a_model_names_new_recordings_and_says_when_nothing_is_there(model):
    kinds = [*sim.SPECIES[:2], None] * 6
    answers = [answer(clip(n, kind, seconds=3), model)["label"] for n, kind in enumerate(kinds)]
    truths = [kind.name if kind else "background" for kind in kinds]
    assert np.mean(np.array(answers) == truths) >= 0.85


@pytest.mark.parametrize("level", [0.0, 0.3], ids=["digital silence", "constant"])
def test_silence_is_no_animal(model, level):
    row = answer(np.full(RATE * 3, level, np.float32), model)
    assert row["label"] == "background"
    assert 0 <= row["score"] <= 1


@pytest.mark.parametrize("hum_hz", [50, 60, 400, 9_000])
def test_hum_is_no_animal(model, hum_hz):
    phases = 2 * np.pi * hum_hz * np.arange(RATE * 2) / RATE
    assert answer(clip(1) + np.sin(phases) / 4, model)["label"] == "background"


def test_gain_and_offset_do_not_move_the_score(model):
    samples = clip(0, sim.SPECIES[0])
    scores = [answer(one, model)["score"] for one in (samples, samples / 50, samples / 5 + 0.4)]
    assert np.ptp(scores) < 0.005


@pytest.mark.parametrize("rate", [48_000, 44_100, 96_000, 81_920])
@pytest.mark.parametrize("seconds", [0.7, 2.0])
@pytest.mark.parametrize("trained", [True, False])
def test_scan_and_classify_give_the_same_samples_the_same_score(
    model, tmp_path, rate, seconds, trained
):
    path, model = tmp_path / "clip.wav", model if trained else None
    soundfile.write(path, resample(clip(3, sim.SPECIES[1], seconds=seconds), RATE, rate), rate)
    named = stenella.classify(path, model=model).iloc[0]
    found = stenella.scan(path, tmp_path / "scan", model=model, threshold=0, workers=1).detections
    assert len(found) == 1
    assert found["score"][0] == pytest.approx(named["score"], abs=1e-4)
    assert found["presence"][0] == pytest.approx(named["presence"], abs=1e-4)


def test_the_channel_with_the_animal_answers(model):
    row = answer(np.stack([clip(1), clip(0, sim.SPECIES[0])]), model)
    assert (row["channel"], row["top_label"]) == (2, sim.SPECIES[0].name)


def test_one_bad_clip_gets_a_row_and_the_rest_are_classified(model, tmp_path):
    soundfile.write(tmp_path / "good.wav", clip(0, sim.SPECIES[0]), RATE)
    (tmp_path / "bad.wav").write_text("not audio")
    stenella.classify(tmp_path, tmp_path / "out.csv", model=model)
    bad, good = pd.read_csv(tmp_path / "out.csv").to_dict("records")
    assert pd.isna(bad["label"])
    assert bad["message"]
    assert good["top_label"] == sim.SPECIES[0].name


def test_an_answer_corrected_by_hand_is_kept_and_silence_is_pointed_out(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(RATE), RATE)
    output = tmp_path / "out.csv"
    for _ in range(2):
        assert "digital silence" in stenella.classify(tmp_path, output)["message"][0]
    corrected = output.read_text().replace("background", "orca")
    output.write_text(corrected)
    stenella.classify(tmp_path, output)
    assert [path.read_text() for path in tmp_path.glob("out.*.csv")] == [corrected]
    assert "orca" not in output.read_text()


def test_outputs_never_replace_a_users_file(model, labelled, tmp_path):
    table = shutil.copy(labelled, tmp_path / "mine.csv")
    with pytest.raises(StenellaError, match="choose another name"):
        stenella.classify(labelled.parent, table, model=model)
    with pytest.raises(StenellaError, match="choose another name"):
        stenella.train(labelled, table)
    shutil.copy(labelled, tmp_path / "predictions.csv")
    with pytest.raises(StenellaError, match="choose another folder"):
        stenella.evaluate(labelled, tmp_path)
    assert {file.read_bytes() for file in tmp_path.iterdir()} == {labelled.read_bytes()}


@pytest.fixture(scope="module")
def moans(tmp_path_factory):
    """Label folders with one low-frequency species and no background."""
    folder = tmp_path_factory.mktemp("moans")
    (folder / "whale").mkdir()
    for number in range(16):
        soundfile.write(folder / "whale" / f"{chr(97 + number)}.wav", moan(number), 2_000)
    return folder


def moan(seed):
    rng = np.random.default_rng([5, seed])
    track = np.zeros(8_000, np.float32)
    sim.add_at(track, sim.moan(rng, 2_000, centre_hz=(150, 300), duration_s=(1, 2)), 2_000)
    return sim.mix(track, sim.wind(rng, 4, 2_000), 6) / 20


def test_a_baleen_model_needs_no_background_and_no_dolphin_detector(moans):
    model = stenella.train(moans)
    assert model.front_end.windows.sample_rate == 2_000
    assert model.first_stage is None or model.first_stage.front_end.windows.sample_rate == 2_000
    answers = [answer(moan(seed), model, 2_000)["label"] for seed in range(100, 110)]
    assert answers.count("whale") >= 7
    quiet = answer(clip(0, seconds=4, rate=2_000), model, 2_000)
    assert (quiet["label"], quiet["top_label"]) == ("background", "whale")


@pytest.mark.slow
def test_training_gives_the_same_model_on_any_number_of_workers(moans, tmp_path):
    recipe = changed(stenella.load_recipe(), {"first_stage": "none", "augment.noise_copies": 1})
    for workers in (1, 3):
        stenella.train(moans, tmp_path / str(workers) / "m", recipe=recipe, workers=workers)
    assert (tmp_path / "1" / "m").read_bytes() == (tmp_path / "3" / "m").read_bytes()


def test_training_keeps_the_model_that_it_replaces(moans, model_file, tmp_path):
    recipe = changed(stenella.load_recipe(), {"first_stage": "none", "augment.noise_copies": 1})
    (tmp_path / "m.stenella").write_bytes(model_file.read_bytes())
    stenella.train(moans, tmp_path / "m.stenella", recipe=recipe)
    assert (tmp_path / "m.earlier-1.stenella").read_bytes() == model_file.read_bytes()
    assert stenella.load_model(tmp_path / "m.stenella").card.name == "m"


def test_calibration_tones_seldom_fool_a_trained_model(model_file):
    rng = np.random.default_rng(5)
    starts = [
        sim.mix(sim.calibration_tones(rng, 6, RATE), sim.wind(rng, 6, RATE), 30) for _ in range(8)
    ]
    labels = pd.concat(stenella.score(start, RATE, model=model_file) for start in starts)["label"]
    assert (labels == "background").mean() >= 0.95


@pytest.mark.slow
def test_a_silent_clip_is_left_out_and_not_learned(tmp_path):
    (tmp_path / "a").mkdir()
    for seed in range(4):
        soundfile.write(tmp_path / "a" / f"{seed}.wav", clip(seed, sim.SPECIES[0]), RATE)
    soundfile.write(tmp_path / "a" / "dead.wav", np.zeros(3 * RATE), RATE)
    model = stenella.train(tmp_path)
    assert model.card.left_out == ("dead.wav",)
    assert set(stenella.score(np.zeros(3 * RATE), RATE, model=model)["label"]) == {"background"}


def test_a_clip_too_slow_for_every_label_says_so(model_file):
    answer = stenella.classify(clip(1, rate=2_000), sample_rate=2_000, model=model_file).iloc[0]
    assert answer["label"] == "unknown"
    assert "2000 Hz cannot hear" in answer["message"]


def test_a_model_of_the_default_recipe_is_named_after_its_file(model):
    assert model.card.name == "simulated"


def test_a_classification_of_the_first_release_is_recognised_as_an_earlier_output(tmp_path):
    soundfile.write(tmp_path / "a.wav", clip(1), RATE)
    old = "file,label,top_label,score,presence,call_type,channel,message\n"
    (tmp_path / "out.csv").write_text(old)
    stenella.classify(tmp_path, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().startswith(old.strip() + ",species\n")
