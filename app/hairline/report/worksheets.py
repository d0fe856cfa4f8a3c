"""Tables as the sheets of a workbook, with their headings, formats and totals."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from xlsxwriter.utility import xl_col_to_name

from hairline.core.arrays import Colour
from hairline.core.text import printable
from hairline.presentation.wording import Unit
from hairline.report.content import PALE

_TEXT_WIDTH, _NUMBER_WIDTH = 26, 13
_LETTER, _A4 = 1, 9


class Formula(NamedTuple):
    text: str  # in which {row} is the cell's own row
    value: float | str  # for programs that show a workbook without computing it


class Field(NamedTuple):
    """A column of a sheet."""

    title: str
    decimals: int | None = None  # None for text
    is_summed: bool = False
    width: int = 0


Cell = str | float | Formula | None


class Worksheets:
    def __init__(self, book: Any, unit: Unit) -> None:
        self._book, self._paper = book, _LETTER if unit == "in" else _A4
        self._formats: dict[tuple[object, ...], Any] = {}

    def add(
        self, name: str, fields: Sequence[Field], rows: Iterable[Sequence[Cell]], top: int = 0, total: str = "Total"
    ) -> Any:
        sheet, sums, last = self._book.add_worksheet(name), [0.0] * len(fields), top
        formats = [
            self.format(num_format=number_format(each.decimals), indent=int(each.decimals is None)) for each in fields
        ]
        for column, field in enumerate(fields):
            sheet.set_column(column, column, field.width or (_TEXT_WIDTH if field.decimals is None else _NUMBER_WIDTH))
            head = self.format(
                bold=True,
                text_wrap=True,
                bg_color=hex_colour(PALE),
                bottom=1,
                indent=int(field.decimals is None),
                align="left" if field.decimals is None else "right",
            )
            sheet.write_string(top, column, printable(field.title), head)
        for last, cells in enumerate(rows, start=top + 1):
            for column, cell in enumerate(cells):
                self.put(sheet, last, column, cell, formats[column])
                value = cell.value if isinstance(cell, Formula) else cell
                sums[column] += value if isinstance(value, float) else 0
        if last > top and any(each.is_summed for each in fields):
            for column, field in enumerate(fields):
                letter = xl_col_to_name(column)
                summed = Formula(f"SUM({letter}{top + 2}:{letter}{last + 1})", sums[column])
                cell = summed if field.is_summed else None if column else total
                self.put(
                    sheet,
                    last + 1,
                    column,
                    cell,
                    self.format(bold=True, top=1, num_format=number_format(field.decimals)),
                )
        if not top:
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, 32)
        sheet.set_landscape()
        sheet.set_paper(self._paper)
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(top)
        sheet.set_footer("&L&A&RPage &P of &N")
        return sheet

    def put(self, sheet: Any, row: int, column: int, cell: Cell, looks: Any) -> None:
        """Text is always written as text, whatever it starts with."""
        if isinstance(cell, Formula):
            sheet.write_formula(row, column, "=" + cell.text.format(row=row + 1), looks, cell.value)
        elif isinstance(cell, int | float):
            sheet.write_number(row, column, cell, looks)
        elif cell:
            sheet.write_string(row, column, printable(cell), looks)
        else:
            sheet.write_blank(row, column, None, looks)

    def format(self, **looks: object) -> Any:
        if (key := tuple(looks.items())) not in self._formats:
            self._formats[key] = self._book.add_format(looks)
        return self._formats[key]


def number_format(decimals: int | None) -> str:
    return "@" if decimals is None else f"#,##0.{'0' * decimals}".removesuffix(".")


def hex_colour(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
