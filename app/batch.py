"""Many photos to their result files."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from app.errors import HairlineError
from app.export.files import write_whole
from app.export.pictures import mask_png
from app.export.record import inspection_json
from app.findings import Findings
from app.photo import Photo, read_photo
from app.result_names import MASK_SUFFIX, Job, source_of
from app.wording import Units, answer

# While one photo is decoded or measured on one core, another's tiles fill the rest.
_PHOTOS_AT_ONCE = 2


@dataclass(frozen=True)
class Outcome:
    job: Job
    words: str  # the answer, or the cause of the failure
    findings: Findings | None  # None if it failed


def run(jobs: Sequence[Job], out: Path, examine: Callable[[Photo], Findings]) -> Iterator[Outcome]:
    """In the jobs' order. Memory does not grow with their number."""
    with ThreadPoolExecutor(_PHOTOS_AT_ONCE) as pool:
        running: deque[Future[Outcome]] = deque()
        for job in jobs:
            running.append(pool.submit(_do, job, out, examine))
            if len(running) == _PHOTOS_AT_ONCE:
                yield running.popleft().result()
        yield from (each.result() for each in running)


def _do(job: Job, out: Path, examine: Callable[[Photo], Findings]) -> Outcome:
    if job.photo.is_dir():
        return Outcome(job, "no photos in this folder", None)
    try:
        findings = examine(read_photo(job.photo))
        mask = mask_png(findings.inspection)
        # The record first: it is what shows that the mask beside it is ours.
        write_whole(out / f"{job.stem}.json", inspection_json(findings, source_of(job.photo)))
        write_whole(out / f"{job.stem}{MASK_SUFFIX}", mask)
    except HairlineError as error:
        return Outcome(job, str(error), None)
    except MemoryError:
        return Outcome(job, "there is not enough memory", None)
    words = answer(findings, Units.of(findings, "mm"))
    if advice := findings.advice:
        words += f". {advice}"
    return Outcome(job, f"{words} (saved as {job.stem})" if job.is_renamed else words, findings)
