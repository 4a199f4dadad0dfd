"""Whatever is done to a file, its parser gives a result or one clear error."""

from contextlib import suppress

import numpy as np
import pytest

from stenella import StenellaError, load_recipe
from stenella.audio import open_recording, read_sound
from stenella.labels import load_dataset
from stenella.survey.deployments import read_deployments

ROUNDS = 120
PIECES = [
    b"",
    b"\0",
    b"\xff" * 4,
    b"\n",
    b"\t",
    b",",
    b";",
    b'"',
    b"-",
    b"9" * 12,
    b"nan",
    b"1e999",
]
SOUND = "5678.210403140000.wav"
TEXTS = {
    "5678.210403140000.log.xml": (
        '<ST><CFG ID="4" FTYPE="wav"><SUFFIX>wav</SUFFIX></CFG><PROC_EVENT ID="4">'
        '<WavFileHandler SamplingStartTimeUTC="4/3/2021 12:00:00 PM"/></PROC_EVENT></ST>'
    ),
    "labels.csv": f"file,label,start_s,end_s,channel,group\n{SOUND},orca,0.1,0.5,1,a\n",
    "5678.210403140000.selections.txt": (
        "Selection\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tHigh Freq (Hz)\t"
        f"Begin File\tFile Offset (s)\tSpecies\n1\t1\t0.1\t0.5\t10\t900\t{SOUND}\t0.1\torca\n"
    ),
    "5678.210403140000.txt": "0.1\t0.5\torca\n\\\t10\t900\n0.6\t0.6\tseal\n",
    "deployments.csv": (
        "path,site,start,end,latitude,longitude,timezone\n"
        ".,Reef,2021-04-03 09:30,2021-07-15,-34.05,23.38,UTC+2\n"
    ),
    "recipe.toml": 'base = "default"\n[windows]\nlength_s = 3.0\n[picture]\nn_fft = 512\n',
}


def mutations(content, *, within=None):
    rng = np.random.default_rng(len(content))
    for _ in range(ROUNDS):
        changed = content
        for at in rng.integers(within or len(content), size=rng.integers(1, 4)):
            piece = PIECES[rng.integers(len(PIECES))] if rng.random() < 0.7 else rng.bytes(1)
            changed = changed[:at] + piece + changed[at + rng.choice([0, len(piece), 3]) :]
        yield changed


def read(path):
    if path.name == "deployments.csv":
        return read_deployments(path)
    if path.suffix == ".toml":
        return load_recipe(path)
    if path.suffix in (".wav", ".xml"):
        return read_sound(open_recording(path.with_name(SOUND)))
    return load_dataset(path)


@pytest.mark.parametrize("name", [SOUND, *TEXTS])
def test_a_mangled_file_is_read_or_refused(name, save, wav_bytes):
    sound = wav_bytes(
        range(2_000),
        rate=2_000,
        comment="Recorded at 14:00:00 03/04/2021 (UTC-5) by AudioMoth 0123456789ABCDEF at gain 2",
        guano="GUANO|Version: 1.0\nTimestamp: 2021-04-03T14:00:00+02:00\nSerial: 17",
    )
    save(SOUND, sound)
    content = TEXTS[name].encode() if name in TEXTS else sound
    assert read(save(name, content)) is not None
    accepted = 0
    for changed in mutations(content, within=200 if name == SOUND else None):
        with suppress(StenellaError):
            read(save(name, changed))
            accepted += 1
    assert accepted  # or no mutation got far enough in to try the parser
