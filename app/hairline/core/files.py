"""Atomic writes, which leave a file whole or as it was, and locks between processes."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from hairline.core.errors import DiskError, cause_of

_SCRATCH, _LOCK = ".hairline-{}.partial", "lock"


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once all went well. Its folder is free for other scratch."""
    with _errors(path), _scratch_in(path.parent) as scratch:
        yield scratch / "file"
        (scratch / "file").replace(path)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """A folder to fill, whose contents move into `path` once all went well."""
    with _errors(path), _scratch_in(path) as scratch:
        (partial := scratch / "folder").mkdir()
        yield partial
        for each in list(partial.iterdir()):
            each.rename(path / each.name)


def atomic_write(path: Path, content: bytes) -> None:
    with atomic_file(path) as partial:
        partial.write_bytes(content)


@lru_cache(maxsize=256)
def clear_leftovers(folder: Path) -> None:
    """Removes what killed programs left half written. Once a folder, since listing a large one takes long."""
    for scratch in folder.glob(_SCRATCH.format("*")):
        # A writer locks its folder before it puts anything else there.
        with suppress(OSError):
            if any(each.name != _LOCK for each in scratch.iterdir()):
                with exclusive(scratch / _LOCK) as is_abandoned:
                    pass
                if is_abandoned:
                    shutil.rmtree(scratch)


@contextmanager
def _scratch_in(folder: Path) -> Iterator[Path]:
    clear_leftovers(folder)
    (scratch := folder / _SCRATCH.format(uuid4().hex)).mkdir(parents=True)
    try:
        with exclusive(scratch / _LOCK):
            yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DiskError(f"cannot write {path}: {cause_of(error)}") from error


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
