"""The one door to SQLite, for the library, surveys and drafts. Each change is one transaction: whole, or not at all."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hairline.core.errors import DamagedError, DiskError, HairlineError, cause_of
from hairline.storage.photos import PhotoStore

# Another program may be in the middle of a save, which compares photos, or of an import.
_WAIT_SECONDS = 300
_SETTINGS = ("synchronous = EXTRA", "trusted_schema = OFF", "cache_spill = 16000")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_READ_ONLY = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)
_PRIMARY_CODE = 0xFF


@dataclass(frozen=True)
class Store:
    """A database and its folder, for as long as one transaction lasts.

    Names of tables and columns come from the code, never from a user or a file.
    """

    database: sqlite3.Connection
    folder: Path

    @property
    def photos(self) -> PhotoStore:
        return PhotoStore(self.folder)

    def rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self.database.execute(query, values).fetchall()

    def row(self, query: str, *values: object) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self.database.execute(query, values).fetchone()
        return row

    def live(self, table: str, row_id: int) -> sqlite3.Row:
        """A row that is not in the bin."""
        if row := self.row(f"SELECT * FROM {table} WHERE id = ? AND deleted_at IS NULL", row_id):
            return row
        raise HairlineError(f"this {table.removesuffix('s')} has been deleted or replaced meanwhile")

    def insert(self, table: str, values: Mapping[str, Any]) -> int:
        query = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        return self.database.execute(query, tuple(values.values())).lastrowid or 0

    def update(self, table: str, row_id: int, **values: object) -> None:
        self.rows(f"UPDATE {table} SET {' = ?, '.join(values)} = ? WHERE id = ?", *values.values(), row_id)

    def create(self, tables: Sequence[str]) -> None:
        for statement in tables:
            self.database.execute(statement)


@dataclass(frozen=True)
class Schema:
    """One kind of store. A file's format is SQLite's `user_version`."""

    name: str  # as a message calls it
    application_id: int
    tables: tuple[str, ...]  # of today's format
    migrations: tuple[Callable[[Store], None], ...]  # each to the next format, the oldest first
    remedy: str = ""  # what a user can do if it is damaged
    oldest_format: int = 1

    @property
    def format(self) -> int:
        return self.oldest_format + len(self.migrations)


@dataclass(frozen=True)
class Database:
    """A file of some schema. One of an older format is migrated as it is opened, and a newer one is refused."""

    path: Path
    schema: Schema

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """A file that does not exist yet reads as an empty store, and is not made."""
        with self._errors("read"), ExitStack() as stack:
            store = stack.enter_context(self._connected(self.path if self.path.exists() else ":memory:"))
            if not (version := self._format(store)):
                store = stack.enter_context(self._connected(":memory:"))
            if version < self.schema.format:
                try:
                    self._upgrade(store)
                except sqlite3.OperationalError as error:
                    if error.sqlite_errorcode & _PRIMARY_CODE not in _READ_ONLY:
                        raise
                    # On a disk that cannot be written, a temporary copy is migrated instead.
                    original, store = store, stack.enter_context(self._connected(""))
                    original.database.rollback()
                    original.database.backup(store.database)
                    self._upgrade(store)
            store.database.execute("BEGIN")
            yield store

    @contextmanager
    def writing(self) -> Iterator[Store]:
        with self._errors("write"):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._connected(self.path) as store:
                if self._format(store) < self.schema.format:
                    self._upgrade(store)
                store.database.execute("PRAGMA foreign_keys = ON")
                store.database.execute("BEGIN IMMEDIATE")
                yield store
                store.database.execute("COMMIT")

    def damaged(self, fault: str) -> DamagedError:
        return DamagedError(f"the {self.schema.name} in {self.path.parent} is damaged: {fault}", self.schema.remedy)

    def is_whole(self) -> bool:
        """Reads all of it."""
        try:
            with self.reading() as store:
                return store.rows("PRAGMA integrity_check(1)")[0][0] == "ok"
        except DamagedError:
            return False

    @contextmanager
    def _connected(self, path: Path | str) -> Iterator[Store]:
        with closing(sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            for setting in _SETTINGS:
                database.execute(f"PRAGMA {setting}")
            yield Store(database, self.path.parent)

    def _format(self, store: Store) -> int:
        """0 for a file that is still empty."""
        owner, version = store.rows("SELECT * FROM pragma_application_id, pragma_user_version")[0]
        if owner != self.schema.application_id and store.row("SELECT 1 FROM sqlite_master"):
            raise HairlineError(f"{self.path} is not a Hairline {self.schema.name}")
        if version > self.schema.format:
            raise HairlineError(f"the {self.schema.name} is from a newer Hairline; update Hairline to open it")
        return version

    def _upgrade(self, store: Store) -> None:
        store.database.execute("BEGIN IMMEDIATE")
        # Asked again, since another program may have done it meanwhile.
        if version := self._format(store):
            for migrate in self.schema.migrations[version - self.schema.oldest_format :]:
                migrate(store)
        else:
            store.create(self.schema.tables)
        store.database.execute(f"PRAGMA application_id = {self.schema.application_id}")
        store.database.execute(f"PRAGMA user_version = {self.schema.format}")
        store.database.execute("COMMIT")

    @contextmanager
    def _errors(self, verb: str) -> Iterator[None]:
        unusable = f"cannot {verb} the {self.schema.name} in {self.path.parent}"
        try:
            yield
        except OSError as error:
            raise DiskError(f"{unusable}: {cause_of(error)}") from error
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & _PRIMARY_CODE in _DAMAGE:
                raise self.damaged("its database cannot be read") from error
            raise DiskError(f"{unusable} ({error}); is the disk full or read-only?") from error
        except UnreadableResultError as error:
            raise self.damaged(str(error)) from error


class UnreadableResultError(DamagedError):
    """The database is readable, but a result in it is not."""
