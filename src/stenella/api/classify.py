"""One answer for each short clip."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from stenella._typing import Floats, PathLike
from stenella.api.outputs import check_output_file
from stenella.api.tables import write_keeping_earlier
from stenella.audio import AudioError, Reader, Sound, find_recordings, open_recording, zero_invalid
from stenella.audio.recording import checked_rate
from stenella.errors import StenellaError
from stenella.model import Model, Scores, decide, resolve_model
from stenella.progress import log, track
from stenella.text import printable

MAX_CLIP_SAMPLES = 1 << 26  # of all channels together: 23 minutes of one channel at 48 kHz
_COLUMNS = ["file", "label", "top_label", "score", "presence", "call_type", "channel", "message"]


def classify(
    clips: PathLike | Sequence[PathLike] | Floats,
    output: PathLike | None = None,
    *,
    model: Model | PathLike | None = None,
    sample_rate: int | None = None,
    workers: int | None = None,
) -> pd.DataFrame:
    """Name the animal in each clip. Without `model`, the built-in dolphin detector listens.

    `clips` is files and folders, or one clip's samples, (n,) or (channels, n), at `sample_rate`.
    Of several channels, the one with the highest presence answers. A file that cannot be read gets
    a row with a `message` and no label. An earlier `output` that differs is kept as NAME.earlier-1.
    """
    model = resolve_model(model)
    if output is not None:
        check_output_file(Path(output), ours=_is_classification, kind="classification")
    if isinstance(clips, np.ndarray):
        table = _table({"": _from_array(clips, sample_rate, model)}, model)
    else:
        table = _table(_from_files(find_recordings(clips), model, workers), model)
    if output is not None:
        write_keeping_earlier(table.round(6), Path(output))
    return table


class _Heard(NamedTuple):
    scores: Scores
    channel: int
    sample_rate: int
    message: str = ""


def _hear(channels: Floats, sample_rate: int, model: Model) -> _Heard:
    starts_s = model.front_end.starts_s(channels.shape[1] / sample_rate)
    windows = Scores.join(
        [model.score(Sound(one, sample_rate), starts_s, name_all=True) for one in channels]
    )
    pooled = windows.pooled(np.repeat(np.arange(len(channels)), len(starts_s)))
    best = int(pooled.presence.argmax())
    deaf = f"a rate of {sample_rate} Hz cannot hear any of the model's labels"
    message = "" if model.audible_labels(sample_rate) else deaf
    if not np.ptp(channels, axis=1).any():
        message = "digital silence: there is no sound to classify"
    return _Heard(pooled[best : best + 1], best + 1, sample_rate, message)


def _from_array(samples: Floats, sample_rate: int | None, model: Model) -> _Heard:
    rate = checked_rate(sample_rate)
    channels = np.array(samples, np.float32, ndmin=2)
    if channels.ndim > 2 or not 0 < len(channels) <= channels.shape[1]:
        raise StenellaError(f"samples must have shape (n,) or (channels, n), not {samples.shape}")
    return _hear(zero_invalid(channels), rate, model)


def _from_files(
    paths: list[Path], model: Model, workers: int | None
) -> dict[str, _Heard | AudioError]:
    def hear(path: Path) -> _Heard | AudioError:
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
        heard = _hear(channels, recording.sample_rate, model)
        return heard._replace(message=reader.damage or recording.damage or heard.message)

    with ThreadPoolExecutor(workers or cpu_count()) as pool, threadpool_limits(1):
        results = list(track(pool.map(hear, paths), "Classifying", total=len(paths)))
    failures = [result for result in results if isinstance(result, AudioError)]
    if len(failures) == len(paths):
        raise failures[0]
    for failure in failures:
        log.warning("Failed: %s", failure)
    return dict(zip(map(printable, paths), results, strict=True))


def _table(results: Mapping[str, _Heard | AudioError], model: Model) -> pd.DataFrame:
    heard = {file: result for file, result in results.items() if isinstance(result, _Heard)}
    scores, channels, rates, _ = zip(*heard.values(), strict=True)
    table = pd.DataFrame(decide(Scores.join(scores), model.card, sample_rate=np.array(rates)))
    table = table.assign(file=list(heard), channel=pd.array(channels, "Int64"))
    table = table.set_index("file").reindex(list(results)).reset_index()
    messages = [one.message if isinstance(one, _Heard) else one.cause for one in results.values()]
    return table.assign(message=[*map(printable, messages)])[_COLUMNS]


def _is_classification(path: Path) -> bool:
    """Whether `path` is an earlier output with no columns of the user's own added."""
    with path.open("rb") as file:
        return file.readline(200).strip() == ",".join(_COLUMNS).encode()
