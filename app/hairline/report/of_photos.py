"""The report on one photo or on many."""

from collections.abc import Callable, Sequence
from functools import partial

from hairline.core.errors import HairlineError
from hairline.core.text import counted
from hairline.grading.findings import Findings
from hairline.imaging.photo import Photo, read_photo
from hairline.imaging.resampling import Pyramid
from hairline.report import front, photo_page
from hairline.report.document import Column, Document, TableRow
from hairline.report.front import write_method
from hairline.report.plan import write_plan
from hairline.report.subject import Heading, Subject
from hairline.report.worst import write_worst
from hairline.survey.settings import SurveySettings
from hairline.survey.summary import NO_CRACKS
from hairline.survey.survey import Done, Failed, Survey

# With its text, a report on 2,000 cracked photos then stays under 25 MB.
_PICTURE_BYTES = 19e6
_LARGE = 12
_MISSING_NAMED = 8
_SMALL_BYTES = 6000, 50_000


def photo_report(heading: Heading, photo: Photo, findings: Findings, is_checked: bool) -> bytes:
    return report_on("Crack inspection", heading, [Subject.at_hand(photo.name, photo, findings, is_checked)])


def survey_report(heading: Heading, survey: Survey, done: Sequence[Done], failed: Sequence[Failed]) -> bytes:
    settings = SurveySettings.of(survey.ledger)
    left_out = len(settings.left_out) if settings else 0

    def full_size(each: Done) -> Pyramid | None:
        try:
            return Pyramid(read_photo(each.job.photo).pixels)
        except HairlineError:
            return None

    subjects = [
        Subject(
            each.job.title, each.summary, each.is_checked, partial(survey.with_preview, each), partial(full_size, each)
        )
        for each in done
    ]
    kind = "Crack survey" if len(done) + len(failed) > 1 else "Crack inspection"
    missing = [each.job.title for each in done if each.is_missing]
    named = ", ".join(missing[:_MISSING_NAMED]) + (" and others" if missing[_MISSING_NAMED:] else "")
    notes = [f"Reported from stored results, since the files are no longer there: {named}."] * bool(missing)
    notes += [f"The inspector took {counted(left_out, 'photo')} out of the survey."] * bool(left_out)
    return report_on(kind, heading, subjects, [(each.job.title, each.cause) for each in failed], notes=notes)


def report_on(
    kind: str,
    heading: Heading,
    subjects: Sequence[Subject],
    failures: Sequence[tuple[str, str]] = (),
    growth: Sequence[str] = (),
    overview: Callable[[Document], None] | None = None,
    notes: Sequence[str] = (),
) -> bytes:
    """`growth` is what the first page says of it, and `overview` writes what follows that page."""
    subjects = sorted(subjects, key=lambda each: each.summary.order)
    document = front.start(
        kind,
        heading,
        [date for each in subjects for date in (each.summary.taken_at, *each.earlier_dates)],
        front.checking_words(subjects),
    )
    document.heading("Findings")
    lead, *rest = front.finding_words(subjects, len(failures), heading)
    document.paragraph(lead, 11, bold=True)
    for sentence in (*growth, *rest, *notes):
        document.paragraph(sentence)
    shown = [each for each in subjects if each.summary.shows_any or each.more or len(subjects) == 1]
    numbers = {subject: number for number, subject in enumerate(shown, start=1)}
    links = {subject: document.add_link() for subject in shown}
    if cracked := [each for each in shown if each.summary.cracks]:
        write_worst(document, cracked, links, heading.unit)
    front.sign_off(document)

    if shown:
        document.add_page()
    if overview:
        overview(document)
    write_plan(document, subjects, numbers)
    _write_photos(document, numbers, links, heading)
    _write_rest(document, [each for each in subjects if each not in numbers], failures)
    write_method(document, [each.summary.model for each in subjects], compares=bool(growth))
    return bytes(document.output())


def _write_photos(document: Document, numbers: dict[Subject, int], links: dict[Subject, int], heading: Heading) -> None:
    large = photo_page.LARGE if len(numbers) > 1 else photo_page.ALONE
    least, most = _SMALL_BYTES
    small = photo_page.small(max(least, min(most, (_PICTURE_BYTES - _LARGE * large.most_bytes) / max(1, len(numbers)))))
    group = None
    for subject, number in numbers.items():
        layout = large if number <= _LARGE else small
        if group != (group := "Photos, the worst first" if subject.summary.mm_per_px else "Photos with no scale"):
            document.heading(group if len(numbers) > 1 else "The photo", room_mm=layout.picture_mm[1] + 50)
        photo_page.write_photo(document, subject, number, links[subject], layout, heading.unit)


def _write_rest(document: Document, clear: Sequence[Subject], failures: Sequence[tuple[str, str]]) -> None:
    if clear:
        document.heading("Photos in which no crack was found")
        marked = (
            each.title + ("" if each.summary.status == NO_CRACKS else f" ({each.summary.status.lower()})")
            for each in clear
        )
        document.paragraph(", ".join(marked), 7.5)
    if failures:
        document.heading("Photos that were not inspected")
        document.grid((Column("Photo", 0.38), Column("Cause", 0.62)), map(TableRow, failures))
