"""Work that is not saved yet, kept on disk so that a reload or the end of the app loses none of it."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from hairline.core.errors import DamagedError, HairlineError
from hairline.core.files import atomic_write
from hairline.core.folders import data_folder
from hairline.imaging.photo import Photo, read_photo
from hairline.inspection.pipeline import Inspection
from hairline.inspection.serialiser import MALFORMED, unpacked
from hairline.storage.database import Database, Schema
from hairline.storage.format_1 import detection_from_1, measures_from_1, size_of_picture
from hairline.storage.results import RESULTS, StoredInspection

_PHOTO, _DATABASE, _STATE_OF_FORMAT_1 = "photo", "draft.sqlite", "state"
_PREVIEW_PX = 64
_SCHEMA = Schema(
    name="draft",
    application_id=0x48414944,  # "HAID"
    tables=(RESULTS, "CREATE TABLE draft (result_id INTEGER NOT NULL, is_only_copy INTEGER NOT NULL)"),
    migrations=(),
    oldest_format=2,  # format 1 was loose files, which `_migrate` reads
)
# Those of this program's open windows, which another of its windows must not take.
_HELD: set[Path] = set()


@dataclass(frozen=True, eq=False)
class Work:
    inspection: Inspection
    original: bytes  # the photo's file
    is_only_copy: bool  # the photo was taken in the app


class Draft:
    """The unsaved work of one window, kept so that it survives a restart."""

    def __init__(self) -> None:
        self._folder = data_folder() / "drafts" / uuid4().hex
        self._original: bytes | None = None  # the photo that its folder holds
        self.hold()

    def hold(self) -> None:
        _HELD.add(self._folder)

    def release(self) -> None:
        """Lets another window take it over."""
        _HELD.discard(self._folder)

    def keep(self, work: Work) -> None:
        if self._original is not work.original or not (self._folder / _PHOTO).exists():
            self.drop()
            atomic_write(self._folder / _PHOTO, work.original)
        _write(self._folder, work)
        self._original = work.original

    def drop(self) -> None:
        self._original = None
        shutil.rmtree(self._folder, ignore_errors=True)

    def take_over(self) -> Work | bytes | None:
        """The latest that a window left behind; or only its photo's file, if the rest is damaged."""
        left = {}
        for photo in self._folder.parent.glob(f"*/{_PHOTO}"):
            with suppress(OSError):
                left[photo.parent] = photo.parent.stat().st_mtime
        for folder in sorted(left.keys() - _HELD, key=left.__getitem__, reverse=True):
            # One of a newer Hairline stays where it is, and one that another program took first is gone.
            with suppress(OSError, HairlineError):
                work = _read(folder)
                folder.rename(self._folder)
                self._original = work.original if isinstance(work, Work) else None
                return work
        return None


def _write(folder: Path, work: Work) -> None:
    stored = StoredInspection.of(work.inspection, _PREVIEW_PX)
    with Database(folder / _DATABASE, _SCHEMA).writing() as store:
        for table in ("draft", "results"):
            store.rows(f"DELETE FROM {table}")
        store.insert("draft", {"result_id": stored.write(store), "is_only_copy": work.is_only_copy})


def _read(folder: Path) -> Work | bytes:
    original = (folder / _PHOTO).read_bytes()
    photo = read_photo(folder / _PHOTO, original)
    with suppress(DamagedError, FileNotFoundError, *MALFORMED):
        if (folder / _STATE_OF_FORMAT_1).exists():
            _migrate(folder, photo, original)
        with Database(folder / _DATABASE, _SCHEMA).reading() as store:
            (row,) = store.rows("SELECT * FROM draft")
            inspection = StoredInspection.read(store, row["result_id"]).inspection(photo)
        return Work(inspection, original, bool(row["is_only_copy"]))
    return original


def _migrate(folder: Path, photo: Photo, original: bytes) -> None:
    """Format 1 kept the corrections and no cracks, so those are measured again."""
    files = [folder / name for name in (_STATE_OF_FORMAT_1, "detected", "probability")]
    state, detected, probability = (file.read_bytes() for file in files)
    _, (name, model), is_only_copy, values = unpacked(state)
    measures = measures_from_1(values, model, name=name, **size_of_picture(detected))
    bare = StoredInspection(measures, b"", detected, detection_from_1(values), detected, probability).inspection(photo)
    _write(folder, Work(bare.with_corrections(bare.corrections), original, is_only_copy))
    for file in files:
        file.unlink()
