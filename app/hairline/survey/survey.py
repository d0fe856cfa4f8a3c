"""Brings each photo's results up to date, doing only what is missing."""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property, partial
from os.path import isfile, lexists, realpath
from pathlib import Path

import cv2

from hairline import __version__
from hairline.core.arrays import Mask
from hairline.core.errors import HairlineError, cause_of
from hairline.detection.model import Model
from hairline.grading.findings import Findings, findings_of
from hairline.grading.schemes import Scheme, scheme_values
from hairline.imaging.photo import read_original, read_photo
from hairline.imaging.resampling import Pyramid
from hairline.inspection.corrections import AreaMark, Correction, Note
from hairline.inspection.pipeline import Inspection, inspect
from hairline.inspection.result import METHOD, Result
from hairline.measurement.scale import GivenScale, Scale
from hairline.presentation.exports.area_picture import areas_png
from hairline.presentation.exports.dxf import cracks_dxf
from hairline.presentation.exports.names import AREAS_SUFFIX, DRAWING_SUFFIX, MASK_SUFFIX, RECORD_SUFFIX
from hairline.presentation.exports.records import inspection_json
from hairline.presentation.exports.table import Row, crack_rows
from hairline.presentation.wording import Unit
from hairline.storage.results import LARGEST_PREVIEW_PX, StoredInspection
from hairline.survey.edits import Edits
from hairline.survey.following import content_of, follow_rename, owner_of, set_aside_outdated
from hairline.survey.jobs import Job
from hairline.survey.ledger import Entry, Ledger, Owner
from hairline.survey.lending import Loan
from hairline.survey.photos import sha256_of
from hairline.survey.settings import SurveySettings
from hairline.survey.summary import Summary

# While one photo is decoded or measured on one core, another's tiles fill the rest.
PHOTOS_AT_ONCE = min(6, max(2, cv2.getNumberOfCPUs() // 2))
# Raise it when the same result would give other files or another summary.
_FILES = 6
MISSING = "the photo is no longer there, and this is its stored result"


Examiner = Callable[[Path, tuple[Correction, ...], bytes | None], StoredInspection]


def examine(
    finder: Model | Mask, path: Path, corrections: tuple[Correction, ...], content: bytes | None = None
) -> StoredInspection:
    """The work on one photo, whichever machine does it."""
    inspection = inspect(read_photo(path, content), finder, corrections=corrections)
    return StoredInspection.of(inspection, LARGEST_PREVIEW_PX)


@dataclass(frozen=True)
class Done:
    job: Job
    sha256: str
    summary: Summary
    is_checked: bool
    is_new: bool  # the model ran
    is_missing: bool  # the photo is no longer there, and this is its stored result


@dataclass(frozen=True)
class Failed:
    job: Job
    cause: str
    has_outdated: bool = False  # the file held another photo before, whose results have been set aside


@dataclass(frozen=True, eq=False)
class Survey:
    ledger: Ledger
    finder: Model | Mask
    scheme: Scheme
    given_scale: GivenScale  # for every photo but those whose scale the inspector chose
    photo_scales: Mapping[str, GivenScale] = field(default_factory=dict)  # in its place, by a photo's title
    unit: Unit = "mm"  # of the words and files in its folder

    @classmethod
    def of(cls, ledger: Ledger, finder: Model | Mask, scheme: Scheme, settings: SurveySettings) -> "Survey":
        return cls(ledger, finder, scheme, settings.given_scale, settings.photo_scales, settings.unit)

    def run(
        self,
        jobs: Sequence[Job],
        examiner: Examiner | None = None,
        at_once: int = PHOTOS_AT_ONCE,
        on_close: Callable[[], None] = lambda: None,
    ) -> Generator[Done | Failed]:
        """In the jobs' order. Memory does not grow with their number. Closing it cancels the rest.

        It waits for the photos in hand, and `on_close` is called before that, to tell the examiner to give them up.
        """
        pool = ThreadPoolExecutor(at_once)
        running: deque[Future[Done | Failed]] = deque()
        try:
            for job in jobs:
                running.append(pool.submit(self.update, job, examiner))
                # More are queued than run, so that one slow photo holds no core up.
                if len(running) == 2 * at_once:
                    yield running.popleft().result()
            yield from (each.result() for each in running)
        except BaseException:
            on_close()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def update(self, job: Job, examiner: Examiner | None = None) -> Done | Failed:
        try:
            return self._update(job, examiner or partial(examine, self.finder))
        except Exception as error:  # whatever one photo does, the rest go on
            return Failed(job, cause_of(error), set_aside_outdated(self.ledger, job))

    def updated(self, job: Job) -> Done:
        """As `update`, but a failure is raised."""
        if isinstance(outcome := self.update(job), Failed):
            raise HairlineError(outcome.cause)
        return outcome

    def edit(
        self,
        done: Done,
        change: Callable[[Edits], Edits],
        is_checked: bool | None = None,
        at_hand: Inspection | None = None,
    ) -> None:
        """`update` then does what follows from the change. `at_hand` is the photo with its new corrections."""
        entry = self._entry(done)
        before = _edits_of(entry)
        after = change(before)
        self.ledger.change(
            done.job.stem,
            done.sha256,
            StoredInspection.of(at_hand, LARGEST_PREVIEW_PX) if at_hand else None,
            edits=_stored_edits(after),
            is_applied=entry.is_applied and after.corrections == before.corrections,
            is_checked=entry.is_checked if is_checked is None else is_checked,
        )

    def stored(self, done: Done) -> StoredInspection:
        return self.ledger.stored(self._entry(done))

    def result(self, done: Done) -> Result:
        """With no scale but its own."""
        return self._as_surveyed(self.stored(done).result, done.job, self._entry(done), may_borrow=False)

    def original(self, done: Done) -> Pyramid | None:
        """None if the photo is no longer there."""
        try:
            return Pyramid(read_photo(done.job.photo).pixels)
        except HairlineError:
            return None

    def version_of(self, done: Done) -> tuple[object, ...]:
        """Changes whenever its own result or scale does."""
        entry = self._entry(done)
        return done.job, entry.result_id, entry.edits, self._given_scale(done.job)

    def lend_scale(self, done: Done, scale: Scale | None) -> Done:
        """That of its surface, which then holds unless the inspector has chosen one for it."""
        if not Loan(self.ledger, done.job, done.sha256, self._given_scale(done.job)).change(scale):
            return done
        return replace(outcome, is_new=done.is_new) if isinstance(outcome := self.update(done.job), Done) else done

    def findings(self, done: Done) -> Findings:
        return self.with_preview(done)[0]

    def with_preview(self, done: Done) -> tuple[Findings, Callable[[], Pyramid]]:
        """Its findings, and what decodes a small picture to draw them on. The photo itself need not be there."""
        stored = self.ledger.stored(entry := self._entry(done))
        return findings_of(self._as_surveyed(stored.result, done.job, entry), self.scheme), stored.pyramid

    def inspection(self, done: Done) -> Inspection:
        """On the photo's own pixels, ready to be corrected. No model runs."""
        return self.with_file(done)[0]

    def with_file(self, done: Done) -> tuple[Inspection, bytes]:
        content = self.file(done)
        inspection = self.stored(done).inspection(read_photo(done.job.photo, content))
        return self._as_surveyed(inspection, done.job, self._entry(done)), content

    def file(self, done: Done) -> bytes:
        """The very one that was inspected."""
        if not lexists(done.job.photo):
            raise HairlineError(f"the photo is no longer at {done.job.photo}; put it back to see or correct it")
        content = read_original(done.job.photo)
        if hashlib.sha256(content).hexdigest() != done.sha256:
            raise HairlineError("the photo has changed since it was inspected; open the survey again")
        return content

    def crack_rows(self, done: Done) -> list[Row]:
        return json.loads(self._entry(done).rows or "[]")

    def detect_anew(self, job: Job) -> None:
        """The next update runs the model, and applies the corrections to what it finds. The check goes."""
        # A photo that cannot be read keeps what it has.
        with suppress(HairlineError):
            follow_rename(self.ledger, job, sha256 := sha256_of(job.photo))
            self.ledger.change(job.stem, sha256, found_by=None, is_checked=False)

    def take_out(self, jobs: Sequence[Job], settings: SurveySettings) -> SurveySettings:
        """Their corrections and masks stay, so that they can be put back."""
        settings = replace(settings, left_out=[*settings.left_out, *(realpath(job.photo) for job in jobs)])
        settings.keep_in(self.ledger)
        for job in jobs:
            if owner_of(self.ledger, job):
                for suffix in (RECORD_SUFFIX, DRAWING_SUFFIX):
                    self.ledger.withdraw(job.file(suffix))
        return settings

    @cached_property
    def found_by(self) -> str:
        """Tells this model or mask, and the method of measuring, from any other."""
        if isinstance(self.finder, Model):
            model = hashlib.sha256(self.finder.file).hexdigest(), self.finder.name, self.finder.processor
            areas = self.finder.areas and hashlib.sha256(self.finder.areas.file).hexdigest()
            return f"model {_digest(METHOD, *model, areas)}"
        return f"mask {_digest(METHOD, hashlib.sha256(self.finder.tobytes()).hexdigest())}"

    def _entry(self, done: Done) -> Entry:
        return self.ledger.entry(done.job.stem, done.sha256)

    def _update(self, job: Job, examiner: Examiner) -> Done:
        sha256, is_missing = content_of(self.ledger, job), not isfile(job.photo)
        entry = follow_rename(self.ledger, job, sha256)
        owner = Owner(Path(realpath(job.photo)), sha256)
        stored = None
        if is_new := self._must_detect(entry, is_missing):
            # A new mask is the inspector's last word. Corrections of other cracks must not eat into it.
            edits = _edits_of(entry)
            if not isinstance(self.finder, Model):
                kept = tuple(each for each in edits.corrections if isinstance(each, AreaMark | Note))
                edits = replace(edits, corrections=kept)
            stored = examiner(job.photo, edits.corrections, None)
            entry = replace(entry, edits=_stored_edits(edits), is_checked=False, found_by=self.found_by)
        elif not (entry.is_applied or is_missing):
            inspection = self.ledger.stored(entry).inspection(read_photo(job.photo))
            stored = StoredInspection.of(inspection.with_corrections(_edits_of(entry).corrections), LARGEST_PREVIEW_PX)
        elif entry.summary and self._is_published(job, entry, owner):
            return Done(job, sha256, Summary.from_json(entry.summary), bool(entry.is_checked), is_new, is_missing)
        summary, is_checked = self._publish(job, entry, owner, stored)
        return Done(job, sha256, summary, is_checked, is_new, is_missing)

    def _must_detect(self, entry: Entry, is_missing: bool) -> bool:
        """What was checked, corrected or given keeps its cracks under any model, until the inspector asks."""
        if entry.result_id is None:
            return True
        if is_missing or entry.found_by == self.found_by:
            return False
        if entry.found_by is None or not isinstance(self.finder, Model):
            return True
        is_corrected = not all(isinstance(each, Note) for each in _edits_of(entry).corrections)
        return not (entry.is_checked or entry.is_from_mask or is_corrected)

    def _graded_by(self, job: Job, entry: Entry) -> str:
        given = self._given_scale(job)
        terms = scheme_values(self.scheme), astuple(given), self.unit
        own = (entry.edits or b"").hex(), bool(entry.is_checked), Loan(self.ledger, job, entry.sha256, given).note
        return _digest(__version__, _FILES, *own, *terms, job.title, job.photo.name)

    def _is_published(self, job: Job, entry: Entry, owner: Owner) -> bool:
        """Whether its files are there and still hold."""
        known = self.ledger.owner(job.stem)
        has_files = all(isfile(self.ledger.folder / job.file(suffix)) for suffix in (RECORD_SUFFIX, MASK_SUFFIX))
        if not (
            has_files and known and known.sha256 == owner.sha256 and entry.graded_by == self._graded_by(job, entry)
        ):
            return False
        if known != owner:
            self.ledger.claim(job.stem, owner)
        return True

    def _publish(self, job: Job, entry: Entry, owner: Owner, new: StoredInspection | None) -> tuple[Summary, bool]:
        """Grades a new result or the stored one, and writes its files. Says too whether it is still checked."""
        ledger, stored = self.ledger, new or self.ledger.stored(entry)
        findings = findings_of(self._as_surveyed(stored.result, job, entry), self.scheme)
        summary = Summary.of(findings, self.unit)
        graded_as = [
            summary.mm_per_px,
            summary.grade and summary.grade.name,
            summary.grade and summary.grade.borderline,
        ]
        was = json.loads(entry.graded_as) if entry.graded_as else graded_as
        is_regraded_by_scale = was[0] != graded_as[0] and was[1:] != graded_as[1:]
        entry = replace(entry, is_checked=bool(entry.is_checked) and not is_regraded_by_scale)

        mask, areas, record, drawing = map(job.file, (MASK_SUFFIX, AREAS_SUFFIX, RECORD_SUFFIX, DRAWING_SUFFIX))
        files = {mask: stored.mask}
        if findings.areas:
            files[areas] = areas_png(stored.result.photo, stored.result.areas)
        if summary.mm_per_px and lexists(ledger.folder / drawing) and ledger.may_write(drawing):
            files[drawing] = cracks_dxf(findings, self.unit)
        files[record] = inspection_json(findings, owner.sha256, is_checked=entry.is_checked)
        # What is outdated goes before its row is replaced, so that after a kill no file stands for the wrong row.
        for name in (record, drawing, areas, mask):
            ledger.withdraw(name)
        ledger.publish(
            job.stem,
            owner,
            new,
            files,
            edits=entry.edits,
            is_checked=entry.is_checked,
            found_by=entry.found_by,
            graded_as=json.dumps(graded_as),
            graded_by=self._graded_by(job, entry),
            summary=summary.to_json(),
            rows=json.dumps(crack_rows(job.title, findings)),
        )
        return summary, entry.is_checked

    def _as_surveyed[R: Result](self, result: R, job: Job, entry: Entry, *, may_borrow: bool = True) -> R:
        """Under the photo's present name, and the scale that holds for it."""
        choices, given = _edits_of(entry).scale_choices, self._given_scale(job)
        lent = Loan(self.ledger, job, entry.sha256, given).scale if may_borrow else None
        scale = choices[-1] if choices else lent or given.of(result.photo) or result.own_scale
        return replace(result, photo=replace(result.photo, name=job.photo.name), scale=scale)

    def _given_scale(self, job: Job) -> GivenScale:
        return self.photo_scales.get(job.title, self.given_scale)


def _edits_of(entry: Entry) -> Edits:
    return Edits.from_bytes(entry.edits) if entry.edits else Edits()


def _stored_edits(edits: Edits) -> bytes | None:
    return edits.to_bytes() if edits.corrections or edits.scale_choices else None


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()
