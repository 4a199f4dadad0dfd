"""Verdicts, samples and search in scans with several detectors, or several scopes of one."""

import numpy as np
import pytest

import stenella
from stenella import StenellaError
from stenella.model import Model
from stenella.reviewing.accuracy import measure_accuracies
from stenella.reviewing.session import ReviewSession
from stenella.similarity.embedding import Embedder
from stenella.similarity.indexing import open_indexers
from stenella.web.server import serving

pytestmark = pytest.mark.usefixtures("duets")
WINDOW = ["fingerprint", "channel", "start_s", "end_s"]


def accept_detections(session, scope, count=24):
    for number, detected in enumerate(session.sample(scope)["presence"].notna()[:count], 1):
        session.judge_sampled(number, "accepted" if detected else "rejected", scope=scope)


def judged(scan):
    return {name: accuracy.judged for name, accuracy in measure_accuracies(scan).items()}


@pytest.fixture(params=["two_models", "multi_label"])
def two_scopes(request, scan):
    """A scan whose first scope is the low beeps, and whose second is the high ones."""
    return scan(model=request.getfixturevalue(request.param))


@pytest.fixture
def clip(record):
    return record("../clip.wav", 4, seed=50, high=range(4))


def test_a_verdict_and_its_undo_leave_the_other_scope_alone(two_scopes):
    def verdicts():
        return stenella.load_scan(two_scopes.folder).encounters["verdict"].fillna("").tolist()

    assert two_scopes.encounters["label"].tolist() == ["low", "high"] * 2
    session = ReviewSession(two_scopes, "Ada")
    session.judge_encounter(2, "confirmed", ["bat"])
    session.judge_encounter(1, "rejected")
    assert verdicts() == ["rejected", "confirmed", "", ""]
    assert [session.species(name) for name in session.scopes] == [["low"], ["high", "bat"]]
    session.undo("encounter")
    assert verdicts() == ["", "confirmed", "", ""]


def test_each_scope_has_its_own_sample_and_undo(two_scopes):
    session = ReviewSession(two_scopes, "Ada")
    low, high = session.scopes
    for name, label in ((low, "low"), (high, "high")):
        sample, detector = session.sample(name), session.scopes[name].detector
        assert set(sample["end_s"] - sample["start_s"]) == {detector.length_s}
        assert len(sample) == 2 * ((90 - detector.length_s) // detector.hop_s + 1)
        assert sample["presence"].count() == (two_scopes.detections["top_label"] == label).sum()
    accept_detections(session, low, 5)
    accept_detections(session, high, 3)
    session.undo("sample", scope=low)
    assert judged(two_scopes) == {low: 4, high: 3}


def test_a_sample_holds_only_what_its_detector_can_hear(scan, record, two_models):
    record("slow/b_20250601T000000Z.wav", 30, rate=4000)
    session = ReviewSession(scan(model=two_models), "")
    assert [session.sample(name)["file_id"].nunique() for name in ("bass", "treble")] == [3, 2]


def test_a_window_with_two_labels_counts_once(scan, multi_label):
    labels = tuple(one.model_copy(update={"low_hz": 500}) for one in multi_label.card.labels)
    result = scan(
        model=Model(multi_label.card.model_copy(update={"labels": labels}), multi_label.main)
    )
    session = ReviewSession(result, "")
    sample, windows = session.sample(), result.detections.drop_duplicates(["file", "start_s"])
    assert len(sample) == 2 * 89
    assert sample["presence"].count() == len(windows) < len(result.detections)
    first, second = 1 + np.flatnonzero(sample["labels"].str.len() == 2)[:2]
    session.judge_sampled(first, "confirmed", ["high", "low"])
    session.judge_sampled(second, "confirmed", ["low"])
    accuracy = measure_accuracies(result)["beeps"]
    assert (accuracy.judged, accuracy.species.value) == (2, 0.5)


@pytest.mark.parametrize("label", ["high", "low"])
def test_an_added_detector_leaves_the_sample_of_the_first(scan, detector_of, label):
    first = detector_of("low", "first")
    session = ReviewSession(scan(model=first), "")
    accept_detections(session, "first", 8)
    before, accuracy = session.sample(), measure_accuracies(session.scan)["first"]
    after = ReviewSession(scan(model=[detector_of(label, "added"), first]), "")
    accept_detections(after, "added", 3)
    assert after.sample("first")[[*WINDOW, "verdict"]].equals(before[[*WINDOW, "verdict"]])
    assert measure_accuracies(after.scan)["first"] == accuracy
    assert judged(after.scan) == {"added": 3, "first": 8}


def test_a_sample_passes_only_to_a_model_of_the_same_animal(scan, detector_of):
    accept_detections(ReviewSession(scan(model=detector_of("low", "old")), ""), "old", 8)
    result = scan(model=[detector_of("high", "other"), detector_of("low", "new")], overwrite=True)
    assert judged(result) == {"other": 0, "new": 8}


def test_the_command_and_the_report_give_each_accuracy(scan, two_models, cli):
    session = ReviewSession(scan(model=two_models, report=True), "")
    accept_detections(session, "treble")
    printed = cli("review", session.scan.folder, "--summary").stdout
    report = (session.scan.folder / "report.html").read_text(encoding="utf-8")
    for text in (printed, report):
        assert "No window of the random sample for bass has been judged." in text
        assert "From 24 windows of the random sample for treble" in text
        assert "--threshold treble=0.5:" in text
    done = stenella.review(session.scan.folder, serve=False)
    assert done.accuracy is done.accuracies["bass"]
    assert done.accuracies["treble"].precision.value == 1


def test_windows_are_served_in_their_scopes_band(two_scopes, connect):
    with serving(two_scopes.folder) as address:
        ask = connect(address)
        scopes = [scope["name"] for scope in ask("/api/scan").json["scopes"]]
        for number, scope, band in zip((1, 2), scopes, [(125, 1875), (1000, 4000)], strict=True):
            windows = ask("/api/encounter", number=number).json["windows"]
            windows += ask("/api/sample", scope=scope).json["windows"]
            shown = {(one["scope"], one["low_hz"], one["high_hz"]) for one in windows}
            assert shown == {(scope, *band)}
        assert ask("/api/sample", scope="seal").json["code"] == "bad_input"


def test_search_keeps_to_the_named_detector(scan, two_models, clip):
    result, steps = scan(model=two_models), []
    for name, expected in (("bass", ("low", 4, 500, 1500)), ("treble", ("high", 2, 2000, 4000))):
        found = stenella.search(
            clip, result, detector=name, workers=1, progress=lambda step, *_: steps.append(step)
        )
        assert set(found["detector"]) == {name}
        columns = found["label"], found["end_s"] - found["start_s"], found["low_hz"]
        assert set(zip(*columns, found["high_hz"], strict=True)) == {expected}
    assert set(steps) == {"Embedding"}
    assert not any(indexer.is_behind() for indexer in open_indexers(result).values())


def test_search_asks_for_a_detector_unless_only_one_can_hear(scan, two_models, clip, record, cli):
    result = scan(model=two_models)
    with pytest.raises(StenellaError, match="`detector`: bass, treble"):
        stenella.search(clip, result)
    assert "--detector: bass, treble" in cli("search", clip, result.folder).stderr
    slow = record("../slow.wav", 4, rate=4000, low=range(4))
    assert set(stenella.search(slow, result, workers=1)["detector"]) == {"bass"}


def test_kept_embeddings_cover_every_window_of_every_detector(
    scan, two_models, detector_of, tmp_path, monkeypatch
):
    models = [*two_models, detector_of("low", "twin")]
    result = scan(model=models, keep_embeddings=True, workers=1)
    indexers = open_indexers(result)
    assert indexers["twin"] is indexers["treble"] is not indexers["bass"]
    assert [len(one.index.windows()) for one in indexers.values()] == [2 * 44, 2 * 89, 2 * 89]
    monkeypatch.delattr(Embedder, "embed")
    quiet = tmp_path / "audio/a_20250601T010000Z.wav"
    for name, detector in result.detectors.items():
        span = {"start_s": 70, "end_s": 70 + detector.length_s}
        best = stenella.search(quiet, result, detector=name, workers=1, **span).iloc[0]
        assert (best["file"], best["start_s"], best["detector"]) == (str(quiet), 70, name)
        assert (best["low_hz"], best["high_hz"]) == detector.band_hz


def test_search_lists_a_window_with_two_labels_once(scan, multi_label, clip):
    found = stenella.search(clip, scan(model=multi_label), top=100, workers=1)
    assert set(found["label"]) == {"low", "high"}
    assert not found.duplicated(["file", "start_s"]).any()
