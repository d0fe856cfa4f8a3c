"""The report on a structure: each spot as last seen, with its history."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from hairline.core.errors import HairlineError
from hairline.core.text import counted
from hairline.grading.findings import Findings, findings_of
from hairline.imaging.resampling import Pyramid
from hairline.job.details import PhotoDetails
from hairline.library import lists
from hairline.library.account import Place, places_of, scheme_of_structure
from hairline.library.area_trends import area_trends
from hairline.library.entries import Spot, Structure, Visit
from hairline.library.library import Library
from hairline.library.pins import with_pins
from hairline.library.surface_rows import latest_surfaces
from hairline.library.surfaces import OpenedSurface
from hairline.library.wording import remark_words, surface_words, visit_words
from hairline.presentation.sheet import Sheet
from hairline.presentation.wording import Unit, Units
from hairline.report import pictures
from hairline.report.content import (
    ALARM,
    INK,
    NOTE,
    SMALL,
    WIDTH_MM,
    Block,
    Column,
    Heading,
    Paragraph,
    Picture,
    Row,
    Table,
)
from hairline.report.growth import gauge_blocks, growth_blocks
from hairline.report.of_photos import Inspected
from hairline.report.report import Report
from hairline.report.subject import Commission, Subject
from hairline.report.surface_growth import surface_growth
from hairline.report.surface_page import SurfaceSubject
from hairline.storage.photos import PhotoStore
from hairline.survey.summary import Summary

_COLUMNS = (
    Column("Spot", 40),
    Column("Visits", 8, "R"),
    Column("Last", 15),
    Column("Widest", 17, "R"),
    Column("Growth", 20),
)
_VISITS_TOLD, _ACTIVE_NAMED = 12, 6
_KNOWN = (
    "The latest photo shows these known cracks only in part, or they were not found in it. "
    "Their widths are as measured here, with any change that later visits have shown."
)


def structure_report(
    commission: Commission, library: Library, structure: Structure, *, regrades: bool = False
) -> Report:
    """Each spot is graded as its last visit was, unless the report `regrades` all by the commission's scheme."""
    with library.reading() as store:
        spots = lists.spots(store, structure_id=structure.id, count=-1)
        histories = {spot: visits for spot in spots if (visits := lists.visits(store, spot.id))}
        saved, stored = latest_surfaces(store, structure.id), scheme_of_structure(store, structure.id)
    if not histories and not saved:
        raise HairlineError(f"{structure.name} has no visits to report on")
    subjects, failures = [], []
    places = {spot: places_of(visits, commission.scheme if regrades else None) for spot, visits in histories.items()}
    opened = [OpenedSurface(library, each.id) for each in saved]
    sheets = [each.sheet for each in opened]
    if regrades:
        sheets = [replace(each, findings=findings_of(each.surface.result, commission.scheme)) for each in sheets]
    else:
        schemes = [stored or commission.scheme, *(place.visits[-1].scheme for own in places.values() for place in own)]
        schemes += [each.findings.scheme for each in sheets if each.findings.result.scale]
        bands = commission.scheme.own_bands or schemes[0].own_bands
        first, *others = dict.fromkeys(each.with_bands(bands) for each in schemes)
        commission = replace(commission, scheme=first, other_schemes=tuple(others))
    for spot, visits in histories.items():
        try:
            subjects += _subjects(library, spot, visits, places[spot], commission)
        except HairlineError as error:
            failures.append((spot.name, str(error)))
    growth = [*(_growth_words(histories) if histories else ())]
    for each in opened:
        since = f", since {each.past_taken_at.date()}" if each.past_taken_at else ""
        growth.append(f"{each.saved.name}{since}: {surface_words(each.saved, commission.unit)}")
    surfaces = [_surface(each, sheet, commission) for each, sheet in zip(opened, sheets, strict=True)]
    notes = ["A crack that two spots or surfaces both show is counted in each."] * (len(histories) + len(sheets) > 1)
    overview = partial(_overview, library, structure, list(histories), commission.unit)
    parts = subjects, surfaces, failures, growth, notes, overview
    return Inspected("Structure report", commission, *parts, dated="Visits dated").report()


def _surface(opened: OpenedSurface, sheet: Sheet, commission: Commission) -> SurfaceSubject:
    saved, changes = opened.saved, opened.changes
    sheet = replace(sheet, findings=sheet.findings.with_bands(commission.scheme.bands))
    surface = SurfaceSubject.of(sheet, (), PhotoDetails(element=sheet.name))
    is_corrected = any(each.result.correction_count for each in sheet.surface.photos)
    summary = replace(surface.subject.summary, taken_at=saved.taken_at.isoformat(), is_corrected=is_corrected)
    subject = replace(surface.subject, summary=summary, is_checked=opened.is_checked)
    if changes and (since := opened.past_taken_at):
        growth = partial(surface_growth, sheet, changes, since.date(), commission.unit)
        subject = replace(subject, more=lambda: list(growth()), earlier_dates=(since.isoformat(),))
    return replace(surface, subject=subject)


def _subjects(
    library: Library, spot: Spot, visits: Sequence[Visit], places: Sequence[Place], commission: Commission
) -> list[Subject]:
    """For each of its places, the last photo with the history, and any earlier one that shows a known crack better."""
    subjects, apart = [], {visit.id for place in places[1:] for visit in place.visits}
    subject = partial(
        _subject, library, PhotoDetails(location=spot.face, element=spot.element), commission.scheme.bands
    )
    for place in places:
        last, is_main = place.visits[-1], place is places[0]
        title = spot.name if is_main else f"{spot.name}, {last.photo_name}"
        told = [visit for visit in visits if visit.id not in apart] if is_main else place.visits
        history = partial(_history, library, told, visits, place, commission.unit)
        dates = tuple(visit.remarks.taken_at.isoformat() for visit in told[:-1])
        subjects.append(replace(subject(title, last, place.latest), more=history, earlier_dates=dates))
        for visit, findings in place.earlier:
            earlier = subject(f"{spot.name}, as on {visit.remarks.taken_at.date()}", visit, findings)
            # A crack that the latest photo shows too is counted there.
            is_only_here = {visit.letters[each.crack.id] for each in findings.cracks}.isdisjoint(last.letters.values())
            subjects.append(replace(earlier, more=lambda: [Paragraph(_KNOWN, SMALL)], is_in_quantities=is_only_here))
    return subjects


def _subject(
    library: Library, details: PhotoDetails, bands_mm: Sequence[float], title: str, visit: Visit, findings: Findings
) -> Subject:
    photos, banded = PhotoStore(library.folder), findings.with_bands(bands_mm)
    if photos.whole(visit.photo) is None:
        raise HairlineError(f"its photo {visit.photo_name} is lost or damaged; import a backup to put it back")

    def full_size() -> Pyramid:
        return Pyramid(photos.read(visit.photo).pixels)

    summary = replace(Summary.of(banded), taken_at=visit.remarks.taken_at.isoformat())
    return Subject(
        title, summary, visit.remarks.is_checked, lambda: (banded, full_size), full_size, visit.letters, details
    )


def _history(library: Library, told: Sequence[Visit], visits: Sequence[Visit], place: Place, unit: Unit) -> list[Block]:
    blocks: list[Block] = []
    for visit in reversed(told[-_VISITS_TOLD:]):
        is_active = visit.comparison and visit.comparison.verdict == "active"
        change = visit_words(visit, visits, unit) if visit.comparison else "The first visit."
        notes = visit.remarks.notes and f"\nNotes: {visit.remarks.notes}"
        blocks.append(Paragraph(f"{visit.remarks.taken_at.date()}: {change}", SMALL, ALARM if is_active else INK))
        blocks.append(Paragraph(f"{visit.photo_name}: {remark_words(visit, unit)}{notes}", NOTE))
    growth = growth_blocks(place.visits, place.latest.scheme.limits, unit)
    return [*blocks, *growth, *gauge_blocks(told, PhotoStore(library.folder), unit)]


def _growth_words(spots: Mapping[Spot, Sequence[Visit]]) -> list[str]:
    meanings = {
        "active": "Active, with a crack that has grown",
        "inconclusive": "Growth could not be judged",
        "dormant": "Dormant, with no crack seen to grow",
        None: "Visited only once",
    }
    sentences = [f"This report shows the latest photo of each of {len(spots)} spots."] * (len(spots) > 1)
    for verdict, meaning in meanings.items():
        if names := [spot.name for spot in spots if spot.verdict == verdict]:
            sentences.append(f"{meaning}: {_spots_words(names, are_named=verdict == 'active')}.")
    grown = [spot.name for spot, visits in spots.items() if any(each.has_grown for each in area_trends(visits))]
    return sentences + [f"With an area that has grown: {_spots_words(grown, are_named=True)}."] * bool(grown)


def _spots_words(names: Sequence[str], *, are_named: bool) -> str:
    return counted(len(names), "spot") + f" ({', '.join(names)})" * (are_named and len(names) <= _ACTIVE_NAMED)


def _overview(library: Library, structure: Structure, spots: Sequence[Spot], unit: Unit) -> Iterator[Block]:
    if not spots:
        return
    yield Heading("Spots")
    if structure.overview:
        with library.reading() as store:
            photo = store.photos.read(structure.overview)
        size_mm = pictures.fitted(photo, WIDTH_MM, 100)
        draw = partial(with_pins, Pyramid(photo.pixels), [spot for spot in spots if spot.pin])
        yield Picture(pictures.whole(photo, size_mm, draw, 400_000), size_mm, "Where the spots are.", least_zoom=0.6)
    rows = [
        Row(
            (
                spot.name,
                str(spot.visits),
                f"{spot.last_taken_at:%Y-%m-%d}",
                _widest(spot, unit),
                (spot.verdict or "one visit").capitalize(),
            ),
            ALARM if spot.verdict == "active" else INK,
        )
        for spot in spots
    ]
    yield Table(_COLUMNS, rows)


def _widest(spot: Spot, unit: Unit) -> str:
    if spot.widest_mm is None:
        return "No scale"
    return Units(unit).width(spot.widest_mm) if spot.widest_mm else "To check" if spot.suspected else "None"
