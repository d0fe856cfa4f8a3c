"""Which photos a run takes, and a place for each one's results that overwrites nothing else."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count
from os.path import isfile  # unlike Path.is_file, it never raises
from pathlib import Path
from unicodedata import normalize

from app.photo import PHOTO_SUFFIXES

MASK_SUFFIX = ".mask.png"
# Taken from folders too, so that they are named as unreadable and not passed over in silence.
_OTHER_PHOTO_SUFFIXES = (".heic", ".heif")


@dataclass(frozen=True)
class Job:
    photo: Path
    name: Path  # its place in the folder that was given
    stem: Path  # of its results, below the output folder

    @property
    def is_renamed(self) -> bool:
        return self.stem.name != self.name.stem

    @property
    def row_name(self) -> str:
        return (self.stem if self.is_renamed else self.name).as_posix()


def plan(inputs: Sequence[Path], out: Path) -> list[Job]:
    """A job for each photo, once. An input that holds no photo gets one too, which fails."""
    named: dict[Path, tuple[Path, Path]] = {}
    for given in inputs:
        photos = _photos_in(given) if given.is_dir() else []
        for photo, name in [(photo, photo.relative_to(given)) for photo in photos] or [(given, Path(given.name))]:
            named.setdefault(photo.resolve(), (photo, name))

    sharers = Counter(_key(name.parent / name.stem) for photo, name in named.values() if isfile(photo))
    jobs, taken = [], set()
    for photo, name in named.values():
        stem = name.parent / name.stem
        if isfile(photo):
            numbered = (name.parent / f"{name.name}-{number}" for number in count(2))
            stems = chain([stem] if sharers[_key(stem)] == 1 else [], [name], numbered)
            stem = next(each for each in stems if _key(each) not in taken and _is_free_for(photo, out / each))
            taken.add(_key(stem))
        jobs.append(Job(photo, name, stem))
    return jobs


def source_of(photo: Path) -> dict[str, str]:
    """Tells a later run that a result is this photo's, though it was edited or moved. It shows no path."""
    with photo.open("rb") as file:
        content = hashlib.file_digest(file, "sha256")
    return {"path_sha256": hashlib.sha256(bytes(photo.resolve())).hexdigest(), "sha256": content.hexdigest()}


def _is_free_for(photo: Path, stem: Path) -> bool:
    record = Path(f"{stem}.json")
    if not isfile(record):
        return not isfile(f"{stem}{MASK_SUFFIX}")
    try:
        return bool(json.loads(record.read_bytes())["source"].items() & source_of(photo).items())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False


def _key(path: Path) -> str:
    """Windows and macOS take names that differ only in case, or in how accents are stored, for one."""
    return normalize("NFC", str(path)).casefold()


def _photos_in(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("[!.]*")
        if path.suffix.lower() in PHOTO_SUFFIXES + _OTHER_PHOTO_SUFFIXES
        and not path.name.endswith(MASK_SUFFIX)
        and not path.is_dir()
    )
