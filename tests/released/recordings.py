"""The audio behind the stored examples. It must never change, so it uses no part of Stenella."""

import os

import numpy as np
import soundfile

RATE = 32_000
MODIFIED = 1_750_000_000  # stored scores are keyed by a file's modification time
# The centre frequency, the frequency's swing, and the seconds that a call lasts.
CALLS = {
    "piper": (6_000, 1_200, 0.7),
    "looper": (11_000, 2_000, 0.7),
    "hummer": (40, 6, 2.0),
    "moaner": (85, 12, 2.0),
}


def sea(seed, seconds, rate=RATE, **calls):
    """White noise, with each named call at each of its times."""
    rng = np.random.RandomState(seed)  # unlike a Generator's, its numbers are fixed for good
    samples = rng.normal(0, 0.01, round(seconds * rate))
    for name, times in calls.items():
        centre_hz, swing_hz, length_s = CALLS[name]
        t = np.arange(round(length_s * rate)) / rate
        for time in times:
            hz = centre_hz + swing_hz * np.sin(rng.uniform(4, 8) * t / length_s + rng.uniform(0, 6))
            call = 0.04 * np.sin(2 * np.pi * np.cumsum(hz) / rate) * np.hanning(len(t)) ** 0.5
            samples[round(time * rate) :][: len(t)] += call
    return samples


def write(path, samples, rate=RATE):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.rint(samples * 2**15).astype(np.int16), rate)
    os.utime(path, (MODIFIED, MODIFIED))


def write_mooring(folder):
    """A duty cycle with visits, a stereo file with a dropout, a slow file and a broken one."""
    visits = [
        {"piper": np.arange(10, 70, 1.5), "hummer": range(5, 140, 6)},
        {},
        {"looper": np.arange(80, 140, 1.5)},
        {"piper": np.arange(20, 50, 1.5), "moaner": range(5, 140, 6)},
    ]
    for hour, calls in enumerate(visits):
        write(folder / "reef" / f"A_20250601T0{hour}0000Z.wav", sea(hour, 150, **calls))
    stereo = np.column_stack([sea(10, 40), sea(11, 40, looper=np.arange(3, 25, 1.5))])
    stereo[30 * RATE : 34 * RATE] = 0
    write(folder / "bay" / "untimed.wav", stereo)
    slow = sea(12, 200, 1_000, moaner=range(20, 190, 6))
    write(folder / "bay" / "B_20250602_120000.wav", slow, 1_000)
    (folder / "bay" / "broken.wav").write_text("not audio")


def write_labelled(folder, names, rate, seed=100):
    """Four recordings of each named caller, with a manifest, whose path is returned."""
    rows = ["file,label,start_s,end_s,low_hz,high_hz,group"]
    for number, name in enumerate(names * 4):
        centre_hz, swing_hz, length_s = CALLS[name]
        times = length_s * np.arange(2, 26, 6)
        file = f"{name}_{number}.wav"
        write(folder / file, sea(seed + number, 28 * length_s, rate, **{name: times}), rate)
        band = f"{centre_hz - swing_hz},{centre_hz + swing_hz}"
        rows += [f"{file},{name},{t:g},{t + length_s:g},{band},{number}" for t in times]
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"
