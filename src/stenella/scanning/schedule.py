"""Sharing recordings out among workers, and putting each one's blocks together again."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

from stenella.analysis.recording_scores import Block, RecordingScores, join_blocks
from stenella.audio import Recording
from stenella.parallel.workers import Workers, run_safely
from stenella.progress import track
from stenella.scanning.block_scorer import BlockScorer, Stretch
from stenella.survey.headers import CRASHED

_MAX_BATCH_BLOCKS = 4
_BATCHES_PER_WORKER = 8  # at least, so that all workers finish at about the same time
_FILE_BLOCKS = 0.02  # what opening a file costs


def listen(
    recordings: Mapping[int, Recording], listener: BlockScorer, workers: Workers
) -> Iterator[dict[int, RecordingScores | str]]:
    """Yield the recordings that each batch completes: what was heard, or why the file failed."""
    total = sum(
        _cost(recording, recording.duration_s, listener) for recording in recordings.values()
    )
    size = min(_MAX_BATCH_BLOCKS, total / (_BATCHES_PER_WORKER * workers.size))
    batches = list(_batches(recordings, listener, size))
    waiting_s = {index: math.ceil(recording.duration_s) for index, recording in recordings.items()}
    blocks: dict[int, list[Block]] = defaultdict(list)
    problems: dict[int, str] = {}
    for results in track(run_safely(workers, listener, batches), "Scanning", total=len(batches)):
        finished: dict[int, RecordingScores | str] = {}
        for stretch, result in results:
            index = stretch.index
            if isinstance(result, list):
                blocks[index] += result
            else:
                problems[index] = result or CRASHED
            waiting_s[index] -= stretch.end_s - stretch.first_s
            if not waiting_s[index]:
                parts = blocks.pop(index, [])
                finished[index] = problems.get(index) or join_blocks(
                    parts, stretch.recording, floor=listener.floor
                )
        yield finished


def _batches(
    recordings: Mapping[int, Recording], listener: BlockScorer, size: float
) -> Iterator[list[Stretch]]:
    """Batches of about `size` blocks, in the order of the files, so that a disk reads forwards.

    Stretches hold whole blocks, so the same windows are scored together however many workers
    there are.
    """
    batch, cost = [], 0.0
    for index, recording in recordings.items():
        seconds = math.ceil(recording.duration_s)
        step = listener.block_s(recording) * max(1, int(size)) if recording.seekable else seconds
        for first_s in range(0, seconds, step):
            end_s = min(first_s + step, seconds)
            batch.append(Stretch(index, recording, first_s, end_s))
            cost += _cost(recording, end_s - first_s, listener)
            if cost >= min(size, max(1, int(size))):
                yield batch
                batch, cost = [], 0.0
    if batch:
        yield batch


def _cost(recording: Recording, seconds: float, listener: BlockScorer) -> float:
    return _FILE_BLOCKS + seconds / listener.block_s(recording)
