"""Brings each photo's results up to date, doing only what is missing."""

import hashlib
import json
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from os.path import isfile, lexists, realpath
from pathlib import Path

import cv2

from hairline import __version__
from hairline.core.arrays import Mask
from hairline.core.errors import HairlineError, cause_of
from hairline.detection.model import Model
from hairline.grading.findings import Findings, findings_of
from hairline.grading.schemes import Scheme
from hairline.imaging.encoding import decoded
from hairline.imaging.photo import read_photo
from hairline.inspection.pipeline import Inspection
from hairline.measurement.scale import GivenScale
from hairline.presentation.exports.dxf import cracks_dxf
from hairline.presentation.exports.names import DRAWING_SUFFIX, MASK_SUFFIX, RECORD_SUFFIX
from hairline.presentation.exports.records import inspection_json
from hairline.presentation.exports.table import Row, crack_rows
from hairline.survey.edits import Edits
from hairline.survey.examining import Examiner, corrected, examine
from hairline.survey.jobs import Job
from hairline.survey.ledger import Ledger
from hairline.survey.miniature import Miniature
from hairline.survey.photos import holds, sha256_of
from hairline.survey.settings import SurveySettings
from hairline.survey.summary import Summary

# While one photo is decoded or measured on one core, another's tiles fill the rest.
_PHOTOS_AT_ONCE = min(6, max(2, cv2.getNumberOfCPUs() // 2))
MISSING = "the photo is no longer there, and this is its stored result"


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

    def run(
        self,
        jobs: Sequence[Job],
        examiner: Examiner | None = None,
        at_once: int = _PHOTOS_AT_ONCE,
        on_end: Callable[[], None] = lambda: None,
    ) -> Generator[Done | Failed]:
        """In the jobs' order. Memory does not grow with their number. Closing it cancels the rest.

        It waits for the photos in hand, and `on_end` is called before that, to tell the examiner to give them up.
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
        finally:
            on_end()
            pool.shutdown(cancel_futures=True)

    def update(self, job: Job, examiner: Examiner | None = None) -> Done | Failed:
        try:
            return self._update(job, examiner or partial(examine, self.finder))
        except Exception as error:  # whatever one photo does, the rest go on
            return Failed(job, cause_of(error), self._set_aside_outdated(job))

    def edit(self, done: Done, change: Callable[[Edits], Edits], is_checked: bool | None = None) -> None:
        """A check holds for this photo under this model. `update` then does what follows from the change."""
        edits, checked_as = self._edits(done.job, done.sha256)
        if is_checked is not None:
            checked_as = self._finder_key if is_checked else None
        self.ledger.keep("edits", done.job.stem, done.sha256, change(edits).to_bytes(), checked_as)

    def in_miniature(self, done: Done) -> tuple[Findings, Miniature]:
        row = self.ledger.row("miniatures", done.job.stem)
        assert row
        miniature = Miniature.from_stored(row["measures"], row["preview"])
        edits, _ = self._edits(done.job, done.sha256)
        return self._findings(done.job, edits, miniature.inspection), miniature

    def in_full(self, done: Done, at_hand: Inspection | None = None) -> Findings:
        """With the photo's pixels and the probability, for which the model runs again unless they are at hand."""
        if at_hand is None and self.in_miniature(done)[1].is_frozen:
            return self.restored(done)
        self._check_unchanged(done)
        edits, _ = self._edits(done.job, done.sha256)
        return self._findings(done.job, edits, at_hand or corrected(self.finder, done.job.photo, edits.corrections))

    def restored(self, done: Done) -> Findings:
        """With the photo's pixels and its stored mask. That is enough to correct it, and no model runs."""
        self._check_unchanged(done)
        if (mask := self.ledger.read(name := done.job.file(MASK_SUFFIX))) is None:
            raise HairlineError(f"{name} has been changed or removed; detect this photo's cracks anew")
        edits, _ = self._edits(done.job, done.sha256)
        inspection = self.in_miniature(done)[1].restored(read_photo(done.job.photo), decoded(mask))
        return self._findings(done.job, edits, inspection)

    def detect_anew(self, job: Job) -> None:
        """The next update runs the model, and applies the corrections to what it finds. The check goes."""
        # A photo that cannot be read keeps what it has.
        with suppress(HairlineError):
            sha256 = sha256_of(job.photo)
            edits, checked_as = self._edits(job, sha256)
            if checked_as:
                self.ledger.keep("edits", job.stem, sha256, edits.to_bytes(), None)
            self.ledger.forget("miniatures", job.stem)
            self.ledger.forget("notes", _mask_note(job))

    def forget(self, job: Job) -> None:
        """Removes the results of a photo that is gone. Its corrections stay, in case it comes back."""
        for suffix in (RECORD_SUFFIX, MASK_SUFFIX, DRAWING_SUFFIX):
            self.ledger.withdraw(job.file(suffix))
        for table in ("miniatures", "grades", "owners"):
            self.ledger.forget(table, job.stem)

    def take_out(self, jobs: Sequence[Job], settings: SurveySettings) -> SurveySettings:
        """Their corrections and masks stay, so that they can be put back."""
        settings = replace(settings, left_out=[*settings.left_out, *(realpath(job.photo) for job in jobs)])
        settings.keep_in(self.ledger)
        for job in jobs:
            if self._owner(job):
                for suffix in (RECORD_SUFFIX, DRAWING_SUFFIX):
                    self.ledger.withdraw(job.file(suffix))
        return settings

    def _check_unchanged(self, done: Done) -> None:
        if not lexists(done.job.photo):
            raise HairlineError(f"the photo is no longer at {done.job.photo}; put it back to see or correct it")
        if sha256_of(done.job.photo) != done.sha256:
            raise HairlineError("the photo has changed since it was inspected; open the survey again")

    def crack_rows(self, done: Done) -> list[Row]:
        row = self.ledger.row("grades", done.job.stem)
        assert row
        return json.loads(row["rows"])

    @cached_property
    def _finder_key(self) -> str:
        return hashlib.sha256(self.finder.file if isinstance(self.finder, Model) else self.finder.tobytes()).hexdigest()

    def _update(self, job: Job, examiner: Examiner) -> Done:
        ledger, sha256, is_missing = self.ledger, self._content_of(job), not isfile(job.photo)
        self._follow_rename(job, sha256)
        edits, checked_as = self._edits(job, sha256)
        # A new mask is the inspector's last word. Corrections of other cracks must not eat into it.
        is_new_mask = not isinstance(self.finder, Model) and ledger.note(_mask_note(job)) != self._finder_key
        edits = replace(edits, corrections=()) if is_new_mask else edits
        finder = [self.finder.name, self.finder.processor] if isinstance(self.finder, Model) else None
        found_from = _digest(__version__, sha256, self._finder_key, finder, Edits(edits.corrections).to_bytes().hex())
        mask, record, drawing = map(job.file, (MASK_SUFFIX, RECORD_SUFFIX, DRAWING_SUFFIX))
        if self._freeze(job, sha256, edits, checked_as, found_from) and checked_as:
            # The check may be of yet another model's cracks. The last record says whether it was of these.
            is_void = (content := ledger.read(record)) and not json.loads(content)["checked"]
            checked_as = None if is_void else self._finder_key
            ledger.keep("edits", job.stem, sha256, edits.to_bytes(), checked_as)
        is_checked = checked_as == self._finder_key
        terms = edits.to_bytes().hex(), asdict(self.scheme), asdict(self.given_scale), job.title, job.photo.name

        stored = ledger.row("miniatures", job.stem, made_from=found_from)
        stored = stored if is_missing or isfile(ledger.folder / mask) else None
        graded = ledger.row("grades", job.stem)
        is_graded = graded and graded["made_from"] == _digest(found_from, *terms, is_checked)
        if stored and graded and is_graded and isfile(ledger.folder / record):
            self._claim(job, sha256)
            return Done(
                job, sha256, Summary.from_json(graded["summary"]), is_checked, is_new=False, is_missing=is_missing
            )

        if stored:
            examined, miniature = None, Miniature.from_stored(stored["measures"], stored["preview"])
        else:
            examined = examiner(job.photo, edits.corrections)
            miniature = examined.miniature
        findings = self._findings(job, edits, miniature.inspection)
        summary = Summary.of(findings)
        if is_checked and graded and summary.is_regraded_by_scale(graded["summary"]):
            is_checked = False
            ledger.keep("edits", job.stem, sha256, edits.to_bytes(), None)
        if is_new_mask:
            ledger.keep("edits", job.stem, sha256, edits.to_bytes(), checked_as if is_checked else None)
            ledger.keep_note(_mask_note(job), self._finder_key)
        self._claim(job, sha256)
        has_drawing = ledger.read(drawing) is not None
        # What is outdated goes before its row is replaced, so that after a kill no file stands for the wrong row.
        for name in (record, drawing, *([mask] if examined else [])):
            ledger.withdraw(name)
        if examined:
            ledger.keep("miniatures", job.stem, found_from, miniature.measures(), miniature.preview)
            ledger.write(mask, examined.mask_png)
        rows = json.dumps(crack_rows(job.title, findings))
        ledger.keep("grades", job.stem, _digest(found_from, *terms, is_checked), summary.to_json(), rows)
        if has_drawing and summary.mm_per_px:
            ledger.write(drawing, cracks_dxf(findings))
        ledger.write(record, inspection_json(findings, sha256, is_checked=is_checked))
        return Done(job, sha256, summary, is_checked, bool(examined), is_missing)

    def _content_of(self, job: Job) -> str:
        """The photo's SHA-256, or of one that has gone missing, what it was."""
        owner = None if lexists(job.photo) else self._owner(job)
        return owner["sha256"] if owner and self.ledger.row("miniatures", job.stem) else sha256_of(job.photo)

    def _follow_rename(self, job: Job, sha256: str) -> None:
        """Moves the results of a photo that has been renamed to its new stem, if that has none."""
        ledger = self.ledger
        for owner in () if ledger.row("owners", job.stem) else ledger.rows_of_photo("owners", sha256):
            path, stem = Path(json.loads(owner["path"])), Path(json.loads(owner["key"]))
            former = Job(path, stem, stem)
            row, mask = ledger.row("miniatures", stem), ledger.read(former.file(MASK_SUFFIX))
            if row and mask and not lexists(path):
                if edits := ledger.row("edits", stem, sha256=sha256):
                    ledger.keep("edits", job.stem, sha256, edits["edits"], edits["checked_as"])
                ledger.write(job.file(MASK_SUFFIX), mask)
                ledger.keep("miniatures", job.stem, row["made_from"], row["measures"], row["preview"])
                self._claim(job, sha256)
                self.forget(former)
                return

    def _freeze(self, job: Job, sha256: str, edits: Edits, checked_as: str | None, found_from: str) -> bool:
        """Takes an outdated result over as the present one, where detecting anew would lose it. Says whether it did.

        That is one checked or corrected under an earlier edition of this model, a given mask, or a missing photo's.
        """
        ledger, row = self.ledger, self.ledger.row("miniatures", job.stem)
        if not (isinstance(self.finder, Model) and row and row["made_from"] != found_from):
            return False
        stored = Miniature.from_stored(row["measures"], row["preview"])
        model, corrections = stored.inspection.detection.model, stored.inspection.corrections
        is_work = (
            model is None
            or not isfile(job.photo)
            or (model == self.finder.name and bool(checked_as or edits.corrections))
        )
        is_whole = (
            is_work
            and Edits(corrections).to_bytes() == Edits(edits.corrections).to_bytes()
            and ledger.row("owners", job.stem, sha256=sha256)
            and ledger.read(job.file(MASK_SUFFIX))
        )
        if is_whole:
            ledger.keep("miniatures", job.stem, found_from, stored.frozen().measures(), stored.preview)
        return bool(is_whole)

    def _set_aside_outdated(self, job: Job) -> bool:
        """A photo that is merely out of reach keeps its results."""
        with suppress(HairlineError):
            owner = self._owner(job)
            if owner and owner["sha256"] != sha256_of(job.photo):
                files = map(job.file, (RECORD_SUFFIX, MASK_SUFFIX, DRAWING_SUFFIX))
                return sum(map(self.ledger.set_aside, files)) > 0
        return False

    def _findings(self, job: Job, edits: Edits, inspection: Inspection) -> Findings:
        """Under the scale that holds for this photo."""
        scale = edits.scale if edits.has_scale_choice else self.given_scale.of(inspection.photo) or inspection.own_scale
        photo = replace(inspection.photo, name=job.photo.name)
        return findings_of(replace(inspection, photo=photo, scale=scale), self.scheme)

    def _edits(self, job: Job, sha256: str) -> tuple[Edits, str | None]:
        """With the model that it was checked under. Its own, or else those of a photo of this content that is gone."""
        rows = {Path(json.loads(row["key"])): row for row in self.ledger.rows_of_photo("edits", sha256)}
        owners = ((stem, self.ledger.row("owners", stem)) for stem in rows)
        gone = (rows[stem] for stem, owner in owners if owner and not holds(Path(json.loads(owner["path"])), sha256))
        row = rows.get(job.stem) or next(gone, None)
        return (Edits.from_bytes(row["edits"]), row["checked_as"]) if row else (Edits(), None)

    def _owner(self, job: Job) -> sqlite3.Row | None:
        """What the ledger has on the results of this job's stem, if they are of a photo at this job's path."""
        return self.ledger.row("owners", job.stem, path=json.dumps(realpath(job.photo)))

    def _claim(self, job: Job, sha256: str) -> None:
        path = json.dumps(realpath(job.photo))
        if not self.ledger.row("owners", job.stem, path=path, sha256=sha256):
            self.ledger.keep("owners", job.stem, path, sha256)


def _mask_note(job: Job) -> str:
    """The name of the note that says which mask the photo was last given."""
    return f"mask of {job.stem.as_posix()}"


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()


class Progress:
    def __init__(self, total: int) -> None:
        self.total, self.done = total, 0
        self._last = time.monotonic()
        self._new, self._new_seconds = 0, 0.0

    def add(self, outcome: Done | Failed) -> None:
        """Photos that were done before take no time, and would make the rest look quick."""
        now = time.monotonic()
        self.done += 1
        if isinstance(outcome, Done) and outcome.is_new:
            self._new += 1
            self._new_seconds += now - self._last
        self._last = now

    @property
    def words(self) -> str:
        """Such as "12 of 2097, 25 min left"."""
        count = f"{self.done} of {self.total}"
        if not self._new or self.done == self.total:
            return count
        seconds = (self.total - self.done) * self._new_seconds / self._new
        left = f"{max(1, seconds):.0f} s" if seconds < 90 else f"{seconds / 60:.0f} min"
        return f"{count}, {left} left"
