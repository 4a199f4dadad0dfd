"""Telling from their names alone which files were cut from the same recording."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from stenella.formats.table import column_key
from stenella.text import text_key

# Words that name a kind of file or sound, and so do not identify a recording.
_PIECE = "clip|part|piece|seg|segment|sel|selection|chunk|cut|call|whistle|click|song|sample|ch"
_GENERIC = re.compile(rf"(?:{_PIECE}|rec|recording|file|audio|sound|track|noise|train|test)s?|")
# A piece's number, or its start and end in seconds.
_COUNTER = re.compile(
    rf"[\W_]+(?:(?:{_PIECE})[\W_]*)?(?:\d+\.\d+s?[_-]\d+\.\d+|\d+s[_-]\d+|\d{{1,5}}(?:\.\d+)?)[a-z)]?$",
    re.IGNORECASE,
)
_SHORTEST_CODE = 4


def shared_sources(stems: Sequence[str], labels: Sequence[str]) -> list[str | None]:
    """For each file, the source that it plainly shares with another, or None.

    A source is what is left of a name without its counter, if that identifies something:
    `tape3` in `tape3_001`, and `61025` in `6102500A`, but not `clip` in `clip_001`.
    """
    names = [text_key(stem) for stem in stems]
    bases = _without_counters(names, labels)
    codes = _code_prefixes({base or name for base, name in zip(bases, names, strict=True)})
    known = set(bases)
    sources = [
        codes.get(base or name) or base or (name if name in known else None)
        for base, name in zip(bases, names, strict=True)
    ]
    sizes = Counter(sources)
    return [source if sizes[source] > 1 else None for source in sources]


def recorder_of_piece(recorder: str, stem: str, labels: Iterable[str]) -> str:
    """A recorder's name taken from a clip's file name, without the clip's label and counter."""
    if counter := _COUNTER.search(stem):
        recorder = f"_{recorder}".removesuffix("_" + counter[0].lstrip("-_. "))
    for label in sorted(labels, key=lambda label: (-len(label), label)):
        recorder = re.sub(rf"(?i)(?<![^\W_]){re.escape(label)}(?![^\W_])[\W_]*", "", recorder)
    return recorder.strip("-_. ")


def _without_counters(names: list[str], labels: Sequence[str]) -> list[str | None]:
    bases: list[str | None] = []
    bases_of = defaultdict(set)
    for name, label in zip(names, labels, strict=True):
        base = _COUNTER.sub("", name)
        identifies = base != name and not _GENERIC.fullmatch(_without_label(label, base))
        bases.append(base if identifies else None)
        if identifies:
            bases_of[label].add(base)
    # A bare word identifies a recording only where it tells some of a label's files from others.
    return [
        base
        if base and (_has_number(_without_label(label, base)) or len(bases_of[label]) > 1)
        else None
        for base, label in zip(bases, labels, strict=True)
    ]


def _code_prefixes(names: set[str]) -> dict[str, str]:
    """Cut fixed-width codes where a zero-padded counter begins: the column with most zeros."""
    by_width = defaultdict(list)
    for name in names:
        if name.isalnum() and len(name) >= _SHORTEST_CODE + 2:
            by_width[len(name)].append(name)
    prefixes: dict[str, str] = {}
    for width, codes in by_width.items():
        zeros = {i: sum(code[i] == "0" for code in codes) for i in range(_SHORTEST_CODE, width - 1)}
        cut = max(zeros, key=zeros.__getitem__)
        found = {code: code[:cut] for code in codes if _has_number(code[:cut])}
        # One prefix for all is a running number, which says nothing about sources.
        if zeros[cut] >= 0.8 * len(codes) and len(set(found.values())) > 1:
            prefixes |= found
    return prefixes


def _without_label(label: str, base: str) -> str:
    """What a name says besides its label."""
    return column_key(base).replace(column_key(label), "")


def _has_number(text: str) -> bool:
    return re.search("[1-9]", text) is not None
