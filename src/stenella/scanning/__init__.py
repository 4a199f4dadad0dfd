"""Scanning long recordings: the engine, the score store, the result and its exports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stenella.analysis.encounters.rule import Rule, find_encounters
    from stenella.analysis.encounters.votes import vote
    from stenella.scanning.result import ScanResult, load_scan
    from stenella.survey.times import parse_times

__all__ = ["Rule", "ScanResult", "find_encounters", "load_scan", "parse_times", "vote"]

_MODULES = {
    "Rule": "analysis.encounters.rule",
    "ScanResult": "scanning.result",
    "find_encounters": "analysis.encounters.rule",
    "load_scan": "scanning.result",
    "parse_times": "survey.times",
    "vote": "analysis.encounters.votes",
}


def __getattr__(name: str) -> Any:
    """Load the public names on first use, so that a scan's workers do without pandas."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"stenella.{_MODULES[name]}"), name)
