import numpy as np
import pandas as pd
import pytest
import soundfile
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from stenella.api.inputs import load_inputs
from stenella.audio import open_recording
from stenella.evaluation.cross_validation import ready_to_divide
from stenella.evaluation.protocol import Protocol, partitions
from stenella.features import FrontEnd, Picture, Windows
from stenella.recipe import changed, load_recipe
from stenella.training.examples.mixing import balancing_copies
from stenella.training.examples.plan import plan_examples
from stenella.training.examples.views import Excerpt, View, view_features
from stenella.training.heads.svm import fit_svm, search_grid

RAW = FrontEnd(windows=Windows(sample_rate=8_000), picture=Picture(kind="waveform"))


def blobs(count):
    points, classes = make_blobs(120, 6, centers=count, cluster_std=6, random_state=0)
    return points.astype(np.float32), classes


@pytest.mark.parametrize("learned", [[0, 1], [0, 1, 2, 3], [1, 3, 4]])
def test_the_stored_svm_has_scikit_learns_margins(learned):
    points, classes = blobs(len(learned))
    head = fit_svm(points, np.take(learned, classes), count=max(learned) + 1, c=10, gamma=1)
    oracle = SVC(C=10, decision_function_shape="ovo").fit(scale(points.astype(float)), classes)
    duels = oracle.decision_function(scale(points.astype(float))).reshape(len(points), -1)
    margins = np.full((len(points), len(learned), len(learned)), np.inf)
    first, second = np.triu_indices(len(learned), 1)
    margins[:, first, second] = duels * (-1 if len(learned) == 2 else 1)
    margins[:, second, first] = -margins[:, first, second]
    np.testing.assert_allclose(head(points)[:, learned], margins.min(axis=2), atol=5e-3)
    assert set(head(points).argmax(axis=1)) == set(learned)


def test_the_search_finds_what_scikit_learns_does():
    points, classes = blobs(4)
    folds, recipe = np.arange(len(points)) % 4, load_recipe("mfcc-svm")
    grid = {"C": recipe.head.svm_c, "gamma": [gamma / 6 for gamma in recipe.head.svm_gamma]}
    oracle = GridSearchCV(SVC(), grid, cv=PredefinedSplit(folds))
    oracle.fit(scale(points.astype(float)), classes)
    c, gamma = search_grid(points, classes, folds, recipe)
    assert {"C": c, "gamma": gamma / 6} == oracle.best_params_


def test_copies_balance_labels_and_their_groups():
    groups = ["a1"] * 9 + ["a2"] * 3 + ["b1"] * 2 + ["b2"] + ["b3"]
    calls = pd.DataFrame({"group": groups, "label": [name[0] for name in groups], "key": range(16)})
    copies = balancing_copies(calls, 1)
    totals = pd.concat([calls, copies])["group"].value_counts().to_dict()
    assert totals == {"a1": 12, "a2": 12, "b1": 8, "b2": 8, "b3": 8}
    assert not copies.duplicated(["key", "turn"]).any()


def recording(path, seed, seconds=4):
    samples = 0.1 * np.random.default_rng(seed).standard_normal(seconds * 8_000, np.float32)
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, samples, 8_000, "FLOAT")
    return open_recording(path), samples


def test_mixing_is_nine_tenths_call_and_a_tenth_background(tmp_path):
    (call, samples), (sea, noise) = (recording(tmp_path / f"{n}.wav", n) for n in (0, 1))
    view = View(Excerpt(call, 1, 0, 2), noise=Excerpt(sea, 1, 2, 4), noise_share=0.1)
    expected = 0.9 * samples[:16_000] + 0.1 * noise[16_000:]
    np.testing.assert_allclose(view_features(view, RAW), expected, atol=1e-6)


def test_gaussian_noise_has_its_deviation_and_overlapping_windows_share_it(tmp_path):
    call, samples = recording(tmp_path / "a.wav", 0)
    first, second = (
        view_features(View(Excerpt(call, 1, s, s + 2), sigma=0.05), RAW) for s in (0, 1)
    )
    assert (first - samples[:16_000]).std() == pytest.approx(0.05, rel=0.02)
    np.testing.assert_array_equal(first[8_000:], second[:8_000])


@pytest.mark.parametrize("soundscape_is_data", [True, False])
def test_each_fold_mixes_in_only_its_own_share_of_the_soundscape(tmp_path, soundscape_is_data):
    (tmp_path / "data").mkdir()
    for seed, label in enumerate("aaabbb"):
        recording(tmp_path / "data" / label / f"{seed}.wav", seed)
    sea = tmp_path / "data" / "background" if soundscape_is_data else tmp_path / "sea"
    recording(sea / "sea.wav", 9, seconds=18)
    extra = None if soundscape_is_data else sea
    inputs = load_inputs(tmp_path / "data", labels=None, group="file", background=extra)
    protocol = Protocol(split="loro")
    recipe = changed(load_recipe("cetusid"), {"augment.mix_copies": 8})
    annotations, _ = ready_to_divide(inputs.annotations, protocol)
    unused = []
    for part in partitions(annotations, recipe, protocol, background=inputs.background):
        views = plan_examples(part.training_set.windows, recipe)["view"]
        mixed = [view.noise for view in views if view.noise_share]
        (third,) = {0, 1, 2} - {
            time_s // 6 for e in mixed for time_s in (e.start_s, e.end_s - 0.01)
        }
        tested = part.test[part.test["label"] == "background"]
        assert set(tested["start_s"] // 6) == ({third} if soundscape_is_data else set())
        unused.append(third)
    assert sorted(unused) == [0, 1, 2]
