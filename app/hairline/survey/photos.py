"""Which photos a survey takes."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from hairline.core.errors import HairlineError, cause_of
from hairline.imaging.photo import PHOTO_SUFFIXES
from hairline.presentation.exports.names import (
    AREAS_SUFFIX,
    BESIDE_SUFFIX,
    CHANGE_MAP,
    COMPARISON,
    LEDGER,
    MAP,
    MAP_PICTURE,
    MASK_SUFFIX,
    OVERLAY_SUFFIX,
)

# Hidden folders, and those in which a file server or Windows keeps thumbnails and deleted files.
_NOT_THE_USERS = (".", "@eaDir", "$RECYCLE.BIN", "System Volume Information")


def find_photos(inputs: Sequence[Path]) -> dict[Path, Path]:
    """Each photo once, with its place in the folder that was given. What cannot be searched is among them, to fail."""
    named: dict[Path, tuple[Path, Path]] = {}
    for given in inputs:
        photos = sorted(_photos_in(given)) if os.path.isdir(given) else []  # noqa: PTH112
        for photo in photos or [given]:
            name = Path(given.name) if photo == given else photo.relative_to(given)
            named.setdefault(Path(os.path.realpath(photo)), (photo, name))
    return dict(named.values())


def is_taken(name: Path) -> bool:
    """Whether a file of this name, in a folder, is one to inspect."""
    return (
        name.suffix.lower() in PHOTO_SUFFIXES
        and not name.name.endswith((MASK_SUFFIX, AREAS_SUFFIX, OVERLAY_SUFFIX, BESIDE_SUFFIX))
        and not any(part.startswith(_NOT_THE_USERS) for part in name.parts)
    )


def sha256_of(path: Path) -> str:
    try:
        if path.is_dir():
            next(path.iterdir(), None)
            raise HairlineError("no photos in this folder")
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise HairlineError(cause_of(error)) from error


def holds(path: Path, sha256: str) -> bool:
    try:
        return sha256_of(path) == sha256
    except HairlineError:
        return False


def _photos_in(root: Path) -> Iterator[Path]:
    closed: list[OSError] = []
    walked, above = set[str](), set(map(str, Path(os.path.realpath(root)).parents))
    for folder, subfolders, files in os.walk(root, onerror=closed.append, followlinks=True):
        # A link may lead back to where the walk has been, or up to a folder that holds all else too.
        real = os.path.realpath(folder)
        if real in walked or real in above:
            subfolders.clear()
            continue
        walked.add(real)
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(_NOT_THE_USERS))
        # A link to a folder that is out of reach is reported.
        yield from (
            path for name in files if (path := Path(folder, name)).is_symlink() and not (path.suffix or path.exists())
        )
        ours = {CHANGE_MAP} if COMPARISON in files else set()
        # Where there is a ledger, it knows better.
        ours.update(filter(MAP_PICTURE.fullmatch, files) if MAP in files and LEDGER not in files else ())
        yield from (Path(folder, name) for name in files if is_taken(Path(name)) and name not in ours)
    yield from (Path(error.filename) for error in closed)
