"""The library's original photos, each under the hash of its content."""

import hashlib
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath

from hairline.core.errors import HairlineError
from hairline.imaging.photo import PHOTO_SUFFIXES, Photo, read_photo

PHOTOS = "photos"
_NAME = re.compile(r"[0-9a-f]{64}(\.[a-z]{3,4})?")


def stored_name(content: bytes, given_name: str) -> str:
    suffix = PurePath(given_name).suffix.lower()
    return hashlib.sha256(content).hexdigest() + (suffix if suffix in PHOTO_SUFFIXES else "")


class PhotoStore:
    """Files cannot join a transaction. So each gets a mark first, and a marked one that no row needs is swept away."""

    def __init__(self, library: Path) -> None:
        self._folder, self._marks = library / PHOTOS, library / PHOTOS / ".unsettled"

    def path(self, name: str) -> Path:
        if not _NAME.fullmatch(name):
            raise HairlineError("the library names a photo that cannot be one of its own")
        return self._folder / name

    def read(self, name: str) -> Photo:
        try:
            return read_photo(self.path(name))
        except HairlineError as error:
            raise HairlineError(f"the stored photo {name}: {error}. Import a backup to put it back") from error

    def names(self) -> set[str]:
        """Of all that are there, but for those of a save that has not ended."""
        marked = {path.name for path in self._marks.glob("*")}
        return {path.name for path in self._folder.glob("*") if _NAME.fullmatch(path.name)} - marked

    def whole(self, name: str) -> bytes | None:
        """Its content, or None if it is lost or has changed."""
        with suppress(OSError):
            content = self.path(name).read_bytes()
            return content if stored_name(content, name) == name else None
        return None

    @property
    def has_marks(self) -> bool:
        return any(self._marks.glob("*"))

    def add(self, content: bytes, given_name: str) -> str:
        name = stored_name(content, given_name)
        path = self.path(name)
        if path.is_file() and path.read_bytes() == content:
            return name
        self.mark(name)
        partial = self._marks / "partial"
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
        if os.name == "posix":
            folder = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        return name

    def mark(self, name: str) -> None:
        self._marks.mkdir(parents=True, exist_ok=True)
        (self._marks / self.path(name).name).touch()

    def sweep(self, is_needed: Callable[[str], bool]) -> None:
        for mark in list(self._marks.glob("*")):
            # A file that another program holds open waits for the next sweep.
            with suppress(OSError):
                if _NAME.fullmatch(mark.name) and not is_needed(mark.name):
                    self.path(mark.name).unlink(missing_ok=True)
                mark.unlink()
