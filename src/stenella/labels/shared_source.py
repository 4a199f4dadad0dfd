"""Telling from their names alone which files were cut from the same recording."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from stenella.text import column_key, text_key

# Words that name a kind of file or sound, and so tell no recording from another.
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
    heads = _without_counters(names, labels)
    codes = _code_prefixes({head or name for head, name in zip(heads, names, strict=True)})
    known = set(heads)
    sources = [
        codes.get(head or name) or head or (name if name in known else None)
        for head, name in zip(heads, names, strict=True)
    ]
    sizes = Counter(sources)
    return [source if sizes[source] > 1 else None for source in sources]


def recorder_of_piece(recorder: str, stem: str, labels: Iterable[str]) -> str:
    """A recorder that is named after its file, less the label and counter that cutting added."""
    if counter := _COUNTER.search(stem):
        recorder = f"_{recorder}".removesuffix("_" + counter[0].lstrip("-_. "))
    for label in sorted(labels, key=lambda label: (-len(label), label)):
        recorder = re.sub(rf"(?i)(?<![^\W_]){re.escape(label)}(?![^\W_])[\W_]*", "", recorder)
    return recorder.strip("-_. ")


def _without_counters(names: list[str], labels: Sequence[str]) -> list[str | None]:
    heads: list[str | None] = []
    heads_of = defaultdict(set)
    for name, label in zip(names, labels, strict=True):
        head = _COUNTER.sub("", name)
        telling = head != name and not _GENERIC.fullmatch(_beyond(label, head))
        heads.append(head if telling else None)
        if telling:
            heads_of[label].add(head)
    # A bare word identifies a recording only where it tells some of a label's files from others.
    return [
        head if head and (_has_number(_beyond(label, head)) or len(heads_of[label]) > 1) else None
        for head, label in zip(heads, labels, strict=True)
    ]


def _code_prefixes(names: set[str]) -> dict[str, str]:
    """Cut fixed-width codes where a zero-padded counter begins: the column richest in zeros."""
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


def _beyond(label: str, head: str) -> str:
    """What a name says besides its label."""
    return column_key(head).replace(column_key(label), "")


def _has_number(text: str) -> bool:
    return re.search("[1-9]", text) is not None
