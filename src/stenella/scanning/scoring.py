"""Bringing the journal up to date with a survey: only what is new or changed is read."""

import math
import time

import numpy as np

from stenella.analysis.options import Options
from stenella.analysis.recording_scores import RecordingScores
from stenella.audio import Recording
from stenella.model import Model
from stenella.parallel.pool import WorkerPool, cores
from stenella.parallel.workers import ThisProcess
from stenella.progress import log
from stenella.scanning.block_scorer import BlockScorer, Stretch
from stenella.scanning.schedule import listen
from stenella.scanning.store import ScoreStore
from stenella.survey.survey import Survey

_FLOOR_SHARE = 0.5  # of the threshold: windows below it, which are nearly all, are not stored
_GOLDEN = (math.sqrt(5) - 1) / 2
_TRIAL_FILES = 3
_TRIAL_WINDOWS = 10


def score_survey(
    survey: Survey,
    model: Model,
    options: Options,
    journal: ScoreStore,
    pool: WorkerPool,
    *,
    block_s: int | None = None,
) -> dict[int, RecordingScores | str]:
    """What was heard in each file that needs scanning, or why it failed.

    Failures to read are not stored, so that the next run tries those files again.
    """
    wanted = _draw(_worth_scanning(survey, model), options.sample)
    floors = journal.floors()
    fresh = {i: r for i, r in wanted.items() if floors.get(survey.keys[i], 2) > options.threshold}
    if len(fresh) < len(wanted):
        log.info(
            "Using the stored scores of %s of %s files.", len(wanted) - len(fresh), len(wanted)
        )
    floor = _FLOOR_SHARE * min(options.threshold, model.card.threshold)
    seconds = sum(recording.duration_s * recording.channels for recording in fresh.values())
    workers = pool.workers(windows=seconds / model.front_end.windows.hop_s)
    failures: dict[int, str] = {}
    for finished in listen(fresh, BlockScorer(model, floor, block_s), workers):
        journal.add(
            {survey.keys[i]: one for i, one in finished.items() if isinstance(one, RecordingScores)}
        )
        failures |= {index: one for index, one in finished.items() if isinstance(one, str)}
    return {
        index: failures.get(index) or journal.read(survey.keys[index], threshold=options.threshold)
        for index in wanted
    }


def estimate_scan_s(survey: Survey, model: Model, *, workers: int | None = None) -> float:
    """Roughly how long a scan will take, from scoring a few seconds of a few of its files."""
    kinds: dict[tuple[int, int, str], list[Recording]] = {}
    for one in _worth_scanning(survey, model).values():
        kinds.setdefault((one.sample_rate, one.channels, one.format), []).append(one)
    listener = BlockScorer(model, model.card.threshold)
    total_s = 0.0
    for recordings in kinds.values():
        trials = recordings[:: math.ceil(len(recordings) / _TRIAL_FILES)]
        pace = np.mean([_pace(recording, listener) for recording in trials])
        total_s += float(pace) * sum(recording.duration_s for recording in recordings)
    return total_s / (workers or cores())


def _pace(recording: Recording, listener: BlockScorer) -> float:
    """The seconds that one second of this recording takes."""
    windows = listener.model.front_end.windows
    seconds = math.ceil(min(_TRIAL_WINDOWS * windows.hop_s, recording.duration_s))
    # The first batch pays for setting up the networks and filters, and is not timed.
    batches = [[Stretch(0, recording, 0, end_s)] for end_s in (1, seconds)]
    marks = [time.perf_counter() for _ in ThisProcess().run(listener, batches)]
    return (marks[1] - marks[0]) / min(seconds, recording.duration_s)


def _worth_scanning(survey: Survey, model: Model) -> dict[int, Recording]:
    deployed = set(survey.deployed_spans["file_id"])
    return {
        index: recording
        for index, recording in survey.recordings.items()
        if index in deployed and model.audible_labels(recording.sample_rate)
    }


def _draw(recordings: dict[int, Recording], share: float) -> dict[int, Recording]:
    """A share of the files, spread evenly but in step with no time of day.

    A larger share holds every file of a smaller one.
    """
    ranks = np.argsort(np.arange(len(recordings)) * _GOLDEN % 1)
    drawn = set(ranks[: max(1, round(share * len(recordings)))].tolist())
    return {index: one for n, (index, one) in enumerate(recordings.items()) if n in drawn}
