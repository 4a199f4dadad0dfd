"""What Stenella 0.1.0 stored, and the recordings that it was made from."""

import runpy
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def stored():
    return HERE / "0.1.0"


@pytest.fixture(scope="session")
def recordings():
    return SimpleNamespace(**runpy.run_path(HERE / "recordings.py"))


@pytest.fixture(scope="session")
def recorded(recordings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    recordings.write_mooring(folder / "mooring")
    return folder


@pytest.fixture
def mooring(recorded, monkeypatch):
    """The recordings, at the relative path by which the stored scans know them."""
    monkeypatch.chdir(recorded)
    return Path("mooring")


@pytest.fixture
def old_scan(stored, tmp_path):
    """Copies a stored scan, and gives it back the copy of its model that was left out."""

    def restore(name, to="scan"):
        folder = shutil.copytree(stored / name, tmp_path / to)
        if (model := stored / f"{name}.stenella").exists():
            shutil.copy(model, folder / "store" / "model.stenella")
        return folder

    return restore
