"""The pages of a report: type, tables and pictures."""

import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from fpdf import FPDF

from hairline import __version__
from hairline.core.folders import FONTS
from hairline.core.text import storable

Colour = tuple[int, int, int]

INK, QUIET, RULE, PALE = (22, 28, 34), (92, 102, 110), (200, 207, 212), (240, 244, 246)
# From Okabe and Ito's set, darkened to be read as type.
ACCENT, ALARM, CAUTION = (11, 110, 138), (190, 60, 0), (150, 105, 0)

_MARGIN_MM = 18
_MM_PER_PT = 25.4 / 72
ROW_MM = 4.8


@dataclass(frozen=True)
class Column:
    title: str
    share: float  # of the table's width
    align: Literal["L", "R"] = "L"


@dataclass(frozen=True)
class TableRow:
    cells: Sequence[str]
    colour: Colour = INK
    link: int | None = None


class Document(FPDF):
    def __init__(self, title: str, author: str) -> None:
        super().__init__(format="A4")
        self.add_font("sans", "", FONTS / "DejaVuSans.ttf")
        self.add_font("sans", "B", FONTS / "DejaVuSans-Bold.ttf")
        self._known = set.intersection(*(set(font.cmap) for font in self.fonts.values()))  # type: ignore[union-attr]
        # It would replace "{nb}" in a user's text with the count of pages.
        self.alias_nb_pages(None)  # type: ignore[arg-type]
        self.set_margins(_MARGIN_MM, _MARGIN_MM)
        self.set_auto_page_break(True, _MARGIN_MM + 2)
        self.set_title(storable(title))
        self.set_author(storable(author))
        self.set_creator(f"Hairline {__version__}")
        self.set_lang("en")
        self.c_margin = 0
        self._running_title = title
        self.add_page()

    def footer(self) -> None:
        self.set_y(-14)
        self.words(self._running_title, self.epw - 25, 7.5, QUIET)
        self.words(f"Page {self.page_no()}", 25, 7.5, QUIET, align="R")

    def heading(self, text: str, size_pt: float = 13, room_mm: float = 30) -> None:
        """`room_mm` is how much must fit on the page with it."""
        self.ln(4)
        self.need(room_mm)
        self.start_section(storable(text))
        self.paragraph(text, size_pt, ACCENT, bold=True)

    def paragraph(self, text: str, size_pt: float = 9.5, colour: Colour = INK, *, bold: bool = False) -> None:
        self._pen(size_pt, colour, bold)
        lines = "\n".join(map(self._printable, text.splitlines()))
        self.multi_cell(0, 1.4 * size_pt * _MM_PER_PT, lines, align="L", new_x="LEFT", new_y="NEXT")
        self.y += 0.13 * size_pt

    def words(
        self,
        text: str,
        width_mm: float,
        size_pt: float = 8.5,
        colour: Colour = INK,
        *,
        bold: bool = False,
        align: Literal["L", "R", "C"] = "L",
    ) -> None:
        """On one line. What is too long loses its middle, since names differ at their ends."""
        self._pen(size_pt, colour, bold)
        whole = text = self._printable(text)
        kept = min(len(whole), 400)
        while kept > 2 and (excess := self.get_string_width(text) / width_mm) > 1:
            kept = min(kept - 1, int(kept / excess))
            text = f"{whole[: kept // 3]}…{whole[kept // 3 - kept :]}"
        self.cell(width_mm, ROW_MM, text, align=align)

    def words_at(self, x: float, y: float, text: str, width_mm: float, align: Literal["L", "R", "C"] = "L") -> None:
        """A chart's label. The place on the page stays as it was."""
        place = self.x, self.y
        self.set_xy(x, y - ROW_MM / 2)
        self.words(text, width_mm, 7, QUIET, align=align)
        self.set_xy(*place)

    def facts(self, facts: Iterable[tuple[str, str]]) -> None:
        for name, value in facts:
            self.words(name, 32, 9.5, QUIET)
            self.paragraph(value)
            self.set_x(self.l_margin)

    def grid(self, columns: Sequence[Column], rows: Iterable[TableRow], size_pt: float = 8) -> None:
        """From here to the right margin. fpdf2's own table would take minutes over a large survey."""
        left = self.x
        width_mm, head = self.w - self.r_margin - left, TableRow([each.title for each in columns], QUIET)

        def write(row: TableRow) -> None:
            for column, cell in zip(columns, row.cells, strict=True):
                self.words(cell, column.share * width_mm - 3, size_pt, row.colour, align=column.align)
                self.x += 3
            if row.link:
                self.link(left, self.y, width_mm, ROW_MM, row.link)
            self.set_xy(left, self.y + ROW_MM)
            self.stroke((left, self.y), (left + width_mm, self.y), colour=QUIET if row is head else RULE)

        for number, row in enumerate(rows):
            if self.need(ROW_MM * (1 if number else 2)) or not number:
                self.set_x(left)
                write(head)
            write(row)
        self.set_xy(left, self.y + 1.5)

    def picture(self, jpeg: bytes, x: float, width_mm: float, height_mm: float) -> None:
        self.image(io.BytesIO(jpeg), x, self.y, width_mm, height_mm)

    def stroke(self, *points: tuple[float, float], colour: Colour = RULE, width_mm: float = 0.15) -> None:
        self.set_draw_color(colour)
        self.set_line_width(width_mm)
        self.polyline(points)

    def dot(self, x: float, y: float, radius_mm: float, colour: Colour, *, is_hollow: bool = False) -> None:
        self.set_draw_color(colour)
        self.set_fill_color(colour)
        self.set_line_width(0.25)
        self.circle(x, y, radius_mm, "D" if is_hollow else "F")

    def need(self, height_mm: float) -> bool:
        """Starts a page if this much does not fit, and says whether it did."""
        if is_full := self.will_page_break(height_mm):
            self.add_page()
        return is_full

    def _pen(self, size_pt: float, colour: Colour, bold: bool) -> None:
        self.set_font("sans", "B" if bold else "", size_pt)
        self.set_text_color(colour)

    def _printable(self, text: str) -> str:
        """A letter that the font lacks, or that runs from right to left, is given by its number in Unicode."""
        return "".join(
            each
            if ord(each) in self._known and unicodedata.bidirectional(each) not in ("R", "AL")
            else f"[{ord(each):04X}]"
            for each in re.sub(r"[^\S\xa0]+", " ", storable(text)).strip()
        )
