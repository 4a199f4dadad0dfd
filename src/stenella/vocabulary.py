"""The labels that mean the same in every dataset, model and table."""

import re

BACKGROUND = "background"  # no animal of interest
UNKNOWN = "unknown"  # an animal, but the model cannot say which
MIXED = "mixed"  # an encounter in which two species each have their own evidence
ANY = "any"  # presence of any label, `unknown` included
ANIMAL = "animal"  # learned from accepted encounters whose species nobody named
DOLPHIN = "dolphin"

BROAD_LABELS = frozenset({ANIMAL, DOLPHIN})  # each stands for several species
_OTHER_ANIMALS = re.compile(
    r"whale|porpoise|seal|sea.?lion|walrus|manatee|dugong|fish|shrimp|humpback|bowhead|minke|sperm"
    r"|beluga|narwhal|^(fin|blue|sei|right|gr[ae]y)$"
)
_DOLPHINS = re.compile(r"dolphin|killer|pilot|melon")  # some of them are called whales


def may_include(label: str, name: str) -> bool:
    """Whether the calls of `label` may be those of the animal called `name`."""
    if label == DOLPHIN:
        return bool(_DOLPHINS.search(name.lower())) or not _OTHER_ANIMALS.search(name.lower())
    return label in (ANIMAL, name)


def any_of(detector: str) -> str:
    """The label of one detector's total presence, in a scan that has several detectors."""
    return f"{ANY}_{detector}"
