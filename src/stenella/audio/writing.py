"""Writing a clip that says when it began, and by which recorder."""

import io
import struct
from datetime import datetime

import soundfile

from stenella.audio.sound import Sound

_WAV_ENCODINGS = ("PCM_16", "PCM_24")  # others become floats, which lose nothing audible


def wav_bytes(sound: Sound, encoding: str, *, start_time: datetime | None, serial: str) -> bytes:
    """A WAV file. With a `start_time`, it has a GUANO chunk that gives that and the `serial`."""
    file = io.BytesIO()
    encoding = encoding if encoding in _WAV_ENCODINGS else "FLOAT"
    soundfile.write(file, sound.samples, sound.sample_rate, encoding, format="WAV")
    body = file.getvalue()[8:]
    if start_time:
        stamp = start_time.isoformat(timespec="microseconds").replace("+00:00", "Z")
        text = f"GUANO|Version: 1.0\nTimestamp: {stamp}\nSerial: {serial}\n".encode()
        text += b" " * (len(text) % 2)
        body += b"\0" * (len(body) % 2) + b"guan" + struct.pack("<I", len(text)) + text
    return b"RIFF" + struct.pack("<I", len(body)) + body
