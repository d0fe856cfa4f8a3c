"""PDF pages, and type on them in any of the alphabets that our fonts have."""

import re
import unicodedata

from fpdf import FPDF
from fpdf.enums import MethodReturnValue

from hairline.core.arrays import Colour
from hairline.core.folders import CJK_FONT, FONTS
from hairline.core.text import printable
from hairline.report.content import MARGIN_MM, WIDTH_MM, Align, Style

MM_PER_PT = 25.4 / 72
_LEADING = 1.35
# Below the middle of a line, as a share of the type's size.
_BASELINE = 0.3


def line_mm(style: Style) -> float:
    return _LEADING * style.size_pt * MM_PER_PT


class Pages(FPDF):
    def __init__(self, paper_mm: tuple[float, float]) -> None:
        super().__init__(format=paper_mm)
        self.add_font("sans", "", FONTS / "DejaVuSans.ttf")
        self.add_font("sans", "B", FONTS / "DejaVuSans-Bold.ttf")
        self._known = set.intersection(*(set(font.cmap) for font in self.fonts.values()))  # type: ignore[union-attr]
        # It would replace "{nb}" in a user's text with the count of pages.
        self.alias_nb_pages(None)  # type: ignore[arg-type]
        self.set_margins((paper_mm[0] - WIDTH_MM) / 2, MARGIN_MM)
        self.set_auto_page_break(False, MARGIN_MM + 2)
        self.c_margin = 0
        self.add_page()

    @property
    def room_mm(self) -> float:
        return self.page_break_trigger - self.y

    def need(self, height_mm: float) -> bool:
        """Starts a page if this much does not fit, and says whether it did."""
        if is_full := height_mm > self.room_mm and self.y > self.t_margin:
            self.add_page()
        return is_full

    def turn_to(self, page: int) -> None:
        """Back to one that is written, to add to it."""
        self.page, self.current_font_is_set_on_page = page, False

    def lines(self, text: str, style: Style, width_mm: float) -> list[str]:
        """Broken to this width."""
        self._use(style)
        broken: list[str] = []
        for line in map(self._in_our_fonts, printable(text).split("\n")):
            if self.get_string_width(line) <= width_mm:
                broken.append(line)
            else:
                broken += self.multi_cell(width_mm, 1, line, align="L", dry_run=True, output=MethodReturnValue.LINES)  # type: ignore[arg-type]
        return broken

    def put(self, line: str, style: Style, x: float, top: float, width_mm: float, align: Align = "L") -> None:
        """One of `lines`. The place on the page stays as it was."""
        self._use(style)
        self.set_text_color(style.colour)
        if not line.isascii():
            # Only a cell falls back to another font. It takes three times as long.
            place = self.x, self.y
            self.set_xy(x, top)
            self.cell(width_mm, line_mm(style), line, align=align)
            self.set_xy(*place)
        elif line:
            x += 0 if align == "L" else (width_mm - self.get_string_width(line)) / (1 if align == "R" else 2)
            self.text(x, top + line_mm(style) / 2 + _BASELINE * self.font_size, line)

    def stroke(self, points: list[tuple[float, float]], colour: Colour, width_mm: float = 0.15) -> None:
        self.set_draw_color(colour)
        self.set_line_width(width_mm)
        self.polyline(points)

    def fill(self, x: float, y: float, width_mm: float, height_mm: float, colour: Colour) -> None:
        self.set_fill_color(colour)
        self.rect(x, y, width_mm, height_mm, "F")

    def _use(self, style: Style) -> None:
        self.set_font("sans", "B" if style.is_bold else "", style.size_pt)

    def _in_our_fonts(self, line: str) -> str:
        """A letter that they lack, or that runs from right to left, is given by its number in Unicode."""
        if line.isascii():
            return line
        line = re.sub(r"[^\S\xa0]", " ", line)
        if "cjk" not in self.fonts and not self._known.issuperset(map(ord, line)):
            # It is large, and most reports do without it.
            self.add_font("cjk", "", CJK_FONT)
            self.set_fallback_fonts(["cjk"], exact_match=False)
            self._known.update(self.fonts["cjk"].cmap)  # type: ignore[union-attr]
        return "".join(
            each
            if ord(each) in self._known and unicodedata.bidirectional(each) not in ("R", "AL")
            else f"[{ord(each):04X}]"
            for each in line
        )
