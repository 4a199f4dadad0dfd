"""Fixtures that tests of every package share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import settings

import stenella
from stenella.simulation import SPECIES, write_labelled

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[item for item in items if "slow" in item.keywords])
        items[:] = [item for item in items if "slow" not in item.keywords]


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which is not part of the project."""
    folder = os.environ.get("STENELLA_TEST_DATA")
    if not folder:
        pytest.skip("needs real recordings: set STENELLA_TEST_DATA (see docs/contributing.md)")
    return Path(folder).resolve()


@pytest.fixture
def wav(tmp_path):
    """Writes a silent recording under the test's own folder."""

    def write(name, duration_s=10.0, *, sample_rate=1000, channels=1):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        samples = np.zeros((round(duration_s * sample_rate), channels), np.int16)
        soundfile.write(path, samples, sample_rate)
        return path

    return write


@pytest.fixture
def text(tmp_path):
    """Writes lines to a file under the test's own folder."""

    def write(name, *lines):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("\n".join(lines).encode())
        return path

    return write


@pytest.fixture(scope="session")
def cli():
    """Runs the command line in a process of its own, as a user does."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "stenella", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    """The table of a small simulated dataset: two species and background, three files each."""
    folder = tmp_path_factory.mktemp("labelled")
    return write_labelled(folder, species=SPECIES[:2], recordings=3, bouts=3, bout_s=2.5)


@pytest.fixture(scope="session")
def model_file(labelled, tmp_path_factory):
    """A model trained on `labelled` with the default recipe."""
    path = tmp_path_factory.mktemp("model") / "simulated.stenella"
    stenella.train(labelled, path)
    return path
