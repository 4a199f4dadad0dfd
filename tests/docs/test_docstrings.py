"""Each function and record that the manual names documents all its parameters or attributes."""

import dataclasses
import inspect
import re
from pathlib import Path
from pydoc import locate

import pytest

import stenella
from stenella import simulation

NAMES = [
    *(name for name in stenella.__all__ if not inspect.ismodule(getattr(stenella, name))),
    *(f"simulation.{name}" for name in simulation.__all__ if name.islower() or name == "Species"),
    *(f"scanning.{name}" for name in stenella.scanning.__all__),
    *(f"audio.{name}" for name in ("Reader", "Reader.read", "Recording", "Sound", "Sound.at_rate")),
    *(f"audio.{name}" for name in ("find_recordings", "open_recording", "read_sound", "margin_s")),
    *("labels.load_dataset", "labels.Dataset", "recipe.changed", "model.Card", "model.Label"),
    *("api.inspect.Inspection", "api.demo.Demo", "survey.survey.Survey", "web.review.Review"),
    *("evaluation.result.Evaluation", "studies.result.StudyResult", "model.detector.DetectorInfo"),
    *(f"reviewing.accuracy.{name}" for name in ("Accuracy", "Share", "Threshold")),
]


def sections(docstring):
    parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(docstring), flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def listed(section):
    heads = re.findall(r"^(\S[^:\n]*?)(?: :|$)", section, flags=re.MULTILINE)
    return {name.strip(" *") for head in heads for name in head.split(",")}


@pytest.mark.parametrize("name", NAMES)
def test_the_docstring_is_complete(name):
    thing = locate(f"stenella.{name}")
    found = sections(thing.__doc__)
    if dataclasses.is_dataclass(thing):
        wanted = {field.name for field in dataclasses.fields(thing)}
    elif hasattr(thing, "model_fields"):
        wanted = set(thing.model_fields)
    elif inspect.isclass(thing) and issubclass(thing, Exception):
        wanted = {"code"}
    else:
        wanted = set(inspect.signature(thing).parameters) - {"self"}
    assert wanted <= listed(found.get("Parameters", "") + "\n" + found.get("Attributes", ""))
    if inspect.isfunction(thing) and thing.__annotations__["return"] not in (None, "None"):
        assert "Returns" in found


def test_no_docstring_has_sections_of_another_style():
    other = re.compile(r"^ +(Args|Attributes|Returns|Raises):$", re.MULTILINE)
    sources = Path(stenella.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if other.search(path.read_text("utf-8"))] == []
