"""Takes an archive's database out and checks all of it, in bounded memory, before any of it is trusted."""

import hashlib
import io
import shutil
import sqlite3
import zlib
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from hairline.core.errors import HairlineError
from hairline.imaging.photo import MAX_FILE_BYTES, opened
from hairline.library import lists
from hairline.library.library import DATABASE, Library, Store
from hairline.library.results import THUMBNAIL_PX
from hairline.library.schema import TABLES
from hairline.storage.photos import PHOTOS

_MOST_SWELLING = 100
# Of one visit's stored result, and of each of its parts once inflated.
_MOST_RESULT_BYTES = 128 * 1024**2
_INFLATED_AT_ONCE = 4096


def unpack(archive: ZipFile, archive_bytes: int, folder: Path) -> Library:
    if sum(each.file_size for each in archive.infolist()) > _MOST_SWELLING * archive_bytes:
        raise HairlineError(f"it would unpack to over {_MOST_SWELLING} times its size, which no export does")
    if archive.getinfo(DATABASE).file_size > shutil.disk_usage(folder).free:
        raise HairlineError("there is not enough room on the disk to unpack it")
    archive.extract(DATABASE, folder)
    library = Library(folder)
    try:
        with library.reading() as store:
            store.database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _MOST_RESULT_BYTES)
            _check_tables(store)
            _check_pictures(store, archive)
    except HairlineError as error:
        # One with no cause is our own refusal, of a newer format for one, and says it best.
        raise error.__cause__ or error from None
    return library


def _require(holds: object) -> None:
    if not holds:
        raise BadZipFile


def _check_tables(store: Store) -> None:
    # First, because a view in a table's place could make any query endless.
    made = store.rows("SELECT sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'")
    _require(all(sql in TABLES for (sql,) in made))
    _require(store.rows("PRAGMA integrity_check")[0][0] == "ok" and not store.rows("PRAGMA foreign_key_check"))
    _require(lists.structures(store, count=1))
    for spot in lists.spots(store, count=-1):
        lists.visits(store, spot.id)


def _check_pictures(store: Store, archive: ZipFile) -> None:
    names = store.rows("SELECT photo FROM visits UNION SELECT overview FROM structures WHERE overview NOT NULL")
    sides = {name: _photo_sides(store, archive, name) for (name,) in names}
    for row in store.database.execute("SELECT photo, results.* FROM visits LEFT JOIN results ON visit_id = id"):
        _require(_sides(io.BytesIO(row["thumbnail"]))[1] <= THUMBNAIL_PX)
        for name in ("mask", "detected", "probability"):
            _require(_sides(io.BytesIO(row[name])) == sides[row["photo"]])
        for name in ("record", "measures", "traces"):
            if row[name] is not None:
                _check_inflated(row[name])


def _photo_sides(store: Store, archive: ZipFile, name: str) -> list[int]:
    member = archive.getinfo(f"{PHOTOS}/{store.photos.path(name).name}")
    _require(member.file_size <= MAX_FILE_BYTES)
    with archive.open(member) as file:
        _require(name.startswith(hashlib.file_digest(file, "sha256").hexdigest()))  # type: ignore[call-overload]
        return _sides(file)


def _sides(file: IO[bytes]) -> list[int]:
    """From its header. The short one first, since a photo may be stored on its side."""
    with opened(file) as image:
        return sorted(image.size)


def _check_inflated(content: bytes) -> None:
    inflater, size = zlib.decompressobj(), 0
    for start in range(0, len(content), _INFLATED_AT_ONCE):
        size += len(inflater.decompress(content[start : start + _INFLATED_AT_ONCE]))
        _require(size <= _MOST_RESULT_BYTES)
    _require(inflater.eof)
