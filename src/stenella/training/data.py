"""The labelled data of one run."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from stenella._typing import PathLike
from stenella.audio import Reader, Recording, find_recordings, open_recording
from stenella.audio.audio_hash import audio_hash
from stenella.audio.series.together import read_together
from stenella.errors import StenellaError
from stenella.escaping import escape, escaped_table
from stenella.labels import Dataset
from stenella.labels.groups import default_groups
from stenella.schema import ANNOTATIONS
from stenella.vocabulary import BACKGROUND

_PROBE_FRAMES = 1 << 13


def annotations_of(dataset: Dataset, failures: list[tuple[str, str]]) -> pd.DataFrame:
    """The dataset's annotations, each with its `recording` and that recording's `audio_hash`.

    Calls on a channel of digital silence are left out, and added to `failures`.
    """
    table = dataset.annotations
    calls = table[table["label"] != BACKGROUND]
    place = ["path", "channel"]
    firsts = calls.drop_duplicates(place).sort_values(place)[[*place, "file"]]
    silent = []
    for path, channel, file in firsts.itertuples(index=False):
        if _is_silent(dataset.recordings[path], channel):
            failures.append((file, f"channel {channel} is digital silence"))
            silent.append((path, channel))
    table = table.drop(calls.index[pd.MultiIndex.from_frame(calls[place]).isin(silent)])
    if table.empty:
        raise StenellaError(": ".join(failures[-1]))
    return _with_recordings(table, dataset.recordings)


def _is_silent(recording: Recording, channel: int) -> bool:
    with Reader(recording) as reader:
        starts = range(0, recording.frames, _PROBE_FRAMES)
        blocks = (reader.read(start, _PROBE_FRAMES)[channel - 1] for start in starts)
        return not any(np.diff(block).any() for block in blocks)


def covered(table: pd.DataFrame, cover: str) -> pd.DataFrame:
    """With `cover="recordings"`, a recording with one species becomes one annotation of it."""
    if cover == "annotations":
        return table
    animal = table["label"].where(table["label"] != BACKGROUND)
    single = animal.groupby([table["path"], table["channel"]]).transform("nunique") == 1
    whole = table[single & animal.notna()].drop_duplicates(["path", "channel"])
    whole = whole.assign(start_s=0.0, end_s=whole["duration_s"], whole_file=True, call_type="")
    return pd.concat([table[~single], whole]).sort_index()


def background_in(folder: PathLike, failures: list[tuple[str, str]]) -> pd.DataFrame:
    """Every channel of every recording in `folder` as an annotation of background.

    Files that cannot be read are added to `failures`.
    """
    recordings = {}
    for path in find_recordings([folder]):
        try:
            recordings[escape(path.resolve())] = open_recording(path.resolve())
        except StenellaError as error:
            failures.append((str(path), str(error)))
    if not recordings:
        raise StenellaError(failures[-1][1])
    together = read_together(recordings.values(), clips=True).recordings
    recordings = {path: together[recording.path] for path, recording in recordings.items()}
    groups, _ = default_groups(dict.fromkeys(recordings, BACKGROUND), recordings, by_file=False)
    rows = [
        {
            "path": path,
            "file": recording.path.name,
            "channel": channel + 1,
            "end_s": recording.duration_s,
            "group": groups[path],
            "sample_rate": recording.sample_rate,
            "duration_s": recording.duration_s,
        }
        for path, recording in recordings.items()
        for channel in range(recording.channels)
    ]
    table = escaped_table(rows).assign(
        start_s=0.0, whole_file=True, label=BACKGROUND, call_type="", date="", implied=True
    )
    # Hours of background are sampled, as implied background is, but a short clip counts as well.
    table["implied"] = table["duration_s"] > 60
    table = table.assign(source="", source_row=pd.Series(dtype=ANNOTATIONS["source_row"]))
    return _with_recordings(table.reindex(columns=list(ANNOTATIONS)), recordings)


def with_background(annotations: pd.DataFrame, background: pd.DataFrame | None) -> pd.DataFrame:
    """`annotations` followed by the rows of `background` whose audio they do not hold already."""
    if background is None:
        return annotations
    new = background[~background["audio_hash"].isin(annotations["audio_hash"])]
    first = annotations.index.max() + 1
    return pd.concat([annotations, new.set_axis(range(first, first + len(new)))])


def join_duplicates(annotations: pd.DataFrame) -> tuple[pd.DataFrame, list[list[str]]]:
    """Merge groups that hold copies of one recording. Also returns each such set of files."""
    counts = annotations.groupby("audio_hash")[["path", "group"]].transform("nunique")
    copies = annotations[(counts > 1).all(axis=1)]
    numbers, names = pd.factorize(annotations["group"], sort=True)
    own = pd.Series(names.get_indexer(copies["group"]), copies.index)
    links = (np.ones(len(own)), (own, own.groupby(copies["audio_hash"]).transform("first")))
    _, joined = connected_components(coo_array(links, shape=(len(names),) * 2), directed=False)
    _, lowest = np.unique(joined, return_index=True)
    files = [sorted(set(ones)) for _, ones in copies.groupby("audio_hash")["file"]]
    return annotations.assign(group=names[lowest[joined[numbers]]]), files


def _with_recordings(table: pd.DataFrame, recordings: dict[str, Recording]) -> pd.DataFrame:
    hashes = {path: audio_hash(recordings[path]) for path in table["path"].unique()}
    return table.assign(
        recording=[recordings[path] for path in table["path"]],
        audio_hash=table["path"].map(hashes),
    )
