"""Scanning long recordings."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stenella._typing import PathLike
from stenella.errors import StenellaError
from stenella.parallel.pool import WorkerPool
from stenella.survey.copies import find_originals

if TYPE_CHECKING:
    from stenella.model import Model
    from stenella.scanning import ScanResult
    from stenella.survey.survey import Survey


def scan(
    paths: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    model: Model | PathLike | None = None,
    threshold: float | None = None,
    gap_minutes: float | None = None,
    deployments: PathLike | None = None,
    timezone: str | None = None,
    time_format: str | None = None,
    skip_start_s: float = 0.0,
    rule: str = "density",
    false_rate: float | None = None,
    bin: str = "hour",
    sample: float = 1.0,
    export: str | Iterable[str] = (),
    keep_embeddings: bool = False,
    report: bool = True,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    block_s: int | None = None,
) -> ScanResult:
    """Turn recordings into detections, encounters and presence, in the folder `output`.

    Running it again resumes: only new and changed files are read.

    Args:
        paths: Recordings, and folders that hold them at any depth.
        model: A model or its file. The default is the built-in dolphin detector.
        threshold: The presence that makes a window a detection. The default is the model's.
        gap_minutes: The silence that ends an encounter. The default is 15, or one duty cycle if
            that is longer.
        deployments: A table of `path, site, start, end, latitude, longitude, timezone`.
        timezone: The zone of recorders' clocks, for files that state none.
        time_format: A strptime pattern for the time in file names that are not recognised.
        skip_start_s: The seconds to leave out at the start of each file.
        rule: `density`, or `cetusid` for that paper's plain encounter rule.
        false_rate: The share of windows that may be false without making encounters. The
            default is the model's.
        bin: The length of presence bins, such as `10min`, `hour`, `day` or `month`.
        sample: The share of the files to scan, for a pilot.
        export: Further formats: `audacity`, `parquet`.
        keep_embeddings: Embed every window, so that `search` covers the undetected ones too.
        report: Write report.html, whose thumbnails read a few seconds of audio.
        overwrite: Replace a scan by another model in `output`.
        workers: The number of processes. The default is one for each core.
        scheduler: The address of a Dask scheduler, whose workers are used instead.
        block_s: The seconds of audio to read at a time. It changes no result.
    """
    folder, (files, repeats) = Path(output), find_originals(paths)
    if block_s is not None and (block_s < 1 or block_s % 1):
        raise StenellaError(f"block_s must be a whole number of seconds, not {block_s}")
    with (
        WorkerPool(files, workers=workers, scheduler=scheduler) as pool,
        ThreadPoolExecutor(1) as aside,
    ):
        # These load while the workers do, which a scan of an hour notices.
        from stenella.analysis.options import Options
        from stenella.analysis.tables import build_tables
        from stenella.analysis.warnings import lost_verdict_notes
        from stenella.model import resolve_model
        from stenella.report.scan.page import prepare_scan_report, write_scan_report
        from stenella.scanning.exports import choose_formats, write_exports
        from stenella.scanning.folder import adopt_model, check_folder, opened, publishing
        from stenella.scanning.result import make_result, warn_of_dropped_files, write_result
        from stenella.scanning.scoring import score_survey
        from stenella.survey.survey import survey_files

        check_folder(folder)
        formats = choose_formats(export, folder)
        model = resolve_model(model)
        options = Options(
            threshold=float(model.card.threshold if threshold is None else threshold),
            gap_minutes=None if gap_minutes is None else float(gap_minutes),
            rule=rule,
            false_rate=float(model.card.false_rate if false_rate is None else false_rate),
            bin=str(bin),
            skip_start_s=float(skip_start_s),
            sample=float(sample),
        )
        options.check(model)
        survey = survey_files(
            files, pool, deployments=deployments, timezone=timezone, time_format=time_format
        )
        _require_audio(survey)
        with opened(folder) as journal:
            _follow_reviewed_files(folder, survey)
            digest = adopt_model(folder, journal, model, overwrite=overwrite)
            warn_of_dropped_files(folder, survey.files)
            prepared = aside.submit(prepare_scan_report) if report else None
            outcomes = score_survey(
                survey, model, options, journal, pool, block_s=block_s and int(block_s)
            )
            if not keep_embeddings:
                pool.close()
            tables, warnings = build_tables(survey, outcomes, model, options)
            lost = lost_verdict_notes(folder, tables["detections"], tables["files"])
            notes = [*lost, *warnings, *repeats, *survey.notes]
            timing = {"timezone": timezone, "time_format": time_format}
            summary = _summary(model, digest, asdict(options) | timing, notes)
            result = make_result(folder, summary, tables)
            with publishing(folder, journal) as staging:
                write_result(result, staging)
                write_exports(result, model.card, staging, formats)
                if prepared:
                    prepared.result()
                    write_scan_report(result, model.card, staging)
        if keep_embeddings:
            from stenella.similarity.indexing import Indexer

            Indexer(result, every_window=True).finish(pool)
    return result


def _require_audio(survey: Survey) -> None:
    if survey.recordings:
        return
    if survey.files.empty:
        raise StenellaError("No recordings were given")
    first, count = survey.files.iloc[0], len(survey.files)
    lead = f"None of the {count:,} files can be read. " if count > 1 else ""
    raise StenellaError(f"{lead}{first['file']}: {first['message']}")


def _follow_reviewed_files(folder: Path, survey: Survey) -> None:
    """Tell the verdicts where their recordings are now, so that `train` finds them."""
    from stenella.formats.verdicts import VerdictStore

    store = VerdictStore(folder)
    files = survey.files[survey.files["fingerprint"].isin(store.places())]
    if len(files):
        store.note_places(dict(zip(files["fingerprint"], files["path"], strict=True)))


def _summary(
    model: Model, digest: str, options: dict[str, Any], notes: list[str]
) -> dict[str, Any]:
    from stenella.scanning.store import FORMAT_VERSION

    windows = model.front_end.windows
    return {
        "format_version": FORMAT_VERSION,
        "stenella_version": version("stenella"),
        "model": {
            "name": model.card.name,
            "digest": digest,
            "labels": list(model.labels),
            "call_types": list(model.card.call_types),
            "length_s": windows.length_s,
            "hop_s": windows.hop_s,
        },
        "options": options,
        "notes": notes,
    }
