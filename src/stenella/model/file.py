"""The model file: a zip of JSON, ONNX and plain arrays. Opening one runs no code."""

import hashlib
import io
import json
import zipfile
from dataclasses import fields
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np

from stenella._typing import PathLike
from stenella.audio import Sound
from stenella.errors import StenellaError
from stenella.features import FrontEnd
from stenella.model.card import Card
from stenella.model.heads import HEAD_KINDS, LinearHead
from stenella.model.model import Model
from stenella.model.stage import Stage
from stenella.writing import replacing

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 2 << 30
_INDEX = "model.json"
_HEADS = ("presence", "label", "call_type", "label_presence")
# What the file calls some fields of Model and Card. Changing these would change models' digests.
_STORED_NAMES = {
    "first_stage": "gate",
    "first_stage_threshold": "gate_threshold",
    "background_is_label": "taught_background",
    "audio_hashes": "fingerprints",
}
_FIELD_NAMES = {stored: name for name, stored in _STORED_NAMES.items()}


def save_model(model: Model, path: PathLike) -> None:
    """Write `model`. The same model always gives the same bytes."""
    with replacing(Path(path)) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, content in _members(model).items():
            archive.writestr(zipfile.ZipInfo(name), content)  # weights hardly compress


def load_model(path: PathLike) -> Model:
    """Open a model file, and check that the model runs.

    Parameters
    ----------
    path : path
        A file written by `train`, in this version of Stenella or an earlier one.

    Returns
    -------
    Model

    Raises
    ------
    StenellaError
        If the file is missing, damaged, too large or from a newer Stenella.
    """
    path = Path(path)
    if not path.is_file():
        raise StenellaError(f"{path}: no such model file")
    try:
        with zipfile.ZipFile(path) as archive:
            model = _read_model(archive)
        _check_that_it_runs(model)
    except StenellaError as error:
        raise StenellaError(f"{path}: {error}") from None
    except Exception as error:  # zipfile, NumPy, pydantic and ONNX Runtime each have their own
        raise StenellaError(f"{path}: not a Stenella model, or a damaged one") from error
    return model


def is_model_file(path: Path) -> bool:
    """Whether `path` claims to be a model file."""
    if not (path.is_file() and zipfile.is_zipfile(path)):
        return False
    with zipfile.ZipFile(path) as archive:
        return _INDEX in archive.namelist()


def model_digest(model: Model) -> str:
    """A hash that tells one model from another."""
    digest = hashlib.sha256()
    for content in _members(model).values():
        digest.update(content)
    return digest.hexdigest()


@cache
def builtin_detector() -> Model:
    """The dolphin detector that ships with Stenella."""
    return load_model(str(files("stenella.model") / "builtin" / "dolphin.stenella"))


@cache
def builtin_encoder() -> bytes:
    """The ONNX network, from whitened pictures to embeddings, that ships with Stenella."""
    return (files("stenella.model") / "builtin" / "encoder.onnx").read_bytes()


def resolve_model(model: Model | PathLike | None) -> Model:
    """A model, the one in a file, or the built-in detector for None and for "dolphin"."""
    if model is None or (str(model) == "dolphin" and not Path("dolphin").is_file()):
        return builtin_detector()
    return model if isinstance(model, Model) else load_model(model)


def _members(model: Model) -> dict[str, bytes]:
    members: dict[str, bytes] = {}
    stages = {}
    for role, stage in (("main", model.main), (_STORED_NAMES["first_stage"], model.first_stage)):
        if stage is None:
            continue
        if stage.network:
            members[f"{role}/network.onnx"] = stage.network
        heads = {name: head for name in _HEADS if (head := getattr(stage, name))}
        for name, head in heads.items():
            for field in fields(head):
                buffer = io.BytesIO()
                np.save(buffer, getattr(head, field.name), allow_pickle=False)
                members[f"{role}/{name}/{field.name}.npy"] = buffer.getvalue()
        kinds = {kind: name for name, kind in HEAD_KINDS.items()}
        stages[role] = {
            "front_end": stage.front_end.model_dump(include=set(FrontEnd.model_fields)),
            "output": stage.output,
            "heads": {name: kinds[type(head)] for name, head in heads.items()},
        }
    # Scans are keyed by the digest of these bytes, so a model that format 1 can hold stays in it.
    version, left_out = (2, set()) if model.multi_label else (1, {"pair_thresholds"})
    card = _renamed(model.card.model_dump(exclude=left_out), _STORED_NAMES)
    index = {"format_version": version, "card": card, "stages": stages}
    return {_INDEX: json.dumps(index, indent=2).encode(), **members}


def _read_model(archive: zipfile.ZipFile) -> Model:
    if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
        raise StenellaError(f"unpacks to more than {MAX_MODEL_BYTES >> 30} GB, the limit")
    index = json.loads(archive.read(_INDEX))
    if index["format_version"] > FORMAT_VERSION:
        raise StenellaError("made by a newer Stenella; upgrade to open it")
    stages = {role: _read_stage(archive, role, entry) for role, entry in index["stages"].items()}
    card = Card.model_validate(_renamed(index["card"], _FIELD_NAMES))
    return Model(card, **_renamed(stages, _FIELD_NAMES))


def _renamed(record: dict[str, Any], names: dict[str, str]) -> dict[str, Any]:
    return {names.get(key, key): value for key, value in record.items()}


def _read_stage(archive: zipfile.ZipFile, role: str, entry: dict[str, Any]) -> Stage:
    heads: dict[str, LinearHead] = {}
    for name, kind in entry["heads"].items():
        arrays = {
            field.name: np.load(
                io.BytesIO(archive.read(f"{role}/{name}/{field.name}.npy")), allow_pickle=False
            )
            for field in fields(HEAD_KINDS[kind])
        }
        heads[name] = HEAD_KINDS[kind](**arrays)
    network = f"{role}/network.onnx"
    content = archive.read(network) if network in archive.namelist() else None
    front_end = FrontEnd.model_validate(entry["front_end"])
    return Stage(front_end, content, output=entry.get("output", ""), **heads)


def _check_that_it_runs(model: Model) -> None:
    front_end = model.front_end
    noise = np.random.default_rng(0).standard_normal(front_end.window_samples, np.float32)
    scores = model.score(Sound(noise, front_end.windows.sample_rate), np.zeros(1), name_all=True)
    if not all(np.isfinite(part).all() for part in vars(scores).values()):
        raise ValueError("the model's scores are not numbers")
    if scores.label_presence.shape[1] != len(model.card.pair_thresholds):
        raise ValueError("the card's pair_thresholds do not fit the model's heads")
