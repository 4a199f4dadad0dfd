import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stenella.analysis.encounters.bouts import separate
from stenella.analysis.encounters.votes import pooled_vote
from stenella.scanning import Rule, find_encounters, vote

RULE = Rule(length_s=2, hop_s=1)
DAY = np.array([[0, 86_400.0]])
# window length, hop, seconds on, period
SCHEDULES = [
    (2, 1, 3600, 3600),
    (2, 1, 30, 600),
    (2, 1, 10, 60),
    (1, 0.5, 3600, 3600),
    (5, 2.5, 60, 600),
    (10, 5, 3600, 3600),
]


def schedule(recorded_s, length_s, hop_s, on_s, period_s):
    """The start of every window, and the effort."""
    files = np.arange(recorded_s // on_s) * float(period_s)
    windows = files[:, None] + np.arange(0, on_s - length_s + 1e-9, hop_s)
    return windows.ravel(), np.column_stack([files, files + on_s])


def strays(rng, count, sizes=(1,)):
    """0.5% of windows, in events that each fire one of `sizes` windows in a row."""
    fired = np.zeros(count + 3, bool)
    events = np.flatnonzero(rng.random(count) < 0.005 / np.mean(sizes))
    size = rng.choice(sizes, len(events))
    for step in range(3):
        fired[events[size > step] + step] = True
    return fired[:count]


def spans(starts_s, effort_s=DAY, rule=RULE, **options):
    """The first and last window of each encounter."""
    starts_s = np.sort(np.asarray(starts_s, float))
    found = find_encounters(starts_s, effort_s, rule, **options)
    return [tuple(starts_s[found == number][[0, -1]]) for number in range(found.max() + 1)]


@pytest.mark.parametrize("sizes", [(1,), (2, 3)])
@pytest.mark.parametrize("plan", SCHEDULES)
def test_false_windows_make_no_encounter_in_ten_days_of_audio(plan, sizes):
    starts_s, effort_s = schedule(10 * 86_400, *plan)
    false = starts_s[strays(np.random.default_rng(0), len(starts_s), sizes)]
    assert spans(false, effort_s, Rule(length_s=plan[0], hop_s=plan[1])) == []


@pytest.mark.parametrize("plan", SCHEDULES)
def test_a_minute_of_calls_is_an_encounter_that_strays_rarely_stretch(plan):
    starts_s, effort_s = schedule(14_400, *plan)
    rule, rng = Rule(length_s=plan[0], hop_s=plan[1]), np.random.default_rng(1)
    calling = np.zeros(len(starts_s), bool)
    first = np.searchsorted(starts_s, 7200)
    clock_s = 60 if plan[2] >= 60 else 60 // plan[2] * plan[3]
    calling[first : np.searchsorted(starts_s, 7200 + clock_s - plan[0], "right")] = True
    stretches_s = []
    for _ in range(100):
        [(start_s, end_s)] = spans(starts_s[calling | strays(rng, len(calling))], effort_s, rule)
        stretches_s.append([starts_s[calling][0] - start_s, end_s - starts_s[calling][-1]])
    assert np.min(stretches_s) == 0
    assert np.mean(np.max(stretches_s, axis=1) <= 4 * rule.slot * rule.hop_s) >= 0.95


def test_strays_do_not_chain_two_visits_together():
    between = np.arange(1300, 5000, 300)
    assert spans([*range(1000, 1060), *between, *range(5200, 5260)]) == [(1000, 1059), (5200, 5259)]


def test_one_window_at_the_start_of_the_next_file_does_not_add_a_duty_cycle():
    effort_s = np.array([[0, 30], [600, 630], [1200, 1230.0]])
    assert spans([*range(600, 629), 1200], effort_s) == [(600, 628)]


def test_the_gap_is_the_silence_between_windows():
    assert len(spans([*range(60), *range(961, 1020)])) == 1
    assert len(spans([*range(60), *range(962, 1020)])) == 2


def test_a_few_calls_join_an_encounter_but_do_not_found_one():
    few = [500, 503, 506]
    assert spans(few) == []
    assert spans([*range(60), *few]) == [(0, 506)]


@pytest.mark.parametrize("on_s", [5, 6, 7, 8, 9])
def test_false_windows_make_no_encounter_in_days_of_very_short_files(on_s):
    starts_s, effort_s = schedule(86_400, 2, 1, on_s, 60)
    for seed in range(20):
        # Events go on through the pauses, so that none fires the windows of two files.
        fired = strays(np.random.default_rng(seed), 60 * len(effort_s), (2, 3))
        assert spans(starts_s[fired[starts_s.astype(int)]], effort_s) == []


def test_a_very_short_file_counts_if_one_sound_cannot_have_filled_it_and_it_is_one_of_few():
    lone = np.array([[0, 5.04]])
    assert spans(range(4), lone) == [(0, 3)]
    assert spans([1, 2, 3], lone) == spans([0, 3], lone) == []
    assert spans(range(4), schedule(5000, 2, 1, 5, 60)[1]) == []


def test_a_short_file_full_of_calls_is_an_encounter():
    assert spans(range(9), np.array([[0, 10.0]])) == [(0, 8)]
    assert spans([3, 4, 5], np.array([[0, 10.0]])) == []


@pytest.mark.parametrize(
    ("step_s", "calls"), [(3, 4), (6, 5), (12, 6), (24, 8), (48, 10), (96, 16)]
)
def test_slower_callers_need_more_calls_as_the_manual_says(step_s, calls):
    starts_s = np.arange(calls) * step_s
    assert spans(starts_s) == [(0, starts_s[-1])]
    assert spans(starts_s[:-1]) == []


def test_a_very_slow_caller_needs_a_lower_false_rate():
    assert spans(np.arange(8) * 180) == []
    strict = Rule(length_s=2, hop_s=1, false_rate=1e-4)
    assert spans(np.arange(8) * 180, rule=strict) == [(0, 1260)]


def test_strays_on_many_channels_do_not_add_up():
    starts_s = np.arange(100, 160, 3)
    assert spans(starts_s, channels=np.arange(len(starts_s)) % 10) == []
    assert spans(starts_s) == [(100, 157)]


def test_cetusid_keeps_any_two_detections_within_the_gap():
    rule = Rule(length_s=2, hop_s=1, name="cetusid")
    assert spans([10, 11, 5000, 9000, 9800], rule=rule) == [(10, 11), (9000, 9800)]


@given(st.sets(st.integers(0, 300), min_size=1), st.integers(2, 9))
def test_separate_detections_are_those_of_a_plain_loop(hops, slot):
    expected = []
    for hop in sorted(hops):
        if not expected or hop >= expected[-1] + slot:
            expected.append(hop)
    hops = np.array(sorted(hops), float)
    assert hops[separate(hops, slot)].tolist() == expected


def guesses(rng, truth, windows):
    """A model that is right half the time, and has one favourite mistake."""
    return rng.choice([truth, truth + 1, -1, 7, 8], windows, p=[0.5, 0.2, 0.1, 0.1, 0.1])


@pytest.mark.parametrize("windows", [60, 600, 20_000])
def test_scattered_mistakes_do_not_make_an_encounter_mixed(windows):
    rng = np.random.default_rng(2)
    assert [vote(guesses(rng, 0, windows), RULE) for _ in range(30)] == [[0]] * 30


def test_two_species_with_a_stretch_each_are_mixed():
    rng = np.random.default_rng(3)
    assert vote(np.r_[guesses(rng, 0, 900), guesses(rng, 3, 200)], RULE) == [0, 3]
    assert vote(np.repeat([2, 5], [300, 30]), RULE) == [2, 5]
    assert vote(np.tile([2, 5], 60), RULE) == [2, 5]
    assert vote(np.repeat([2, 5], [300, 9]), RULE) == [2]


def test_doubtful_windows_name_an_encounter_only_if_they_agree():
    assert pooled_vote(np.repeat([4, 1], [80, 20]), np.full(100, 0.4), labels=9) == [4]
    assert pooled_vote(np.repeat([4, 1, 2], [45, 30, 25]), np.full(100, 0.6), labels=9) == []
    assert pooled_vote(np.full(10_000, 4), np.full(10_000, 0.2), labels=9) == []
    assert pooled_vote(np.full(100, 1), np.full(100, 0.5), labels=2) == []


def test_an_encounter_is_unknown_when_no_label_stands_out():
    assert vote(np.full(50, -1), RULE) == []
    assert vote(np.tile([-1, -1, -1, 4], 50), RULE) == []
    assert vote(np.repeat([-1, 4], [100, 60]), RULE) == [4]


def test_cetusid_takes_the_plain_majority():
    assert vote(np.repeat([2, 5], [300, 301]), Rule(length_s=2, hop_s=1, name="cetusid")) == [5]


def test_false_windows_with_honest_scores_make_no_encounter_in_ten_days():
    rng, (starts_s, effort_s) = np.random.default_rng(0), schedule(864_000, 2, 1, 3600, 3600)
    starts_s = starts_s[strays(rng, len(starts_s))]
    odds = 1 / rng.random(len(starts_s))  # ten times the odds comes a tenth as often
    assert spans(starts_s, effort_s, presence=odds / (1 + odds)) == []


def test_slow_calls_count_only_if_they_are_sure():
    calls = np.arange(0, 3000, 300)
    assert spans(calls, presence=np.full(10, 0.9)) == []
    assert spans(calls, presence=np.full(10, 0.999)) == [(0, 2700)]
