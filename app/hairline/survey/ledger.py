"""What a folder of results remembers: each photo's measures and edits, and which files are Hairline's own."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, count
from os.path import lexists
from pathlib import Path
from threading import Lock
from typing import Any

from hairline.core.errors import DiskError, HairlineError, cause_of
from hairline.core.files import atomic_write, exclusive
from hairline.survey.photos import sha256_of

LEDGER = ".hairline-survey"
_FORMAT = 1
_WAIT_SECONDS = 30
# Keys are JSON, because a file's name can hold bytes that are no text.
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS notes (key TEXT PRIMARY KEY, value TEXT);
CREATE TABLE IF NOT EXISTS files (key TEXT, sha256 TEXT, PRIMARY KEY (key, sha256));
CREATE TABLE IF NOT EXISTS owners (key TEXT PRIMARY KEY, path TEXT, sha256 TEXT);
CREATE TABLE IF NOT EXISTS edits (key TEXT, sha256 TEXT, edits BLOB, checked_as TEXT, PRIMARY KEY (sha256, key));
CREATE TABLE IF NOT EXISTS grades (key TEXT PRIMARY KEY, made_from TEXT, summary TEXT, rows TEXT);
CREATE TABLE IF NOT EXISTS miniatures (key TEXT PRIMARY KEY, made_from TEXT, measures BLOB, preview BLOB);
PRAGMA user_version = {_FORMAT};
"""


class Ledger:
    """Safe to use from several threads. It makes nothing on disk until it has something to keep."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._turn = Lock()

    @contextmanager
    def reserved(self) -> Iterator[None]:
        """For one run at a time, because two would overwrite each other's results."""
        lock, is_new = self.folder / f"{LEDGER}.lock", not lexists(self.folder)
        with self._errors():
            self.folder.mkdir(parents=True, exist_ok=True)
        is_held = None
        try:
            with exclusive(lock) as is_held:
                if is_held is False:
                    raise HairlineError(
                        f"another run is writing to {self.folder}; wait for it, or choose another folder"
                    )
                yield
        finally:
            with suppress(OSError):
                if is_held is not False:
                    lock.unlink()
                if is_new:
                    self.folder.rmdir()

    def rows(self, table: str, key: object = None) -> list[sqlite3.Row]:
        return self._select(table) if key is None else self._select(f"{table} WHERE key = ?", _key(key))

    def rows_of_photo(self, table: str, sha256: str) -> list[sqlite3.Row]:
        return self._select(f"{table} WHERE sha256 = ?", sha256)

    def row(self, table: str, key: object, **wanted: str) -> sqlite3.Row | None:
        return next((row for row in self.rows(table, key) if all(row[name] == wanted[name] for name in wanted)), None)

    def keep(self, table: str, key: object, *values: str | bytes | None) -> None:
        with self._opened() as database:
            database.execute(f"REPLACE INTO {table} VALUES (?{', ?' * len(values)})", [_key(key), *values])

    def forget(self, table: str, key: object) -> None:
        with self._opened() as database:
            database.execute(f"DELETE FROM {table} WHERE key = ?", [_key(key)])

    def note(self, name: str) -> Any:
        row = self.row("notes", name)
        return row and json.loads(row["value"])

    def keep_note(self, name: str, value: object) -> None:
        self.keep("notes", name, json.dumps(value))

    def may_write(self, name: str) -> bool:
        """Where there is no file, or one just as Hairline wrote it."""
        if not lexists(path := self.folder / name):
            return True
        try:
            return bool(self.row("files", name, sha256=sha256_of(path)))
        except HairlineError:
            return False

    def read(self, name: str) -> bytes | None:
        """A file just as Hairline wrote it; None if it is gone or was changed."""
        with suppress(OSError):
            content = (self.folder / name).read_bytes()
            if self.row("files", name, sha256=hashlib.sha256(content).hexdigest()):
                return content
        return None

    def write(self, name: str, content: bytes) -> Path:
        """Under a numbered name, if the one that was asked for is a file of the user's."""
        numbered = (Path(name).with_stem(f"{Path(name).stem}-{number}").as_posix() for number in count(2))
        name = next(each for each in chain([name], numbered) if self.may_write(each))
        # First, so that a kill cannot leave a file that looks like the user's.
        self.keep("files", name, hashlib.sha256(content).hexdigest())
        atomic_write(self.folder / name, content)
        return self.folder / name

    def withdraw(self, name: str) -> None:
        """Removes a file of Hairline's own that no longer holds."""
        if lexists(self.folder / name) and self.may_write(name):
            with self._errors():
                (self.folder / name).unlink(missing_ok=True)

    def set_aside(self, name: str) -> bool:
        """As `withdraw`, for a file that cannot be made again. Says whether there was one."""
        if is_own := lexists(self.folder / name) and self.may_write(name):
            with self._errors():
                (self.folder / name).replace(self.folder / f"{name}.outdated")
        return is_own

    def _select(self, source: str, *values: str) -> list[sqlite3.Row]:
        if not lexists(self.folder / LEDGER):
            return []
        with self._opened() as database:
            return database.execute(f"SELECT * FROM {source}", values).fetchall()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with self._turn, self._errors():
            self.folder.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.folder / LEDGER, _WAIT_SECONDS)) as database, database:
                database.row_factory = sqlite3.Row
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > _FORMAT:
                    raise HairlineError(
                        f"{self.folder} holds results of a newer Hairline; update it, or choose another"
                    )
                if not version:
                    database.executescript(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT;")
                yield database

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DiskError(f"cannot write in {self.folder}: {cause_of(error)}") from error
        except sqlite3.DatabaseError as error:
            raise HairlineError(
                f"cannot write {self.folder / LEDGER} ({error}); is the disk full or read-only?"
            ) from error


def _key(key: object) -> str:
    return json.dumps(key.as_posix() if isinstance(key, Path) else key)
