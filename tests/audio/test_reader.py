import io
import pickle
import struct
import sys

import numpy as np
import pytest
import soundfile

from stenella.audio import AudioError, Reader, find_recordings, open_recording, read_sound
from stenella.audio.decoders import Decoder

FORMATS = [
    *(("WAV", s) for s in ("PCM_16", "PCM_24", "PCM_32", "PCM_U8", "FLOAT", "DOUBLE", "ULAW")),
    *(("WAV", s) for s in ("IMA_ADPCM", "MS_ADPCM")),
    *((f, "PCM_16") for f in ("FLAC", "AIFF", "RF64", "W64", "CAF", "AU", "WAVEX", "NIST")),
    ("FLAC", "PCM_24"),
    ("CAF", "ALAC_16"),
    ("OGG", "VORBIS"),
    ("OGG", "OPUS"),
    ("MP3", "MPEG_LAYER_III"),
]
NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, (100_000, 2)).astype(np.float32)


def encode(container, encoding="PCM_16", samples=NOISE):
    file = io.BytesIO()
    soundfile.write(file, samples, 16000, encoding, format=container)
    return file.getvalue()


def decode(data):
    with soundfile.SoundFile(io.BytesIO(data)) as file:
        return file.read(file.frames, "float32", always_2d=True).T


def stream(path, size=30_000):
    recording = open_recording(path)
    with Reader(recording) as reader:
        blocks = [reader.read(start, size) for start in range(0, recording.frames, size)]
    return np.concatenate(blocks, axis=1), reader


@pytest.mark.parametrize(("container", "encoding"), FORMATS)
def test_reads_in_any_order_equal_one_whole_read(save, container, encoding):
    data = encode(container, encoding)
    whole = decode(data)
    forward = [(start, 20_001) for start in range(0, 110_000, 17_000)]
    anywhere = np.random.default_rng(1).integers(0, [100_000, 30_000], (8, 2)).tolist()
    with Reader(open_recording(save("Ægir 海豚.snd", data))) as reader:
        for start, count in [*forward, *anywhere, (5, 10), (6, 2), (7, 0), (8, 50)]:
            block = reader.read(start, count)
            assert block.dtype == np.float32 and block.flags.c_contiguous
            np.testing.assert_array_equal(block, whole[:, start : start + count])
            block[:] = 9  # What a caller does to one block must not reach the next.
    assert reader.damage == ""


@pytest.mark.parametrize("kind", [("FLAC", "PCM_16"), ("MP3", "MPEG_LAYER_III")])
def test_overlapping_reads_decode_each_frame_once(save, monkeypatch, kind):
    recording = open_recording(save("a.snd", encode(*kind)))
    asked, fill = [], Decoder.fill
    monkeypatch.setattr(
        Decoder, "fill", lambda self, out: asked.append(len(out)) or fill(self, out)
    )
    with Reader(recording) as reader:
        for start in range(0, 100_000, 10_000):
            reader.read(start, 15_000)
    assert sum(asked) == 100_000


@pytest.mark.parametrize("container", ["WAV", "RF64", "AIFF", "AU", "W64", "FLAC"])
@pytest.mark.parametrize("share", [0.2, 0.95])
def test_a_truncated_file_keeps_what_is_there_and_says_so(save, container, share):
    data = encode(container)
    samples, reader = stream(save("a.snd", data[: int(len(data) * share)]))
    assert "truncated" in reader.recording.damage
    assert share * 100_000 - 4200 < samples.shape[1] == reader.recording.frames
    np.testing.assert_array_equal(samples, decode(data)[:, : samples.shape[1]])


@pytest.mark.parametrize("kind", [("MP3", "MPEG_LAYER_III"), ("OGG", "VORBIS"), ("OGG", "OPUS")])
def test_a_truncated_lossy_file_keeps_its_start(save, kind):
    data = encode(*kind)
    samples, reader = stream(save("a.snd", data[: len(data) * 3 // 4]))
    assert reader.damage
    assert 50_000 < samples.shape[1] < 80_000
    np.testing.assert_array_equal(samples, decode(data)[:, : samples.shape[1]])


@pytest.mark.parametrize("size", [1000, 4096, 33_333, 200_000])
def test_a_flac_damaged_midway_ends_at_the_damage_whatever_the_block_size(save, size):
    data = encode("FLAC")
    middle = len(data) // 2
    samples, reader = stream(save("a.flac", data[:middle] + bytes(50) + data[middle + 50 :]), size)
    assert "damaged" in reader.damage
    assert reader.frames == 12 * 4096  # The FLAC frames that lie wholly before the middle.
    np.testing.assert_array_equal(samples, decode(data)[:, : reader.frames])


def test_an_mp3_that_states_no_length_is_measured_or_refused_but_never_cut_short(save):
    def without_length(samples):
        data = encode("MP3", None, samples)
        return save("a.mp3", data[data.index(data[:2], 60) :])

    samples, reader = stream(without_length(np.vstack([0 * NOISE, NOISE])))
    assert 200_000 <= reader.recording.frames == samples.shape[1] < 203_000
    assert reader.damage == ""
    with pytest.raises(AudioError, match="does not state its length"):
        open_recording(without_length(np.vstack([NOISE, 0 * NOISE])))


def test_a_flac_of_unknown_length_is_read_to_its_end(save):
    data = encode("FLAC")
    samples, _ = stream(save("a.flac", data[:22] + bytes(4) + data[26:]))
    np.testing.assert_array_equal(samples, decode(data))


@pytest.mark.parametrize("encoding", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
@pytest.mark.parametrize("stated", [0, 4800, 0xFFFFFFFF])
def test_a_never_finalised_wav_is_recovered_and_left_unchanged(save, encoding, stated):
    data = encode("WAV", encoding)
    at = data.index(b"data") + 4
    broken = b"RIFF" + bytes(4) + data[8:at] + struct.pack("<I", stated) + data[at + 4 :] + b"\1"
    path = save("a.wav", broken)
    samples, reader = stream(path)
    assert "never finalised" in reader.damage
    np.testing.assert_array_equal(samples, decode(data))
    np.testing.assert_array_equal(
        read_sound(reader.recording, start_s=1).samples, samples[0, 16000:]
    )
    assert path.read_bytes() == broken


@pytest.mark.parametrize("tail", [bytes(512), b"TAG" + bytes(125), b"ID3\3" + bytes(9000)])
def test_padding_and_tags_after_the_samples_are_not_audio(save, wav_bytes, tail):
    recording = open_recording(save("a.wav", wav_bytes() + tail))
    assert (recording.frames, recording.damage) == (100, "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files")
@pytest.mark.parametrize("container", ["RF64", "WAV"])
def test_a_file_over_4_gb_is_read_to_its_last_sample(save, container):
    frames = 2**31 + 1000
    head = bytearray(encode(container, samples=np.zeros(0)))
    if container == "RF64":
        head[20:44] = struct.pack("<3Q", len(head) - 8 + 2 * frames, 2 * frames, frames)
    else:
        head[-4:] = struct.pack("<I", 2 * frames % 2**32)
    path = save("a.wav", head)
    with path.open("r+b") as file:
        file.seek(len(head) + 2 * frames - 4)
        file.write(struct.pack("<2h", 16384, -8192))
    recording = open_recording(path)
    assert (recording.frames, recording.damage) == (frames, "")
    with Reader(recording) as reader:
        assert reader.read(frames - 3, 10).tolist() == [[0, 0.5, -0.25]]
    path.unlink()


def test_unusable_files_get_one_line_with_the_cause(save, wav_bytes, tmp_path):
    for path, cause in [
        (save("text.wav", b"not audio at all\n" * 9), "not audio"),
        (save("text.mp3", b"not audio at all\n" * 9), "not audio"),
        (save("nothing.wav", b""), "empty"),
        (save("header.wav", wav_bytes([], guano="Serial: 1")), "empty"),
        (save("slow.wav", wav_bytes(rate=99)), "99 Hz"),
        (save("fast.wav", wav_bytes(rate=1_000_001)), "1000001 Hz"),
        (save("a.SUD", b"x"), "SoundTrap Host"),
        (save("a.raw", b"x"), "headerless"),
        (save("20200101_000000T.WAV", wav_bytes(artist="AudioMoth 0")), "expand"),
        (tmp_path / "missing.wav", "cannot be read"),
        (tmp_path, "not a file"),
    ]:
        with pytest.raises(AudioError, match=cause) as caught:
            open_recording(path)
        message = str(pickle.loads(pickle.dumps(caught.value)))
        assert path.name in message and "\n" not in message


def test_a_file_that_vanishes_is_the_systems_fault_and_not_damage(save, wav_bytes):
    recording = open_recording(save("a.wav", wav_bytes()))
    recording.path.unlink()
    with pytest.raises(AudioError) as caught:
        read_sound(recording)
    assert isinstance(caught.value.__cause__, OSError)


def test_read_sound_gives_one_channel_of_a_stretch_with_nan_as_zero(save):
    samples = NOISE.copy()
    samples[16000:16002, 1] = np.nan, np.inf
    recording = open_recording(save("a.wav", encode("WAV", "FLOAT", samples)))
    sound = read_sound(recording, channel=2, start_s=1, end_s=3)
    assert (sound.first, sound.duration_s) == (16000, 2)
    assert sound.samples.tolist() == [0, 0, *NOISE[16002:48000, 1]]
    assert read_sound(recording, start_s=99).duration_s == 0
    with pytest.raises(AudioError, match="no channel 3"):
        read_sound(recording, channel=3)


@pytest.mark.parametrize("container", ["WAV", "RF64", "FLAC", "AIFF"])
def test_mangled_files_are_read_or_refused_but_never_crash(save, container):
    rng = np.random.default_rng(2)
    data = np.frombuffer(encode(container, samples=NOISE[:5000]), np.uint8)
    read = 0
    for _ in range(150):
        mangled = data.copy()
        mangled[rng.integers(0, 110, 2)] = rng.choice([0, 255, rng.integers(256)], 2)
        path = save("a.wav", mangled[: rng.choice([len(data), rng.integers(200), 9000])].tobytes())
        try:
            sound = read_sound(open_recording(path))
        except AudioError:
            continue
        read += 1
        assert np.isfinite(sound.samples).all()
    assert 0 < read < 150


def test_real_files_of_every_encoding_match_libsndfile(real_data):
    paths = find_recordings(real_data / "formats" / "encodings")
    assert len(paths) == len(list((real_data / "formats" / "encodings").iterdir()))
    for path in paths:
        samples, reader = stream(path, 3001)
        np.testing.assert_array_equal(samples, decode(path.read_bytes()))
        assert reader.damage == ""


@pytest.mark.parametrize("stated", [0, 500])
@pytest.mark.parametrize(
    ("encoding", "endian"),
    [
        ("PCM_S8", "FILE"),
        ("PCM_16", "FILE"),
        ("PCM_16", "LITTLE"),
        ("PCM_24", "FILE"),
        ("FLOAT", "FILE"),
    ],
)
def test_an_aiff_that_understates_its_length_is_read_whole(tmp_path, encoding, endian, stated):
    path = tmp_path / "a.aiff"
    soundfile.write(
        path, np.random.default_rng(0).normal(0, 0.1, (9000, 2)), 8000, encoding, endian
    )
    expected, data = soundfile.read(path, dtype="float32")[0].T, bytearray(path.read_bytes())
    assert open_recording(path).damage == ""
    size_at = data.index(b"SSND") + 4
    data[size_at : size_at + 4] = (8 + 24 * stated).to_bytes(4, "big")
    path.write_bytes(data)
    with Reader(open_recording(path)) as reader:
        np.testing.assert_array_equal(reader.read(0, 10_000), expected)
        assert "never finalised" in reader.damage
