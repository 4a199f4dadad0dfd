"""A verdict outranks any model, and belongs to the sound."""

import tempfile
import unicodedata
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from hypothesis.stateful import run_state_machine_as_test as run_machine

import stenella
from stenella.api.publish import publish
from stenella.labels import load_dataset
from stenella.reviewing.accuracy import measure_accuracies
from stenella.reviewing.session import ReviewSession
from stenella.scope import Scope
from stenella.web.server import serving


def minutes(result, column="minutes_positive"):
    return result.presence.groupby("label")[column].sum().to_dict()


def deaf(model):
    """Another model of the same labels, which finds nothing."""
    head = replace(model.main.presence, bias=model.main.presence.bias - 100)
    return replace(model, main=replace(model.main, presence=head))


def to_flac(path):
    soundfile.write(path.with_suffix(".flac"), *soundfile.read(path, dtype="int16"))
    path.unlink()
    return path.with_suffix(".flac")


@pytest.fixture
def two_animals(record):
    calls = {"low": range(120), "whale": range(0, 118, 3)}
    return [record(f"café_2025060{day}T000000Z.wav", 120, seed=day, **calls) for day in (1, 2)]


@pytest.fixture
def judged(two_animals, scan):
    session = ReviewSession(scan(), "Ada")
    session.judge_encounter(1, "confirmed", ["low"])
    session.judge_encounter(2, "rejected")
    return session


def test_rejecting_one_animal_leaves_another_in_the_same_minutes(judged, scan, whale_model):
    result = scan(model=whale_model, overwrite=True)
    assert minutes(result) == {"whale": 4, "low": 2, "any": 4}
    assert minutes(result, "minutes_model") == {"whale": 4, "low": 0, "any": 4}


@pytest.mark.parametrize(
    "change",
    [
        to_flac,
        lambda path: path.rename(path.with_name(path.name.replace("café", "reef"))),
        lambda path: path.rename(path.with_name(unicodedata.normalize("NFD", path.name))),
        lambda path: to_flac(path.rename(path.with_name(f"take {path.name[-13]}.wav"))),
    ],
    ids=["converted", "renamed", "through a Mac", "without its time"],
)
def test_verdicts_follow_a_recording(judged, two_animals, scan, change, caplog):
    for path in two_animals:
        change(path)
    result = scan()
    assert result.encounters["verdict"].tolist() == ["confirmed", "rejected"]
    assert minutes(result)["low"] == 2 and "leaves out" not in caplog.text
    assert set(load_dataset(result.folder).annotations["label"]) == {"low", "background"}


def test_other_sound_under_the_same_name_has_no_verdict(judged, two_animals, record, scan):
    record(two_animals[1].name, 120, seed=9, low=range(120))
    assert scan().encounters["verdict"].fillna("").tolist() == ["confirmed", ""]


def test_a_confirmed_encounter_that_a_scan_misses_stays_and_can_be_opened(
    judged, scan, model, connect
):
    result = scan(model=deaf(model), overwrite=True, report=True)
    assert minutes(result) == {"low": 2, "high": 0, "any": 2}
    assert not result.presence["minutes_model"].any()
    found = result.encounters[["label", "verdict", "restored"]]
    assert found.to_numpy().tolist() == [["low", "confirmed", True]]
    assert "misses in whole or in part: 1" in result.summary["notes"][0]
    with serving(result.folder) as address:
        ask = connect(address)
        window = ask("/api/encounter", number=1).json["windows"][0]
        place = {key: window[key] for key in ("file_id", "channel", "start_s", "end_s")}
        assert ask("/api/sound", **place, low_hz=0, high_hz=4000).status == 200
        assert ask("/api/similar", **place, scope=window["scope"]).status == 200

    session = ReviewSession(result, "Ada")
    assert session.undo("encounter") and session.undo("encounter")
    assert minutes(stenella.load_scan(result.folder))["low"] == 0


def test_only_the_missed_minutes_of_an_encounter_are_restored(record, scan, sea):
    faint = sea(240) + 0.04 * (sea(240, low=range(240)) - sea(240))
    record("A_20250601T000000Z.wav", faint + sea(240, low=range(55)) - sea(240))
    ReviewSession(scan(threshold=0.15), "Ada").judge_encounter(1, "accepted")
    result = scan(threshold=0.99)
    assert (minutes(result)["low"], minutes(result, "minutes_model")["low"]) == (4, 1)
    assert result.encounters["restored"].tolist() == [False, True]


def test_a_confirmed_whale_stays_where_the_new_detector_cannot_listen(record, scan, whale_model):
    record("A_20250601T000000Z.wav", 120, rate=250, whale=range(0, 118, 3))
    ReviewSession(scan(model=whale_model), "Ada").judge_encounter(1, "accepted")
    assert minutes(scan(overwrite=True)) == {"whale": 2, "any": 2}


def test_a_species_is_confirmed_in_a_file_in_which_the_model_cannot_hear_it(record, scan):
    record("A_20250601T000000Z.wav", 120, rate=4000, low=range(120))
    ReviewSession(scan(), "Ada").judge_encounter(1, "confirmed", ["high"])
    assert minutes(scan())["high"] == minutes(scan(), "minutes_recorded")["high"] == 2


def test_a_pilot_that_leaves_a_file_out_keeps_its_accepted_minutes(two_animals, record, scan):
    for day in (3, 4, 5, 6):
        record(f"café_2025060{day}T000000Z.wav", 20, seed=day)
    session = ReviewSession(scan(), "Ada")
    for number in (1, 2):
        session.judge_encounter(number, "accepted")
    pilot = scan(sample=0.1)
    assert minutes(pilot)["low"] == 4
    assert minutes(pilot, "minutes_recorded")["high"] <= 2  # no absence where nothing listened


def test_accepted_minutes_stay_when_a_better_recording_takes_their_effort(record, scan):
    record("A_20250601T000000Z.wav", 120, low=range(120))
    ReviewSession(scan(), "Ada").judge_encounter(1, "accepted")
    record("A_20250531T235900Z.wav", 240, rate=16_000, seed=4)
    assert (minutes(scan())["low"], minutes(scan(), "minutes_recorded")["low"]) == (2, 4)
    ReviewSession(scan(), "Ada").judge_encounter(1, "rejected")
    assert minutes(scan())["low"] == 0


def test_a_few_calls_in_another_file_do_not_inherit_a_verdict(record, scan):
    record("A_20250601T000000Z.wav", 240, low=range(2, 238, 3))
    ReviewSession(scan(), "Ada").judge_encounter(1, "confirmed", ["orca"])
    record("A_20250601T001000Z.wav", 60, seed=3, low=[5, 8, 11, 14])
    assert scan().encounters["verdict"].tolist() == ["partial"]
    assert minutes(scan(), "minutes_confirmed")["orca"] == 4


@pytest.mark.parametrize(
    ("judged_label", "species", "new_label", "covered"),
    [
        ("dolphin", [], "spinner", True),
        ("spinner", [], "dolphin", True),
        ("dolphin", [], "Killer whale", True),
        ("dolphin", [], "humpback_whale", False),
        ("bearded_seal", [], "dolphin", False),
        ("animal", [], "bearded_seal", True),
        ("dolphin", ["spinner"], "spinner", True),
        ("dolphin", ["spinner"], "bottlenose", False),
        ("spinner", ["bottlenose"], "dolphin", True),
        ("spinner", [], "bottlenose", False),
        ("dolphin", ["dolphin"], "spinner", False),  # it would take the species' minutes away
    ],
)
def test_a_verdict_reaches_only_what_may_be_the_same_animal(
    judged_label, species, new_label, covered
):
    old, new = (Scope((label,), 2_000, 20_000) for label in (judged_label, new_label))
    assert old.covers(new, species=species) is covered


def test_a_verdict_leaves_a_low_caller_that_shares_its_scope_with_broad_clicks():
    bands_hz = ((25, 24_000), (250, 1_600))
    model = Scope(("clicker", "moaner"), 25, 24_000, bands_hz=bands_hz)
    assert not Scope(("dolphin",), 2_000, 20_000).covers(model)


def test_a_rejection_teaches_no_background_in_another_animals_encounter(
    two_animals, record, scan, model, whale_model
):
    alone = record("café_20250603T000000Z.wav", 60, seed=3, low=range(60))
    session = ReviewSession(scan(model=[model, whale_model]), "Ada")
    for number in session.scan.encounters.query("label == 'low'")["encounter"]:
        session.judge_encounter(number, "rejected")
    examples = session.store.examples("encounter")
    assert set(examples["fingerprint"].map(session.store.recording_paths())) == {str(alone)}


def test_exports_show_what_review_has_changed(judged, scan):
    scan(export="audacity")
    judged.judge_encounter(1, "confirmed", ["orca"])
    publish(judged.scan.folder, report=True)
    table = pd.read_csv(judged.scan.folder / "selections.txt", sep="\t").fillna("")
    said = set(zip(table["verdict"], table["reviewed_label"], strict=True))
    assert said == {("confirmed", "orca"), ("rejected", "")}
    tracks = sorted((judged.scan.folder / "audacity").iterdir())
    first_lines = [track.read_text().splitlines()[0] for track in tracks]
    assert [line.split("\t")[2] for line in first_lines] == ["orca", "low (rejected)"]


def test_an_encounter_relabelled_as_two_species_counts_for_both(judged, scan):
    judged.judge_encounter(1, "confirmed", ["high", "orca"])
    expected = {"low": 0, "high": 2, "orca": 2, "any": 2}
    assert minutes(stenella.load_scan(judged.scan.folder)) == minutes(scan()) == expected


def test_confirming_a_mixed_encounter_leaves_each_species_its_own_minutes(record, scan):
    record("A_20250601T000000Z.wav", 180, low=range(5, 110), high=range(125, 170))
    ReviewSession(scan(), "Ada").judge_encounter(1, "confirmed", ["low", "high"])
    assert minutes(scan(), "minutes_confirmed") == {"low": 2, "high": 1, "any": 3}


def test_the_sample_keeps_its_verdicts_and_is_topped_up(two_animals, record, scan):
    session = ReviewSession(scan(), "Ada")
    for number in range(1, 21):
        session.judge_sampled(number, "accepted")

    def sample(result):
        windows = ReviewSession(result, "Ada").sample()
        assert windows["verdict"].count() == measure_accuracies(result)["beeps"].judged
        strata = windows.drop_duplicates(["cell", "proximity"])
        return windows["verdict"].count(), windows["file_id"].nunique(), strata["population"].sum()

    added = record("café_20250603T000000Z.wav", 60, seed=3, low=range(30))
    assert sample(scan()) == (20, 3, 119 + 119 + 59)
    for path in (*two_animals, added):
        to_flac(path)
    assert sample(scan()) == (20, 3, 119 + 119 + 59)
    two_animals[0].with_suffix(".flac").unlink()
    judged, files, population = sample(scan())
    assert 0 < judged < 20 and (files, population) == (2, 119 + 59)


def test_a_detector_that_names_no_species_gets_no_species_score(two_animals, scan, whale_model):
    label = whale_model.card.labels[0].model_copy(update={"name": "animal"})
    broad = replace(whale_model, card=whale_model.card.model_copy(update={"labels": (label,)}))
    session = ReviewSession(scan(model=broad), "Ada")
    session.judge_sampled(1, "confirmed", ["fin"])
    (accuracy,) = measure_accuracies(session.scan).values()
    assert accuracy.precision.value == 1 and accuracy.species is None


@pytest.mark.slow
def test_no_sequence_of_scans_and_renames_undoes_a_verdict(model, whale_model, sea):
    """The oracle is the set of minutes that were positive in each encounter when it was judged."""
    models = {"beeps": model, "deaf": deaf(model), "whale": whale_model}
    animal_of = {"low": "beeps", "high": "beeps", "spinner": "beeps", "whale": "whale"}

    def positive(result):
        rows = result.presence[result.presence["minutes_positive"] > 0]
        rows = rows[rows["label"].isin(list(animal_of))]
        return set(zip(rows["label"], rows["bin_start"].str[:16], strict=True))

    class Project(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.scratch = tempfile.TemporaryDirectory()
            self.root, self.files = Path(self.scratch.name), []
            self.present, self.absent = set(), set()  # of (label, minute), and of (animal, minute)

        def teardown(self):
            self.scratch.cleanup()

        def scan(self, folder, names, threshold):
            chosen = [models[name] for name in names]
            options = {"bin": "1min", "gap_minutes": 2, "report": False, "overwrite": True}
            return stenella.scan(
                self.files, self.root / folder, model=chosen, threshold=threshold, **options
            )

        @initialize()
        def start(self):
            self.add_file()
            self.rescan(["beeps", "whale"], 0.5)

        @rule()
        def add_file(self):
            seed = len(self.files)
            rng, samples = np.random.default_rng(seed), sea(150, rate=8000, seed=seed)
            for name, step in (("low", 1), ("high", 1), ("whale", 3)):
                first = int(rng.integers(100))
                times = range(first, min(148, first + int(rng.integers(30, 90))), step)
                calls = sea(150, **{name: times}) - sea(150)
                # Calls fade in and out, so that the threshold moves an encounter's edges.
                samples += calls * np.interp(
                    np.arange(len(calls)), [0, 6e5, 12e5], rng.permutation([0.02, 0.1, 1])
                )
            self.files.append(self.root / f"A_20250601T{seed:02}0020Z.wav")
            soundfile.write(self.files[-1], samples, 8000)

        @rule(turn=st.integers(0, 9), convert=st.booleans())
        def rename(self, turn, convert):
            path = self.files[turn % len(self.files)]
            if convert and path.suffix == ".wav":
                renamed = to_flac(path)
            else:
                renamed = path.rename(path.with_name(f"x{path.name}"))
            self.files[self.files.index(path)] = renamed
            self.rescan(*self.last)

        @rule(
            names=st.lists(st.sampled_from(list(models)), min_size=1, unique=True),
            threshold=st.sampled_from([0.1, 0.5, 0.9, 0.999]),
        )
        def rescan(self, names, threshold):
            self.last = names, threshold
            self.result = self.scan("reviewed", names, threshold)
            unreviewed = positive(self.scan("unreviewed", names, threshold))
            touched = {(animal_of[label], minute) for label, minute in self.present} | self.absent
            for label, minute in unreviewed ^ positive(self.result):
                assert (animal_of[label], minute[:13]) in {(a, m[:13]) for a, m in touched}

        @precondition(lambda self: len(self.result.encounters))
        @rule(
            turn=st.integers(0, 99), verdict=st.sampled_from(["accepted", "confirmed", "rejected"])
        )
        def judge(self, turn, verdict):
            result, number = self.result, 1 + turn % len(self.result.encounters)
            rows = result.detections[result.detections["encounter"] == number]
            animal = animal_of[rows["top_label"].iloc[0]]
            species = ["spinner" if animal == "beeps" else "whale"]
            ReviewSession(result, "Ada").judge_encounter(number, verdict, species)
            before, self.result = positive(result), stenella.load_scan(result.folder)
            after = positive(self.result)
            assert all(animal_of[label] == animal for label, _ in before ^ after)

            centres = stenella.scanning.parse_times(rows["start_time"]) + (
                (rows["end_s"] - rows["start_s"]) / 2
            ).astype("timedelta64[s]")
            judged = {(animal, minute) for minute in centres.dt.strftime("%Y-%m-%dT%H:%M")}
            first, last = min(judged), max(judged)
            self.present = {
                (label, minute)
                for label, minute in self.present
                if not first <= (animal_of[label], minute) <= last
            }
            self.absent = {one for one in self.absent if not first <= one <= last}
            heard = {one for one in after if (animal_of[one[0]], one[1]) in judged}
            if verdict == "rejected":
                self.absent |= judged - {(animal, minute) for _, minute in heard}
            else:
                self.present |= heard

        @invariant()
        def verdicts_hold(self):
            now = positive(self.result)
            assert self.present <= now
            assert not self.absent & {(animal_of[label], minute) for label, minute in now}

    run_machine(Project, settings=settings(max_examples=12, stateful_step_count=14))
