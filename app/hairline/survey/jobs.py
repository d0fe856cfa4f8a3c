"""A place for each photo's results that overwrites nothing else."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from os.path import isfile, lexists, realpath  # unlike Path's methods, they never raise
from pathlib import Path
from unicodedata import normalize

from hairline.core.errors import HairlineError
from hairline.presentation.exports.names import MAP_PICTURE, MAP_STEM, MASK_SUFFIX, RECORD_SUFFIX
from hairline.survey.ledger import Ledger, Owner
from hairline.survey.photos import find_photos, holds, sha256_of

Owners = Mapping[Path, Owner]  # by stem


@dataclass(frozen=True)
class Job:
    photo: Path
    name: Path  # its place in the folder that was given
    stem: Path  # of its results, below the output folder

    @property
    def is_renamed(self) -> bool:
        return self.stem.name != self.name.stem

    @property
    def title(self) -> str:
        """Tells it from every other photo of its survey."""
        return (self.stem if self.is_renamed else self.name).as_posix()

    def file(self, suffix: str) -> str:
        return self.stem.as_posix() + suffix


def plan(
    inputs: Sequence[Path], ledger: Ledger, left_out: Collection[str] = (), *, beside_map: bool = False
) -> list[Job]:
    """A photo keeps the place that it had, whatever is added beside it. One that has gone missing keeps its job.

    `left_out` has the real paths of those that the inspector took out of the survey. Results `beside_map` leave its
    files their names.
    """
    names = {photo: name for photo, name in find_photos(inputs).items() if photo in inputs or not _is_a_map(photo)}
    owners = ledger.owners()
    present = {realpath(photo) for photo in names}
    had = {(str(owner.path), stem.parent): stem for stem, owner in owners.items() if str(owner.path) in present}
    held = {_key(stem): stem for stem in owners}

    def is_free(stem: Path, photo: Path) -> bool:
        files = [stem.as_posix() + suffix for suffix in (RECORD_SUFFIX, MASK_SUFFIX)]
        if beside_map and MAP_STEM.fullmatch(_key(stem)):
            if _key(stem) in held:
                raise HairlineError(f"the results of {photo} have the name of a map's file; choose another folder")
            return False
        if _key(stem) in held:
            owner = owners[held[_key(stem)]]
            path, sha256 = str(owner.path), owner.sha256
            is_own = path == realpath(photo) or (path not in present and holds(photo, sha256))
            if not is_own and (path in present or any(lexists(ledger.folder / each) for each in files)):
                return False
        return all(map(ledger.may_write, files))

    sharers = Counter(_key(name.parent / name.stem) for photo, name in names.items() if isfile(photo))
    jobs, taken = [], set()
    for photo, name in names.items():
        stem = name.parent / name.stem
        if isfile(photo):
            own = had.get((realpath(photo), name.parent))
            numbered = (name.parent / f"{name.name}-{number}" for number in count(2))
            stems = chain([own] if own else [], [stem] if sharers[_key(stem)] == 1 else [], [name], numbered)
            stem = next(each for each in stems if _key(each) not in taken and is_free(each, photo))
            taken.add(_key(stem))
        jobs.append(Job(photo, name, stem))
    missing = _missing(inputs, jobs, owners, ledger)
    missing_paths = {str(job.photo) for job in missing}
    jobs = [job for job in jobs if realpath(job.photo) not in missing_paths]
    return [job for job in jobs + missing if realpath(job.photo) not in left_out]


def _is_a_map(photo: Path) -> bool:
    return bool(MAP_PICTURE.fullmatch(photo.name)) and Ledger(photo.parent).may_write(photo.name)


def _missing(inputs: Sequence[Path], jobs: Sequence[Job], owners: Owners, ledger: Ledger) -> list[Job]:
    """The photos that have results, and are no longer in the inputs under any name."""
    present, roots = {job.stem: job for job in jobs if isfile(job.photo)}, [realpath(each) for each in inputs]
    gone = {stem: owner for stem, owner in owners.items() if stem not in present and not isfile(owner.path)}
    if not gone:
        return []
    moves = _moved_folders(present, owners)
    contents = {owners[stem].sha256 for stem in present if stem in owners}
    new, missing = [job.photo for stem, job in present.items() if stem not in owners], []
    for stem, (path, sha256) in sorted(gone.items()):
        if old := next(filter(path.is_relative_to, moves), None):
            path = moves[old] / path.relative_to(old)
            ledger.claim(stem, Owner(path, sha256))
        if any(map(path.is_relative_to, roots)):
            while new and sha256 not in contents:
                with suppress(HairlineError):
                    contents.add(sha256_of(new.pop()))
            if sha256 not in contents:
                contents.add(sha256)
                missing.append(Job(path, stem.with_name(path.name), stem))
    return missing


def _moved_folders(present: Mapping[Path, Job], owners: Owners) -> dict[Path, Path]:
    """Where each input folder was and where it is now, as when a card is mounted under another name."""
    moves = {}
    for stem, job in present.items():
        if stem in owners and not isfile(was := owners[stem].path):
            depth, now = len(job.name.parts) - 1, Path(realpath(job.photo))
            if depth < min(len(was.parents), len(now.parents)) and not lexists(was.parents[depth]):
                moves[was.parents[depth]] = now.parents[depth]
    return moves


def _key(path: Path) -> str:
    """Windows and macOS take names that differ only in case, or in how accents are stored, for one."""
    return normalize("NFC", str(path)).casefold()
