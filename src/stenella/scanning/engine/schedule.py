"""Sharing recordings out among workers, and putting each one's blocks together again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from stenella.parallel.workers import Workers, run_safely
from stenella.progress import track
from stenella.scanning.engine.block_scorer import BlockScorer, Stretch
from stenella.scanning.storage.records import BlockScores, RecordingScores, join_blocks
from stenella.survey.failures import CRASHED

_MAX_BATCH_BLOCKS = 4
_BATCHES_PER_WORKER = 8  # at least, so that all workers finish at about the same time
_FILE_BLOCKS = 0.02  # what opening a file costs


def score_recordings(
    recordings: Sequence[Stretch], scorer: BlockScorer, workers: Workers
) -> Iterator[dict[int, RecordingScores | str]]:
    """Yield, by `file_id`, the recordings that each batch completes, or why they failed.

    Each of `recordings` is a stretch over a whole file.
    """
    total = sum(_cost(whole, scorer) for whole in recordings)
    size = min(_MAX_BATCH_BLOCKS, total / (_BATCHES_PER_WORKER * workers.size))
    batches = list(_batches(recordings, scorer, size))
    waiting_s = {whole.file_id: whole.end_s for whole in recordings}
    blocks: dict[int, list[BlockScores]] = defaultdict(list)
    problems: dict[int, str] = {}
    for results in track(run_safely(workers, scorer, batches), "Scanning", total=len(batches)):
        finished: dict[int, RecordingScores | str] = {}
        for stretch, result in results:
            file_id = stretch.file_id
            if isinstance(result, list):
                blocks[file_id] += result
            else:
                problems[file_id] = result or CRASHED
            waiting_s[file_id] -= stretch.end_s - stretch.first_s
            if not waiting_s[file_id]:
                parts = blocks.pop(file_id, [])
                finished[file_id] = problems.get(file_id) or join_blocks(
                    parts, stretch.recording, scorer.floors
                )
        yield finished


def _batches(
    recordings: Sequence[Stretch], scorer: BlockScorer, size: float
) -> Iterator[list[Stretch]]:
    """Batches of about `size` blocks, in the order of the files, so that a disk reads forwards.

    Stretches hold whole blocks, so the same windows are scored together however many workers
    there are.
    """
    batch, cost, blocks = [], 0.0, max(1, int(size))
    for whole in recordings:
        step = scorer.block_s(whole.recording) * blocks if whole.recording.seekable else whole.end_s
        for first_s in range(0, whole.end_s, step):
            batch.append(replace(whole, first_s=first_s, end_s=min(first_s + step, whole.end_s)))
            cost += _cost(batch[-1], scorer)
            if cost >= min(size, blocks):
                yield batch
                batch, cost = [], 0.0
    if batch:
        yield batch


def _cost(stretch: Stretch, scorer: BlockScorer) -> float:
    return _FILE_BLOCKS + (stretch.end_s - stretch.first_s) / scorer.block_s(stretch.recording)
