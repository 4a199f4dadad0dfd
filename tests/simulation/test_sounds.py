"""Simulated sounds are repeatable, alias-free and have the features asked for."""

import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from stenella import simulation as sim

DOLPHIN_CALLS = [sim.whistle, sim.click_train, sim.burst_pulse, sim.buzz]
CALLS = [*DOLPHIN_CALLS, sim.moan, sim.low_pulses, sim.barks, sim.trill]
NOISES = [
    sim.sea_noise,
    sim.wind,
    sim.rain,
    sim.shrimp,
    sim.fish,
    sim.bubbles,
    sim.ship,
    sim.whine,
    sim.hum,
    sim.knocks,
    sim.self_noise,
    sim.calibration_tones,
    sim.pinger,
    sim.echosounder,
    sim.sonar,
    sim.modem,
]
seeds = st.integers(0, 2**32)
seeded = np.random.default_rng


def is_unit_or_silent(samples):
    return samples.dtype == np.float32 and (
        abs(samples.std(dtype=float) - 1) < 1e-3 or not samples.any()
    )


def power_share(samples, rate, low_hz, high_hz):
    hz, power = signal.periodogram(samples.astype(float), rate, window=("tukey", 0.05))
    return power[(hz >= low_hz) & (hz <= high_hz)].sum() / power.sum()


@pytest.mark.parametrize("noise", NOISES)
@given(seeds, st.sampled_from([100, 600, 8_000, 44_100]), st.sampled_from([0.05, 0.37, 1.0]))
def test_noise_has_the_length_asked_for_and_unit_level(noise, seed, rate, duration_s):
    samples = noise(seeded(seed), duration_s, rate)
    assert len(samples) == round(duration_s * rate)
    assert is_unit_or_silent(samples)


@pytest.mark.parametrize("call", CALLS)
@given(seeds, st.sampled_from([100, 600, 8_000, 44_100]))
def test_calls_have_unit_level_or_are_silent(call, seed, rate):
    assert is_unit_or_silent(call(seeded(seed), rate))


def test_every_sound_is_made_at_a_megahertz_and_repeats_with_its_seed():
    for call in CALLS:
        first, again = (call(seeded(1), 1_000_000, duration_s=(0.2, 0.2)) for _ in range(2))
        assert first.any() and np.array_equal(first, again)
    for noise in NOISES:
        first, again = (noise(seeded(1), 0.1, 1_000_000) for _ in range(2))
        assert first.any() and np.array_equal(first, again)


@pytest.mark.parametrize("call", DOLPHIN_CALLS)
@pytest.mark.parametrize("seed", range(4))
def test_a_call_at_a_low_rate_is_the_resampled_call_with_nothing_folded_back(call, seed):
    direct = call(seeded(seed), 32_000)
    resampled = soxr.resample(call(seeded(seed), 256_000), 256_000, 32_000, "VHQ")
    below_the_edge = signal.butter(12, 12_500, fs=32_000, output="sos")
    length = min(len(direct), len(resampled))
    powers = [
        signal.spectrogram(signal.sosfilt(below_the_edge, x[:length]), nperseg=256)[2].ravel()
        for x in (direct, resampled)
    ]
    assert np.corrcoef(powers)[0, 1] > 0.98


def test_a_whistle_above_the_nyquist_frequency_is_silent():
    assert not sim.whistle(seeded(0), 4_000, centre_hz=(15e3, 16e3)).any()


@given(seeds)
def test_a_whistle_keeps_to_its_ranges(seed):
    call = sim.whistle(
        seeded(seed),
        48_000,
        duration_s=(0.8, 1.0),
        centre_hz=(9e3, 10e3),
        span_octaves=(0.2, 0.3),
        harmonic_fall_db=(30, 30),
        step_chance=0,
    )
    assert 0.8 <= len(call) / 48_000 <= 1.0
    assert power_share(call, 48_000, 6_000, 13_000) > 0.8


def test_clicks_come_at_the_interval_asked_for():
    medians = []
    for seed in range(9):
        train = sim.click_train(seeded(seed), 96_000, duration_s=(3, 3), interval_s=(0.1, 0.1))
        clicks, _ = signal.find_peaks(np.abs(train), height=1, distance=2_000)
        medians.append(np.median(np.diff(clicks)) / 96_000)
    assert np.median(medians) == pytest.approx(0.1, rel=0.2)


def test_hum_lies_on_the_harmonics_of_the_mains():
    hz, power = signal.periodogram(sim.hum(seeded(0), 1.0, 8_000), 8_000)
    assert max(power[np.rint(hz) % mains == 0].sum() for mains in (50, 60)) > 0.99 * power.sum()


@given(seeds, st.floats(-20, 40))
def test_mix_sets_the_ratio_whatever_the_offsets(seed, snr_db):
    sound = np.sin(np.arange(4_000) * np.pi / 20)
    added = sim.mix(sound + 5, 7 * seeded(seed).standard_normal(4_000) - 30, snr_db) - sound
    assert 10 * np.log10(0.5 / np.mean(added**2)) == pytest.approx(snr_db, abs=0.01)


def test_mixing_with_silence_leaves_the_other_sound():
    sound, silence = np.array([1.0, -1.0]), np.zeros(2)
    assert sim.mix(silence, sound, 10).tolist() == [1, -1]
    assert sim.mix(sound, silence, 10).tolist() == [1, -1]


def test_an_echo_arrives_after_its_delay_and_weaker():
    click = np.zeros(100, np.float32)
    click[50] = 1
    received = sim.propagate(
        seeded(0),
        click,
        10_000,
        echoes=(1, 1),
        delay_s=(0.05, 0.05),
        reverberation_db=(-90, -90),
        tilt_db=(0, 0),
    )
    assert np.argsort(-np.abs(received))[:2].tolist() == [50, 550]


def test_band_limit_has_the_gain_of_a_butterworth_filter():
    click = np.zeros(8_000, np.float32)
    click[4_000] = 1
    gain = np.abs(np.fft.rfft(sim.band_limit(click, 8_000, high_hz=1_000, order=4)))
    _, expected = signal.freqs(*signal.butter(4, 1_000, analog=True), np.arange(4_001))
    np.testing.assert_allclose(gain, np.abs(expected), atol=0.005)


@pytest.mark.parametrize(
    ("start", "expected"),
    [(-1, [2, 0, 0]), (1, [0, 1, 2]), (2, [0, 0, 1]), (5, [0, 0, 0]), (-4, [0, 0, 0])],
)
def test_a_sound_is_cut_at_the_ends_of_its_track(start, expected):
    track = np.zeros(3)
    sim.add_at(track, np.array([1.0, 2.0]), start)
    assert track.tolist() == expected
