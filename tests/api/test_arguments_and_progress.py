"""What `train`, `evaluate`, `study` and `demo` tell their callers."""

import pytest

import stenella
from stenella import StenellaError
from stenella.recipe import changed, recipe_toml
from stenella.simulation import SPECIES, write_labelled


@pytest.mark.parametrize(
    ("arguments", "flags", "in_python", "on_the_command_line"),
    [
        ({"snr_db": 5}, ["--snr", 5], "`snr_db` needs `noise`", "--snr needs --noise"),
        ({"test_share": 2}, ["--test-share", 2], "`test_share`: ", "--test-share: "),
    ],
)
def test_python_names_the_argument_and_the_command_line_its_flag(
    labelled, cli, tmp_path, arguments, flags, in_python, on_the_command_line
):
    with pytest.raises(StenellaError, match=in_python):
        stenella.evaluate(labelled, **arguments)
    assert on_the_command_line in cli("evaluate", labelled, "-o", tmp_path, *flags).stderr


@pytest.fixture
def recipe(tmp_path):
    small = {"windows.sample_rate": 4_000, "picture.height": 32, "first_stage": "none"}
    path = tmp_path / "small.toml"
    path.write_text(recipe_toml(changed(stenella.load_recipe(), small)), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "name",
    [
        "train",
        *(pytest.param(one, marks=pytest.mark.slow) for one in ("evaluate", "study", "demo")),
    ],
)
def test_progress_goes_to_the_callback(name, recipe, tmp_path):
    data = write_labelled(tmp_path / "data", species=SPECIES[:1], recordings=2, bouts=2)
    (tmp_path / "study.toml").write_text('recipe = "small.toml"\nprotocol.folds = 2\n')
    arguments, options = {
        "train": ([data], {"recipe": recipe, "workers": 2}),
        "evaluate": ([data], {"recipe": recipe, "folds": 2}),
        "study": ([tmp_path / "study.toml", data, tmp_path / "out"], {}),
        "demo": ([tmp_path / "out"], {}),
    }[name]
    calls = []
    getattr(stenella, name)(*arguments, **options, progress=lambda *call: calls.append(call))
    total = next(total for step, _, total in calls if step == "Embedding")
    steps = [call for call in calls if call[0] == "Embedding"][: total + 1]
    assert total > 1
    assert steps == [("Embedding", done, total) for done in range(total + 1)]
