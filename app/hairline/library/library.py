"""The one door to a library's database. Each change is one transaction: it happens whole, or not at all."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hairline.core.errors import DiskError, HairlineError, cause_of
from hairline.core.folders import data_folder
from hairline.library.schema import APPLICATION_ID, FORMAT, TABLES
from hairline.storage.photos import PhotoStore

DATABASE = "library.sqlite"
# Another program may be in the middle of a save, which compares photos, or of an import.
_WAIT_SECONDS = 300


@dataclass(frozen=True)
class Store:
    """A library, for as long as one transaction lasts."""

    database: sqlite3.Connection
    photos: PhotoStore

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self.database.execute(query, values).fetchall()

    def row(self, query: str, *values: object) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self.database.execute(query, values).fetchone()
        return row

    def live(self, table: str, row_id: int) -> sqlite3.Row:
        if row := self.row(f"SELECT * FROM {table} WHERE id = ? AND deleted_at IS NULL", row_id):
            return row
        raise HairlineError(f"this {table.removesuffix('s')} has been deleted or replaced meanwhile")

    def insert(self, table: str, values: Mapping[str, Any]) -> int:
        """Names of tables and columns come from the code, never from a user or a file."""
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return self.database.execute(query, tuple(values.values())).lastrowid or 0

    def update(self, table: str, row_id: int, **values: object) -> None:
        self.rows(f"UPDATE {table} SET {' = ?, '.join(values)} = ? WHERE id = ?", *values.values(), row_id)

    def sweep(self) -> None:
        self.photos.sweep(
            lambda name: bool(
                self.row(
                    "SELECT 1 FROM visits WHERE photo = ?1 UNION SELECT 1 FROM structures WHERE overview = ?1", name
                )
            )
        )


class Library:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or data_folder() / "library").absolute()

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """A library that does not exist yet reads as an empty one, and is not made."""
        path = self.folder / DATABASE
        if self.folder.is_file():
            raise HairlineError(f"{self.folder}: a library is a folder, and this is a file")
        with self._errors(), closing(_connect(path if path.exists() else ":memory:")) as database:
            database.execute("BEGIN")
            if _is_made(database):
                yield Store(database, PhotoStore(self.folder))
                return
        with closing(_connect(":memory:")) as database:
            _make(database)
            yield Store(database, PhotoStore(self.folder))

    @contextmanager
    def writing(self) -> Iterator[Store]:
        with self._errors():
            self.folder.mkdir(parents=True, exist_ok=True)
            with closing(_connect(self.folder / DATABASE)) as database:
                store = Store(database, PhotoStore(self.folder))
                database.execute("BEGIN IMMEDIATE")
                if not _is_made(database):
                    _make(database)
                    database.execute("COMMIT")
                    database.execute("BEGIN IMMEDIATE")
                try:
                    yield store
                    database.execute("COMMIT")
                finally:
                    database.rollback()
                    # Under the lock again, or it might take a photo that another program is just saving.
                    database.execute("BEGIN IMMEDIATE")
                    store.sweep()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DiskError(f"the library in {self.folder} cannot be used: {cause_of(error)}") from error
        except sqlite3.DatabaseError as error:
            raise DiskError(f"the library in {self.folder} cannot be used: {error}") from error


def _connect(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None)
    database.row_factory = sqlite3.Row
    for setting in ("foreign_keys = ON", "synchronous = EXTRA", "trusted_schema = OFF", "cache_spill = 16000"):
        database.execute(f"PRAGMA {setting}")
    return database


def _is_made(database: sqlite3.Connection) -> bool:
    owner, version = database.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
    if owner != APPLICATION_ID and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise HairlineError(f"{DATABASE} in that folder is not a Hairline library")
    if version > FORMAT:
        raise HairlineError("the library is from a newer Hairline; update Hairline to open it")
    return bool(version)


def _make(database: sqlite3.Connection) -> None:
    for statement in TABLES:
        database.execute(statement)
