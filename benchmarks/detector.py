"""The built-in detector's figures: python benchmarks/detector.py DATA [--left-out WORK]

DATA is the folder of real recordings. WORK is that of scripts/build_detector.py, which holds a
model for each site that did not train on it; without it, nothing is measured on real background.
"""

import argparse
import time
import timeit
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import beta

from stenella import simulation as sim
from stenella.audio import Sound, open_recording, read_sound
from stenella.evaluation.scan_scores import poisson_upper
from stenella.model import Model, load_model, resolve_model
from stenella.progress import track
from stenella.scanning import Rule, find_encounters

SCENE_S = 60
SNRS_DB = (-20, -15, -10, -5, 0, 5, 10, 20)
FIRST_STAGE_THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.5)
BALEEN_AND_SEALS = "Bowhead|Fin_|Humpback|Minke|Right_|Seal"
TOOTHED = "Physeter|Orcinus"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--left-out", type=Path)
    parser.add_argument("--hours", type=float, default=24, help="of simulated noise")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    model = resolve_model(options.model)
    rng = np.random.default_rng([options.seed, 200])
    print(f"Threshold {model.card.threshold}")

    clips = score_clips(model, options.data)
    show("Clips flagged", flagged(model, clips))
    show("Annotated whistles", annotated_whistles(model, options.data / "whistles"))
    noises = {"simulated": [(model, noise) for noise in scenes(rng, 100, 4)]}
    if options.left_out:
        noises["real"] = list(left_out_background(options.data, options.left_out))
    show("Recall against SNR (dB)", recall_against_snr(rng, noises))

    simulated = scenes(rng, round(options.hours * 3600 / SCENE_S), SCENE_S)
    timelines = {"simulated": timeline((model, noise) for noise in simulated)}
    if options.left_out:
        timelines["real"] = timeline(noises["real"])
    alarms = {name: false_alarms(model, windows) for name, windows in timelines.items()}
    show("False alarms, with one-sided 95% upper bounds", pd.DataFrame(alarms))
    show("Share passed as a first stage", first_stage(clips, timelines))
    show("Milliseconds a window on one core", speed(model, rng))


def show(title: str, table: pd.DataFrame | pd.Series) -> None:
    print(f"\n{title}\n{table.to_string(float_format='{:.4g}'.format)}", flush=True)


def presence(model: Model, sound: Sound) -> pd.Series:
    """Each window's score, by its start in seconds."""
    starts_s = model.front_end.starts_s(sound.duration_s)
    return pd.Series(model.score(sound, starts_s).presence, starts_s)


def score_clips(model: Model, data: Path) -> pd.DataFrame:
    """The set, sample rate and best score of each real clip of a mammal."""
    watkins = pd.read_csv(data / "watkins" / "benchmark.csv")
    watkins["set"] = np.select(
        [watkins.label.str.contains("Dolphin"), watkins.label.str.contains(BALEEN_AND_SEALS)],
        ["Watkins dolphins", "Watkins baleen whales and seals"],
        "Watkins " + watkins.label,
    )
    field = pd.read_csv(data / "sanctsound" / "clips.csv").query("label != 'background'")
    field["set"] = np.select(
        [field.label == "dolphin", field.sound.str.contains(TOOTHED)],
        ["SanctSound dolphins", "SanctSound " + field.sound],
        "SanctSound baleen whales and seals",
    )
    rows = []
    for folder, table in (("watkins", watkins), ("sanctsound", field)):
        for clip in table.itertuples():
            sound = read_sound(open_recording(data / folder / clip.file))
            rows.append((clip.set, sound.sample_rate, presence(model, sound).max()))
    return pd.DataFrame(rows, columns=["set", "sample_rate", "score"])


def flagged(model: Model, clips: pd.DataFrame) -> pd.DataFrame:
    """Counts over all clips, and over those whose sample rate a scan would accept."""
    hit = clips.score >= model.card.threshold
    in_band = clips.sample_rate >= model.card.labels[0].min_sample_rate
    counts = {"clips": 1, "flagged": hit, "in_band": in_band, "flagged_in_band": hit & in_band}
    return pd.DataFrame(counts).groupby(clips.set).sum()


def annotated_whistles(model: Model, folder: Path) -> pd.Series:
    """How many whistle boxes have their middle in a window detected as a whistle."""
    boxes = pd.read_csv(folder / "annotations.csv", parse_dates=["start_datetime", "end_datetime"])
    boxes = boxes.query("type == 'BOX' and annotation == 'Odontocete whistle'")
    middles = boxes.start_datetime + (boxes.end_datetime - boxes.start_datetime) / 2
    found = np.zeros(len(boxes), bool)
    for path in sorted(folder.glob("*.flac")):
        sound = read_sound(open_recording(path))
        starts_s = model.front_end.starts_s(sound.duration_s)
        scores = model.score(sound, starts_s)
        whistle = scores.call_types.argmax(axis=1) == model.card.call_types.index("whistle")
        start = pd.to_datetime(path.stem, format="sample_%y%m%d_%H%M%S", utc=True)
        for start_s in starts_s[whistle & (scores.presence >= model.card.threshold)]:
            found |= (middles - start).dt.total_seconds().between(start_s, start_s + 2).to_numpy()
    return pd.Series({"boxes": len(boxes), "found": found.sum()})


def scenes(rng: np.random.Generator, count: int, duration_s: float) -> Iterator[Sound]:
    """Simulated soundscapes with interference, every fourth at 96 kHz and the rest at 48 kHz."""
    for index in track(range(count), "Simulating"):
        rate = 48_000 if index % 4 else 96_000
        yield Sound(sim.sea_noise(rng, duration_s, rate), rate)


def left_out_background(data: Path, work: Path) -> Iterator[tuple[Model, Sound]]:
    """Each background clip that a scan would accept, with a model not trained on its site."""
    table = pd.read_csv(data / "sanctsound" / "clips.csv").query("label == 'background'")
    for site, clips in table.groupby("group"):
        model = load_model(work / f"without_{site}.stenella")
        for name in clips.file:
            sound = read_sound(open_recording(data / "sanctsound" / name))
            if model.audible_labels(sound.sample_rate):
                yield model, sound


def recall_against_snr(
    rng: np.random.Generator, noises: dict[str, list[tuple[Model, Sound]]], trials: int = 200
) -> pd.DataFrame:
    """The share of windows with one simulated call that are detected."""
    calls = {"whistle": sim.whistle, "click": sim.click_train, "burst_pulse": sim.burst_pulse}
    recall = {
        (name, source): np.mean(
            [detected(rng, call, *pairs[trial % len(pairs)]) for trial in range(trials)], axis=0
        )
        for name, call in calls.items()
        for source, pairs in noises.items()
    }
    return pd.DataFrame(recall, index=SNRS_DB).T


def detected(rng: np.random.Generator, call, model: Model, noise: Sound) -> list[bool]:
    """Whether one call is detected at each SNR, which is the window's RMS ratio above 3 kHz."""
    rate, length = noise.sample_rate, 2 * noise.sample_rate
    start = rng.integers(len(noise.samples) - length + 1)
    background = noise.samples[start : start + length]
    dry, signal = call(rng, rate), np.zeros(length, np.float32)
    sim.add_at(signal, sim.propagate(rng, dry, rate), (length - len(dry)) // 2)
    levels = [sim.band_limit(part, rate, low_hz=3_000).std() for part in (background, signal)]
    signal *= levels[0] / (levels[1] or 1)
    mixes = (Sound(background + signal * 10 ** (snr_db / 20), rate) for snr_db in SNRS_DB)
    return [presence(model, sound).max() >= model.card.threshold for sound in mixes]


def timeline(pairs: Iterable[tuple[Model, Sound]]) -> pd.Series:
    """The window scores of recordings laid end to end, by start in seconds."""
    parts, elapsed_s = [], 0.0
    for model, sound in pairs:
        scores = presence(model, sound)
        parts.append(scores.set_axis(scores.index + elapsed_s))
        elapsed_s += sound.duration_s
    return pd.concat(parts)


def false_alarms(model: Model, scores: pd.Series) -> dict[str, float]:
    """False windows, and the encounters that a scan's default rule makes of them."""
    windows = model.front_end.windows
    end_s = scores.index[-1] + windows.length_s
    detected = scores[scores >= model.card.threshold]
    starts_s, effort_s = detected.index.to_numpy(), np.array([[0, end_s]])
    rule = Rule(length_s=windows.length_s, hop_s=windows.hop_s, threshold=model.card.threshold)
    found = find_encounters(starts_s, effort_s, rule, presence=detected.to_numpy())
    encounters = found.max(initial=-1) + 1
    count = len(starts_s)
    return {
        "hours": end_s / 3600,
        "windows": len(scores),
        "false windows": count,
        "highest score": scores.max(),
        "bound on false windows, %": 100 * beta.ppf(0.95, count + 1, len(scores) - count),
        "encounters": encounters,
        "bound on encounters a day": poisson_upper(encounters) * 86_400 / end_s,
    }


def first_stage(clips: pd.DataFrame, timelines: dict[str, pd.Series]) -> pd.DataFrame:
    """The share of clips, and of background windows, that low thresholds pass."""
    scores = {name: part.score for name, part in clips.groupby("set")}
    scores |= {f"{name} background windows": windows for name, windows in timelines.items()}
    shares = {
        name: [(part >= at).mean() for at in FIRST_STAGE_THRESHOLDS]
        for name, part in scores.items()
    }
    return pd.DataFrame(shares, index=FIRST_STAGE_THRESHOLDS).T


def speed(model: Model, rng: np.random.Generator) -> pd.Series:
    """Processor time for the network alone, and with its front end, on 96 kHz audio."""
    sound = Sound(sim.wind(rng, SCENE_S, 96_000), 96_000)
    starts_s = model.front_end.starts_s(SCENE_S)
    pictures = list(model.front_end.features(sound, starts_s))

    def best_ms(run) -> float:
        seconds = timeit.repeat(run, timer=time.process_time, number=1, repeat=9)
        return 1000 * min(seconds) / len(starts_s)

    network = best_ms(lambda: model.main.embed_features(pictures))
    return pd.Series({"network": network, "all": best_ms(lambda: model.score(sound, starts_s))})


if __name__ == "__main__":
    main()
