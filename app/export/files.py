"""Writes files whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from uuid import uuid4

from app.errors import DiskError, cause_of
from app.export.locks import exclusive

_SCRATCH, _LOCK = ".hairline-{}.partial", "lock"


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` once all went well. Its folder is free for other scratch."""
    with _errors(path), _scratch_in(path.parent) as scratch:
        yield scratch / "file"
        (scratch / "file").replace(path)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """A folder to fill, whose contents move into `path` once all went well."""
    with _errors(path), _scratch_in(path) as scratch:
        (partial := scratch / "folder").mkdir()
        yield partial
        for each in list(partial.iterdir()):
            each.rename(path / each.name)


def write_whole(path: Path, content: bytes) -> None:
    with whole_file(path) as partial:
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
