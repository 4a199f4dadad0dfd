"""report.html for a scan."""

from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stenella.analysis.detections import best_first
from stenella.model import Card
from stenella.report.methods import scan_methods
from stenella.report.page import Page, compile_templates, remove_figures
from stenella.report.scan.review_summary import accuracy_sentences, site_checks, standing
from stenella.report.scan.site_series import SiteSeries, site_series
from stenella.report.thumbnails import thumbnail_if_at_hand
from stenella.reviewing.accuracy import measure_accuracy
from stenella.scanning import ScanResult
from stenella.vocabulary import ANY

_MOST_SERIES = 12
_MOST_PANELS = 4  # labels in a figure, besides `any`
_MOST_THUMBNAILS = 24
_MOST_ROWS = 50
_HEADROOM = 1.25  # of a label's band, in its pictures
_STATUS_ORDER = {"failed": 0, "partial": 1, "out_of_band": 2, "ok": 3}


def prepare_scan_report() -> None:
    """Load what the report needs, which a scan can do while its workers listen."""
    for name in ("stenella.report.scan.figures", "matplotlib.backends.backend_svg"):
        import_module(name)
    compile_templates("scan.html")


def write_scan_report(result: ScanResult, card: Card, folder: Path) -> Path:
    """Write report.html and figures/ in `folder`, and return the page's path.

    `card` is that of the scan's model. `folder` may be a staging place for `result.folder`.
    """
    page, files, encounters = Page(folder), result.files, standing(result.encounters)
    labels = [label.name for label in card.labels]
    added = [name for name in result.presence["label"].unique() if name not in (*labels, ANY)]
    accuracy = measure_accuracy(result)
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
        card=card,
        effort_s=files["effort_s"].sum(),
        scanned=int((files["seconds_scanned"] > 0).sum()),
        untimed=int((files["start_time"].isna() & (files["effort_s"] > 0)).sum()),
        statuses=files["status"].value_counts().to_dict(),
        detections=len(result.detections),
        encounters=encounters["label"].value_counts().to_dict(),
        rejected=len(result.encounters) - len(encounters),
        checks=site_checks(result.encounters),
        accuracy=accuracy_sentences(accuracy) if accuracy.judged else [],
        added=added,
        labels=_totals(result.presence, "label").reindex([*labels, *added, ANY]).to_dict("index"),
        sites=_sites(result, encounters).to_dict("index"),
        sections=[_draw(page, number, series, labels) for number, series in enumerate(drawn, 1)],
        undrawn=[series.site for series in every if series not in longest],
        pictured=_pictured(result, encounters, card),
        troubled=troubled.head(_MOST_ROWS).to_dict("records"),
        troubled_count=len(troubled),
        gaps=gaps["duration_s"].tolist(),
        most_rows=_MOST_ROWS,
        methods=scan_methods(result, card, sampled=accuracy.judged),
    )


def _totals(presence: pd.DataFrame, key: str) -> pd.DataFrame:
    minutes = presence.groupby(key)[["minutes_recorded", "minutes_positive"]].sum()
    return minutes.assign(share=minutes["minutes_positive"] / minutes["minutes_recorded"])


def _sites(result: ScanResult, encounters: pd.DataFrame) -> pd.DataFrame:
    """The sites that have effort."""
    sites = _totals(result.presence[result.presence["label"] == ANY], "site")
    recorders = result.recorders.groupby("site").agg(
        start_time=("start_time", "min"), end_time=("end_time", "max")
    )
    counts = encounters["site"].value_counts().reindex(sites.index, fill_value=0)
    return sites.join(recorders.fillna("")).assign(encounters=counts)


def _draw(page: Page, number: int, series: SiteSeries, labels: list[str]) -> dict[str, Any]:
    """Draw a site's figures, and return what their captions need."""
    from stenella.report.scan.figures import draw_day_by_hour, draw_presence

    positive = series.rows.groupby("label")["minutes_positive"].sum()
    total = positive.pop(ANY)
    heard = positive[positive > 0].sort_values(ascending=False, kind="stable").index.tolist()
    panels = [name for name in heard if name in labels][:_MOST_PANELS]  # others have no zeros
    alike = (
        len(labels) == 1 and positive.get(labels[0]) == total
    )  # `any` would be the same panel again
    shown = labels if alike else [ANY, *panels]
    draw_presence(page, f"presence-{number}", series, shown)
    if series.within_days and len(series.days) > 1:
        draw_day_by_hour(page, f"day-by-hour-{number}", series, shown)
    return {"number": number, "series": series, "unshown": [n for n in heard if n not in panels]}


def _pictured(result: ScanResult, encounters: pd.DataFrame, card: Card) -> list[dict[str, Any]]:
    """The largest encounters, sites and labels taking turns, each with its best window."""
    ranked = encounters.sort_values("windows", ascending=False, kind="stable")
    turns = ranked.groupby(["site", "label"]).cumcount()
    chosen = ranked.loc[turns.sort_values(kind="stable").index[:_MOST_THUMBNAILS]].sort_index()
    detections = result.detections
    numbers = detections["encounter"].to_numpy(np.int32, na_value=0)
    paths = dict(zip(result.files["file"], result.files["path"], strict=True))
    bands = {label.name: label.high_hz for label in card.labels}
    cards = []
    for encounter in chosen.to_dict("records"):
        own = detections.iloc[np.flatnonzero(numbers == encounter["encounter"])]
        best = best_first(own, encounter["model_label"]).iloc[0]
        picture = thumbnail_if_at_hand(
            paths[best["file"]],
            start_s=best["start_s"],
            end_s=best["end_s"],
            channel=int(best["channel"]),
            high_hz=_HEADROOM * bands.get(encounter["label"], max(bands.values())),
        )
        known = {name: None if pd.isna(value) else value for name, value in encounter.items()}
        cards.append(known | {"best": best, "picture": picture})
    return cards
