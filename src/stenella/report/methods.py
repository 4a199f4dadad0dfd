"""The methods that end a report, ready to go into a paper."""

import platform
from dataclasses import dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from stenella.formats.verdicts import CONFIRMED, REJECTED
from stenella.model.detector import DetectorInfo
from stenella.model.window_detector import WindowDetector
from stenella.recipe import Recipe
from stenella.report.page import duration
from stenella.report.recipe_prose import recipe_sentences
from stenella.text import counted

if TYPE_CHECKING:
    from stenella.evaluation.result import Evaluation
    from stenella.scanning import ScanResult

# Each source is listed when its key appears in the text.
_REFERENCES = {
    "Kamalzadeh": "Kamalzadeh, D. (2026). Evaluating the impact of pre-processing choices on "
    "CNN-based dolphin vocalization classification in passive acoustic monitoring. Bachelor "
    "thesis, Leiden University.",
    "Makropoulos": "Makropoulos, D. N., Filntisis, P. P., Prospathopoulos, A., Kassis, D., Tsiami, "
    "A. and Maragos, P. (2025). Improving classification of marine mammal vocalizations using "
    "vision transformers and phase-related features. IEEE.",
    "SanctSound": "NOAA and the US Navy. Sanctuary Soundscape Monitoring Project (SanctSound). "
    "doi:10.25921/saca-sp25.",
    "van der Maaten": "van der Maaten, L. and Hinton, G. (2008). Visualizing data using t-SNE. "
    "ScoreStore of Machine Learning Research 9, 2579\N{EN DASH}2605.",
}
_LIBRARIES = {"NumPy": "numpy", "SciPy": "scipy", "ONNX Runtime": "onnxruntime"}


@dataclass(frozen=True)
class Methods:
    paragraphs: list[str]

    @property
    def references(self) -> list[str]:
        text = " ".join(self.paragraphs)
        return [reference for key, reference in _REFERENCES.items() if key in text]


def evaluation_methods(result: "Evaluation", *, mapped: bool) -> Methods:
    """`mapped` says whether the report has an embedding map."""
    metrics, card = result.metrics, result.model.card
    model = _model_sentences(WindowDetector(result.model, card.name).info)
    if "protocol" in metrics:
        model = [
            *_from_record(card.recipe),
            "Any setting that adapts to the data was chosen on each training side alone; those of "
            "the first are given here.",
        ]
    testing = [_division(metrics)]
    if metrics["noise_snr_db"] is not None:
        testing.append(
            f"Recorded noise was added to test windows at {metrics['noise_snr_db']:g} dB."
        )
    testing.append(
        "Each clip or annotation had one vote, for the likeliest label over its windows. Macro-F1 "
        f"is the unweighted mean over {counted(len(metrics['per_class']), 'tested label')}. The "
        "95% intervals come from a Bayesian bootstrap of whole groups."
    )
    if mapped:
        testing.append(
            "The map is a t-SNE (van der Maaten and Hinton 2008) of clips' standardised mean "
            "embeddings."
        )
    testing.append(_software(_LIBRARIES | {"scikit-learn": "scikit-learn"}))
    return Methods([" ".join(model), " ".join(testing)])


def scan_methods(result: "ScanResult", *, sampled: dict[str, int]) -> Methods:
    """`sampled` is the number of judged windows in each scope's random sample, by its name."""
    detectors, options = list(result.detectors.values()), result.summary["options"]
    scanning = [f"We scanned {duration(result.files['effort_s'].sum())} of audio."]
    scanning += [
        f"For the detector “{one.name}”, a window of {one.length_s:g} s every {one.hop_s:g} s was "
        f"a detection if its presence score reached {one.threshold:g}."
        for one in detectors
    ]
    if options["sample"] < 1:
        scanning.append(f"The files were a {100 * options['sample']:g}% sample of those recorded.")
    if options["skip_start_s"]:
        scanning.append(f"The first {options['skip_start_s']:g} s of each file were left out.")
    scanning += [
        _encounter_rule(result),
        "A clock minute was positive if it held a detection within an encounter, and counted for "
        "as much of it as was recorded. Audio that could not be read added no effort, nor did "
        "audio for labels beyond the reach of its sample rate.",
        *_review_sentences(result, sampled),
        _software(_LIBRARIES),
    ]
    return Methods([" ".join(scanning), *(" ".join(_model_sentences(one)) for one in detectors)])


def _review_sentences(result: "ScanResult", sampled: dict[str, int]) -> list[str]:
    verdicts, sentences = result.encounters["verdict"].dropna(), []
    if len(verdicts):
        sentences.append(
            f"We reviewed {len(verdicts):,} of {counted(len(result.encounters), 'encounter')}, "
            f"left {(verdicts == REJECTED).sum():,} out of presence as false, and confirmed or "
            f"named the species of {(verdicts == CONFIRMED).sum():,}."
        )
    windows = [
        counted(count, "window") + (f" for “{name}”" if len(sampled) > 1 else "")
        for name, count in sampled.items()
        if count
    ]
    if windows:
        sentences.append(
            f"Precision and recall were estimated from {' and '.join(windows)}, drawn at "
            "random within sites, months and three strata (detected, near a detection, elsewhere), "
            "judged without the model's answer and weighted by the size of their stratum."
        )
    return sentences


def _model_sentences(detector: DetectorInfo) -> list[str]:
    sentences = [f"The model was “{detector.name}” (digest {detector.digest[:12]})."]
    sentences.append(detector.description)
    if detector.training_recordings:
        sentences.append(f"It learned from {counted(detector.training_recordings, 'recording')}.")
    return list(filter(None, [*sentences, *_from_record(detector.recipe), *detector.notes]))


def _from_record(record: dict[str, Any]) -> list[str]:
    try:
        return recipe_sentences(Recipe.model_validate(record)) if record else []
    except ValidationError:  # a model runs without its recipe, which another version may have made
        return ["Its recipe is recorded in the model file."]


def _division(metrics: dict[str, Any]) -> str:
    audit, protocol = metrics["audit"], metrics.get("protocol")
    if protocol is None:
        return (
            f"The model was tested on {counted(audit['groups'], 'group')} of recordings, leaving "
            "out any recording that it had been trained on."
        )
    folds = len({fold["fold"] for fold in metrics["folds"]})
    whole = f"kept each of {audit['groups']} groups of recordings whole"
    how = {
        "grouped": f"{folds}-fold cross-validation that {whole}",
        "loro": f"{counted(folds, 'fold')} that held out one group of each label and {whole}",
        "random": f"a random split that held out {protocol['test_share']:.0%} of the windows, so "
        "that one recording could be on both sides",
    }[protocol["split"]]
    repeats = f", averaged over {protocol['shuffles']} shuffles" if protocol["shuffles"] > 1 else ""
    grouping = f" Groups were made {audit['grouping']}." if audit.get("grouping") else ""
    return f"The recipe was tested by {how}{repeats} (seed {protocol['seed']}).{grouping}"


def _encounter_rule(result: "ScanResult") -> str:
    options, gaps = result.summary["options"], result.recorders["encounter_gap_minutes"]
    if gaps.empty:
        return ""
    gap = f"{gaps.min():g}" + (f" to {gaps.max():g}" if gaps.nunique() > 1 else "")
    if options["rule"] == "cetusid":
        return (
            f"As in CetusID (Kamalzadeh 2026), two or more detections within {gap} minutes of each "
            "other made an encounter, named by the majority of its windows."
        )
    rates = [f"{100 * one.false_rate:.2g}%" for one in result.detectors.values()]
    if len(set(rates)) > 1:
        rates = [f"{rate} ({name})" for name, rate in zip(result.detectors, rates, strict=True)]
    return (
        "An encounter needed more separate detections in close succession than would come by "
        f"chance if {' or '.join(dict.fromkeys(rates))} of windows were false, or fewer if they "
        "were very sure. It ended after "
        f"{gap} minutes without such a bout, and was named by the vote of its windows."
    )


def _software(libraries: dict[str, str]) -> str:
    listed = ", ".join(f"{name} {version(package)}" for name, package in libraries.items())
    return f"We used Stenella {version('stenella')} (Python {platform.python_version()}, {listed})."
