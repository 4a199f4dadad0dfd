"""From a path to a Recording, by its headers alone."""

import os
import re
import stat
from datetime import tzinfo
from pathlib import Path

import soundfile

from stenella._typing import PathLike
from stenella.audio.decoders import Decoder
from stenella.audio.lengths import with_true_length
from stenella.audio.recording import MAX_RATE_HZ, MIN_RATE_HZ, AudioError, Recording
from stenella.audio.riff import read_riff
from stenella.audio.start_times.harp import read_harp
from stenella.audio.start_times.origin import find_origin

_TRIGGERED_NAME = re.compile(r"\d{8}_\d{6}T$")
_REFUSED_SUFFIXES = {
    ".sud": "a compressed SoundTrap file; convert it to WAV with SoundTrap Host "
    "and keep the .log.xml beside it",
    ".raw": "headerless audio has no sample rate; convert it to WAV",
}


def open_recording(
    path: PathLike, *, timezone: str | tzinfo | None = None, time_format: str | None = None
) -> Recording:
    """Read a recording's headers and find its start time.

    Parameters
    ----------
    path : path
        An audio file.
    timezone : str or datetime.tzinfo, optional
        The zone of the recorder's clock, such as `UTC+2`. Used only if the file states none.
    time_format : str, optional
        A strptime pattern for a time anywhere in the file's name.

    Returns
    -------
    Recording

    Raises
    ------
    AudioError
        If the file cannot be used. Where the system is at fault, as with an unplugged disk, the
        error's `__cause__` is an OSError.
    """
    path = Path(path)
    try:
        return _open(path, time_format).in_zone(timezone)
    except (OSError, soundfile.LibsndfileError) as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: OSError | soundfile.LibsndfileError) -> AudioError:
    if isinstance(error, OSError):
        return AudioError(path, f"cannot be read ({error.strerror})")
    return AudioError(path, "not audio in a format that can be read, or its header is damaged")


def _open(path: Path, time_format: str | None) -> Recording:
    _check_file(path)
    with path.open("rb") as file:
        riff = read_riff(file)
    harp = read_harp(riff.chunks.get(b"harp", b""), riff.chunks.get(b"fmt ", b""))
    with Decoder(path) as sound:
        tags = f"{sound.comment}\n{sound.artist}"
        log = sound.extra_info
        origin = find_origin(path, riff.chunks, tags, harp.time, time_format=time_format)
        recording = Recording(
            path,
            harp.sample_rate or sound.samplerate,
            sound.channels,
            sound.frames,
            format=sound.format,
            encoding=sound.subtype,
            restarts=harp.restarts,
            **origin._asdict(),
        )
    if not MIN_RATE_HZ <= recording.sample_rate <= MAX_RATE_HZ:
        rate = recording.sample_rate
        raise AudioError(path, f"its sample rate, {rate} Hz, is outside 100 Hz to 1 MHz")
    if "AudioMoth" in tags and _TRIGGERED_NAME.search(path.stem):
        raise AudioError(
            path,
            "a triggered AudioMoth file, whose pauses are cut out; "
            "expand it with the AudioMoth Configuration App",
        )
    recording = with_true_length(recording, riff, log)
    if recording.frames <= 0:
        raise AudioError(path, "empty: it has a header but no samples")
    return recording


def _check_file(path: Path) -> None:
    if "\0" in str(path):  # from a damaged table
        raise AudioError(path, "not a possible file name")
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        _check_folder(path)
    if not stat.S_ISREG(status.st_mode):
        raise AudioError(path, "not a file")
    if status.st_size == 0:
        raise AudioError(path, "empty: it has no bytes")
    if cause := _REFUSED_SUFFIXES.get(path.suffix.lower()):
        raise AudioError(path, cause)


def _check_folder(path: Path) -> None:
    """`find_recordings` lists the folders that it could not search, so that they fail here."""
    try:
        os.scandir(path).close()
    except OSError as error:
        raise AudioError(path, f"a folder that cannot be read ({error.strerror})") from None
