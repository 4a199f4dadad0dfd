"""Bringing the score store up to date: each detector runs only on the files that it lacks."""

import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from stenella.audio import Recording
from stenella.model.detector import Detector
from stenella.parallel.pool import WorkerPool
from stenella.progress import log
from stenella.scanning.engine.block_scorer import BlockScorer, Stretch
from stenella.scanning.engine.schedule import score_recordings
from stenella.scanning.storage.records import RecordingScores
from stenella.scanning.storage.store import ScoreStore
from stenella.survey.survey import Survey

_FLOOR_SHARE = 0.5  # of the threshold: boxes below it, which are nearly all, are not stored
_GOLDEN = (math.sqrt(5) - 1) / 2


def score_survey(
    survey: Survey,
    detectors: Sequence[Detector],
    thresholds: Mapping[str, float],
    store: ScoreStore,
    pool: WorkerPool,
    *,
    sample: float = 1.0,
    block_s: int | None = None,
) -> dict[int, RecordingScores | str]:
    """The scores of each file that needs scanning, or why it failed, by `file_id`.

    `thresholds` are by digest. Failures are not stored, so that the next run tries those files
    again.
    """
    wanted, stored = _draw(whole_recordings(survey, detectors), sample), store.floors()
    missing = []
    for whole in wanted:
        key = survey.keys[whole.file_id]
        lacking = [d for d in whole.digests if stored.get((key, d), math.inf) > thresholds[d]]
        if lacking:
            missing.append(_whole(whole.file_id, whole.recording, lacking))
    infos = {detector.info.digest: detector.info for detector in detectors}
    for digest, info in infos.items():
        total, left = (sum(digest in one.digests for one in part) for part in (wanted, missing))
        if left < total:
            log.info(
                "%s: using the stored scores of %s of %s files.", info.name, total - left, total
            )

    floors = {
        key: _FLOOR_SHARE * min(thresholds[key], info.threshold) for key, info in infos.items()
    }
    scorer = BlockScorer(dict(zip(infos, detectors, strict=True)), floors, block_s)
    windows = sum(
        whole.end_s * whole.recording.channels / infos[digest].hop_s
        for whole in missing
        for digest in whole.digests
    )
    failures: dict[int, str] = {}
    for finished in score_recordings(missing, scorer, pool.workers(windows=windows)):
        store.add({survey.keys[i]: one for i, one in finished.items() if not isinstance(one, str)})
        failures |= {i: one for i, one in finished.items() if isinstance(one, str)}
    return {
        whole.file_id: failures.get(whole.file_id)
        or store.read(survey.keys[whole.file_id], {key: thresholds[key] for key in whole.digests})
        for whole in wanted
    }


def whole_recordings(survey: Survey, detectors: Sequence[Detector]) -> list[Stretch]:
    """The files that were in the water, each with the detectors that its sample rate allows."""
    deployed = set(survey.deployed_spans["file_id"])
    needs = {detector.info.digest: detector.info.min_sample_rate for detector in detectors}
    stretches = (
        _whole(file_id, recording, (key for key in needs if recording.sample_rate >= needs[key]))
        for file_id, recording in survey.recordings.items()
        if file_id in deployed
    )
    return [stretch for stretch in stretches if stretch.digests]


def _whole(file_id: int, recording: Recording, digests: Iterable[str]) -> Stretch:
    return Stretch(file_id, recording, tuple(digests), 0, math.ceil(recording.duration_s))


def _draw(recordings: list[Stretch], share: float) -> list[Stretch]:
    """A share of the files, spread evenly but in step with no time of day.

    A larger share holds every file of a smaller one.
    """
    ranks = np.argsort(np.arange(len(recordings)) * _GOLDEN % 1)
    return [recordings[n] for n in np.sort(ranks[: max(1, round(share * len(recordings)))])]
