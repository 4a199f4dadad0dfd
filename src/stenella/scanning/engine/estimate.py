"""How long a scan will take, from scoring a few seconds of a few of its files."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stenella.model.detector import Detector
from stenella.parallel.pool import cores
from stenella.parallel.workers import ThisProcess
from stenella.scanning.engine.block_scorer import BlockScorer, Stretch
from stenella.scanning.engine.scoring import whole_recordings
from stenella.survey.survey import Survey

_TRIAL_FILES = 3  # of each sample rate, channel count and format
_TRIAL_HOPS = 10


def estimate_scan_s(
    survey: Survey, detectors: Sequence[Detector], *, workers: int | None = None
) -> float:
    """Roughly the seconds that a scan will take, with one worker for each core by default."""
    kinds: dict[tuple[int, int, str], list[Stretch]] = defaultdict(list)
    for whole in whole_recordings(survey, detectors):
        recording = whole.recording
        kinds[recording.sample_rate, recording.channels, recording.format].append(whole)
    by_digest = {detector.info.digest: detector for detector in detectors}
    scorer = BlockScorer(by_digest, {key: one.info.threshold for key, one in by_digest.items()})
    trial_s = max(_TRIAL_HOPS * one.info.hop_s + one.info.length_s for one in detectors)
    total_s = 0.0
    for alike in kinds.values():
        trials = alike[:: math.ceil(len(alike) / _TRIAL_FILES)]
        pace = np.mean([_pace(whole, trial_s, scorer) for whole in trials])
        total_s += float(pace) * sum(whole.recording.duration_s for whole in alike)
    return total_s / (workers or cores())


def _pace(whole: Stretch, trial_s: float, scorer: BlockScorer) -> float:
    """The seconds that one second of this recording takes."""
    trial = replace(whole, end_s=min(whole.end_s, math.ceil(trial_s)))
    # The first run pays for setting up the networks and filters, and is not timed.
    marks = [time.perf_counter() for _ in ThisProcess().run(scorer, [[trial], [trial]])]
    return (marks[1] - marks[0]) / min(trial.end_s, whole.recording.duration_s)
