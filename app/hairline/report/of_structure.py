"""The report on a structure: each spot as last seen, with its history."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from hairline.core.errors import HairlineError
from hairline.core.text import counted
from hairline.grading.findings import findings_of
from hairline.imaging.resampling import Pyramid
from hairline.library import lists
from hairline.library.chain import places_last_seen
from hairline.library.entries import Spot, Structure, Visit, past_of
from hairline.library.library import Library
from hairline.library.pins import with_pins
from hairline.library.trends import followed
from hairline.library.wording import remark_words, visit_words
from hairline.presentation.wording import Units
from hairline.report import pictures
from hairline.report.document import ALARM, INK, QUIET, Column, Document, TableRow
from hairline.report.growth import write_growth
from hairline.report.of_photos import report_on
from hairline.report.subject import Heading, Subject
from hairline.storage.photos import PhotoStore
from hairline.survey.summary import Summary

_COLUMNS = (
    Column("Spot", 0.4),
    Column("Visits", 0.08, "R"),
    Column("Last", 0.15),
    Column("Widest", 0.17, "R"),
    Column("Growth", 0.2),
)
_VISITS_TOLD, _ACTIVE_NAMED = 12, 6


def structure_report(heading: Heading, library: Library, structure: Structure) -> bytes:
    with library.reading() as store:
        spots = lists.spots(store, structure_id=structure.id, count=-1)
        histories = {spot: visits for spot in spots if (visits := lists.visits(store, spot.id))}
    if not histories:
        raise HairlineError(f"{structure.name} has no visits to report on")
    subjects, failures = [], []
    for spot, visits in histories.items():
        try:
            subjects += _subjects(library, spot, visits, heading)
        except HairlineError as error:
            failures.append((spot.name, str(error)))
    overview = partial(_write_overview, library=library, structure=structure, spots=list(histories), heading=heading)
    return report_on("Structure report", heading, subjects, failures, _growth_words(list(histories)), overview)


def _subjects(library: Library, spot: Spot, visits: Sequence[Visit], heading: Heading) -> list[Subject]:
    """The last visit with the spot's history, and each other place that the last round photographed there."""
    others = places_last_seen(visits)[1:]
    apart = {visit.id for group in others for visit in group}
    titled = [(spot.name, [visit for visit in visits if visit.id not in apart])]
    titled += [(f"{spot.name}, {group[-1].photo_name}", group) for group in others]
    return [_subject(library, spot, title, own, heading) for title, own in titled]


def _subject(library: Library, spot: Spot, title: str, visits: Sequence[Visit], heading: Heading) -> Subject:
    last = visits[-1]
    photos, result = PhotoStore(library.folder), last.result
    if photos.whole(last.photo) is None:
        raise HairlineError(f"its photo {last.photo_name} is lost or damaged; import a backup to put it back")
    findings = findings_of(result.with_scale(result.scale or last.borrowed_scale), heading.scheme, last.findings)

    def full_size() -> Pyramid:
        return Pyramid(photos.read(last.photo).pixels)

    def history(document: Document) -> None:
        if part := ", ".join(filter(None, (spot.element, spot.face))):
            document.paragraph(part, 8.5)
        for visit in reversed(visits[-_VISITS_TOLD:]):
            is_active = visit.comparison and visit.comparison.verdict == "active"
            change = (
                visit_words(visit, past_of(visit, visits), heading.unit) if visit.comparison else "The first visit."
            )
            notes = visit.remarks.notes and f"\nNotes: {visit.remarks.notes}"
            document.paragraph(f"{visit.remarks.taken_at.date()}: {change}", 8.5, ALARM if is_active else INK)
            document.paragraph(f"{visit.photo_name}: {remark_words(visit, heading.unit)}{notes}", 7.5, QUIET)
        write_growth(document, followed(visits), heading.scheme.limits, heading.unit)

    summary = replace(Summary.of(findings), taken_at=last.remarks.taken_at.isoformat())
    return Subject(
        title,
        summary,
        last.remarks.is_checked,
        lambda: (findings, full_size),
        full_size,
        last.letters,
        history,
        tuple(each.remarks.taken_at.isoformat() for each in visits[:-1]),
    )


def _growth_words(spots: Sequence[Spot]) -> list[str]:
    meanings = {
        "active": "Active, with a crack that has grown",
        "inconclusive": "Growth could not be judged",
        "dormant": "Dormant, with no growth seen",
        None: "Visited only once",
    }
    sentences = [f"This report shows the latest photo of each of {len(spots)} spots."] * (len(spots) > 1)
    for verdict, meaning in meanings.items():
        if names := [spot.name for spot in spots if spot.verdict == verdict]:
            named = f" ({', '.join(names)})" if verdict == "active" and len(names) <= _ACTIVE_NAMED else ""
            sentences.append(f"{meaning}: {counted(len(names), 'spot')}{named}.")
    return sentences


def _write_overview(
    document: Document, library: Library, structure: Structure, spots: Sequence[Spot], heading: Heading
) -> None:
    document.heading("Spots")
    if structure.overview:
        with library.reading() as store:
            photo = store.photos.read(structure.overview)
        size_mm = pictures.fitted(photo, document.epw, 100)
        draw = partial(with_pins, Pyramid(photo.pixels), [spot for spot in spots if spot.pin])
        document.picture(pictures.whole(photo, size_mm, draw, 400_000), document.x, *size_mm)
        document.ln(size_mm[1] + 3)
    rows = (
        TableRow(
            (
                spot.name,
                str(spot.visits),
                f"{spot.last_taken_at:%Y-%m-%d}",
                _widest(spot, heading),
                (spot.verdict or "one visit").capitalize(),
            ),
            ALARM if spot.verdict == "active" else INK,
        )
        for spot in spots
    )
    document.grid(_COLUMNS, rows)


def _widest(spot: Spot, heading: Heading) -> str:
    if spot.widest_mm is None:
        return "No scale"
    return Units(heading.unit).width(spot.widest_mm) if spot.widest_mm else "To check" if spot.suspected else "None"
