"""One answer for each short clip."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from stenella._typing import Floats, PathLike
from stenella.api.outputs import check_output_file
from stenella.audio import AudioError, Reader, Sound, find_recordings, open_recording, zero_invalid
from stenella.audio.recording import checked_rate
from stenella.errors import StenellaError
from stenella.escaping import escaped_table
from stenella.model import Model, Scores, decide, resolve_model
from stenella.parallel.pool import cores
from stenella.progress import Progress, log, reporting_to, track
from stenella.writing import replacing_but_keeping, write_csv

MAX_CLIP_SAMPLES = 1 << 26  # of all channels together: 23 minutes of one channel at 48 kHz
_COLUMNS = ["file", "label", "top_label", "score", "presence", "call_type", "channel", "message"]
_COLUMNS += ["species"]


def classify(
    clips: PathLike | Sequence[PathLike] | Floats,
    output: PathLike | None = None,
    *,
    model: Model | PathLike | None = None,
    sample_rate: int | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Name the animal in each short clip.

    Parameters
    ----------
    clips : path, sequence of paths, or array of shape (n,) or (channels, n)
        Audio files and folders, or the samples of one clip. Of several channels, the one with the
        highest presence gives the answer.
    output : path, optional
        A CSV file to write the table to. An earlier one that differs is kept as NAME.earlier-1.
    model : Model or path, optional
        A trained model or its file. The default is the built-in dolphin detector.
    sample_rate : int, optional
        In Hz. Needed only when `clips` is an array.
    workers : int, optional
        How many files to score at once. The default is one for each core.
    progress : callable, optional
        Called as `progress(step, done, total)` while the work goes on.

    Returns
    -------
    pandas.DataFrame
        A row for each clip: `file, label, top_label, score, presence, call_type, channel, message,
        species`. `label` is the strongest label, and `species` has all that are present, joined by
        " + ". A file that cannot be read has a `message` and no label.

    Raises
    ------
    StenellaError
        If no clip can be read, or `output` holds something other than an earlier classification.
    """
    model = resolve_model(model)
    if output is not None:
        check_output_file(Path(output), ours=_is_classification, kind="classification")
    if isinstance(clips, np.ndarray):
        table = _table({"": _from_array(clips, sample_rate, model)}, model)
    else:
        with reporting_to(progress):
            table = _table(_from_files(find_recordings(clips), model, workers), model)
    if output is not None:
        with replacing_but_keeping(Path(output)) as scratch:
            write_csv(table.round(6), scratch)
    return table


class _ClipScores(NamedTuple):
    scores: Scores
    channel: int
    sample_rate: int
    message: str = ""


def _score_clip(channels: Floats, sample_rate: int, model: Model) -> _ClipScores:
    starts_s = model.front_end.starts_s(channels.shape[1] / sample_rate)
    windows = Scores.join(
        [model.score(Sound(one, sample_rate), starts_s, name_all=True) for one in channels]
    )
    pooled = windows.pooled(np.repeat(np.arange(len(channels)), len(starts_s)))
    best = int(pooled.presence.argmax())
    too_low = f"a rate of {sample_rate} Hz cannot hear any of the model's labels"
    message = "" if model.audible_labels(sample_rate) else too_low
    if not np.ptp(channels, axis=1).any():
        message = "digital silence: there is no sound to classify"
    return _ClipScores(pooled[best : best + 1], best + 1, sample_rate, message)


def _from_array(samples: Floats, sample_rate: int | None, model: Model) -> _ClipScores:
    rate = checked_rate(sample_rate)
    channels = np.array(samples, np.float32, ndmin=2)
    if channels.ndim > 2 or not 0 < len(channels) <= channels.shape[1]:
        raise StenellaError(f"`samples` must have shape (n,) or (channels, n), not {samples.shape}")
    return _score_clip(zero_invalid(channels), rate, model)


def _from_files(
    paths: list[Path], model: Model, workers: int | None
) -> dict[str, _ClipScores | AudioError]:
    def score_file(path: Path) -> _ClipScores | AudioError:
        try:
            recording = open_recording(path)
            if recording.frames * recording.channels > MAX_CLIP_SAMPLES:
                raise AudioError(path, "too long for a clip; use scan for long recordings")
            with Reader(recording) as reader:
                channels = zero_invalid(reader.read(0, recording.frames))
            if not channels.size:
                raise AudioError(path, reader.damage or "holds no samples")
        except AudioError as error:
            return error
        clip = _score_clip(channels, recording.sample_rate, model)
        return clip._replace(message=reader.damage or recording.damage or clip.message)

    with ThreadPoolExecutor(workers or cores()) as pool, threadpool_limits(1):
        results = list(track(pool.map(score_file, paths), "Classifying", total=len(paths)))
    failures = [result for result in results if isinstance(result, AudioError)]
    if len(failures) == len(paths):
        raise failures[0]
    for failure in failures:
        log.warning("Failed: %s", failure)
    return dict(zip(map(str, paths), results, strict=True))


def _table(results: Mapping[str, _ClipScores | AudioError], model: Model) -> pd.DataFrame:
    clips = {row: one for row, one in enumerate(results.values()) if isinstance(one, _ClipScores)}
    scores, channels, rates, _ = zip(*clips.values(), strict=True)
    answers = pd.DataFrame(decide(Scores.join(scores), model.card, sample_rate=np.array(rates)))
    answers = answers.assign(channel=pd.array(channels, "Int64")).set_axis(list(clips))
    files = escaped_table(
        {"file": file, "message": one.message if isinstance(one, _ClipScores) else one.cause}
        for file, one in results.items()
    )
    return files.join(answers)[_COLUMNS]


def _is_classification(path: Path) -> bool:
    """Whether `path` is an earlier output with no columns of the user's own added."""
    with path.open("rb") as file:
        header = file.readline(200).strip()
    # Version 0.1.0 wrote no `species`.
    return header in (",".join(names).encode() for names in (_COLUMNS, _COLUMNS[:-1]))
