"""The tested clips as the network places them, by t-SNE in two and three dimensions."""

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from stenella._typing import Floats
from stenella.report.page import Page
from stenella.report.style import GREY, look, shorten
from stenella.vocabulary import BACKGROUND

_MOST_POINTS = 500
_LEAST_POINTS = 5
_LEGEND_COLUMNS = 4


def draw_embedding_map(page: Page, embeddings: pd.DataFrame, labels: pd.Series) -> int:
    """Draw the map, if there are clips enough, and return how many it holds."""
    labels = _even_sample(labels.loc[embeddings.index])
    points = embeddings.loc[labels.index].to_numpy(np.float32)
    if len(np.unique(points, axis=0)) < _LEAST_POINTS:
        return 0
    points = normalize((points - points.mean(axis=0)) / (points.std(axis=0) + 1e-6))
    names = sorted(set(labels), key=lambda name: (name == BACKGROUND, name))
    legend_rows = -(-len(names) // _LEGEND_COLUMNS)
    with page.figure("embedding-map", height_in=3.6 + 0.17 * legend_rows) as figure:
        for dimensions in (2, 3):
            solid = dimensions == 3
            axes = figure.add_subplot(1, 2, dimensions - 1, projection="3d" if solid else None)
            places = _tsne(points, dimensions)
            marks = []
            for number, name in enumerate(names):
                style = {"color": GREY, "marker": "."} if name == BACKGROUND else look(number)
                own = places[(labels == name).to_numpy()].T
                marks += axes.plot(*own, ls="", ms=3.4, mew=0.25, mec="white", **style)
            axes.set_title(f"({'b' if solid else 'a'}) t-SNE in {dimensions}D", loc="left")
            for number, axis in enumerate("xyz"[:dimensions], start=1):
                axes.set(**{f"{axis}ticks": []})
                getattr(axes, f"set_{axis}label")(f"t-SNE {number}", labelpad=-12 if solid else 4)
        figure.legend(
            marks,
            [shorten(name, 28) for name in names],
            loc="outside lower center",
            ncols=_LEGEND_COLUMNS,
            fontsize=7,
            markerscale=1.6,
            handletextpad=0.1,
            columnspacing=0.8,
        )
    return len(points)


def _even_sample(labels: pd.Series) -> pd.Series:
    """A sample that is as even over the labels as possible, so a rare one keeps all its clips."""
    shuffled = labels.sample(frac=1, random_state=0)
    turns = shuffled.groupby(shuffled).cumcount()
    return shuffled.loc[turns.sort_values(kind="stable").index[:_MOST_POINTS]]


def _tsne(points: Floats, dimensions: int) -> Floats:
    tsne = TSNE(
        dimensions,
        perplexity=min(30, (len(points) - 1) / 3),
        init="random",
        max_iter=500,
        angle=0.8,
        random_state=0,
    )
    with threadpool_limits(1):  # more threads are slower on so few points
        return tsne.fit_transform(points)
