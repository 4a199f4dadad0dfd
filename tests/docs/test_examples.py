"""The docs' commands and examples work as they are written.

`sh` and `python` blocks are run, page by page, beside a copy of the demo. `console` and `py` blocks
hold made-up paths, long runs or servers, so they are only parsed.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import typer

from stenella.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def blocks(text, *kinds):
    return [pair for pair in BLOCK.findall(text) if pair[0] in kinds]


def examples(*kinds):
    """Each page's blocks, and those of a released page wherever today's no longer has them all."""
    found = {page.name: blocks(page.read_text("utf-8"), *kinds) for page in PAGES}
    for section in (
        (ROOT / "tests/released/0.1.0/examples.md").read_text("utf-8").split("\n## ")[1:]
    ):
        name, released = section.partition("\n")[0], blocks(section, *kinds)
        if not set(released) <= set(found.get(name, [])):
            found[f"0.1.0 {name}"] = released
    return [pytest.param(own, id=name) for name, own in found.items() if own]


def commands(block):
    lines = block.replace("\\\n", " ").splitlines()
    lines = (shlex.split(line.removeprefix("$ "), comments=True) for line in lines if starts(line))
    return [words[1:] for words in lines]


def starts(line):
    return line.removeprefix("$ ").startswith("stenella ")


def anchors(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def link_audio(source, target):
    (os.link if source.endswith(".wav") else shutil.copy2)(source, target)


@pytest.fixture(scope="module")
def demo(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs")
    result = cli("demo", "demo", cwd=folder)
    assert result.returncode == 0, result.stderr
    assert "simulated" in result.stdout
    return folder / "demo"


@pytest.mark.slow
def test_the_demo_finds_its_visits(demo):
    found, truth = (pd.read_csv(demo / name) for name in ("scan/encounters.csv", "truth.csv"))
    assert found["label"].tolist() == truth["label"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize("page", examples("sh", "python"))
def test_examples_run(page, demo, cli, tmp_path):
    shutil.copytree(demo, tmp_path / "demo", copy_function=link_audio)
    for kind, block in page:
        if kind == "sh":
            results = [cli(*words, cwd=tmp_path) for words in commands(block)]
        else:
            command = [sys.executable, "-c", block]
            results = [subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)]
        for result in results:
            assert result.returncode == 0, block + result.stderr


@pytest.mark.parametrize("page", examples("console", "py"))
def test_other_examples_parse(page):
    known = typer.main.get_command(app).commands
    for kind, block in page:
        if kind == "py":
            compile(block, "example", "exec")
        for name, *arguments in commands(block):
            known[name].make_context(name, arguments)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
