"""The names that people give to sound with no animal in it."""

import re
from collections.abc import Container
from pathlib import Path

from stenella.text import text_key

_NAME = re.compile(
    r"(?:(?:\w+ )?noises?|ambient|ambience|background|bg|soundscapes?|neg|negatives?|absent|absence"
    r"|silence|nothing)(?: ?(?:noise|only|sounds?|clips?|samples?|examples?|files?|\d+))?"
)
_DENIAL = re.compile(r"(?:non|not|no) ?(.+?)s?")
_SOUNDS = {"call", "whistle", "click", "song", "signal", "detection", "target"}
_ANIMALS = {"animal", "mammal", "whale", "dolphin", "cetacean"}


def words_of(name: str) -> str:
    """`name` in small letters, with one space between its words."""
    return " ".join(re.findall(r"[^\W_]+", text_key(name)))


def means_background(name: str, others: Container[str] = ()) -> bool:
    """Whether a label or a folder's name says so, as `noise`, `ambient` and `no_calls` do.

    `others` are the `words_of` the labels beside it: `not_orca` is background only beside `orca`.
    """
    words = words_of(name)
    denied = _DENIAL.fullmatch(words)
    if denied and (denied[1] in _SOUNDS | _ANIMALS or denied[1] in others):
        return True
    return _NAME.fullmatch(words) is not None


def background_folder(path: Path, root: Path) -> str:
    """The name of the background folder that a file lies in, from `root` down, or ''."""
    return next(filter(means_background, (root.name, *path.relative_to(root).parts[:-1])), "")
