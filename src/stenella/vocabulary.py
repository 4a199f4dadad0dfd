"""The labels that mean the same in every dataset, model and table."""

BACKGROUND = "background"  # no animal of interest
UNKNOWN = "unknown"  # an animal, but the model cannot say which
MIXED = "mixed"  # an encounter in which two species each have their own evidence
ANY = "any"  # presence of any label, `unknown` included
ANIMAL = "animal"  # learned from accepted encounters whose species nobody named
DOLPHIN = "dolphin"

BROAD_LABELS = frozenset({ANIMAL, DOLPHIN})  # each stands for several species


def any_of(detector: str) -> str:
    """The label of one detector's total presence, in a scan that has several detectors."""
    return f"{ANY}_{detector}"
