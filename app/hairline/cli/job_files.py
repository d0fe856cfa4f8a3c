"""What `--job` and `--photos` say of a survey."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from hairline.cli.reporting import job_file_of
from hairline.core.errors import HairlineError, complain, naming
from hairline.grading.schemes import Scheme
from hairline.inspection.corrections import Note
from hairline.job.job_file import CrackNote, JobFile
from hairline.job.photo_table import PhotoTable, read_photo_table
from hairline.job.reading import PhotoNames
from hairline.survey.edits import Edits
from hairline.survey.jobs import Job
from hairline.survey.settings import SurveySettings, job_details_of, keep_job_details
from hairline.survey.survey import Done, Survey


@dataclass(frozen=True)
class JobFiles:
    file: JobFile
    table: PhotoTable

    @classmethod
    def read(cls, options: argparse.Namespace, scheme: Scheme, jobs: Sequence[Job]) -> "JobFiles":
        """Before any photo is, so that a mistake in them wastes no time."""
        file, titles = job_file_of(options, scheme), [job.title for job in jobs]
        with naming(options.job):
            names = PhotoNames(titles if file.notes else ())
            file = replace(file, notes=[note._replace(photo=names.title_of(note.photo)) for note in file.notes])
        table = read_photo_table(options.photos, titles) if options.photos else PhotoTable()
        if table.unread:
            complain(f"{options.photos}: these columns are not read: {', '.join(table.unread)}")
        return cls(file, table)

    def over(self, settings: SurveySettings) -> SurveySettings:
        scales = {**settings.photo_scales, **self.table.scales}
        return replace(settings, title=self.file.fields.get("title") or settings.title, photo_scales=scales)

    def keep(self, survey: Survey, done: Sequence[Done]) -> tuple[list[Done], bool]:
        """Gives the photos with their cracks' notes, and says whether each note found its crack."""
        photos, is_whole = {each.job.title: each for each in done}, True
        kept = job_details_of(survey.ledger)
        # An orthophoto is known by its title alone.
        words = {
            (photos[title].sha256 if title in photos else "", title): each for title, each in self.table.words.items()
        }
        if (job := self.file.over(kept).with_photos(words)) != kept:
            keep_job_details(survey.ledger, job)
        for note in self.file.notes:
            try:
                photos[note.photo] = _noted(survey, photos.get(note.photo), note)
            except HairlineError as error:
                complain(f"{note.photo}: the note on crack {note.crack} was not kept: {error}")
                is_whole = False
        return list(photos.values()), is_whole


def _noted(survey: Survey, done: Done | None, note: CrackNote) -> Done:
    if done is None:
        raise HairlineError("the photo was not inspected")
    result = survey.result(done)
    if (crack := next((each for each in result.cracks + result.suspected if each.id == note.crack), None)) is None:
        raise HairlineError("the photo has no crack of that number")
    if crack.note == note.text:
        return done
    survey.edit(done, partial(Edits.with_correction, correction=Note.on(crack, note.text)))
    return replace(survey.updated(done.job), is_new=done.is_new)
