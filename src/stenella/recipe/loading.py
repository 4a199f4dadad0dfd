"""Recipes from presets, TOML files and single changes."""

import difflib
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import BaseModel, ValidationError

from stenella._typing import PathLike
from stenella.errors import StenellaError
from stenella.recipe.recipe import Recipe

_PRESETS = Path(str(files("stenella.recipe") / "presets"))
_MAX_TOML_BYTES = 1 << 20
_NO_BASE = "none"
# The fields that `adapt` chooses. Setting one of them turns `adapt` off.
_ADAPTED = {
    "windows.sample_rate",
    "windows.length_s",
    "windows.hop_s",
    "picture.kind",
    "picture.n_fft",
    "picture.frame_hop",
    "picture.low_hz",
    "picture.high_hz",
    "picture.knee_hz",
}


def preset_names() -> list[str]:
    return sorted(path.stem for path in _PRESETS.glob("*.toml"))


def load_recipe(source: Recipe | PathLike = "default") -> Recipe:
    """Load a recipe.

    Parameters
    ----------
    source : str, path or Recipe
        A preset's name, or a TOML file whose fields change those of its `base` preset. A Recipe is
        returned as it is.

    Returns
    -------
    Recipe

    Raises
    ------
    StenellaError
        If there is no such preset or file, or a field is unknown or out of range.
    """
    if isinstance(source, Recipe):
        return source
    path = _PRESETS / f"{source}.toml" if source in preset_names() else Path(source)
    if not path.is_file():
        raise StenellaError(
            f"{source}: no such recipe file or preset. The presets are {', '.join(preset_names())}"
        )
    fields = {"name": path.stem, "description": "", **read_toml(path)}
    base = fields.pop("base", "default")
    if base != _NO_BASE and base not in preset_names():
        raise StenellaError(f"{source}: base must be one of {', '.join(preset_names())}, or none")
    fields = with_file_beside(flatten(fields), path.parent)
    try:
        return changed(Recipe() if base == _NO_BASE else load_recipe(base), fields)
    except StenellaError as error:
        raise StenellaError(f"{source}: {error}") from None


def changed(recipe: Recipe, changes: Mapping[str, Any]) -> Recipe:
    """A copy of a recipe with some fields changed.

    Parameters
    ----------
    recipe : Recipe
        The recipe to start from.
    changes : mapping
        New values. Keys are nested, or dotted as in `windows.length_s`. Setting a field that
        `adapt` would choose turns `adapt` off.

    Returns
    -------
    Recipe

    Raises
    ------
    StenellaError
        If a key is unknown or a value is out of range.
    """
    flat = flatten(changes)
    fields = recipe.model_dump()
    if "picture.high_hz" not in flat and "windows.sample_rate" in flat:
        fields["picture"]["high_hz"] = None
    if _ADAPTED & flat.keys():
        fields["adapt"] = False
    known = _field_names(Recipe)
    for key, value in flat.items():
        if key not in known:
            close = difflib.get_close_matches(key, known, 1, 0.5)
            hint = f"; did you mean {close[0]!r}?" if close else ""
            raise StenellaError(f"unknown recipe key {key!r}{hint}")
        section, _, name = key.rpartition(".")
        (fields[section] if section else fields)[name] = value
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        raise StenellaError(first_problem(error)) from None


def first_problem(error: ValidationError) -> str:
    """One line on the first field that is wrong."""
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"])) or "recipe"
    return f"{place}: {first['msg'].removeprefix('Value error, ')}"


def with_file_beside(changes: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Dotted `changes`, with any `network.file` found from `folder`."""
    if isinstance(named := changes.get("network.file"), str) and named:
        return changes | {"network.file": str((folder / Path(named).expanduser()).resolve())}
    return changes


def recipe_toml(recipe: Recipe) -> str:
    """The whole recipe as a file that `load_recipe` reads back."""
    return tomli_w.dumps({"base": _NO_BASE, **recipe.model_dump(exclude_none=True)})


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _MAX_TOML_BYTES:
        raise StenellaError(f"{path}: larger than 1 MB, the limit for a TOML file")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise StenellaError(f"{path}: not a UTF-8 TOML file: {error}") from None


def flatten(fields: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as one table with dotted keys."""
    flat = {}
    for key, value in fields.items():
        nested = isinstance(value, Mapping)
        flat.update(flatten(value, f"{prefix}{key}.") if nested else {prefix + key: value})
    return flat


def _field_names(record: type[BaseModel]) -> list[str]:
    return list(flatten(record().model_dump()))
