"""Messages name arguments in Python and flags on the command line, and progress is reported."""

import pytest

import stenella
from stenella import StenellaError

RAVEN_HEADER = "Begin Time (s)\tEnd Time (s)\tSpecies"


def test_an_error_names_the_argument_or_the_flag(wav, text, cli):
    wav("a.wav")
    table = text("a.txt", RAVEN_HEADER, "1\t2\t0.93")
    with pytest.raises(StenellaError, match="`label_column`") as error:
        stenella.inspect(table)
    assert "--" not in str(error.value).removeprefix(str(table))
    shown = cli("inspect", table).stderr
    assert all(flag in shown for flag in ("--label-column", "--table-label", "--map"))
    assert "`" not in shown


def test_notes_name_the_argument_or_the_flag(tmp_path, wav, text, cli):
    wav("a.wav", 40)
    text("a.txt", RAVEN_HEADER, "1\t2\torca")
    found = stenella.inspect(tmp_path)
    assert "`label_column`" in found.dataset.notes[0]
    assert "`time_format`" in found.survey.notes[0]
    shown = cli("inspect", tmp_path).stdout
    assert "--label-column" in shown and "--time-format" in shown and "`" not in shown


def test_a_start_beyond_the_end_names_its_flag(tmp_path, wav, cli):
    done = cli("spectrogram", wav("a.wav"), "-o", tmp_path / "a.png", "--start", 11)
    assert done.returncode == 2 and "--start cannot be 11" in done.stderr


@pytest.mark.parametrize(
    ("name", "step"), [("inspect", "Reading headers"), ("classify", "Classifying")]
)
def test_progress_goes_to_the_callback(tmp_path, wav, name, step):
    wav("orca/a.wav", 1)
    wav("orca/b.wav", 1)
    calls = []
    getattr(stenella, name)(tmp_path, progress=lambda *call: calls.append(call))
    assert calls == [(step, done, 2) for done in range(3)]
