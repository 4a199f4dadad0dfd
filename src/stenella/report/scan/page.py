"""report.html for a scan."""

from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stenella.analysis.detections import best_first
from stenella.analysis.tally import totals
from stenella.model.detector import DetectorInfo
from stenella.report.methods import scan_methods
from stenella.report.page import Page, compile_templates, remove_figures
from stenella.report.scan.review_summary import accuracy_paragraphs, site_checks, standing
from stenella.report.scan.site_series import SiteSeries, site_series
from stenella.report.thumbnails import thumbnail_if_readable
from stenella.reviewing.accuracy import measure_accuracies
from stenella.scanning import ScanResult
from stenella.vocabulary import ANY, any_of

_MOST_SERIES = 12
_MOST_PANELS = 4  # labels of one detector in a figure, besides its total
_MOST_THUMBNAILS = 24
_MOST_ROWS = 50
_HEADROOM = 1.25  # of a label's band, in its pictures
_STATUS_ORDER = {"failed": 0, "partial": 1, "out_of_band": 2, "ok": 3}


def prepare_scan_report() -> None:
    """Load what the report needs, which a scan can do while its workers listen."""
    for name in ("stenella.report.scan.figures", "matplotlib.backends.backend_svg"):
        import_module(name)
    compile_templates("scan.html")


def write_scan_report(result: ScanResult, folder: Path) -> Path:
    """Write report.html and figures/ in `folder`, and return the page's path.

    `folder` may be a staging place for `result.folder`.
    """
    page, files, encounters = Page(folder), result.files, standing(result.encounters)
    detectors = list(result.detectors.values())
    bands = {label.name: label for detector in detectors for label in detector.labels}
    sums = totals(detectors)
    added = [name for name in result.presence["label"].unique() if name not in (*bands, *sums, ANY)]
    minutes = _totals(result.presence, "label").reindex([*bands, *added, *sums, ANY])
    positive = minutes["minutes_positive"]
    # A total that only repeats its detector's one label says nothing new.
    minutes = minutes.drop(
        [
            name
            for name, one in sums.items()
            if positive[one.label_names].tolist() == [positive[name]]
        ]
    )
    accuracies = measure_accuracies(result)
    every = list(site_series(result))
    longest = sorted(every, key=lambda series: -len(series.rows))[:_MOST_SERIES]
    drawn = [series for series in every if series in longest]
    troubled = files[(files["status"] != "ok") | (files["message"].fillna("") != "")]
    troubled = troubled.sort_values("status", key=lambda s: s.map(_STATUS_ORDER), kind="stable")
    gaps = result.gaps[result.gaps["kind"] == "gap"]
    remove_figures(result.folder)
    return page.write(
        "scan.html",
        summary=result.summary,
        detectors=detectors,
        bands=bands,
        effort_s=files["effort_s"].sum(),
        scanned=int((files["seconds_scanned"] > 0).sum()),
        untimed=int(((files["time_source"] == "none") & (files["effort_s"] > 0)).sum()),
        statuses=files["status"].value_counts().to_dict(),
        detections=len(result.detections),
        encounters=encounters["label"].value_counts().to_dict(),
        rejected=len(result.encounters) - len(encounters),
        checks=site_checks(result.encounters),
        accuracy=accuracy_paragraphs(result, accuracies),
        added=added,
        labels=minutes.assign(encounters=_encounter_counts(encounters, sums)).to_dict("index"),
        sites=_sites(result, encounters).to_dict("index"),
        sections=[_draw(page, number, series, detectors) for number, series in enumerate(drawn, 1)],
        undrawn=[series.site for series in every if series not in longest],
        pictured=_pictured(result, encounters),
        troubled=troubled.head(_MOST_ROWS).to_dict("records"),
        troubled_count=len(troubled),
        gaps=gaps["duration_s"].tolist(),
        most_rows=_MOST_ROWS,
        methods=scan_methods(
            result, sampled={name: one.judged for name, one in accuracies.items()}
        ),
    )


def _totals(presence: pd.DataFrame, key: str) -> pd.DataFrame:
    minutes = presence.groupby(key)[["minutes_recorded", "minutes_positive"]].sum()
    return minutes.assign(share=minutes["minutes_positive"] / minutes["minutes_recorded"])


def _sites(result: ScanResult, encounters: pd.DataFrame) -> pd.DataFrame:
    """Every site, with or without effort."""
    sites = _totals(result.presence[result.presence["label"] == ANY], "site")
    sites = sites.reindex(sorted(set(result.recorders["site"]))).fillna({"minutes_recorded": 0})
    by_site = result.recorders.astype({"start_time": "string", "end_time": "string"}).groupby(
        "site"
    )
    recorders = by_site.agg(start_time=("start_time", "min"), end_time=("end_time", "max"))
    counts = encounters["site"].value_counts().reindex(sites.index, fill_value=0)
    return sites.join(recorders.fillna("")).assign(encounters=counts)


def _encounter_counts(encounters: pd.DataFrame, sums: dict[str, DetectorInfo]) -> pd.Series:
    """How many encounters count for each label of presence.csv."""
    species = encounters["species"].str.split(" + ", regex=False).explode().value_counts()
    by_detector = {name: (encounters["detector"] == one.name).sum() for name, one in sums.items()}
    return pd.Series(species.to_dict() | by_detector | {ANY: len(encounters)}, dtype=float)


def _draw(
    page: Page, number: int, series: SiteSeries, detectors: list[DetectorInfo]
) -> dict[str, Any]:
    """Draw a site's figures, and return what their captions need."""
    from stenella.report.scan.figures import draw_day_by_hour, draw_presence  # slow to import

    positive = series.rows.groupby("label")["minutes_positive"].sum()
    found = positive[positive > 0].sort_values(ascending=False, kind="stable").index.tolist()
    panels, noise = [], {}
    for detector in detectors:
        total = _total_label(detector, detectors)
        noise[detector.name] = total  # even if it is absent, so that each keeps its colour
        if total not in positive:  # no recording at this site lets it hear
            continue
        labels = detector.label_names
        if len(labels) == 1 and positive.get(labels[0]) == positive[total]:
            panels += labels  # the total would be the same panel again
        else:
            panels += [total, *[name for name in found if name in labels][:_MOST_PANELS]]
    panels = list(dict.fromkeys(panels))
    draw_presence(page, f"presence-{number}", series, panels, noise)
    if series.within_days and len(series.days) > 1:
        draw_day_by_hour(page, f"day-by-hour-{number}", series, panels)
    unshown = [name for name in found if name not in (*panels, *noise.values(), ANY)]
    return {"number": number, "series": series, "unshown": unshown}


def _total_label(detector: DetectorInfo, detectors: list[DetectorInfo]) -> str:
    """The label of presence.csv that counts all of a detector's encounters."""
    if len(detectors) == 1:
        return ANY
    return any_of(detector.name) if detector.finds_several_species else detector.label_names[0]


def _pictured(result: ScanResult, encounters: pd.DataFrame) -> list[dict[str, Any]]:
    """The largest encounters, each with its best detection. Sites and labels take turns."""
    ranked = encounters.sort_values("windows", ascending=False, kind="stable")
    turns = ranked.groupby(["site", "detector", "label"]).cumcount()
    chosen = ranked.loc[turns.sort_values(kind="stable").index[:_MOST_THUMBNAILS]].sort_index()
    detections = result.detections
    numbers = detections["encounter"].to_numpy(np.int32, na_value=0)
    paths = dict(zip(result.files["file"], result.files["path"], strict=True))
    cards = []
    for encounter in chosen.to_dict("records"):
        own = detections.iloc[np.flatnonzero(numbers == encounter["encounter"])]
        best = best_first(own, encounter["model_label"]).iloc[0]
        picture = thumbnail_if_readable(
            paths[best["file"]],
            start_s=best["start_s"],
            end_s=best["end_s"],
            channel=int(best["channel"]),
            high_hz=_HEADROOM * float(best["high_hz"]),
        )
        known = {name: None if pd.isna(value) else value for name, value in encounter.items()}
        cards.append(known | {"best": best, "picture": picture})
    return cards
