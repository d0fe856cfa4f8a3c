"""A library on disk: its database and its photos."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hairline.core.errors import DiskError, HairlineError
from hairline.core.folders import data_folder
from hairline.library.migrations import to_format_2, to_format_3, to_format_4
from hairline.library.schema import FORMAT_2, NEW_IN_FORMAT_3, NEW_IN_FORMAT_4
from hairline.storage.database import Database, Schema, Store
from hairline.storage.photos import PhotoStore

DATABASE = "library.sqlite"
_SCHEMA = Schema(
    name="library",
    application_id=0x48414952,  # "HAIR"
    tables=FORMAT_2 + NEW_IN_FORMAT_3 + NEW_IN_FORMAT_4,
    migrations=(to_format_2, to_format_3, to_format_4),
    remedy="Import a backup if you have one. Else mend it, in the app's Library or with `hairline library mend`",
)
NEEDED_PHOTOS = """SELECT photo FROM visits UNION ALL SELECT overview FROM structures WHERE overview NOT NULL
    UNION ALL SELECT value FROM conflicts WHERE field = 'overview' AND value NOT NULL
    UNION ALL SELECT photo FROM surface_photos"""
DROP_UNUSED_RESULTS = """DELETE FROM results
    WHERE id NOT IN (SELECT result_id FROM visits UNION SELECT result_id FROM surface_photos)"""


class Library:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or data_folder() / "library").absolute()
        self.database = Database(self.folder / DATABASE, _SCHEMA)

    @contextmanager
    def reading(self) -> Iterator[Store]:
        """A library that does not exist yet reads as an empty one, and is not made."""
        self._check_present()
        with self.database.reading() as store:
            yield store

    @contextmanager
    def writing(self) -> Iterator[Store]:
        self._check_present()
        try:
            with self.database.writing() as store:
                yield store
        finally:
            self._sweep()

    @property
    def has_lost_its_database(self) -> bool:
        """The database is made before the first photo is stored, so photos without one mean that it is lost."""
        path = self.database.path
        return not (path.is_file() and path.stat().st_size) and bool(PhotoStore(self.folder).names())

    def _check_present(self) -> None:
        if self.folder.is_file():
            raise HairlineError(f"{self.folder}: a library is a folder, and this is a file")
        if self.has_lost_its_database:
            raise self.database.damaged(f"its photos are there, but {DATABASE} is missing or empty")

    def _sweep(self) -> None:
        """Under the lock again, or it might take a photo that another program is just saving."""
        if PhotoStore(self.folder).has_marks:
            with suppress(DiskError), self.database.writing() as store:
                query = f"SELECT 1 FROM ({NEEDED_PHOTOS}) WHERE photo = ?"
                store.photos.sweep(lambda name: bool(store.row(query, name)))
