"""Saves what can still be read of a damaged database."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any

from hairline.core.files import atomic_file
from hairline.storage.database import Database, Schema

# A damaged page hides where the next row lies, so so many row numbers are tried before a table is given up.
_ROWS_TRIED = 5000


def salvage(database: Database) -> Path | None:
    """Puts a database of the readable rows in the damaged one's place. Gives the name under which that is kept."""
    path = database.path
    if not path.exists():
        return None
    with atomic_file(path) as new, closing(sqlite3.connect(new, isolation_level=None)) as target:
        with closing(sqlite3.connect(path, isolation_level=None)) as source:
            _copy(source, target, database.schema)
        kept = keep_damaged_copy(database)
        target.close()
    return kept


def keep_damaged_copy(database: Database) -> Path:
    """Before mending gives up anything of it."""
    path = database.path
    names = (path.with_name(f"{path.name}.damaged{end}") for end in chain([""], (f"-{n}" for n in count(2))))
    return shutil.copyfile(path, next(name for name in names if not name.exists()))


def _copy(source: sqlite3.Connection, target: sqlite3.Connection, schema: Schema) -> None:
    """In the source's own format, which is migrated when it is next opened. If not even that is known, nothing."""
    try:
        # Or SQLite would refuse all of a file that is cut short.
        source.execute("PRAGMA writable_schema = ON")
        (version,) = source.execute("PRAGMA user_version").fetchone()
        made = source.execute("SELECT type, name, sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'").fetchall()
    except sqlite3.DatabaseError:
        return
    target.execute("BEGIN")
    for _, _, statement in made:
        target.execute(statement)
    for table in (name for kind, name, _ in made if kind == "table"):
        for row in _readable_rows(source, table):
            with suppress(sqlite3.IntegrityError):
                target.execute(f'INSERT INTO "{table}" VALUES ({", ".join("?" * len(row))})', row)
    target.execute(f"PRAGMA application_id = {schema.application_id}")
    target.execute(f"PRAGMA user_version = {version}")
    target.execute("COMMIT")


def _readable_rows(source: sqlite3.Connection, table: str) -> Iterator[list[Any]]:
    last = failures = 0
    while failures < _ROWS_TRIED:
        try:
            row = source.execute(f'SELECT rowid, * FROM "{table}" WHERE rowid > ? LIMIT 1', [last]).fetchone()
        except sqlite3.DatabaseError:
            last, failures = last + 1, failures + 1
            continue
        if row is None:
            return
        last, failures = max(last + 1, row[0]), 0
        yield list(row[1:])
