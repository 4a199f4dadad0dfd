"""Scanning long recordings."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stenella._typing import PathLike
from stenella.errors import StenellaError
from stenella.parallel.pool import WorkerPool
from stenella.progress import Progress, reporting_to
from stenella.survey.exported import find_originals

if TYPE_CHECKING:
    from stenella.model import Model
    from stenella.model.detector import DetectorInfo
    from stenella.scanning import ScanResult
    from stenella.survey.survey import Survey

_SCORER = "stenella.scanning.engine.block_scorer"  # what worker processes run


def scan(
    paths: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    model: Model | PathLike | Iterable[Model | PathLike] | None = None,
    detect: str | Iterable[str] | None = None,
    threshold: float | Mapping[str, float] | None = None,
    gap_minutes: float | None = None,
    deployments: PathLike | None = None,
    timezone: str | None = None,
    time_format: str | None = None,
    skip_start_s: float = 0.0,
    rule: str = "density",
    false_rate: float | Mapping[str, float] | None = None,
    bin: str = "hour",
    sample: float = 1.0,
    export: str | Iterable[str] = (),
    keep_embeddings: bool = False,
    report: bool = True,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    block_s: int | None = None,
    progress: Progress | None = None,
) -> ScanResult:
    """Turn recordings into detections, encounters and presence.

    Running it again resumes: each detector reads only the files that it has no scores for.

    Parameters
    ----------
    paths : str, Path or iterable of them
        Recordings, and folders that hold them at any depth.
    output : str or Path
        The folder for the results.
    model : Model, str, Path or iterable of them, optional
        One or more models, or their files. Each is a detector named after its file.
    detect : str or iterable of str, optional
        The built-in detectors to run. The default is all of them, or none if `model` is given.
    threshold : float or dict, optional
        The presence, from 0 to 1, that makes a detection. A dict gives it by detector's name, with
        the key "*" for all the others. The default is each detector's own.
    gap_minutes : float, optional
        The silence that ends an encounter. The default is 15, or a duty cycle of up to an hour.
    deployments : str or Path, optional
        A table of `path, site, start, end, latitude, longitude, timezone`.
    timezone : str, optional
        The zone of recorders' clocks, such as "UTC+2", for files that state none.
    time_format : str, optional
        A strptime pattern for the time in file names that are not recognised.
    skip_start_s : float
        The seconds to leave out at the start of each file.
    rule : {"density", "cetusid"}
        How detections make encounters.
    false_rate : float or dict, optional
        The share of windows that may be false without making encounters, given like `threshold`.
        The default is the detector's, at the threshold in use.
    bin : str
        The length of presence bins, such as "10min", "hour", "day" or "month".
    sample : float
        The share of the files to scan, for a pilot.
    export : str or iterable of str
        Further formats: "audacity", "parquet".
    keep_embeddings : bool
        Embed every window, so that `search` covers the undetected ones too.
    report : bool
        Write report.html, whose thumbnails read a few seconds of audio.
    overwrite : bool
        Delete the scores of any detector in `output` that this scan leaves out.
    workers : int, optional
        The number of processes. The default is one for each core.
    scheduler : str, optional
        The address of a Dask scheduler, whose workers are used instead.
    block_s : int, optional
        The seconds of audio to decode at a time. It changes no result.
    progress : callable, optional
        Called with a step's name, the parts of it that are done, and the parts in all.

    Returns
    -------
    ScanResult
        The tables that were written to `output`.
    """
    folder, (files, passed_over) = Path(output), find_originals(paths)
    if block_s is not None and (block_s < 1 or block_s % 1):
        raise StenellaError(f"`block_s` must be a whole number of seconds, not {block_s}")
    with (
        reporting_to(progress),
        WorkerPool(files, workers=workers, scheduler=scheduler, preload=[_SCORER]) as pool,
        ThreadPoolExecutor(1) as background,
    ):
        # These load while the workers do, which a scan of an hour notices.
        from stenella.model.builtins import choose_detectors
        from stenella.report.scan.page import prepare_scan_report, write_scan_report
        from stenella.reviewing.following import follow_recordings
        from stenella.reviewing.keeping import complete_old_verdicts
        from stenella.scanning.earlier_review import load_earlier_review
        from stenella.scanning.engine.scoring import score_survey
        from stenella.scanning.exports import choose_formats, write_exports
        from stenella.scanning.options import Options, configure
        from stenella.scanning.result import make_result, warn_of_dropped_files, write_result
        from stenella.scanning.storage.folder import adopt_detectors, check_folder, opened
        from stenella.scanning.storage.publishing import publishing
        from stenella.scanning.tables import build_tables
        from stenella.survey.survey import survey_files

        check_folder(folder)
        formats = choose_formats(export, folder)
        detectors = choose_detectors(model, detect)
        options = Options(
            gap_minutes=None if gap_minutes is None else float(gap_minutes),
            rule=rule,
            bin=str(bin),
            skip_start_s=float(skip_start_s),
            sample=float(sample),
        )
        infos = configure(
            [one.info for one in detectors], options, threshold=threshold, false_rate=false_rate
        )
        survey = survey_files(
            files, pool, deployments=deployments, timezone=timezone, time_format=time_format
        )
        _require_audio(survey)

        with opened(folder) as store:
            complete_old_verdicts(folder)
            adopt_detectors(folder, store, detectors, overwrite=overwrite)
            prepared = background.submit(prepare_scan_report) if report else None
            outcomes = score_survey(
                survey,
                detectors,
                {info.digest: info.threshold for info in infos},
                store,
                pool,
                sample=options.sample,
                block_s=block_s and int(block_s),
            )
            if not keep_embeddings:
                pool.close()
            follow_recordings(folder, survey)
            warn_of_dropped_files(folder, survey.files)
            review = load_earlier_review(folder, survey.files, infos)
            tables, warnings = build_tables(survey, outcomes, infos, options, review)
            if review:
                restored = set(tables["encounters"]["detector"])
                infos = [one for one in review.detectors if not one.earlier or one.name in restored]
            settings = asdict(options) | {"timezone": timezone, "time_format": time_format}
            notes = [*warnings, *passed_over, *survey.copies, *survey.notes]
            summary = _summary(infos, settings, notes)
            result = make_result(folder, summary, tables)
            with publishing(folder, store) as staging:
                write_result(result, staging)
                write_exports(result, staging, formats)
                if prepared:
                    prepared.result()
                    write_scan_report(result, staging)
        if keep_embeddings:
            from stenella.similarity.indexing import embed_every_window

            embed_every_window(result, pool)
    return result


def _require_audio(survey: Survey) -> None:
    if survey.recordings:
        return
    if survey.files.empty:
        raise StenellaError("No recordings were given")
    first, count = survey.files.iloc[0], len(survey.files)
    lead = f"None of the {count:,} files can be read. " if count > 1 else ""
    raise StenellaError(f"{lead}{first['file']}: {first['message']}")


def _summary(
    detectors: list[DetectorInfo], options: dict[str, Any], notes: list[str]
) -> dict[str, Any]:
    from stenella.scanning.storage.layout import FORMAT_VERSION

    return {
        "format_version": FORMAT_VERSION,
        "stenella_version": version("stenella"),
        "detectors": [detector.model_dump(mode="json") for detector in detectors],
        "options": options,
        "notes": notes,
    }
