"""A job's quantities as a workbook. Each total is a formula, down to the rows of the cracks and the areas."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from hairline.core.text import printable
from hairline.core.typed import MM_PER_UNIT
from hairline.grading.findings import Findings
from hairline.grading.quantities import band_lengths
from hairline.presentation.wording import Units, doubt_words, grade_words
from hairline.report.front import job_facts
from hairline.report.quantity_tables import MEASURES, STATE_TITLES, bill_notes, item_name, state_note
from hairline.report.subject import Subject
from hairline.report.takeoff import MONEY_DECIMALS, Takeoff
from hairline.report.worksheets import Cell, Field, Formula, Worksheets, hex_colour, number_format

_PLACES, _CRACKS, _AREAS = "Places", "Cracks", "Areas"
_ELEMENT = Field("Element", width=22)
_PLACE_FIELDS = (
    Field("Place", 0, width=7),
    Field("Surface or photo"),
    _ELEMENT,
    Field("Location"),
    Field("Caption"),
    Field("Grade"),
)


def as_xlsx(takeoff: Takeoff) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties(
            {"title": printable(takeoff.commission.title), "author": printable(takeoff.commission.job.inspector)}
        )
        _Writer(book, takeoff).write()
    return file.getvalue()


class _Writer:
    def __init__(self, book: Any, takeoff: Takeoff) -> None:
        self._takeoff, self._units = takeoff, Units(takeoff.commission.unit)
        self._sheets = Worksheets(book, takeoff.commission.unit)
        self._quantities = [Field(f"{each.look.words} ({each.unit})", 3, is_summed=True) for each in takeoff.items]
        self._numbers = {place: number for number, place in enumerate(takeoff.places, start=1)}

    def write(self) -> None:
        takeoff = self._takeoff
        cracks, areas = list[list[Cell]](), list[list[Cell]]()
        for place in takeoff.scaled:
            if place.summary.cracks or place.summary.areas:
                findings, _ = place.load()
                cracks += self._crack_rows(place, findings)
                areas += self._area_rows(place, findings)
        self._bill()
        self._elements()
        self._states()
        self._places()
        self._sheets.add(
            _CRACKS,
            [*self._crack_fields(), *self._quantities[: len(takeoff.looks)], Field("Doubt"), Field("Note")],
            cracks,
        )
        if areas:
            self._sheets.add(_AREAS, self._area_fields(), areas)
        self._photos()

    def _bill(self) -> None:
        takeoff, commission = self._takeoff, self._takeoff.commission
        money = f" ({commission.job.currency})" if commission.job.currency else ""
        fields = [
            Field("Defect", width=34),
            Field("Grade", width=20),
            Field("Quantity", 2),
            Field("Unit", width=6),
            Field("Repair", width=30),
        ]
        fields += [
            Field(f"Rate{money}", MONEY_DECIMALS),
            Field(f"Cost{money}", MONEY_DECIMALS, is_summed=True, width=14),
        ]
        rows: list[list[Cell]] = [
            [
                item_name(takeoff, item),
                item.look.grade,
                Formula(f"ROUND(SUM({self._of_places(item.column)}),{item.decimals})", item.quantity),
                item.unit,
                item.repair,
                item.rate,
                Formula(
                    f'IF(ISNUMBER(F{{row}}),ROUND(C{{row}}*F{{row}},{MONEY_DECIMALS}),"")',
                    "" if item.cost is None else item.cost,
                ),
            ]
            for item in takeoff.items
        ]
        facts = [
            ("Report made", str(commission.issued_on)),
            *job_facts(commission.job),
            *[("Firm", commission.job.firm.partition("\n")[0])] * bool(commission.job.firm),
        ]
        top = len(facts) + 2
        sheet = self._sheets.add("Quantities", fields, rows, top, "Estimate")
        sheet.write_string(0, 0, printable(commission.title), self._sheets.format(bold=True, font_size=14))
        for row, fact in enumerate(facts, start=1):
            for column, text in enumerate(fact):
                sheet.write_string(row, column, printable(text))
        for row, item in enumerate(takeoff.items, start=top + 1):
            self._sheets.put(
                sheet,
                row,
                0,
                rows[item.column][0],
                self._sheets.format(indent=1, left=5, left_color=hex_colour(item.look.colour)),
            )
            self._sheets.put(
                sheet, row, 2, rows[item.column][2], self._sheets.format(num_format=number_format(item.decimals))
            )
        for row, note in enumerate(bill_notes(takeoff), start=top + len(rows) + 3):
            sheet.write_string(row, 0, note)

    def _of_places(self, column: int) -> str:
        """The cells of one quantity on the sheet of places."""
        return self._in_places(len(_PLACE_FIELDS) + column)

    def _in_places(self, column: int) -> str:
        name = xl_col_to_name(column)
        return f"{_PLACES}!${name}$2:${name}${len(self._takeoff.places) + 1}"

    def _elements(self) -> None:
        """SUMIF would take a name such as `Pier *` for a pattern."""
        takeoff, names = self._takeoff, self._in_places(_PLACE_FIELDS.index(_ELEMENT))
        rows: Iterable[list[Cell]] = (
            [
                name,
                *(
                    Formula(f"SUMPRODUCT(--EXACT({names},$A{{row}}),{self._of_places(column)})", each)
                    for column, each in enumerate(takeoff.quantities(places).tolist())
                ),
            ]
            for name, places in takeoff.elements.items()
        )
        self._sheets.add("Elements", [_ELEMENT, *self._quantities], rows)

    def _states(self) -> None:
        fields = [_ELEMENT, Field("Unit", width=6), *(Field(each, 1) for each in ("Total", *STATE_TITLES))]
        fields += [Field(f"Crack in {each} (ft)", 2) for each in ("state 1", "state 2", "state 3", "no state")]
        rows: list[list[Cell]] = [
            [
                each.name,
                MEASURES[each.element.measure],
                Formula("SUM(D{row}:H{row})", sum(each.quantities)),
                *each.quantities,
                *(length_mm / MM_PER_UNIT["ft"] for length_mm in each.crack_lengths_mm),
                state_note(each),
            ]
            for each in self._takeoff.states
        ]
        if rows:
            self._sheets.add("Condition states", [*fields, Field("Note", width=60)], rows)

    def _places(self) -> None:
        takeoff, scaled = self._takeoff, set(self._takeoff.scaled)
        bands = [xl_col_to_name(len(self._crack_fields()) + each) for each in range(len(takeoff.looks))]
        formulas = [f"SUMIF({_CRACKS}!$A:$A,$A{{row}},{_CRACKS}!{name}:{name})" for name in bands]
        formulas += [
            f"SUMIFS({_AREAS}!$G:$G,{_AREAS}!$A:$A,$A{{row}},{_AREAS}!$F:$F,{number})"
            for number, _ in enumerate(takeoff.kinds, start=1)
        ]

        def row(place: Subject) -> list[Cell]:
            quantities = map(Formula, formulas, takeoff.quantities([place]).tolist()) if place in scaled else ()
            details = place.details
            return [
                self._numbers[place],
                place.title,
                takeoff.element_of(place),
                details.location,
                details.caption,
                place.summary.status_words,
                *quantities,
            ]

        self._sheets.add(_PLACES, [*_PLACE_FIELDS, *self._quantities], map(row, takeoff.places))

    def _photos(self) -> None:
        """They overlap, so they have no total."""
        takeoff = self._takeoff
        fields = [Field("Photo, alone"), Field("Surface"), Field("Location"), Field("Caption")]
        rows: list[list[Cell]] = [
            [
                photo.title,
                surface.title,
                photo.details.location,
                photo.details.caption,
                *(takeoff.quantities([photo]).tolist() if photo.summary.mm_per_px else ()),
            ]
            for photo, surface in takeoff.joined
        ]
        if rows:
            self._sheets.add(
                "Photos of surfaces", [*fields, *(each._replace(is_summed=False) for each in self._quantities)], rows
            )

    def _crack_fields(self) -> list[Field]:
        long, fine = self._takeoff.unit, self._units.unit
        return [
            *_PLACE_FIELDS[:3],
            Field("Crack", 0),
            Field("Pattern", width=14),
            Field(f"Spacing ({long})", 2),
            Field(f"Mesh ({long}²)", 3, is_summed=True),
            *(Field(f"{name} ({fine})", 2 if fine == "mm" else 3) for name in ("Mean width", "Widest", "Uncertainty")),
            Field("Grade"),
            Field(f"Length ({long})", 3, is_summed=True),
        ]

    def _crack_rows(self, place: Subject, findings: Findings) -> Iterator[list[Cell]]:
        takeoff, step_mm = self._takeoff, self._takeoff.step_mm
        axis, first = takeoff.commission.job.element(place.details.element).axis, len(self._crack_fields())
        bands = f"{xl_col_to_name(first)}{{row}}:{xl_col_to_name(first + len(takeoff.looks) - 1)}{{row}}"
        for finding in findings.cracks:
            size, pattern, number = finding.size, findings.patterns[finding.crack.id], finding.crack.id
            yield [
                *self._of_place(place),
                place.name_of(number) if place.letters else number,
                pattern.name(axis),
                pattern.spacing and pattern.spacing / step_mm,
                pattern.mesh_area / step_mm**2 or None,
                *(each / self._units.step for each in (size.mean_width, size.max_width, size.uncertainty)),
                grade_words(finding),
                Formula(f"SUM({bands})", size.length / step_mm),
                *(band_lengths([finding], findings.scheme.bands) / step_mm).tolist(),
                doubt_words(finding),
                finding.crack.note,
            ]

    def _area_fields(self) -> list[Field]:
        long = self._takeoff.unit
        return [
            *_PLACE_FIELDS[:3],
            Field("Area", 0),
            Field("Kind", width=18),
            Field("Kind's number", 0),
            Field(f"Size ({long}²)", 3, is_summed=True),
            Field(f"Uncertainty ({long}²)", 3),
            *(Field(f"{name} ({long})", 2) for name in ("Length", "Breadth")),
            Field(f"Depth ({self._units.unit})", 1),
            Field("Note"),
        ]

    def _area_rows(self, place: Subject, findings: Findings) -> Iterator[list[Cell]]:
        step_mm = self._takeoff.step_mm
        for area, size in (
            (each.area, each.size) for each in findings.areas if not (each.is_suspected or each.is_too_far)
        ):
            yield [
                *self._of_place(place),
                area.id,
                area.kind.title,
                self._takeoff.kinds.index(area.kind) + 1,
                *(each / step_mm**2 for each in (size.area, size.uncertainty)),
                *(each / step_mm for each in (size.length, size.breadth)),
                area.depth_mm and area.depth_mm / self._units.step,
                area.note,
            ]

    def _of_place(self, place: Subject) -> list[Cell]:
        return [self._numbers[place], place.title, self._takeoff.element_of(place)]
