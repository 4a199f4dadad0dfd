"""Opening a versioned SQLite file."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeAlias

from stenella.errors import StenellaError

# What brings a file from one format version to the next: SQL statements, or a function.
Migration: TypeAlias = str | Callable[[sqlite3.Connection], None]

_WAIT_S = 30


def connect(
    path: Path, migrations: Sequence[Migration], *, write: bool = True
) -> sqlite3.Connection:
    """Open a file in the newest format, whose version is the number of `migrations`.

    The first migration makes the tables. All that are due run in one transaction, so a kill leaves
    the file as it was. Unless the caller will `write`, they run on a copy in memory, and a file
    that does not exist reads as empty.
    """
    db = sqlite3.connect(path if write or path.exists() else ":memory:", timeout=_WAIT_S)
    try:
        if _version(db) > len(migrations):
            raise StenellaError(f"{path}: made by a newer Stenella; upgrade to use it")
        if _version(db) < len(migrations):
            if not write:
                with closing(db) as on_disk:
                    on_disk.backup(db := sqlite3.connect(":memory:"))
            _migrate(db, migrations)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def transaction(
    path: Path, migrations: Sequence[Migration], *, write: bool = False
) -> Iterator[sqlite3.Connection]:
    """`connect` for one transaction, so that threads and processes can share the file."""
    try:
        with closing(connect(path, migrations, write=write)) as db, db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db
    except sqlite3.DatabaseError as error:
        raise StenellaError(f"{path}: {error}") from error


def _version(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def _migrate(db: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        for migration in migrations[_version(db) :]:  # another process may have just run them
            if callable(migration):
                migration(db)
            else:
                for statement in migration.split(";"):  # executescript would commit
                    db.execute(statement)
        db.execute(f"PRAGMA user_version = {len(migrations)}")
