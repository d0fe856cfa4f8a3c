"""The tables of one photo's or surface's cracks and areas."""

from collections.abc import Iterator

from hairline.core.text import counted, first_sentence
from hairline.grading.findings import Finding, Findings, severity, widest_first
from hairline.measurement.defects import CRACK, OFF_SURFACE
from hairline.presentation.bands import band_looks
from hairline.presentation.wording import Units, defect_name, doubt_words, extent_words, grade_words, widest_words
from hairline.report.content import CELL, INK, NOTE, QUIET, SMALL, SMALL_CELL, Block, Column, Paragraph, Row, Table
from hairline.report.subject import Commission, Subject, colour_of

_LEAST_SUSPECTED = 2  # listed, however many counted cracks there are
_CRACK, _PATTERN, _SPACING = Column("Crack", 10, "R"), Column("Pattern", 19), Column("Spacing", 12, "R")
_LENGTH, _MEAN, _WIDEST, _GRADE = (
    Column("Length", 13, "R"),
    Column("Mean", 13, "R"),
    Column("Widest", 23, "R"),
    Column("Grade", 37),
)
_WIDE_COLUMNS = (_CRACK, Column("Pattern", 30), _SPACING, _LENGTH, _MEAN, _WIDEST, _GRADE)
_NARROW_COLUMNS = (_CRACK, _PATTERN, _LENGTH, _WIDEST, _GRADE)
_AREA_COLUMNS = (Column("Defect", 32), Column("Area", 28, "R"), Column("Extent", 40))


def band_rows(subject: Subject, findings: Findings, units: Units) -> list[Row]:
    """Its length of crack in each band that has any. There are none without a scale."""
    pairs = zip(band_looks(findings.scheme, units), subject.summary.band_lengths, strict=False)
    return [Row((look.words, units.length(length)), swatch=look.colour) for look, length in pairs if length]


def defect_tables(
    commission: Commission, subject: Subject, findings: Findings, most: int, *, is_narrow: bool = False
) -> Iterator[Block]:
    """With at most so many rows each. The inspector's notes are all given."""
    units, style = Units.of(findings, commission.unit), SMALL_CELL if is_narrow else CELL
    ranked = sorted(findings.cracks, key=severity, reverse=True)
    suspected = widest_first(findings.suspected)[: max(_LEAST_SUSPECTED, min(most // 4, most - len(ranked)))]
    listed = ranked[:most] + suspected
    stars = {
        doubt: "*" * number
        for number, doubt in enumerate(dict.fromkeys(filter(None, map(doubt_words, listed))), start=1)
    }
    names = {each: subject.name_of(each.crack.id) for each in listed}
    axis = commission.job.element(subject.details.element).axis

    def crack_row(finding: Finding) -> Row:
        size, pattern = finding.size, findings.patterns.get(finding.crack.id)
        name = names[finding] + stars.get(doubt_words(finding) or "", "")
        course = pattern.name(axis) if pattern else ""
        grade = "Suspected: not counted" if finding.is_suspected else grade_words(finding) if finding.mm else "No scale"
        is_off_map = names[finding] == OFF_SURFACE
        grade = "Not on the map: not counted" if is_off_map else grade
        if is_narrow:
            cells = [name, course, units.length(size.length), widest_words(finding, units), grade]
        else:
            course += f", {units.area(pattern.mesh_area)}" if pattern and pattern.mesh_area else ""
            spacing = units.length(pattern.spacing) if pattern and pattern.spacing else ""
            cells = [
                name,
                course,
                spacing,
                units.length(size.length),
                units.width(size.mean_width),
                widest_words(finding, units),
                grade,
            ]
        return Row(
            cells,
            QUIET if finding.is_suspected or is_off_map else colour_of(finding.grade.priority) if finding.mm else INK,
        )

    yield Table(_NARROW_COLUMNS if is_narrow else _WIDE_COLUMNS, list(map(crack_row, listed)), style)
    area_rows = [
        Row(
            (defect_name(each.area), units.area(each.size.area, each.size.uncertainty), extent_words(each, units)),
            QUIET if each.is_suspected else INK,
        )
        for each in findings.areas[:most]
    ]
    yield Table(_AREA_COLUMNS, area_rows, style)
    for crack in findings.result.cracks + findings.result.suspected:
        if crack.note:
            yield Paragraph(f"Crack {subject.name_of(crack.id)}: {crack.note}", SMALL)
    yield from (Paragraph(f"{defect_name(area)}: {area.note}", SMALL) for area in findings.result.areas if area.note)
    notes = [f"{star} {first_sentence(doubt)}." for doubt, star in stars.items()]
    if OFF_SURFACE in names.values():
        notes.append(f"{OFF_SURFACE} The inspector rejected it in another photo, or better photos show that place.")
    if rest := len(ranked[most:]):
        notes.append(f"The exported table has {CRACK.counted(rest, 'more')}, of no worse grade.")
    if rest := len(findings.suspected) - len(suspected):
        notes.append(f"The picture shows {CRACK.counted(rest, 'more suspected')}, dashed and no wider.")
    if rest := len(findings.areas[most:]):
        notes.append(f"The exported table has {counted(rest, 'more area')}.")
    if notes:
        yield Paragraph(" ".join(notes), NOTE)
