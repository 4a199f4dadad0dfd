import numpy as np
import soundfile

from stenella.audio import open_recording
from stenella.audio.audio_hash import audio_hash


def hash_of(path, samples):
    soundfile.write(path, samples.astype(np.int16), 48_000)
    return audio_hash(open_recording(path))


def test_clips_padded_with_zeros_are_told_apart_and_copies_are_not(tmp_path):
    rng = np.random.default_rng(0)
    one, other = (np.pad(rng.integers(-999, 999, 48_000), (0, 192_000)) for _ in range(2))
    assert hash_of(tmp_path / "a.wav", one) != hash_of(tmp_path / "b.wav", other)
    assert hash_of(tmp_path / "a.wav", one) == hash_of(tmp_path / "c.flac", 3 * one)
