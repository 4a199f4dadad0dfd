from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile

import stenella
from stenella import StenellaError
from stenella.features import Windows
from stenella.similarity import embedding
from stenella.similarity.embedding import Embedder
from stenella.simulation import SPECIES, calling, mix, wind


@pytest.fixture
def clip(record):
    return record("../clip.wav", 2, seed=50, high=[0])


@pytest.fixture
def embedded(monkeypatch):
    """The names of the recordings that are read for embeddings in this process."""
    names, embed = [], Embedder.embed

    def spy(self, recording, *windows):
        names.append(recording.path.name)
        return embed(self, recording, *windows)

    monkeypatch.setattr(Embedder, "embed", spy)
    return names


def test_it_finds_detections_like_the_clip_best_first_without_overlap(visits, scan, clip):
    result = scan()
    matches = stenella.search(clip, result.folder, top=10)
    assert set(matches["label"]) == {"high"}
    assert set(matches["encounter"]) == {2}
    assert matches["similarity"].is_monotonic_decreasing
    assert np.diff(np.sort(matches["start_s"])).min() >= 1.98
    window = ["file", "channel", "start_s", "end_s", "start_time"]
    assert len(matches.merge(result.detections.astype({"file": str}), on=window)) == 10


def test_a_window_is_most_like_itself_on_its_own_channel(record, sea, scan):
    channels = [sea(60, seed=seed, low=range(10, 40, 2)) for seed in (1, 2)]
    path = record("stereo.wav", np.column_stack(channels))
    best = stenella.search(path, scan(), start_s=20, end_s=22, channel=2).iloc[0]
    assert (best["channel"], best["start_s"]) == (2, 20)
    assert best["similarity"] > 0.99
    assert pd.isna(best["start_time"])


def test_undetected_windows_are_found_only_if_their_embeddings_were_kept(visits, scan, tmp_path):
    quiet = tmp_path / "audio/a_20250601T030000Z.wav"
    assert not (scan().folder / "store/embeddings.sqlite").exists()
    assert stenella.search(quiet, scan(), start_s=30, end_s=32)["label"].notna().all()
    scan(keep_embeddings=True)
    best = stenella.search(quiet, scan(), start_s=30, end_s=32).iloc[0]  # a later scan keeps them
    assert (best["file"], best["start_time"]) == (str(quiet), "2025-06-01T03:00:30Z")
    assert pd.isna(best["label"])


def test_audio_is_embedded_once_and_new_files_are_added(record, scan, clip, embedded):
    record("a_20250601T000000Z.wav", 800, low=range(10, 40, 2))
    scan(keep_embeddings=True)
    embedded.clear()
    stenella.search(clip, scan())
    assert embedded == []
    new = record("a_20250602T000000Z.wav", 60, seed=1, high=range(10, 40, 2))
    assert stenella.search(clip, scan())["file"][0] == str(new)
    assert set(embedded) == {new.name}


@pytest.mark.parametrize(("rate", "embedded_rate"), [(250, 250), (96_000, 48_000)])
def test_too_few_outputs_bring_the_builtin_encoder_but_not_to_a_low_band(
    model, monkeypatch, rate, embedded_rate
):
    monkeypatch.setattr(embedding, "_MIN_NUMBERS", np.inf)
    front_end = model.front_end.model_copy(update={"windows": Windows(sample_rate=rate)})
    embedder = Embedder.of(replace(model, main=replace(model.main, front_end=front_end)))
    assert embedder.stage.front_end.windows.sample_rate == embedded_rate


def test_embeddings_by_another_network_are_made_again(visits, scan, clip, embedded, monkeypatch):
    before = stenella.search(clip, scan(keep_embeddings=True))
    monkeypatch.setattr(embedding.Embedder, "digest", "of other weights")
    embedded.clear()
    assert stenella.search(clip, scan(), top=1000)["file"].nunique() == 4
    assert len(set(embedded)) == 4
    assert stenella.search(clip, scan())["file"][0] == before["file"][0]


def test_a_scan_by_the_builtin_detector_is_searched_by_kind_of_call(tmp_path):
    rng, rate = np.random.default_rng(0), 48_000

    def write(name, species, seconds):
        sound = mix(calling(rng, species, seconds, rate), wind(rng, seconds, rate), 10)
        (tmp_path / name).parent.mkdir(exist_ok=True)
        soundfile.write(tmp_path / name, 0.5 * sound / np.abs(sound).max(), rate)
        return tmp_path / name

    for species in SPECIES:
        write(f"audio/{species.name}.wav", species, 16)
    result = stenella.scan(tmp_path / "audio", tmp_path / "scan", report=False)
    right = [
        stenella.search(write("clip.wav", species, 6), result, top=4)["file"].str.contains(
            species.name
        )
        for species in SPECIES
    ]
    assert np.mean(right) >= 0.75  # a third would be chance


def test_bad_queries_are_one_line_each(visits, scan, clip, record):
    result = scan()
    for path, options, words in (
        (clip, {"top": 0}, "`top`"),
        (clip, {"detector": "seal"}, "no detector 'seal'. It has beeps"),
        (clip, {"start_s": 5}, "lasts 2 s"),
        (clip, {"channel": 2}, "no channel 2"),
        (clip, {"output": result.folder / "detections.csv"}, "choose another name"),
        (record("../long.wav", 200), {}, "`start_s` and `end_s`"),
        (record("../silent.wav", np.zeros(8000)), {}, "silent"),
    ):
        with pytest.raises(StenellaError, match=words):
            stenella.search(path, result, **options)
    with pytest.raises(StenellaError, match="`keep_embeddings`"):
        stenella.search(clip, scan("quiet", record("../quiet.wav", 10)))


def test_the_command_prints_and_writes_the_matches(record, clip, model_file, cli, tmp_path):
    audio = record("=1+1.wav", 60, high=range(10, 40, 2)).parent
    options = ["--model", model_file, "--keep-embeddings", "--no-report"]
    assert cli("scan", "=1+1.wav", "-o", tmp_path / "out", *options, cwd=audio).returncode == 0
    done = cli("search", clip, tmp_path / "out", "--top", 3, "-o", tmp_path / "found.csv")
    assert (done.returncode, done.stdout.count("=1+1.wav"), done.stderr) == (0, 3, "")
    assert pd.read_csv(tmp_path / "found.csv")["file"].tolist() == ["'=1+1.wav"] * 3
