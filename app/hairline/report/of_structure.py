"""The report on a structure: each spot as last seen, with its history."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from hairline.core.errors import HairlineError
from hairline.core.text import counted
from hairline.grading.findings import Findings, findings_of
from hairline.imaging.resampling import Pyramid
from hairline.library import lists
from hairline.library.account import Place, places_of
from hairline.library.entries import Spot, Structure, Visit
from hairline.library.library import Library
from hairline.library.pins import with_pins
from hairline.library.surface_rows import latest_surfaces
from hairline.library.surfaces import OpenedSurface
from hairline.library.wording import remark_words, surface_words, visit_words
from hairline.presentation.wording import Unit, Units
from hairline.report import pictures
from hairline.report.document import ALARM, INK, QUIET, Column, Document, TableRow
from hairline.report.growth import write_gauges, write_growth
from hairline.report.of_photos import report_on
from hairline.report.subject import Heading, Subject
from hairline.report.surface_page import SurfaceSubject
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
_KNOWN = (
    "The latest photo shows these known cracks only in part, or they were not found in it. "
    "Their widths are as measured here, with any change that later visits have shown."
)


def structure_report(heading: Heading, library: Library, structure: Structure, *, regrades: bool = False) -> bytes:
    """Each spot is graded as its last visit was, unless the report `regrades` all by the heading's scheme."""
    with library.reading() as store:
        spots = lists.spots(store, structure_id=structure.id, count=-1)
        histories = {spot: visits for spot in spots if (visits := lists.visits(store, spot.id))}
        saved = latest_surfaces(store, structure.id)
    if not histories and not saved:
        raise HairlineError(f"{structure.name} has no visits to report on")
    subjects, failures = [], []
    places = {spot: places_of(visits, heading.scheme if regrades else None) for spot, visits in histories.items()}
    sheets = [OpenedSurface(library, each.id).sheet for each in saved]
    if regrades:
        sheets = [replace(each, findings=findings_of(each.surface.result, heading.scheme)) for each in sheets]
    else:
        schemes = [place.visits[-1].scheme for own in places.values() for place in own]
        first, *others = dict.fromkeys(schemes + [each.findings.scheme for each in sheets])
        heading = replace(heading, scheme=first, other_schemes=tuple(others))
    for spot, visits in histories.items():
        try:
            subjects += _subjects(library, spot, visits, places[spot], heading.unit)
        except HairlineError as error:
            failures.append((spot.name, str(error)))
    overview = partial(_write_overview, library=library, structure=structure, spots=list(histories), heading=heading)
    growth = [*(_growth_words(list(histories)) if histories else ())]
    growth += [f"{each.name}: {surface_words(each, heading.unit)}" for each in saved]
    surfaces = [SurfaceSubject.of(sheet, ()) for sheet in sheets]
    return report_on(
        "Structure report", heading, subjects, failures, growth, overview if histories else None, surfaces=surfaces
    )


def _subjects(
    library: Library, spot: Spot, visits: Sequence[Visit], places: Sequence[Place], unit: Unit
) -> list[Subject]:
    """For each of its places, the last photo with the history, and any earlier one that shows a known crack better."""
    subjects, apart = [], {visit.id for place in places[1:] for visit in place.visits}
    for place in places:
        last, is_main = place.visits[-1], place is places[0]
        title = spot.name if is_main else f"{spot.name}, {last.photo_name}"
        told = [visit for visit in visits if visit.id not in apart] if is_main else place.visits
        history = partial(_write_history, library=library, spot=spot, told=told, visits=visits, place=place, unit=unit)
        dates = tuple(visit.remarks.taken_at.isoformat() for visit in told[:-1])
        subjects.append(replace(_subject(library, title, last, place.latest, history), earlier_dates=dates))
        for visit, findings in place.earlier:
            title = f"{spot.name}, as on {visit.remarks.taken_at.date()}"
            subjects.append(_subject(library, title, visit, findings, lambda document: document.paragraph(_KNOWN, 8.5)))
    return subjects


def _subject(
    library: Library, title: str, visit: Visit, findings: Findings, more: Callable[[Document], None]
) -> Subject:
    photos = PhotoStore(library.folder)
    if photos.whole(visit.photo) is None:
        raise HairlineError(f"its photo {visit.photo_name} is lost or damaged; import a backup to put it back")

    def full_size() -> Pyramid:
        return Pyramid(photos.read(visit.photo).pixels)

    summary = replace(Summary.of(findings), taken_at=visit.remarks.taken_at.isoformat())
    return Subject(
        title, summary, visit.remarks.is_checked, lambda: (findings, full_size), full_size, visit.letters, more
    )


def _write_history(
    document: Document,
    library: Library,
    spot: Spot,
    told: Sequence[Visit],
    visits: Sequence[Visit],
    place: Place,
    unit: Unit,
) -> None:
    if part := ", ".join(filter(None, (spot.element, spot.face))):
        document.paragraph(part, 8.5)
    for visit in reversed(told[-_VISITS_TOLD:]):
        is_active = visit.comparison and visit.comparison.verdict == "active"
        change = visit_words(visit, visits, unit) if visit.comparison else "The first visit."
        notes = visit.remarks.notes and f"\nNotes: {visit.remarks.notes}"
        document.paragraph(f"{visit.remarks.taken_at.date()}: {change}", 8.5, ALARM if is_active else INK)
        document.paragraph(f"{visit.photo_name}: {remark_words(visit, unit)}{notes}", 7.5, QUIET)
    write_growth(document, place.visits, place.latest.scheme.limits, unit)
    write_gauges(document, told, PhotoStore(library.folder), unit)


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
