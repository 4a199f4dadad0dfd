"""report.html for an evaluation."""

from pathlib import Path
from typing import Any

import pandas as pd
import tomli_w

from stenella.evaluation.result import Evaluation
from stenella.report.evaluation import figures
from stenella.report.evaluation.embedding_map import draw_embedding_map
from stenella.report.evaluation.labelling_advice import advice, learning_curve
from stenella.report.methods import evaluation_methods
from stenella.report.page import Page
from stenella.report.text import describe_scan_scores, verdict
from stenella.report.thumbnails import thumbnail_if_readable

_MISTAKES = 12
_HEADROOM = 1.25  # of a label's band, in its pictures


def write_evaluation_report(result: Evaluation, folder: Path) -> Path:
    """Write report.html and figures/ in `folder`, and return the page's path."""
    metrics, page = result.metrics, Page(folder)
    classes = pd.DataFrame.from_dict(metrics["per_class"], orient="index")
    figures.draw_confusion(page, metrics["confusion"])
    figures.draw_class_scores(page, classes)
    figures.draw_reliability(page, metrics["calibration"])
    figures.draw_coverage(page, metrics["calibration"])
    curve = learning_curve(metrics) if metrics.get("learning_curve") else None
    if curve is not None and len(curve) > 1:
        figures.draw_learning_curve(page, curve)
    mapped = draw_embedding_map(page, result.embeddings, result.annotations["label"])
    return page.write(
        "evaluation.html",
        metrics=metrics,
        name=result.model.card.name,
        verdict=verdict(metrics),
        scan_verdict=describe_scan_scores(metrics["scan"]) if metrics.get("scan") else None,
        advice=None if curve is None else advice(curve),
        mistakes=[_pictured(clip, result) for clip in worst_mistakes(result).to_dict("records")],
        mapped=mapped,
        failures=result.failures,
        methods=evaluation_methods(result, mapped=mapped > 0),
        recipe=tomli_w.dumps(_without_none(result.model.card.recipe)),
    )


def worst_mistakes(result: Evaluation) -> pd.DataFrame:
    """The most confident wrong answers: one of each kind of confusion, then a second of each."""
    clips = result.predictions
    wrong = clips[
        (clips["truth"] != clips["top_label"]) & ~clips["truth"].isin(result.metrics["untestable"])
    ]
    wrong = wrong.sort_values("score", ascending=False).drop_duplicates("annotation")
    turns = wrong.groupby(["truth", "top_label"]).cumcount()
    chosen = wrong.loc[turns.sort_values(kind="stable").index[:_MISTAKES]]
    return chosen.sort_values("score", ascending=False)


def _pictured(clip: dict[str, Any], result: Evaluation) -> dict[str, Any]:
    """`clip`, with a picture of the window that scored highest for the wrong label."""
    windows = result.windows
    own = windows[
        (windows["annotation"] == clip["annotation"]) & (windows["shuffle"] == clip["shuffle"])
    ]
    own = own.assign(agrees=own["top_label"] == clip["top_label"])
    window = own.sort_values(["agrees", "score"]).iloc[-1]
    bands = {label.name: label.high_hz for label in result.model.card.labels}
    tops_hz = [bands[name] for name in (clip["truth"], clip["top_label"]) if name in bands]
    picture = thumbnail_if_readable(
        result.annotations.at[clip["annotation"], "path"],
        start_s=window["start_s"],
        end_s=window["end_s"],
        channel=int(window["channel"]),
        high_hz=_HEADROOM * max(tops_hz or bands.values()),
    )
    return clip | {"start_s": window["start_s"], "picture": picture}


def _without_none(record: dict[str, Any]) -> dict[str, Any]:
    """TOML has no null."""
    return {
        key: _without_none(value) if isinstance(value, dict) else value
        for key, value in record.items()
        if value is not None
    }
