"""Search precision at 10 on the Watkins clips, with the query's own tape left out.

Every window of every clip goes into an index, as `scan --keep-embeddings` would put it there. Each
clip is then a query. The ten clips of other tapes that hold the most similar windows are its
results, and one is right if it has the query's species. Species with one tape are never asked for,
but can be found by mistake.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import stenella
from stenella.audio import open_recording
from stenella.model import Stage, builtin_detector
from stenella.scanning.storage.layout import STORE
from stenella.similarity.embedding import Embedder
from stenella.similarity.index import Basis, Index

TOP = 10
BASIS_WINDOWS = 1024


def precisions(clips: pd.DataFrame, folder: Path, embedder: Embedder) -> pd.Series:
    """The precision of each clip's search."""
    starts_s, embeddings = {}, {}
    for name in clips.index:
        recording = open_recording(folder / name)
        starts_s[name] = own = embedder.stage.front_end.starts_s(recording.duration_s)
        embeddings[name] = embedder.embed(recording, np.ones(len(own), int), own)
    every = np.concatenate(list(embeddings.values()))
    basis = Basis.fit(np.random.default_rng(0).permutation(every)[:BASIS_WINDOWS])
    with TemporaryDirectory() as scratch:
        Path(scratch, STORE).mkdir()
        index = Index(Path(scratch), embedder.digest)
        index.start_afresh(basis)
        index.add(
            (name, np.ones(len(own), int), own, basis.vectors(embeddings[name]))
            for name, own in starts_s.items()
        )
        found = {}
        for name, query in clips.iterrows():
            windows = index.compare(embeddings[name])
            best = windows.groupby("fingerprint", observed=True)["similarity"].max()
            best = best[clips.index[clips["group"] != query["group"]]].nlargest(TOP)
            found[name] = (clips.loc[best.index, "label"] == query["label"]).mean()
    return pd.Series(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real recordings")
    folder = parser.parse_args().data / "watkins"
    clips = pd.read_csv(folder / "benchmark.csv", index_col="file", dtype=str)

    def count(*keys: str) -> pd.Series:
        return clips.groupby(list(keys))["label"].transform("size")

    findable = count("label") - count("label", "group")
    table = pd.DataFrame(
        {
            "search": precisions(clips, folder, Embedder.of(builtin_detector())),
            "mfcc": precisions(
                clips, folder, Embedder(Stage(stenella.load_recipe("mfcc-svm").front_end))
            ),
            "chance": findable / (len(clips) - count("group")),
            "perfect": findable.clip(upper=TOP) / TOP,
        }
    )[findable > 0]
    species = table.groupby(clips["label"]).mean()
    print(species.assign(queries=table.groupby(clips["label"]).size()).round(2).to_string())
    print(f"\n{len(table)} queries of {len(species)} species, among {len(clips)} clips")
    means = pd.DataFrame({"over queries": table.mean(), "over species": species.mean()})
    print(means.round(3).to_string())


if __name__ == "__main__":
    main()
