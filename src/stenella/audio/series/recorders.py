"""Naming a recorder without the parts of its files' names that drift."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC
from itertools import pairwise

from stenella.audio.recording import Recording
from stenella.audio.series.reading import Reading
from stenella.audio.start_times.origin import UNNAMED

_SLACK_S = 2.0
_FEWEST_WANDERING = 8  # values, of a number that nothing marks as a measurement or a counter
_LONGEST_COUNTER_STEP = 3
_LABEL = r"batt?(?:ery)?|vbat|volts?|temp(?:erature)?|depth|gain|lat|lon"
_COUNTER_LABEL = r"part|piece|pt|seg|segment|chunk|split|file|take|seq"
_UNIT = r"m?v|volts?|(?:°|deg)?[cf]|deg|dbm?|%|pct|m|m?bar|psi|hpa|k?hz"
_SIGN = r"(?<![^_ \[(=a-z])[-+](?=\d+\.\d|\d+(?:°|deg)?c)"  # not a dash between words
_FIELD = re.compile(
    rf"(?P<label>(?<![a-z])(?:(?:{_LABEL}|{_COUNTER_LABEL})[=_ ]?|[vt](?=-?\d+\.\d)))?"
    rf"(?P<number>(?:{_SIGN})?\d+(?:[.,]\d+|v\d+(?![^\W_]))?)"
    rf"(?P<unit>(?:{_UNIT})(?![a-z\d]))?",
    re.IGNORECASE | re.ASCII,
)
# These drift in any recorder, so its name is the same in files where they happen not to.
_ALWAYS = re.compile(r"\d[.,]\d+(?:v|c)|\d+(?:mv|°c|degc)", re.IGNORECASE)

_Fields = list[re.Match[str]]


def name_recorders(reading: Reading, *, clips: bool) -> None:
    """Give one name to files whose names differ in measurements or counters, unless at once.

    `clips` may overlap and yet be from one recorder.
    """
    named = {each.recorder for each in reading.recordings.values() if _by_name(each)}
    forms = {name: _FIELD.sub(_without_number, name) for name in named}
    for series in reading.series(lambda each: forms[each.recorder] if _by_name(each) else None):
        fields = {name: list(_FIELD.finditer(name)) for name in {one.recorder for one in series}}
        if len(fields) > 1:
            series.sort(key=_start_s)
        rows = [fields[each.recorder] for each in series]
        drifting = {n for n in range(len(rows[0])) if _drifts([row[n] for row in rows])}
        if not drifting:
            continue
        # A number that tells apart files which ran at once is a part of the recorder's name.
        steadiest = sorted(drifting, key=lambda n: (len({row[n][0] for row in rows}), n))
        for dropped in (drifting, *(drifting - {n} for n in steadiest)):
            names = {name: _without(name, own, dropped) for name, own in fields.items()}
            if clips or not _ran_at_once(series, names):
                for each in series:
                    reading.update(replace(each, recorder=names[each.recorder]))
                break


def _by_name(recording: Recording) -> bool:
    return not recording.serial and recording.start_time is not None


def _without_number(field: re.Match[str]) -> str:
    return f"{field['label'] or ''}0{field['unit'] or ''}"


def _drifts(fields: _Fields) -> bool:
    """Whether one number of a name is a measurement or a counter, from its values in turn."""
    first = fields[0]
    values = [field["number"] for field in fields]
    distinct = len(set(values))
    if distinct == 1:
        return _ALWAYS.fullmatch(first[0]) is not None
    joined = first.string[: first.start()][-1:].isalpha()  # as in AMAR173.4 or HYD2
    if first["label"] or first["unit"] or (not joined and not all(map(str.isdigit, values))):
        return True
    if not all(map(str.isdigit, values)):
        return distinct > 2
    steps = [int(b) - int(a) for a, b in pairwise(values) if a != b]
    padded = values[0].startswith("0") and len(values[0]) > 2
    rising = sum(step > 0 and (padded or step <= _LONGEST_COUNTER_STEP) for step in steps)
    if distinct > len(values) / 2 and rising > len(steps) / 2:
        return distinct > 2 or padded
    # Recorders in turn each have one stretch, and recorders in step have few numbers.
    return distinct >= _FEWEST_WANDERING and not joined and len(steps) > len(values) / 2


def _without(name: str, fields: _Fields, dropped: Iterable[int]) -> str:
    for field in (fields[n] for n in sorted(dropped, reverse=True)):
        before, after = name[: field.start()], name[field.end() :]
        name = before.rstrip("-_. ") + after if after[:1] in "-_. " else before + after
    return re.sub(r"[(\[][\W_]*[)\]]", "", name).strip("-_. ") or UNNAMED


def _ran_at_once(series: list[Recording], names: dict[str, str]) -> bool:
    """Whether files that would share a name overlap. A clock's rare slip does not count."""
    clashes = changes = 0
    latest: dict[tuple[object, str], Recording] = {}
    for each in series:
        key = each.path.parent, names[each.recorder]
        if (last := latest.get(key)) and last.recorder != each.recorder:
            shared_s = _start_s(last) + last.duration_s - _start_s(each)
            clashes += shared_s > min(_SLACK_S, last.duration_s / 2)
            changes += 1
        latest[key] = each
    return 10 * clashes > changes


def _start_s(recording: Recording) -> float:
    time = recording.start_time
    return time.replace(tzinfo=UTC).timestamp() if time else 0.0
