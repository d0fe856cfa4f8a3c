"""What a folder of results remembers: each photo's measures and edits, and which files are Hairline's own."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from functools import partial
from itertools import chain, count
from os.path import lexists
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from hairline.core.errors import DiskError, HairlineError, cause_of
from hairline.core.files import atomic_write, exclusive
from hairline.imaging.photo import Photo, read_photo
from hairline.inspection.serialiser import can_be_unpacked
from hairline.presentation.exports.names import LEDGER, MASK_SUFFIX
from hairline.storage.database import Database, Store
from hairline.storage.results import LARGEST_PREVIEW_PX, StoredInspection, is_readable, repair
from hairline.storage.salvage import keep_damaged_copy, salvage
from hairline.survey.photos import holds, sha256_of
from hairline.survey.schema import SURVEY


@dataclass(frozen=True)
class Entry:
    """What is kept of one photo's content under one stem. Each field is a column."""

    sha256: str
    edits: bytes | None = None
    is_checked: bool = False
    result_id: int | None = None
    found_by: str | None = None  # the model or the mask; None where the inspector has asked to detect anew
    is_applied: bool = True  # the result has the corrections of the edits
    graded_as: str | None = None  # the scale and the grade that a check was made under
    # The rest is a cache, which holds for as long as `graded_by` is the digest of what it was made from.
    graded_by: str | None = None
    summary: str | None = None
    rows: str | None = None

    @property
    def has_work(self) -> bool:
        """Whether it holds anything that a model could not give again."""
        return self.is_checked or self.edits is not None or self.is_from_mask

    @property
    def is_from_mask(self) -> bool:
        return (self.found_by or "").startswith("mask")


class Owner(NamedTuple):
    """The photo whose results the files of a stem are."""

    path: Path
    sha256: str


class Ledger:
    """Safe to use from several threads. It makes nothing on disk until it has something to keep."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database = Database(folder / LEDGER, SURVEY)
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

    def mend(self) -> list[Path]:
        """Goes on with what can still be read. Gives the stems whose results or edits cannot."""
        with self.reserved():
            damaged_copy = None if self._database.is_whole() else salvage(self._database)
            owners, reset = self.owners(), []
            with self._writing() as store:
                for row in store.rows("SELECT key, sha256, edits, result_id FROM entries"):
                    stem = _path(row["key"])
                    columns: dict[str, object] = {} if can_be_unpacked(row["edits"]) else {"edits": None}
                    is_damaged = row["result_id"] and not is_readable(store, row["result_id"])
                    if is_damaged or columns:
                        damaged_copy = damaged_copy or keep_damaged_copy(self._database)
                    read = partial(_photo_of, owners.get(stem), row["sha256"])
                    if is_damaged and not repair(store, row["result_id"], read, LARGEST_PREVIEW_PX):
                        columns |= {"result_id": None, "is_checked": False}
                    reset += [stem] * bool(columns)
                    _set(store, row["key"], row["sha256"], columns | {"graded_by": None})
            for stem in reset:
                # It may be all that is left of the inspector's own mask.
                self.set_aside(stem.as_posix() + MASK_SUFFIX)
        return reset

    def note(self, name: str) -> Any:
        rows = self._rows("SELECT value FROM notes WHERE key = ?", json.dumps(name))
        return json.loads(rows[0][0]) if rows else None

    def keep_note(self, name: str, value: object) -> None:
        with self._writing() as store:
            store.rows("REPLACE INTO notes VALUES (?, ?)", json.dumps(name), json.dumps(value))

    def owners(self) -> dict[Path, Owner]:
        """By stem."""
        return {_path(key): Owner(_path(path), sha256) for key, path, sha256 in self._rows("SELECT * FROM owners")}

    def owner(self, stem: Path) -> Owner | None:
        rows = self._rows("SELECT path, sha256 FROM owners WHERE key = ?", _key(stem))
        return Owner(_path(rows[0][0]), rows[0][1]) if rows else None

    def claim(self, stem: Path, owner: Owner) -> None:
        with self._writing() as store:
            _claim(store, stem, owner)

    def entries(self, sha256: str) -> dict[Path, Entry]:
        """By stem, all that is kept of this content."""
        names = [each.name for each in fields(Entry)]
        rows = self._rows(f"SELECT key, {', '.join(names)} FROM entries WHERE sha256 = ?", sha256)
        return {_path(row[0]): Entry(*row[1:]) for row in rows}

    def entry(self, stem: Path, sha256: str) -> Entry:
        return self.entries(sha256).get(stem, Entry(sha256))

    def stored(self, entry: Entry) -> StoredInspection:
        assert entry.result_id
        with self._turn, self._database.reading() as store:
            stored = StoredInspection.read(store, entry.result_id)
            stored.check()
            return stored

    def change(self, stem: Path, sha256: str, stored: StoredInspection | None = None, **columns: object) -> None:
        """Sets these fields of an entry, and gives it this result."""
        with self._writing() as store:
            _change(store, stem, sha256, stored, columns)

    def publish(
        self, stem: Path, owner: Owner, stored: StoredInspection | None, files: Mapping[str, bytes], **columns: object
    ) -> None:
        """As `change`, and then writes the stem's files. What other contents left there goes, unless it holds work."""
        with self._writing() as store:
            _claim(store, stem, owner)
            _drop_entries(store, stem, keeping=owner.sha256)
            _change(store, stem, owner.sha256, stored, columns)
            _note_files(store, files)
        for name, content in files.items():
            if not lexists(self.folder / name):
                atomic_write(self.folder / name, content)

    def move(self, sha256: str, former: Path, stem: Path) -> None:
        """An entry takes another stem, in place of any that is there."""
        with self._writing() as store:
            query = "UPDATE OR REPLACE entries SET key = ?, graded_by = NULL WHERE key = ? AND sha256 = ?"
            store.rows(query, _key(stem), _key(former), sha256)
            store.rows("DELETE FROM results WHERE id NOT IN (SELECT result_id FROM entries WHERE result_id NOT NULL)")

    def forget(self, stem: Path) -> None:
        """An entry that holds work stays, in case its photo comes back."""
        with self._writing() as store:
            store.rows("DELETE FROM owners WHERE key = ?", _key(stem))
            _drop_entries(store, stem, keeping="")

    def has_written(self, name: str) -> bool:
        return bool(self._rows("SELECT 1 FROM files WHERE key = ?", json.dumps(name)))

    def may_write(self, name: str) -> bool:
        """Where there is no file, or one just as Hairline wrote it."""
        if not lexists(path := self.folder / name):
            return True
        try:
            sha256 = sha256_of(path)
        except HairlineError:
            return False
        return bool(self._rows("SELECT 1 FROM files WHERE key = ? AND sha256 = ?", json.dumps(name), sha256))

    def write(self, name: str, content: bytes) -> Path:
        """Under a numbered name, if the one that was asked for is a file of the user's."""
        numbered = (Path(name).with_stem(f"{Path(name).stem}-{number}").as_posix() for number in count(2))
        name = next(each for each in chain([name], numbered) if self.may_write(each))
        with self._writing() as store:
            _note_files(store, {name: content})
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

    def _rows(self, query: str, *values: str) -> list[sqlite3.Row]:
        if not lexists(self.folder / LEDGER):
            return []
        with self._turn, self._database.reading() as store:
            return store.rows(query, *values)

    @contextmanager
    def _writing(self) -> Iterator[Store]:
        with self._turn, self._database.writing() as store:
            yield store

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise DiskError(f"cannot write in {self.folder}: {cause_of(error)}") from error


def _photo_of(owner: Owner | None, sha256: str) -> Photo:
    if not (owner and holds(owner.path, sha256)):
        raise HairlineError("the photo is no longer there")
    return read_photo(owner.path)


def _change(store: Store, stem: Path, sha256: str, stored: StoredInspection | None, columns: dict[str, object]) -> None:
    key = _key(stem)
    store.rows("INSERT OR IGNORE INTO entries (key, sha256) VALUES (?, ?)", key, sha256)
    if stored:
        store.rows(
            "DELETE FROM results WHERE id = (SELECT result_id FROM entries WHERE key = ? AND sha256 = ?)", key, sha256
        )
        columns = {"graded_by": None, **columns, "result_id": stored.write(store), "is_applied": True}
    _set(store, key, sha256, columns)


def _set(store: Store, key: str, sha256: str, columns: Mapping[str, object]) -> None:
    query = f"UPDATE entries SET {' = ?, '.join(columns)} = ? WHERE key = ? AND sha256 = ?"
    store.rows(query, *columns.values(), key, sha256)


def _drop_entries(store: Store, stem: Path, keeping: str) -> None:
    for row in store.rows("SELECT * FROM entries WHERE key = ? AND sha256 != ?", _key(stem), keeping):
        if not Entry(row["sha256"], row["edits"], row["is_checked"], found_by=row["found_by"]).has_work:
            store.rows("DELETE FROM entries WHERE key = ? AND sha256 = ?", row["key"], row["sha256"])
            store.rows("DELETE FROM results WHERE id = ?", row["result_id"])


def _claim(store: Store, stem: Path, owner: Owner) -> None:
    store.rows("REPLACE INTO owners VALUES (?, ?, ?)", _key(stem), json.dumps(str(owner.path)), owner.sha256)


def _note_files(store: Store, files: Mapping[str, bytes]) -> None:
    """Before they are written, so that a kill cannot leave a file that looks like the user's."""
    for name, content in files.items():
        store.rows("REPLACE INTO files VALUES (?, ?)", json.dumps(name), hashlib.sha256(content).hexdigest())


def _key(stem: Path) -> str:
    return json.dumps(stem.as_posix())


def _path(key: str) -> Path:
    return Path(json.loads(key))
