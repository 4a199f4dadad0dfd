"""A study: a grid over recipe fields, and the cells that follow from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationError

from stenella._typing import PathLike
from stenella.errors import StenellaError
from stenella.evaluation.protocol import Protocol
from stenella.features import Settings
from stenella.recipe import Recipe, changed, load_recipe, preset_names
from stenella.recipe.loading import first_problem, flatten, read_toml, with_file_beside

MAX_CELLS = 1_000
_PRESETS = Path(str(files("stenella.studies") / "presets"))
_RECIPE = "recipe"


class Study(Settings):
    """The fields of a study file, which docs/studies.md describes."""

    name: str = "custom"
    description: str = ""
    recipe: str = "default"
    metric: Literal["macro_f1", "accuracy", "window_macro_f1", "window_accuracy"] = "macro_f1"
    seeds: int = Field(1, ge=1, le=100)
    protocol: Protocol = Protocol()
    set: dict[str, Any] = Field(default_factory=dict)
    grid: dict[str, list[Any]] = Field(default_factory=dict)
    categories: dict[str, list[str]] = Field(default_factory=dict)
    category_column: str = ""


@dataclass(frozen=True)
class Cell:
    """One recipe of a study, and its level on each axis of the grid."""

    levels: dict[str, str]
    recipe: Recipe

    @property
    def name(self) -> str:
        return ", ".join(f"{axis}={level}" for axis, level in self.levels.items()) or (
            self.recipe.name
        )


def study_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.toml"))


def load_study(source: PathLike, overrides: Mapping[str, Any] | None = None) -> Study:
    """A study preset by name, or a TOML file. `overrides` has the same keys, and wins."""
    study = _validated(_fields(source), source)
    overrides = _beside(dict(overrides or {}), Path())
    # A field that the caller fixes is no longer varied.
    fixed = [*overrides.get("set", ()), *({_RECIPE} & overrides.keys())]
    grid = {axis: levels for axis, levels in study.grid.items() if axis not in fixed}
    fields = study.model_dump() | {"grid": grid}
    for key, value in overrides.items():
        fields[key] = fields.get(key, {}) | value if isinstance(value, dict) else value
    return _validated(fields, source)


def cells_of(study: Study) -> list[Cell]:
    """Every combination of the grid's levels, with the last axis changing fastest."""
    if math.prod(map(len, study.grid.values())) > MAX_CELLS:
        raise StenellaError(f"the grid has more than {MAX_CELLS:,} cells, the limit")
    axes = {axis: _levels(axis, values) for axis, values in study.grid.items()}
    cells = []
    for names in product(*axes.values()):
        levels = dict(zip(axes, names, strict=True))
        changes = dict(study.set)
        for axis, name in levels.items():
            changes |= axes[axis][name]
        base = load_recipe(str(changes.pop(_RECIPE, study.recipe)))
        try:
            cells.append(Cell(levels, changed(base, changes)))
        except StenellaError as error:
            raise StenellaError(f"{Cell(levels, base).name}: {error}") from None
    return cells


def _fields(source: PathLike) -> dict[str, Any]:
    """The keys of a study, over those of its `base` preset."""
    presets = ", ".join(study_names())
    path = _PRESETS / f"{source}.toml" if source in study_names() else Path(source)
    if not path.is_file():
        raise StenellaError(f"{source}: no such study file or preset. The presets are {presets}")
    fields = _beside({"name": path.stem, "description": "", **read_toml(path)}, path.parent)
    base = fields.pop("base", None)
    if base is not None and base not in study_names():
        raise StenellaError(f"{source}: base must be one of {presets}")
    return _fields(base) | fields if base else fields


def _levels(axis: str, values: list[Any]) -> dict[str, dict[str, Any]]:
    """The changes that each level makes, by its name. A table changes several fields together."""
    levels = {}
    for value in values:
        changes = dict(value) if isinstance(value, dict) else {axis: value}
        shown = " ".join(_shown(key, each) for key, each in changes.items())
        levels[str(changes.pop("name", shown))] = changes
    if not values or len(levels) < len(values):
        raise StenellaError(f"grid.{axis} needs one or more levels, all named differently")
    return levels


def _shown(key: str, value: Any) -> str:
    if key in (_RECIPE, "network.file"):
        return Path(str(value)).stem
    return str(value).lower() if isinstance(value, bool) else str(value)


def _beside(fields: dict[str, Any], folder: Path) -> dict[str, Any]:
    """`fields` with dotted recipe keys, and with the files that they name found from `folder`."""

    def found(changes: Mapping[str, Any]) -> dict[str, Any]:
        changes = with_file_beside(flatten(changes), folder)
        if isinstance(recipe := changes.get(_RECIPE), str) and recipe not in preset_names():
            changes[_RECIPE] = str(folder / recipe)
        return changes

    def level(axis: str, value: Any) -> Any:
        return found(value) if isinstance(value, dict) else found({axis: value})[axis]

    if _RECIPE in fields:
        fields[_RECIPE] = level(_RECIPE, fields[_RECIPE])
    if isinstance(fields.get("set"), dict):
        fields["set"] = found(fields["set"])
    if isinstance(fields.get("grid"), dict):
        fields["grid"] = {
            axis: [level(axis, value) for value in values] if isinstance(values, list) else values
            for axis, values in flatten(fields["grid"]).items()
        }
    return fields


def _validated(fields: dict[str, Any], source: PathLike) -> Study:
    try:
        return Study.model_validate(fields)
    except ValidationError as error:
        raise StenellaError(f"{source}: {first_problem(error)}") from None
