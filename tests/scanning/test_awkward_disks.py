"""Stand-ins for what Windows and network drives do."""

import errno
import os
import sqlite3
from pathlib import Path

import pytest

import stenella
from stenella import StenellaError


@pytest.fixture
def held_open(monkeypatch):
    """Names of files that can be read, but not written, moved or replaced, as under Excel."""
    names = set()

    def guard(method, writes):
        original = getattr(Path, method)

        def guarded(path, *arguments, **options):
            if any(
                Path(one).name in names and Path(one).exists() for one in writes(path, arguments)
            ):
                raise PermissionError(errno.EACCES, "being used by another process")
            return original(path, *arguments, **options)

        monkeypatch.setattr(Path, method, guarded)

    guard(
        "open",
        lambda path, arguments: [path] * ("r+b" in arguments and "staging" not in path.parts),
    )
    guard("rename", lambda path, arguments: [path])
    guard("replace", lambda path, arguments: arguments)
    return names


def test_a_scans_table_that_is_held_open_stops_it_before_any_is_replaced(
    record, scan, outputs, held_open
):
    record("a.wav", 20, low=range(20))
    folder = scan().folder
    before = outputs(folder)
    held_open.add("presence.csv")
    with pytest.raises(StenellaError, match=r"presence\.csv cannot be replaced.*close it"):
        scan(threshold=1)
    assert outputs(folder) == before and len(stenella.load_scan(folder).encounters) == 1


def test_a_lone_table_that_is_held_open_gets_the_same_line(record, model, held_open, tmp_path):
    table = tmp_path / "answers.csv"
    stenella.classify(record("a.wav", 2), table, model=model)
    held_open.add(table.name)
    for clip in (record("a.wav", 2), record("b.wav", 2)):
        with pytest.raises(StenellaError, match=r"answers\.csv cannot be replaced"):
            stenella.classify(clip, table, model=model)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["answers.csv", "audio"]


@pytest.mark.parametrize("code", ["ENOLCK", "ENOSYS", "EOPNOTSUPP"])
def test_a_drive_with_no_locks_works_or_says_why_not(record, scan, monkeypatch, code):
    def refuse(*_):
        raise OSError(getattr(errno, code), os.strerror(getattr(errno, code)))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    record("a.wav", 20, low=range(20))
    try:
        assert len(scan().encounters) == 1
    except StenellaError as error:
        assert "no file locks" in str(error)


def test_a_drive_on_which_sqlite_cannot_lock_is_not_called_full(record, scan, monkeypatch):
    def refuse(*_, **__):
        error = sqlite3.OperationalError("disk I/O error")
        error.sqlite_errorcode = sqlite3.SQLITE_IOERR_LOCK
        raise error

    record("a.wav", 2)
    monkeypatch.setattr(sqlite3, "connect", refuse)
    with pytest.raises(StenellaError, match="network drive"):
        scan()
