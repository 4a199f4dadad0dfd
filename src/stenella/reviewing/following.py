"""Following reviewed recordings that have been renamed, converted or moved since the last scan.

A file's fingerprint holds its name and bytes. When one that the verdicts know is gone, a new file
with the same sound takes its place.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath

import pandas as pd

from stenella.audio import AudioError
from stenella.audio.audio_hash import audio_hash
from stenella.formats.verdicts import ENCOUNTER, SAMPLE, VerdictStore
from stenella.progress import track
from stenella.scanning.result import last_scans_files
from stenella.survey.survey import Survey

_HEADER = ["start_time", "duration_s", "sample_rate", "channels"]


def follow_recordings(folder: Path, survey: Survey) -> None:
    """Tell a folder's verdicts which of the survey's files their recordings are now, and where."""
    store = VerdictStore(folder)
    if not store.path.exists():
        return
    files, before = survey.files.loc[list(survey.recordings)], last_scans_files(folder)
    present = set(files["fingerprint"])
    new = files[~files["fingerprint"].isin(before["fingerprint"])]
    gone = before[~before["fingerprint"].isin(present) & (before["fingerprint"] != "")]
    hashes, earlier = store.audio_hashes(), store.successors()
    judged = set(pd.concat(map(store.stretches, (ENCOUNTER, SAMPLE)))["fingerprint"])
    # What followed a recording before goes on doing so, and is followed in its turn.
    missing = {earlier.get(key, key): sound for key, sound in hashes.items() if key not in present}
    missing = {key: sound for key, sound in missing.items() if key not in present}
    found = dict(_by_sound(missing, gone, new, survey))
    rest = new[~new["fingerprint"].isin(found.values())]
    found |= _by_header(gone[~gone["fingerprint"].isin(missing)], rest, judged)
    successors = {key: found.get(now, now) for key, now in earlier.items()} | found
    successors = {key: now for key, now in successors.items() if key not in present}
    if successors != earlier:
        store.replace_successors(successors)

    reviewed = files[files["fingerprint"].isin({*store.recording_paths(), *found.values()})]
    store.save_recording_paths(dict(zip(reviewed["fingerprint"], reviewed["path"], strict=True)))


def _by_sound(
    missing: dict[str, str], gone: pd.DataFrame, new: pd.DataFrame, survey: Survey
) -> Iterator[tuple[str, str]]:
    """Each `missing` fingerprint, which is given with its audio hash, and that of its new file."""

    @cache
    def sound_of(file_id: int) -> str | None:
        with suppress(AudioError):
            return audio_hash(survey.recordings[file_id])
        return None

    at_time = new.groupby("start_time").groups
    times = dict(zip(gone["fingerprint"], gone["start_time"], strict=True))
    left, taken = {}, set()
    # Most keep their start time, and are found without reading any other file.
    for key, sound in missing.items():
        same = [
            file_id for file_id in at_time.get(times.get(key), []) if sound_of(file_id) == sound
        ]
        if same:
            taken.add(same[0])
            yield key, survey.files.at[same[0], "fingerprint"]
        else:
            left[key] = sound
    if left:
        rest = new.index.drop(list(taken))[::-1]
        sounds = {sound_of(i): new.at[i, "fingerprint"] for i in track(rest, "Matching")}
        yield from ((key, sounds[sound]) for key, sound in left.items() if sound in sounds)


def _by_header(gone: pd.DataFrame, new: pd.DataFrame, judged: set[str]) -> dict[str, str]:
    """Pair the files whose sound was never saved by their time, length and format.

    That is enough for a file that was only sampled from: a wrong pair would still be random time.
    One with a verdict of format 1 also needs a clock time, its recorder, and a changed name.
    """
    gone, new = (
        rows.astype({"start_time": object}).assign(
            turn=rows.groupby(_HEADER, dropna=False).cumcount()
        )
        for rows in (gone, new)
    )
    pairs = gone.merge(new, on=[*_HEADER, "turn"], suffixes=("", "_new"))
    return {
        pair.fingerprint: pair.fingerprint_new
        for pair in pairs.itertuples()
        if pair.fingerprint not in judged
        or (
            pd.notna(pair.start_time)
            and pair.recorder == pair.recorder_new
            and PurePath(pair.file).name != PurePath(pair.file_new).name
        )
    }
