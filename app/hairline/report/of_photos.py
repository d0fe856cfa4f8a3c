"""The report on one photo or on many."""

from collections.abc import Callable, Sequence
from functools import partial

from hairline.core.text import counted
from hairline.grading.findings import Findings
from hairline.imaging.photo import Photo
from hairline.report import front, photo_page
from hairline.report.document import Column, Document, TableRow
from hairline.report.front import write_method
from hairline.report.plan import write_plan
from hairline.report.subject import Heading, Subject
from hairline.report.surface_page import SurfaceSubject, write_surface
from hairline.report.worst import write_worst
from hairline.survey.settings import SurveySettings
from hairline.survey.summary import NO_CRACKS
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import Failed, Survey

# With its text, a report on 2,000 cracked photos then stays under 25 MB.
_PICTURE_BYTES, _SURFACE_BYTES = 19e6, 4e6
_LARGE = 12
_MISSING_NAMED = 8
_SMALL_BYTES = 6000, 50_000


def photo_report(heading: Heading, photo: Photo, findings: Findings, is_checked: bool) -> bytes:
    return report_on("Crack inspection", heading, [Subject.at_hand(photo.name, photo, findings, is_checked)])


def survey_report(
    heading: Heading, survey: Survey, surfaces: SurveyMap, failed: Sequence[Failed], growth: Sequence[str] = ()
) -> bytes:
    settings, done = SurveySettings.of(survey.ledger), sorted(surfaces.done, key=lambda each: each.job.stem)
    left_out = len(settings.left_out) if settings else 0
    letters = {
        photo.job: each.sheet.surface.numbers_for(index)
        for each in surfaces.joined
        for index, photo in enumerate(each.photos)
    }
    subjects = {
        each.job: Subject(
            each.job.title,
            each.summary,
            each.is_checked,
            partial(survey.with_preview, each),
            partial(survey.original, each),
            letters.get(each.job, {}),
        )
        for each in done
    }
    joined = [
        SurfaceSubject.of(each.sheet, tuple(subjects[photo.job] for photo in each.photos)) for each in surfaces.joined
    ]
    joined += [SurfaceSubject.of(sheet, ()) for sheet in surfaces.orthophotos]
    kind = "Crack survey" if len(done) + len(failed) > 1 or joined else "Crack inspection"
    missing = [each.job.title for each in done if each.is_missing]
    named = ", ".join(missing[:_MISSING_NAMED]) + (" and others" if missing[_MISSING_NAMED:] else "")
    notes = [f"Reported from stored results, since the files are no longer there: {named}."] * bool(missing)
    notes += [f"The inspector took {counted(left_out, 'photo')} out of the survey."] * bool(left_out)
    if uneven := sum(each.sha256 in surfaces.uneven for each in done):
        notes.append(
            f"What {uneven} overlapping photos show is not one plane, so a crack in them may be counted twice."
        )
    if len(done) > 1 and settings and not settings.joins:
        notes.append("The photos were not joined, so those that overlap count a crack more than once.")
    failures = [(each.job.title, each.cause) for each in failed]
    return report_on(kind, heading, list(subjects.values()), failures, growth, notes=notes, surfaces=joined)


def report_on(
    kind: str,
    heading: Heading,
    subjects: Sequence[Subject],
    failures: Sequence[tuple[str, str]] = (),
    growth: Sequence[str] = (),
    overview: Callable[[Document], None] | None = None,
    notes: Sequence[str] = (),
    surfaces: Sequence[SurfaceSubject] = (),
) -> bytes:
    """`growth` is what the first page says of it, and `overview` writes what follows that page.

    In the totals, each of the `surfaces` stands for its photos.
    """
    subjects, joined = _worst_first(subjects), {photo for each in surfaces for photo in each.photos}
    totalled = _worst_first([*(each.subject for each in surfaces), *(each for each in subjects if each not in joined)])
    document = front.start(
        kind,
        heading,
        [date for each in subjects for date in (each.summary.taken_at, *each.earlier_dates)],
        front.checking_words(subjects),
    )
    document.heading("Findings")
    lead, *rest = front.finding_words(totalled, len(failures), heading, "surface" if surfaces else "photo")
    document.paragraph(lead, 11, bold=True)
    once = [f"{counted(len(joined), 'photo')} are joined, so that each crack in them is counted once."] * (
        len(joined) > 1
    )
    for sentence in (*growth, *rest, *once, *notes):
        document.paragraph(sentence)
    shown = [each for each in subjects if each.summary.shows_any or each.more or len(subjects) == 1]
    numbers = {subject: number for number, subject in enumerate(shown, start=1)}
    links = {subject: document.add_link() for subject in (*shown, *(each.subject for each in surfaces))}
    if cracked := [each for each in totalled if each.summary.cracks]:
        write_worst(document, cracked, links, heading.unit, "Surface" if surfaces else "Photo")
    front.sign_off(document)

    for surface in surfaces:
        document.add_page()
        most_bytes = min(photo_page.ALONE.most_bytes, _SURFACE_BYTES / len(surfaces))
        write_surface(document, surface, links[surface.subject], most_bytes, heading.unit)
    if shown:
        document.add_page()
    if overview:
        overview(document)
    write_plan(document, subjects, numbers)
    _write_photos(document, numbers, links, heading, _PICTURE_BYTES - _SURFACE_BYTES * bool(surfaces))
    _write_rest(document, [each for each in subjects if each not in numbers], failures)
    models, has_areas = (
        [each.summary.model for each in totalled],
        any(each.summary.areas or each.summary.suspected_areas for each in totalled),
    )
    write_method(document, models, compares=bool(growth), maps=bool(surfaces), has_areas=has_areas)
    return bytes(document.output())


def _worst_first(subjects: Sequence[Subject]) -> list[Subject]:
    return sorted(subjects, key=lambda each: each.summary.order)


def _write_photos(
    document: Document, numbers: dict[Subject, int], links: dict[Subject, int], heading: Heading, all_bytes: float
) -> None:
    large = photo_page.LARGE if len(numbers) > 1 else photo_page.ALONE
    least, most = _SMALL_BYTES
    small = photo_page.small(max(least, min(most, (all_bytes - _LARGE * large.most_bytes) / max(1, len(numbers)))))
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
