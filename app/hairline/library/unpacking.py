"""Takes an archive's database out and checks all of it, in bounded memory, before any of it is trusted."""

import hashlib
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from hairline.core.errors import HairlineError
from hairline.imaging.decoding import opened
from hairline.imaging.photo import MAX_FILE_BYTES
from hairline.inspection.serialiser import MOST_BYTES, unpacked
from hairline.library import lists
from hairline.library.library import DATABASE, NEEDED_PHOTOS, Library
from hairline.library.surface_rows import is_whole, surfaces_of
from hairline.storage.database import Store
from hairline.storage.photos import PHOTOS
from hairline.storage.results import StoredInspection

_MOST_SWELLING = 100


def unpack(archive: ZipFile, archive_bytes: int, folder: Path) -> Library:
    if sum(each.file_size for each in archive.infolist()) > _MOST_SWELLING * archive_bytes:
        raise HairlineError(f"it would unpack to over {_MOST_SWELLING} times its size, which no export does")
    if archive.getinfo(DATABASE).file_size > shutil.disk_usage(folder).free:
        raise HairlineError("there is not enough room on the disk to unpack it")
    archive.extract(DATABASE, folder)
    _check_tables(folder / DATABASE)
    library = Library(folder)
    try:
        with library.reading() as store:
            _check_contents(store, archive)
    except HairlineError as error:
        # One with no cause is our own refusal, of a newer format for one, and says it best.
        if error.__cause__:
            raise BadZipFile from error
        raise
    return library


def _require(holds: object) -> None:
    if not holds:
        raise BadZipFile


def _check_tables(path: Path) -> None:
    """Before a migration reads it. How its tables are spelt does not matter, so any format passes."""
    with closing(sqlite3.connect(path)) as database:
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MOST_BYTES)
        # A view, a trigger or a virtual table could make any query endless. None of them has a page of its own.
        _require(not database.execute("SELECT 1 FROM sqlite_master WHERE rootpage = 0").fetchone())
        _require(database.execute("PRAGMA integrity_check").fetchone() == ("ok",))
        _require(not database.execute("PRAGMA foreign_key_check").fetchone())
        # Reading each row is what holds it against the limit.
        _require(all(database.execute("SELECT * FROM results")))


def _check_contents(store: Store, archive: ZipFile) -> None:
    _require(lists.structures(store, count=1))
    names = store.rows(f"{NEEDED_PHOTOS} EXCEPT SELECT name FROM left_behind")
    sides = {name: _photo_sides(store, archive, name) for (name,) in names}
    for row in store.database.execute("SELECT photo, result_id, traces FROM visits"):
        stored = StoredInspection.read(store, row["result_id"])
        stored.check()
        own_sides = sorted((stored.result.photo.width_px, stored.result.photo.height_px))
        _require(sides.get(store.photos.path(row["photo"]).name, own_sides) == own_sides)
        unpacked(row["traces"])
    _require(all(is_whole(store, row) for row in store.rows("SELECT * FROM surfaces")))
    for structure in lists.structures(store, count=-1):
        surfaces_of(store, structure.id)
    for spot in lists.spots(store, count=-1):
        lists.visits(store, spot.id)


def _photo_sides(store: Store, archive: ZipFile, name: str) -> list[int]:
    """From its header. The short one first, since a photo may be stored on its side."""
    member = archive.getinfo(f"{PHOTOS}/{store.photos.path(name).name}")
    _require(member.file_size <= MAX_FILE_BYTES)
    with archive.open(member) as file:
        _require(name.startswith(hashlib.file_digest(file, "sha256").hexdigest()))  # type: ignore[call-overload]
        file.seek(0)
        with opened(file) as image:
            return sorted(image.size)
