"""Comparing and listing what people type."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable
from itertools import count

from stenella.escaping import escape

_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x1f\x7f\u200b\ufeff]")


def clean_text(text: str) -> str:
    """`text` on one line, with single spaces, no control codes and its accents stored one way."""
    return " ".join(_CONTROL.sub(" ", unicodedata.normalize("NFC", escape(text))).split())


def text_key(text: str) -> str:
    """A key for comparing text whatever its letter case, spacing and Unicode form."""
    return unicodedata.normalize("NFKC", clean_text(text)).casefold()


def format_list(names: Iterable[object], *, limit: int = 3) -> str:
    """The first few distinct names, and how many more there are."""
    distinct = list(dict.fromkeys(clean_text(str(name)) for name in names))
    more = f" and {len(distinct) - limit} more" if len(distinct) > limit else ""
    return ", ".join(distinct[:limit]) + more


def counted(count: int, noun: str) -> str:
    """As in "1 row" and "2 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def one_spelling(texts: Iterable[str]) -> list[str]:
    """Replace spellings that differ only in letter case or a full stop with the commonest."""
    texts = list(texts)
    keys = {text: text_key(text).removesuffix(".") for text, _ in Counter(texts).most_common()}
    best = {key: text for text, key in reversed(keys.items())}
    return [best[keys[text]] for text in texts]


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, or else the first of NAME_2, NAME_3 and so on that is not `taken`."""
    names = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(name for name in names if name not in taken)
