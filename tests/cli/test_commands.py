import os
import subprocess
import sys
from importlib.metadata import version

import pandas as pd
import pytest

from stenella import simulation


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes.wav").write_text("not audio")
    (tmp_path / "empty.csv").write_text("file,label\n")
    (tmp_path / "typo.toml").write_text("[windows]\nlenght_s = 3\n")
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("scan nowhere -o out", "nowhere"),
        ("train nowhere -o out", "nowhere"),
        ("inspect nowhere", "nowhere"),
        ("scan notes.wav -o out", "notes.wav"),
        ("classify notes.wav -o out", "notes.wav"),
        ("classify notes.wav -o out --model empty.csv", "not a Stenella model"),
        ("evaluate empty.csv -o out", "empty.csv"),
        ("train empty.csv -o out --recipe typo.toml", "did you mean 'windows.length_s'"),
        ("evaluate empty.csv -o out --split leaky", "'grouped', 'loro' or 'random'"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, folder, arguments, cause):
    result = cli(*arguments.split(), cwd=folder)
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert cause in line
    assert not (folder / "out").exists()


def test_help_loads_no_numerical_library():
    code = "import sys, stenella.cli; print({'numpy', 'pandas', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_one_bad_clip_gives_status_1(cli, folder, labelled):
    result = cli("classify", folder, next(labelled.parent.glob("*.wav")), "-o", folder / "out.csv")
    assert result.returncode == 1
    assert pd.read_csv(folder / "out.csv")["label"].isna().sum() == 1


def test_inspect_describes_datasets_models_and_deployments(cli, labelled, model_file, tmp_path):
    name = simulation.SPECIES[0].name
    assert f"{name} 9 3 3" in " ".join(cli("inspect", labelled).stdout.split())
    assert "Learned from 6 recordings" in cli("inspect", model_file).stdout
    simulation.write_deployment(tmp_path, species=simulation.SPECIES[:1], file_s=3)
    (tmp_path / "broken.wav").write_text("not audio")
    text = cli("inspect", tmp_path).stdout
    assert "2025-06-01T06:00:00Z" in text
    assert "3 600" in " ".join(text.split())
    assert "broken.wav" in text.split("Problems:")[1]


def test_a_label_that_the_terminal_cannot_show_is_no_error(cli, labelled, tmp_path):
    table = tmp_path / "labels.csv"
    table.write_text(f"file,label\n{next(labelled.parent.glob('*.wav'))},イルカ\n", "utf-8")
    result = cli("inspect", table, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert (result.returncode, "Traceback" in result.stderr) == (0, False)


def test_the_version_is_shown(cli):
    assert cli("--version").stdout == f"stenella {version('stenella')}\n"
