"""The report on one photo or on many."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial

from hairline.core.text import counted
from hairline.detection.model import Model
from hairline.grading.findings import Findings
from hairline.imaging.photo import Photo
from hairline.report import photo_page
from hairline.report.content import LEAD, NOTE, SMALL, Block, Column, Content, Heading, Paragraph, Row, Table
from hairline.report.findings_words import checking_words, finding_words
from hairline.report.front import PHOTOGRAPHED, content_of
from hairline.report.method import method
from hairline.report.plan import plan
from hairline.report.quantity_tables import bill, breakdown, condition_states, poor_words
from hairline.report.report import Report
from hairline.report.subject import Commission, Subject
from hairline.report.surface_page import SurfaceSubject, surface_blocks
from hairline.report.takeoff import Takeoff
from hairline.report.worst import Worst
from hairline.survey.settings import SurveySettings
from hairline.survey.summary import NO_CRACKS
from hairline.survey.surfaces import SurveyMap
from hairline.survey.survey import PHOTOS_AT_ONCE, Failed, Survey

# With its text, a report on 2,000 cracked photos then stays under 25 MB.
_PICTURE_BYTES, _SURFACE_BYTES = 19e6, 4e6
_LARGE = 12
_MISSING_NAMED = 8
_SMALL_BYTES = 6000, 50_000


def photo_report(commission: Commission, photo: Photo, findings: Findings, is_checked: bool) -> Report:
    subject = Subject.at_hand(photo.name, photo, findings.with_bands(commission.scheme.bands), is_checked)
    return Inspected("Crack inspection", commission, [subject]).report()


def survey_report(
    commission: Commission, survey: Survey, surfaces: SurveyMap, failed: Sequence[Failed], growth: Sequence[str] = ()
) -> Report:
    settings, done = SurveySettings.of(survey.ledger), sorted(surfaces.done, key=lambda each: each.job.stem)
    left_out = len(settings.left_out) if settings else 0
    letters = {
        photo.job: each.sheet.surface.numbers_for(index)
        for each in surfaces.joined
        for index, photo in enumerate(each.photos)
    }
    names = {photo.job: each.sheet.name for each in surfaces.joined for photo in each.photos if len(each.photos) > 1}
    subjects = {
        each.job: Subject(
            each.job.title,
            each.summary,
            each.is_checked,
            partial(survey.with_preview, each),
            partial(survey.original, each),
            letters.get(each.job, {}),
            commission.job.photo(each.sha256, each.job.title),
            surface=names.get(each.job),
        )
        for each in done
    }
    joined = [
        SurfaceSubject.of(each.sheet, tuple(subjects[photo.job] for photo in each.photos)) for each in surfaces.joined
    ]
    joined += [
        SurfaceSubject.of(sheet, (), commission.job.photo("", sheet.titles[0])) for sheet in surfaces.orthophotos
    ]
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
    has_areas = any(each.summary.areas or each.summary.suspected_areas for each in done)
    if has_areas and isinstance(survey.finder, Model) and not survey.finder.areas:
        notes.append("The survey was for cracks only. Any areas are those of photos that the inspector worked on.")
    failures = [(each.job.title, each.cause) for each in failed]
    return Inspected(kind, commission, list(subjects.values()), joined, failures, growth, notes).report()


@dataclass(frozen=True, eq=False)
class Inspected:
    """All that a report on photos tells. In the totals, each of the `surfaces` stands for its photos."""

    kind: str
    commission: Commission
    photos: Sequence[Subject]
    surfaces: Sequence[SurfaceSubject] = ()
    failures: Sequence[tuple[str, str]] = ()  # each photo's name, and the cause
    growth: Sequence[str] = ()  # what the first page says of it
    notes: Sequence[str] = ()
    overview: Callable[[], Iterable[Block]] = tuple  # what precedes the maps
    dated: str = PHOTOGRAPHED  # what its dates are of

    def report(self) -> Report:
        return Report(self._takeoff, self._content)

    @cached_property
    def _takeoff(self) -> Takeoff:
        joined = {photo: each.subject for each in self.surfaces for photo in each.photos}
        places = [*(each.subject for each in self.surfaces), *(each for each in self.photos if each not in joined)]
        return Takeoff(self.commission, _worst_first(places), list(joined.items()))

    @cached_property
    def _results(self) -> list[Subject]:
        """The photos, and the surfaces whose photos have no pages here."""
        return [*self.photos, *(each.subject for each in self.surfaces if not each.photos)]

    def _content(self) -> Content:
        dates = [date for each in self._results for date in (each.summary.taken_at, *each.earlier_dates)]
        worst = Worst(self._takeoff.places, self.commission.unit)
        return content_of(self.kind, self.commission, dates, self._summary(worst), self._sections(worst), self.dated)

    def _summary(self, worst: Worst) -> Iterator[Block]:
        takeoff, noun = self._takeoff, "surface" if self.surfaces else "photo"
        lead, *rest = finding_words(takeoff.places, len(self.failures), self.commission.unit, noun)
        joined = sum(len(each.photos) for each in self.surfaces if len(each.photos) > 1)
        once = f"{counted(joined, 'photo')} are joined, so that each crack in them is counted once."
        once += " Each other photo counts as a surface." * (len(takeoff.places) > len(self.surfaces))
        yield Paragraph(lead, LEAD)
        yield from map(Paragraph, filter(None, (" ".join(self.growth), " ".join([*rest, *poor_words(takeoff)]))))
        yield from bill(takeoff)
        checking = checking_words(self._results, "photo" if len(self._results) == len(self.photos) else "result")
        yield Paragraph(" ".join((checking, *[once] * bool(joined), *self.notes)), SMALL)
        yield from worst.close_ups()

    def _sections(self, worst: Worst) -> Iterator[Block]:
        takeoff, photos = self._takeoff, _worst_first(self.photos)
        shown = [
            each for each in photos if each.summary.shows_any or each.more or each.details.caption or len(photos) == 1
        ]
        numbers = {subject: number for number, subject in enumerate(shown, start=1)}
        yield from breakdown(takeoff)
        yield from condition_states(takeoff)
        yield from worst.table("Surface" if self.surfaces else "Photo")
        yield from self.overview()
        if self.surfaces:
            yield Heading("Maps" if len(self.surfaces) > 1 else "Map")
        for surface in self.surfaces:
            most_bytes = min(photo_page.ALONE.most_bytes, _SURFACE_BYTES / len(self.surfaces))
            yield from surface_blocks(self.commission, surface, most_bytes)
        yield from plan(photos, numbers, self.commission.unit)
        yield from self._photo_sections(shown)
        yield from _rest([each for each in photos if each not in numbers], self.failures)
        summaries = [each.summary for each in takeoff.places]
        has_areas = any(each.areas or each.suspected_areas for each in summaries)
        yield from method(
            (each.model for each in summaries),
            compares=bool(self.growth),
            maps=bool(self.surfaces),
            has_areas=has_areas,
        )

    def _photo_sections(self, shown: Sequence[Subject]) -> Iterator[Block]:
        large = photo_page.LARGE if len(shown) > 1 else photo_page.ALONE
        least, most = _SMALL_BYTES
        left_bytes = _PICTURE_BYTES - _SURFACE_BYTES * bool(self.surfaces) - _LARGE * large.most_bytes
        small = photo_page.small(max(least, min(most, left_bytes / max(1, len(shown)))))

        def blocks(number: int, subject: Subject) -> list[Block]:
            return photo_page.photo_blocks(self.commission, subject, number, large if number <= _LARGE else small)

        group = None
        with ThreadPoolExecutor(PHOTOS_AT_ONCE) as pool:
            for subject, own in zip(shown, pool.map(blocks, range(1, len(shown) + 1), shown), strict=True):
                if group != (
                    group := "Photos, the worst first" if subject.summary.mm_per_px else "Photos with no scale"
                ):
                    yield Heading(group if len(shown) > 1 else "The photo")
                yield from own


def _worst_first(subjects: Sequence[Subject]) -> list[Subject]:
    return sorted(subjects, key=lambda each: each.summary.order)


def _rest(clear: Sequence[Subject], failures: Sequence[tuple[str, str]]) -> Iterator[Block]:
    if clear:
        marked = (
            each.title + ("" if each.summary.status == NO_CRACKS else f" ({each.summary.status.lower()})")
            for each in clear
        )
        yield from (Heading("Photos in which no crack was found"), Paragraph(", ".join(marked), NOTE))
    if failures:
        yield Heading("Photos that were not inspected")
        yield Table((Column("Photo", 38), Column("Cause", 62)), list(map(Row, failures)))
