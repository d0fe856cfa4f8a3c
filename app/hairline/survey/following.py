"""Follows a survey's photos as they are renamed, replaced or go missing, so that each keeps its own results."""

from contextlib import suppress
from os.path import lexists, realpath
from pathlib import Path

from hairline.core.errors import HairlineError
from hairline.presentation.exports.names import AREAS_SUFFIX, DRAWING_SUFFIX, MASK_SUFFIX, RECORD_SUFFIX
from hairline.survey.jobs import Job
from hairline.survey.ledger import Entry, Ledger, Owner
from hairline.survey.photos import holds, sha256_of

_SUFFIXES = (RECORD_SUFFIX, MASK_SUFFIX, AREAS_SUFFIX, DRAWING_SUFFIX)


def owner_of(ledger: Ledger, job: Job) -> Owner | None:
    """The owner of this job's stem, if that is a photo at this job's path."""
    owner = ledger.owner(job.stem)
    return owner if owner and owner.path == Path(realpath(job.photo)) else None


def content_of(ledger: Ledger, job: Job) -> str:
    """The photo's SHA-256, or of one that has gone missing, what it was."""
    owner = None if lexists(job.photo) else owner_of(ledger, job)
    return owner.sha256 if owner and ledger.entry(job.stem, owner.sha256).result_id else sha256_of(job.photo)


def follow_rename(ledger: Ledger, job: Job, sha256: str) -> Entry:
    """The job's entry. It takes the one that its photo had under another name or stem, but not a copy's."""
    entries = ledger.entries(sha256)
    own = entries.pop(job.stem, None)
    for stem, entry in sorted(entries.items(), key=lambda each: not each[1].has_work):
        if own and (own.has_work or not entry.has_work):
            break
        former = ledger.owner(stem)
        if not former or former.path == Path(realpath(job.photo)) or not holds(former.path, sha256):
            ledger.move(sha256, stem, job.stem)
            if former and not lexists(former.path):
                forget(ledger, Job(former.path, stem, stem))
            return ledger.entry(job.stem, sha256)
    return own or Entry(sha256)


def forget(ledger: Ledger, job: Job) -> None:
    """Removes the results of a photo that is gone. Its corrections stay, in case it comes back."""
    for suffix in _SUFFIXES:
        ledger.withdraw(job.file(suffix))
    ledger.forget(job.stem)


def set_aside_outdated(ledger: Ledger, job: Job) -> bool:
    """For a file that now holds another photo. One that is merely out of reach keeps its results."""
    with suppress(HairlineError):
        owner = owner_of(ledger, job)
        if owner and owner.sha256 != sha256_of(job.photo):
            return sum(ledger.set_aside(job.file(suffix)) for suffix in _SUFFIXES) > 0
    return False
