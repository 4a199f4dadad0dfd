"""Simulated species that call alone for training, and over each other for testing."""

import numpy as np
import pandas as pd
import soundfile

from stenella import simulation as sim

RATE = 24_000


def _whistles(centre_hz):
    def call(rng, rate):
        return sim.whistle(
            rng, rate, centre_hz=centre_hz, duration_s=(0.4, 0.9), span_octaves=(0.2, 0.5)
        )

    return call


def _moan(rng, rate):
    return sim.moan(rng, rate, centre_hz=(150, 300), duration_s=(0.7, 1.4), harmonics=(1, 3))


def _fin_pulse(rng, rate):
    t = np.arange(rate) / rate
    return 2.3 * np.sin(2 * np.pi * (26 * t - 4 * t**2)) * np.hanning(rate)


def _dolphins(species):
    return lambda rng, rate: sim.calling(rng, species, 3, rate)


# For each species: one call, the seconds from one to the next in a chorus, and its band.
CALLERS = {
    "low_whistler": (_whistles((2_500, 3_500)), 1.2, (2_000, 4_200)),
    "high_whistler": (_whistles((8_000, 9_500)), 1.1, (6_500, 11_500)),
    "moaner": (_moan, 2.3, (100, 900)),
    "fin": (_fin_pulse, 13, (17, 27)),
    "looper": (_dolphins(sim.SPECIES[0]), 3, (5_000, 11_900)),
    "crooner": (_dolphins(sim.SPECIES[2]), 3, (4_000, 11_000)),
}


def chorus(rng, name, duration_s, *, every_s=None, rate=RATE):
    """Calls of unit RMS, and the start and end of each in seconds."""
    call, usual_s, _ = CALLERS[name]
    track, spans = np.zeros(round(duration_s * rate), np.float32), []
    for start_s in np.arange(1, duration_s - 3, every_s or usual_s):
        samples, start_s = call(rng, rate), start_s + rng.uniform(0, 0.3)
        sim.add_at(track, samples, round(start_s * rate))
        spans.append((start_s, start_s + len(samples) / rate))
    return track, spans


def at_sea(rng, levels_db, duration_s, *, rate=RATE):
    """The choruses of `levels_db`, each that far above white noise while it calls."""
    samples = rng.standard_normal(round(duration_s * rate))
    for name, level_db in levels_db.items():
        samples += 10 ** (level_db / 20) * chorus(rng, name, duration_s, rate=rate)[0]
    return (0.5 * samples / np.abs(samples).max()).astype(np.float32)


def write_training(folder, names, *, clips=False, rates=None, quiet_s=20):
    """Four days of each species alone, as a table of boxes or as label folders of clips."""
    rng, rows = np.random.default_rng(1), []
    for name in names:
        rate = (rates or {}).get(name, RATE)
        for day in range(4):
            track, spans = chorus(rng, name, 50, every_s=6, rate=rate)
            track = np.pad(track, (0, quiet_s * rate))
            level_db = rng.uniform(-3, 12) + 10 * np.log10(RATE / rate)
            samples = 10 ** (level_db / 20) * track + rng.standard_normal(len(track))
            samples *= 0.5 / np.abs(samples).max()
            file = f"{name}_2024060{day + 1}_120000"
            if not clips:
                soundfile.write(folder / f"{file}.wav", samples, rate)
                rows += [(f"{file}.wav", name, *span, *CALLERS[name][2]) for span in spans]
                continue
            (folder / name).mkdir(exist_ok=True)
            for start_s, end_s in spans:
                clip = samples[round((start_s - 0.6) * rate) : round((end_s + 0.6) * rate)]
                soundfile.write(folder / name / f"{file[:-2]}{start_s:02.0f}.wav", clip, rate)
    if clips:
        return folder
    columns = ["file", "label", "start_s", "end_s", "low_hz", "high_hz"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "calls.csv", index=False)
    return folder / "calls.csv"
