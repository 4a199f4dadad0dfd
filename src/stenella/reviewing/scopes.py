"""The scopes of a scan, each with its detector: the units in which it is reviewed."""

from dataclasses import dataclass

import pandas as pd

from stenella._typing import Bools
from stenella.model.detector import DetectorInfo, scopes_of
from stenella.scanning import ScanResult
from stenella.scope import Scope


@dataclass(frozen=True, eq=False)
class DetectorScope:
    """One scope of one detector. It has its own encounters, random sample and accuracy.

    Attributes
    ----------
    name : str
        The detector's name. If that has several scopes, the labels follow, as in "whales: fin".
    detector : DetectorInfo
    scope : Scope
    """

    name: str
    detector: DetectorInfo
    scope: Scope

    @property
    def labels(self) -> list[str]:
        """The scope's labels, in the detector's order."""
        return [name for name in self.detector.label_names if name in self.scope.labels]

    def contains(self, detections: pd.DataFrame) -> Bools:
        """Whether each detection is of this scope."""
        by_detector = detections["detector"] == self.detector.name
        return (by_detector & detections["top_label"].isin(self.scope.labels)).to_numpy(bool)


def detector_scopes(scan: ScanResult, *, earlier: bool = False) -> dict[str, DetectorScope]:
    """A scan's scopes by name, in the order of its detectors, and perhaps the `earlier` ones."""
    detectors = (scan.all_detectors if earlier else scan.detectors).values()
    by_label, found = scopes_of(detectors), {}
    for detector in detectors:
        for scope in detector.scopes:
            name = detector.name
            if len(detector.scopes) > 1:
                name += f": {', '.join(scope.labels)}"
            found[name] = DetectorScope(name, detector, by_label[detector.name, scope.labels[0]])
    return found


def scope_names(detections: pd.DataFrame, scopes: dict[str, DetectorScope]) -> pd.Series:
    """The name of each detection's scope. It is missing for a window that was not detected."""
    names = pd.Series(None, detections.index, object)
    for name, scope in scopes.items():
        names[scope.contains(detections)] = name
    return names
