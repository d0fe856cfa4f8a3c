"""A library, or one structure of it, as one file: a zip of a small library, with its photos."""

import sqlite3
import tempfile
import zlib
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from hairline.core.errors import HairlineError
from hairline.core.files import atomic_file
from hairline.library import lists
from hairline.library.library import DATABASE, Library, Store
from hairline.library.merging import merge
from hairline.library.merging_visits import Merged
from hairline.library.unpacking import unpack
from hairline.storage.photos import PHOTOS, stored_name

SUFFIX = ".hairline"
_DAMAGE = (BadZipFile, zlib.error, EOFError, LookupError, ValueError, TypeError, RuntimeError, sqlite3.Error)


def export_archive(library: Library, path: Path, structure_id: int | None = None) -> int:
    """Gives the number of visits. The bin stays behind."""
    own, target = library.folder.resolve(), path.resolve()
    if target.is_relative_to(own / PHOTOS) or (target.parent == own and target.name.lower().startswith(DATABASE)):
        raise HairlineError(f"{path} is the library's own; export to another file")
    with atomic_file(path) as partial:
        folder, photos = partial.with_name("library"), set[str]()
        with library.reading() as source, Library(folder).writing() as copy:
            merged = merge(source, Store(copy.database, source.photos), photos.add, structure_id)
            if not lists.structures(copy, count=1):
                raise HairlineError("there is nothing to export: the library is empty")
        with ZipFile(partial, "w", strict_timestamps=False) as archive:
            archive.write(folder / DATABASE, DATABASE, ZIP_DEFLATED, 1)
            for name in sorted(photos):
                archive.writestr(f"{PHOTOS}/{name}", _whole_photo(source, name))
    return merged.added


def is_archive(path: Path) -> bool:
    with suppress(OSError, BadZipFile), ZipFile(path) as archive:
        names = archive.namelist()
        return DATABASE in names and all(name == DATABASE or name.startswith(f"{PHOTOS}/") for name in names)
    return False


def import_archive(library: Library, path: Path) -> Merged:
    """All of it is checked before anything is changed."""
    try:
        with ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
            unpacked = unpack(archive, path.stat().st_size, Path(folder))
            with unpacked.reading() as source, library.writing() as target:
                return merge(source, target, lambda name: _bring(archive, name, target))
    except OSError as error:
        raise HairlineError(str(error.strerror or "the file is damaged").lower()) from error
    except _DAMAGE as error:
        raise HairlineError("the file is damaged, or is no Hairline export; nothing was changed") from error


def _whole_photo(store: Store, name: str) -> bytes:
    """A backup that cannot be imported is worse than none."""
    path = store.photos.path(name)
    if not path.is_file() or stored_name(content := path.read_bytes(), name) != name:
        raise HairlineError(f"the library's photo {path} is lost or damaged; import an earlier export to put it back")
    return content


def _bring(archive: ZipFile, name: str, target: Store) -> None:
    target.photos.add(archive.read(f"{PHOTOS}/{name}"), name)
