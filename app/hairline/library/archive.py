"""A library, or one structure of it, as one file: a zip of a small library, with its photos."""

import sqlite3
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from hairline.core.errors import DamagedError, HairlineError
from hairline.core.files import atomic_file
from hairline.inspection.serialiser import MALFORMED
from hairline.library import lists
from hairline.library.edits import keys_of
from hairline.library.library import DATABASE, Library
from hairline.library.mending import Mended, after_backup, mend
from hairline.library.merging import merge
from hairline.library.merging_visits import Merged
from hairline.library.unpacking import unpack
from hairline.storage.database import Store, UnreadableResultError
from hairline.storage.photos import PHOTOS, stored_name

SUFFIX = ".hairline"
_DAMAGE = (BadZipFile, EOFError, RuntimeError, sqlite3.Error, *MALFORMED)


def export_archive(library: Library, path: Path, structure_id: int | None = None) -> Merged:
    """The bin stays behind. So does a photo that is lost, unless the export that this one replaces has it."""
    own, target = library.folder.resolve(), path.resolve()
    if target.is_relative_to(own / PHOTOS) or (target.parent == own and target.name.lower().startswith(DATABASE)):
        raise HairlineError(f"{path} is the library's own; export to another file")
    with atomic_file(path) as partial, ZipFile(partial, "w", strict_timestamps=False) as archive:
        folder = partial.with_name("library")
        with library.reading() as source, Library(folder).database.writing() as copy:
            if not lists.structures(source, count=1):
                raise HairlineError("there is nothing to export: the library is empty")

            @cache
            def bring(name: str) -> bool:
                if content := source.photos.whole(name) or _photo_in(path, name):
                    archive.writestr(f"{PHOTOS}/{name}", content)
                else:
                    copy.insert("left_behind", {"name": name})
                return bool(content)

            try:
                merged = merge(source, Store(copy.database, source.folder), bring, structure_id)
            except UnreadableResultError as error:
                # Or the copy, whose transaction is the inner one, would get the blame.
                raise library.database.damaged(str(error)) from error
            for key in _keys_of_places(source) - _keys_of_places(copy):
                copy.insert("left_behind", {"name": key})
        archive.write(folder / DATABASE, DATABASE, ZIP_DEFLATED, 1)
    return merged


def is_archive(path: Path) -> bool:
    with suppress(OSError, BadZipFile), ZipFile(path) as archive:
        names = archive.namelist()
        return DATABASE in names and all(name == DATABASE or name.startswith(f"{PHOTOS}/") for name in names)
    return False


def import_archive(library: Library, path: Path) -> tuple[Merged, Mended]:
    """All of it is checked before anything is changed. A damaged library is mended first."""
    try:
        with (
            ZipFile(path) as archive,
            tempfile.TemporaryDirectory() as folder,
            unpack(archive, path.stat().st_size, Path(folder)).reading() as source,
        ):
            with suppress(DamagedError):
                if library.database.is_whole():
                    return _merge_into(library, source, archive), Mended()
            mended = mend(library, source)
            return _merge_into(library, source, archive), after_backup(library, source, mended)
    except OSError as error:
        raise HairlineError(str(error.strerror or "the file is damaged").lower()) from error
    except _DAMAGE as error:
        raise HairlineError("the file is damaged, or is no Hairline export; nothing was changed") from error


def _merge_into(library: Library, source: Store, archive: ZipFile) -> Merged:
    with library.writing() as target:

        @cache
        def bring(name: str) -> bool:
            if target.photos.whole(name):
                return True
            if source.row("SELECT 1 FROM left_behind WHERE name = ?", name):
                return False
            return bool(target.photos.add(archive.read(f"{PHOTOS}/{name}"), name))

        return merge(source, target, bring)


def _photo_in(path: Path, name: str) -> bytes | None:
    with suppress(OSError, *_DAMAGE), ZipFile(path) as archive:
        content = archive.read(f"{PHOTOS}/{name}")
        return content if stored_name(content, name) == name else None
    return None


def _keys_of_places(store: Store) -> set[str]:
    query = "SELECT keys FROM structures WHERE deleted_at IS NULL UNION SELECT keys FROM spots WHERE deleted_at IS NULL"
    return {key for row in store.rows(query) for key in keys_of(row)}
