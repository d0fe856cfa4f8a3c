"""A lock that other processes can see, and that the system lets go of when its holder is killed."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def exclusive(path: Path) -> Iterator[bool | None]:
    """Tries to lock this file, which it makes. False if another holds it, and None on a disk that has no locks."""
    try:
        database = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    except sqlite3.Error:
        yield None
        return
    with closing(database):
        is_held: bool | None = True
        try:
            database.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            is_held = False if error.sqlite_errorcode == sqlite3.SQLITE_BUSY else None
        yield is_held
