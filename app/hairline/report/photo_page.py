"""One photo with findings: its annotated picture, its scale, and a table of its cracks."""

from dataclasses import dataclass
from functools import partial

from hairline.core.text import counted
from hairline.grading.findings import Findings, severity, widest_first
from hairline.measurement.defects import CRACK
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.wording import (
    Unit,
    Units,
    answer,
    defect_name,
    doubt_words,
    extent_words,
    grade_words,
    scale_words,
)
from hairline.report import pictures
from hairline.report.document import INK, QUIET, ROW_MM, Column, Document, TableRow
from hairline.report.subject import Subject, colour_of

_LEAST_SUSPECTED = 2  # listed, however many counted cracks there are
_COLUMNS = (
    Column("Crack", 0.11, "R"),
    Column("Length", 0.14, "R"),
    Column("Mean", 0.15, "R"),
    Column("Widest", 0.24, "R"),
    Column("Grade", 0.36),
)
_AREA_COLUMNS = (Column("Defect", 0.32), Column("Area", 0.28, "R"), Column("Extent", 0.4))


@dataclass(frozen=True)
class Layout:
    picture_mm: tuple[float, float]
    is_beside: bool  # the table stands beside the picture, and not below it
    most_cracks: int
    most_bytes: float


ALONE = Layout((174, 140), is_beside=False, most_cracks=500, most_bytes=500_000)
LARGE = Layout((174, 86), is_beside=False, most_cracks=15, most_bytes=160_000)


def small(most_bytes: float) -> Layout:
    return Layout((66, 48), is_beside=True, most_cracks=7, most_bytes=most_bytes)


def write_photo(document: Document, subject: Subject, number: int, link: int, layout: Layout, unit: Unit) -> None:
    findings, picture = subject.load()
    photo, units = findings.result.photo, Units.of(findings, unit)
    size_mm = pictures.fitted(photo, *layout.picture_mm)
    document.need(
        size_mm[1] + (8 if layout.is_beside else 24 + ROW_MM * min(len(findings.cracks + findings.suspected), 3))
    )
    document.set_link(link, document.y, page=document.page_no())
    document.words(f"{number}. {subject.title}", document.epw - 55, 10, bold=True)
    document.words(subject.summary.status_words, 55, 8.5, colour_of(subject.summary.priority), bold=True, align="R")
    document.ln(6)

    pyramid = picture()
    draw = partial(Painter(pyramid, findings, units).labelled, letters=subject.letters)
    document.picture(pictures.whole(photo, size_mm, draw, layout.most_bytes, pyramid.most_zoom), document.x, *size_mm)
    below, page = document.y + size_mm[1] + 2, document.page_no()
    if layout.is_beside:
        document.set_x(document.l_margin + layout.picture_mm[0] + 4)
    else:
        document.set_y(below)
        document.paragraph(f"{answer(findings, units)}.")
    size_pt = 7 if layout.is_beside else 8
    document.paragraph(_circumstances(subject, findings, units), size_pt, QUIET)
    write_cracks(document, subject, findings, units, layout.most_cracks, size_pt)
    write_areas(document, findings, units, layout.most_cracks, size_pt)
    document.set_y(max(document.y, below) if document.page_no() == page else document.y)
    if subject.more:
        subject.more(document)
    document.ln(4)


def _circumstances(subject: Subject, findings: Findings, units: Units) -> str:
    summary, scale = subject.summary, findings.result.scale
    parts = [
        scale_words(scale, units) if scale else "No scale: sizes are in pixels",
        summary.taken_at and f"Taken {summary.taken_at[:16].replace('T', ' ').removesuffix(' 00:00')}",
        summary.place and f"At {summary.place[0]:.6f}, {summary.place[1]:.6f}",
        ("Checked" if subject.is_checked else "Not checked") + (", corrected" if summary.is_corrected else ""),
        findings.advice and findings.advice.partition(". ")[0],
    ]
    return ". ".join(filter(None, parts)) + "."


def write_areas(document: Document, findings: Findings, units: Units, most: int, size_pt: float) -> None:
    listed = findings.areas[:most]
    rows = (
        TableRow(
            (defect_name(each.area), units.area(each.size.area, each.size.uncertainty), extent_words(each, units)),
            QUIET if each.area.is_suspected else INK,
        )
        for each in listed
    )
    document.grid(_AREA_COLUMNS, rows, size_pt)
    notes = [f"{defect_name(each.area)}: {each.area.note}" for each in listed if each.area.note]
    notes += [f"The exported table has {counted(len(findings.areas) - most, 'more area')}."] * (
        len(findings.areas) > most
    )
    if notes:
        document.paragraph("\n".join(notes), size_pt)


def write_cracks(
    document: Document, subject: Subject, findings: Findings, units: Units, most: int, size_pt: float
) -> None:
    ranked = sorted(findings.cracks, key=severity, reverse=True)
    suspected = widest_first(findings.suspected)[: max(_LEAST_SUSPECTED, most - len(ranked))]
    listed = ranked[:most] + suspected
    rows, doubts = [], dict.fromkeys(filter(None, map(doubt_words, listed)))
    stars = {doubt: "*" * number for number, doubt in enumerate(doubts, start=1)}
    for each in listed:
        size, crack = each.size, each.crack
        cells = (
            subject.letters.get(crack.id, str(crack.id)) + stars.get(doubt_words(each) or "", ""),
            units.length(size.length),
            units.width(size.mean_width),
            units.width(size.max_width, size.uncertainty),
            "Suspected: not counted" if each.is_suspected else grade_words(each) if each.mm else "No scale",
        )
        rows.append(TableRow(cells, QUIET if each.is_suspected else colour_of(each.grade.priority) if each.mm else INK))
    document.grid(_COLUMNS, rows, size_pt)
    notes = [f"{star} {doubt}" for doubt, star in stars.items()]
    if rest := len(ranked[most:]):
        notes.append(f"The exported table has {CRACK.counted(rest, 'more')}, of no worse grade.")
    if rest := len(findings.suspected) - len(suspected):
        notes.append(f"The picture shows {CRACK.counted(rest, 'more suspected')}, dashed and no wider.")
    if notes:
        document.paragraph(" ".join(notes), 7, QUIET)
