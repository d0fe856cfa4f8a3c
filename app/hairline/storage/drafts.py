"""Work that is not saved yet, kept on disk so that a reload or the end of the app loses none of it."""

import shutil
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from hairline.core.errors import HairlineError
from hairline.core.files import atomic_write
from hairline.core.folders import data_folder
from hairline.imaging.encoding import decoded
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import Inspection
from hairline.inspection.serialiser import detection_images, inspection_from, measures_of, packed, unpacked

_STATE, _PHOTO = "state", "photo"
_FORMAT = 1
# Those of this program's open windows, which another of its windows must not take.
_HELD: set[Path] = set()


@dataclass(frozen=True, eq=False)
class Work:
    inspection: Inspection
    original: bytes
    is_only_copy: bool  # the photo was taken in the app


class Draft:
    """One window's."""

    def __init__(self) -> None:
        self._folder = data_folder() / "drafts" / uuid4().hex
        self._written: Inspection | None = None
        self.hold()

    def hold(self) -> None:
        _HELD.add(self._folder)

    def release(self) -> None:
        _HELD.discard(self._folder)

    def keep(self, work: Work) -> None:
        inspection, folder = work.inspection, self._folder
        if not (self._written and self._written.detection is inspection.detection and (folder / _STATE).exists()):
            self.drop()
            for name, content in {_PHOTO: work.original, **detection_images(inspection.detection)}.items():
                atomic_write(folder / name, content)
        about = inspection.photo.name, inspection.detection.model
        measures = measures_of(replace(inspection, cracks=(), suspected=()))
        atomic_write(folder / _STATE, packed([_FORMAT, about, work.is_only_copy, measures]))
        self._written = inspection

    def drop(self) -> None:
        self._written = None
        shutil.rmtree(self._folder, ignore_errors=True)

    def take_over(self) -> Work | None:
        """The latest that a window left behind."""
        left = {}
        for state in self._folder.parent.glob(f"*/{_STATE}"):
            with suppress(OSError):
                left[state.parent] = state.stat().st_mtime
        for folder in sorted(left.keys() - _HELD, key=left.__getitem__, reverse=True):
            # One that cannot be read stays where it is, and one that another program took first is gone.
            with suppress(OSError, ValueError, zlib.error, HairlineError):
                work = _read(folder)
                folder.rename(self._folder)
                self._written = work.inspection
                return work
        return None


def _read(folder: Path) -> Work:
    version, *state = unpacked((folder / _STATE).read_bytes())
    if version > _FORMAT:
        raise HairlineError("from a newer Hairline")
    (name, model), is_only_copy, measures = state
    original = (folder / _PHOTO).read_bytes()
    photo = replace(read_photo(folder / _PHOTO, original), name=name)
    probability, detected = (decoded((folder / each).read_bytes()) for each in ("probability", "detected"))
    inspection = inspection_from(measures, photo, model, probability, detected, detected)
    return Work(inspection.with_corrections(inspection.corrections), original, is_only_copy)
