"""Recordings, their start times, streamed reading and resampling."""

from stenella.audio.finding import SUFFIXES, find_recordings
from stenella.audio.opening import open_recording
from stenella.audio.quality import Quality, check_quality, zero_invalid
from stenella.audio.reader import Reader, read_sound
from stenella.audio.recording import AudioError, Recording
from stenella.audio.sound import Sound, margin_s, resample, with_margins
from stenella.audio.start_times.names import check_time_format
from stenella.audio.start_times.zones import parse_zone, to_utc

__all__ = [
    "SUFFIXES",
    "AudioError",
    "Quality",
    "Reader",
    "Recording",
    "Sound",
    "check_quality",
    "check_time_format",
    "find_recordings",
    "margin_s",
    "open_recording",
    "parse_zone",
    "read_sound",
    "resample",
    "to_utc",
    "with_margins",
    "zero_invalid",
]
