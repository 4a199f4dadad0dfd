"""Each kind of features against librosa, Matplotlib, Pillow or a closed form."""

import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from scipy import signal

from stenella.audio import Sound
from stenella.features import BandPass, FrontEnd, Picture, Windows
from stenella.features.stft import centred_stft, phase_derivative
from stenella.recipe import changed, load_recipe

librosa = pytest.importorskip("librosa")


def whistles(rate, seconds, level=0.1):
    rng = np.random.default_rng(0)
    times = np.arange(round(rate * seconds)) / rate
    sweep = signal.chirp(times, rate / 20, seconds, rate / 4) * (np.sin(9 * times) > 0)
    return (level * (sweep + 0.03 * rng.standard_normal(len(times)))).astype(np.float32)


def features(recipe, samples):
    return recipe.first_features(Sound(samples, recipe.windows.sample_rate))


def resized(colours, height, width):
    """(bins, frames, channels), low bins first, as Pillow would resize it."""
    planes = [
        Image.fromarray(plane.astype(np.float32)) for plane in colours[::-1].transpose(2, 0, 1)
    ]
    return np.stack([plane.resize((width, height), Image.Resampling.BILINEAR) for plane in planes])


def paper_spectra(samples):
    spectra = librosa.stft(samples, n_fft=1024, hop_length=512, window="hamming")
    return spectra, librosa.amplitude_to_db(np.abs(spectra), ref=np.max) / 80 + 1


def test_the_magnitude_picture_is_librosas_in_viridis():
    samples = whistles(44_100, 5)
    expected = resized(colormaps["viridis"](paper_spectra(samples)[1])[..., :3], 224, 224)
    np.testing.assert_allclose(features(load_recipe("mobilenet"), samples), expected, atol=1 / 255)


def test_the_phase_picture_colours_the_step_in_unwrapped_phase():
    samples = whistles(44_100, 5)
    spectra, brightness = paper_spectra(samples)
    unwrapped = np.unwrap(np.angle(spectra).astype(float), axis=1)
    steps = np.diff(unwrapped, axis=1, prepend=unwrapped[:, :1])
    colours = colormaps["twilight"](steps / (2 * np.pi) + 0.5)[..., :3] * brightness[..., None]
    picture = features(load_recipe("mobilenet-phase"), samples)
    np.testing.assert_allclose(picture, resized(colours, 224, 224), atol=1 / 255)


@pytest.mark.parametrize(("start_hz", "hz_per_s"), [(5_000, 0), (3_030, 0), (4_000, 900)])
def test_the_phase_step_of_a_tone_or_chirp_has_its_closed_form(start_hz, hz_per_s):
    rate, picture = 44_100, Picture(n_fft=1024, frame_hop=512, taper="hamming")
    times = np.arange(rate) / rate
    samples = np.cos(2 * np.pi * (start_hz * times + hz_per_s * times**2 / 2)).astype(np.float32)
    steps = phase_derivative(centred_stft(samples, picture))
    frames = np.arange(3, len(steps) - 3)
    between_hz = start_hz + hz_per_s * (frames - 0.5) * 512 / rate
    found = steps[frames, np.rint(between_hz * 1024 / rate).astype(int)]
    error = np.angle(np.exp(1j * (found - 2 * np.pi * between_hz * 512 / rate)))
    assert np.abs(error).max() < (0.06 if hz_per_s else 1e-3)


@pytest.mark.parametrize(("level", "colour_map"), [(0.01, "magma"), (1.0, "coolwarm")])
def test_the_cetusid_picture_is_the_red_of_what_specshow_draws(level, colour_map):
    samples = whistles(96_000, 0.5, level)
    levels_db = librosa.amplitude_to_db(np.abs(librosa.stft(samples, n_fft=1024)))
    bins, frames = levels_db.shape
    figure = Figure((frames, bins), dpi=1)
    axes = figure.add_axes((0, 0, 1, 1))
    assert librosa.display.specshow(levels_db, ax=axes).cmap.name == colour_map
    axes.set_axis_off()
    red, _ = FigureCanvasAgg(figure).print_to_buffer()
    red = np.frombuffer(red, np.uint8).reshape(bins, frames, 4)[::-1, :, :1] / 255
    recipe = changed(load_recipe("cnn2"), {"windows": {"length_s": 0.5, "hop_s": 0.5}})
    np.testing.assert_allclose(features(recipe, samples), resized(red, 450, 450), atol=3 / 255)


def test_the_85_features_are_librosas():
    samples, rate = whistles(44_100, 5), 44_100
    cepstra = librosa.feature.mfcc(y=samples, sr=rate)
    by_frame = [
        librosa.feature.rms(y=samples),
        librosa.feature.spectral_bandwidth(y=samples, sr=rate),
        librosa.feature.spectral_centroid(y=samples, sr=rate),
        librosa.feature.spectral_rolloff(y=samples, sr=rate),
        librosa.feature.zero_crossing_rate(samples),
    ]
    found = features(load_recipe("mfcc-svm"), samples)
    summaries = [summary(cepstra, axis=1) for summary in (np.mean, np.std, np.min, np.max)]
    np.testing.assert_allclose(found[:80], np.concatenate(summaries), atol=2e-3)
    np.testing.assert_allclose(found[80:], [part.mean() for part in by_frame], rtol=1e-4)


def test_the_whitened_picture_is_librosas_mel_spectrogram_above_its_floor():
    front_end = FrontEnd(
        windows=Windows(length_s=1), picture=Picture(height=40, frame_hop=512, low_hz=1_000)
    )
    samples = whistles(48_000, 1)
    frames = {"n_fft": 1024, "hop_length": 512, "center": False}
    bands = {"n_mels": 40, "fmin": 1_000, "htk": True}
    power = librosa.feature.melspectrogram(y=samples, sr=48_000, **frames, **bands)
    levels_db = librosa.power_to_db(power, amin=1e-20, top_db=None)
    floor_db = np.quantile(levels_db, 0.3, axis=1, keepdims=True, method="inverted_cdf")
    expected = np.clip((levels_db - floor_db) / 30, 0, 1)[None, ::-1]
    np.testing.assert_allclose(features(front_end, samples), expected, atol=1e-3)


def test_the_mel_picture_is_librosas_below_its_loudest_point():
    recipe = changed(load_recipe("mel-svm"), {"picture": {"height": 64, "low_hz": 500}})
    samples = whistles(96_000, 5)
    frames = {"n_fft": 4096, "hop_length": 2048, "center": False}
    bands = {"n_mels": 64, "fmin": 500, "htk": True}
    power = librosa.feature.melspectrogram(y=samples, sr=96_000, **frames, **bands)
    expected = librosa.power_to_db(power, ref=np.max)[None, ::-1] / 80 + 1
    np.testing.assert_allclose(features(recipe, samples), expected, atol=1e-3)


def test_the_whitened_picture_ignores_gain_and_offset():
    samples, recipe = whistles(48_000, 2), load_recipe()
    louder = features(recipe, 7 * samples + 0.1)
    np.testing.assert_allclose(louder, features(recipe, samples), atol=2e-3)


@pytest.mark.parametrize("preset", ["default", "mfcc-svm", "mobilenet-phase", "cnn2"])
def test_a_window_of_a_long_sound_is_what_it_would_be_alone(preset):
    recipe = load_recipe(preset)
    rate, length = recipe.windows.sample_rate, recipe.window_samples
    samples = whistles(rate, 2.2 * recipe.windows.length_s)
    starts_s = recipe.starts_s(len(samples) / rate)[:2]
    together = recipe.features(Sound(samples, rate), starts_s)
    for start_s, found in zip(starts_s, together, strict=True):
        alone = features(recipe, samples[round(start_s * rate) :][:length])
        np.testing.assert_allclose(found, alone, atol=1e-4)


@pytest.mark.parametrize(
    "preset", ["default", "mfcc-svm", "mel-svm", "mobilenet", "swin-phase", "cnn2"]
)
def test_digital_silence_gives_numbers(preset):
    assert np.isfinite(features(load_recipe(preset), np.zeros(100, np.float32))).all()


def test_a_short_clip_is_looped():
    front_end = FrontEnd(windows=Windows(sample_rate=1_000), picture=Picture(kind="waveform"))
    clip = np.arange(300, dtype=np.float32)
    np.testing.assert_array_equal(features(front_end, clip), np.tile(clip, 7)[:2_000])


@pytest.mark.parametrize(("rate", "kept"), [(96_000, [8_000]), (24_000, [8_000, 11_000])])
def test_the_band_pass_keeps_its_band_and_past_nyquist_is_a_high_pass(rate, kept):
    times = np.arange(2 * rate) / rate
    tones = {hz: np.sin(2 * np.pi * hz * times) for hz in (300, *kept, 45_000) if hz < rate / 2}
    front_end = FrontEnd(
        windows=Windows(sample_rate=rate),
        band_pass=BandPass(enabled=True),
        picture=Picture(kind="waveform"),
    )
    found = features(front_end, sum(tones.values()).astype(np.float32))
    expected = sum(tones[hz] for hz in kept)
    np.testing.assert_allclose(found[1_000:-1_000], expected[1_000:-1_000], atol=2e-3)
