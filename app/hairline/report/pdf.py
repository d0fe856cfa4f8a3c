"""A report as a PDF."""

import io
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, batched, pairwise, repeat, takewhile

from hairline import __version__
from hairline.core.text import printable
from hairline.report.content import (
    ACCENT,
    BODY,
    GAP_MM,
    LEAD,
    NOTE,
    PALE,
    QUIET,
    RULE,
    SECTION,
    SMALL_CELL,
    WIDTH_MM,
    Align,
    Beside,
    Block,
    Content,
    Contents,
    Dot,
    Drawing,
    Facts,
    Gallery,
    Heading,
    Label,
    Letterhead,
    Paragraph,
    Picture,
    Row,
    Signatures,
    Stroke,
    Style,
    Table,
)
from hairline.report.pages import MM_PER_PT, Pages, line_mm

_PADDING_MM, _CELL_GAP_MM, _SWATCH_MM = 0.7, 1, 2.6
_AFTER_MM, _NAME_MM, _ENTRY_MM, _SIGNATURE_MM, _CAPTION_MM = 2.5, 28, 5.5, 30, 8
# A table is not begun without room for so many rows, nor a paragraph in less than this.
_FIRST_ROWS, _LEAST_TEXT_MM = 4, 10
_ROWS_WITH_A_PHOTO, _MOST_WITH_A_PHOTO_MM = 17, 120
_TOTAL_MM = 6


def as_pdf(content: Content) -> bytes:
    return _Writer(content).finished()


class _Writer:
    def __init__(self, content: Content) -> None:
        self._content, self._pages = content, Pages(content.paper_mm)
        self._left, self._width_mm = self._pages.l_margin, float(WIDTH_MM)
        self._links: dict[object, int] = defaultdict(self._pages.add_link)
        self._page_of: dict[Heading, int] = {}
        self._entries: list[tuple[Heading, int, float]] = []  # of the contents, each with its page and its place there

    def finished(self) -> bytes:
        pages, content = self._pages, self._content
        pages.set_title(printable(content.title))
        pages.set_author(printable(content.author))
        pages.set_creator(f"Hairline {__version__}")
        pages.set_lang("en")
        self._write(content.blocks)
        for heading, page, top in self._entries:
            pages.turn_to(page)
            pages.put(str(self._page_of[heading]), BODY, self._left, top, WIDTH_MM, "R")
        first, *rest = pages.lines(content.footer, NOTE, WIDTH_MM - 35)
        for page in range(1, pages.pages_count + 1):
            pages.turn_to(page)
            pages.put(first + "…" * bool(rest), NOTE, self._left, pages.h - 14, WIDTH_MM)
            pages.put(f"Page {page} of {pages.pages_count}", NOTE, self._left, pages.h - 14, WIDTH_MM, "R")
        return bytes(pages.output())

    def _write(self, blocks: Sequence[Block]) -> None:
        blocks = [each for each in blocks if not isinstance(each, Table) or each.rows]
        for index, block in enumerate(blocks):
            self._pages.need(self._least_mm(blocks[index : index + 6]))
            match block:
                case Paragraph():
                    self._paragraph(block.text, block.style._replace(colour=block.colour or block.style.colour))
                case Heading():
                    self._heading(block)
                case Table():
                    self._table(block)
                case Facts():
                    self._facts(block)
                case Picture():
                    self._figure(block)
                case Gallery():
                    self._gallery(block)
                case Beside():
                    self._beside(block, self._below_mm(blocks[index + 1 : index + 4]))
                case Drawing():
                    self._drawing(block)
                case Letterhead():
                    self._letterhead(block)
                case Contents():
                    self._contents()
                case Signatures():
                    self._signatures(block)

    def _least_mm(self, blocks: Sequence[Block]) -> float:
        """The room that the first needs, with those that it stays with."""
        match block := blocks[0]:
            case Heading() | Paragraph(stays_with_next=True) if blocks[1:]:
                style = block.style
                own_mm = len(self._pages.lines(block.text, style, self._width_mm)) * line_mm(style)
                return own_mm + (style.before_pt + style.after_pt) * MM_PER_PT + self._least_mm(blocks[1:]) + 0.01
            case Table():
                return self._table_mm(block, _FIRST_ROWS) + _TOTAL_MM * block.rows[-1].is_total
            case Picture():
                return min(each.size_mm[1] * each.least_zoom for each in (block, *block.smaller)) + _CAPTION_MM
            case Beside():
                return block.picture.size_mm[1] * block.picture.least_zoom + self._below_mm(blocks[1:])
            case Gallery():
                return max(each.size_mm[1] * each.least_zoom for each in block.pictures) + _CAPTION_MM
            case Drawing():
                return block.height_mm
            case Contents():
                return _ENTRY_MM * len(self._content.sections)
            case Signatures():
                return _SIGNATURE_MM
        return _LEAST_TEXT_MM if self._width_mm == WIDTH_MM else 0

    def _table_mm(self, table: Table, count: int) -> float:
        """Of its headings and so many rows."""
        _, rooms_mm = self._columns(table)
        rows = [[each.title for each in table.columns], *(row.cells for row in table.rows[:count])]
        lines = (max(map(len, map(self._pages.lines, cells, repeat(table.style), rooms_mm))) for cells in rows)
        return sum(each * line_mm(table.style) + 2 * _PADDING_MM for each in lines)

    def _below_mm(self, blocks: Sequence[Block]) -> float:
        """The tables that follow a photo stay on its page, or they would seem to be of the next."""
        tables = [each for each in takewhile(lambda each: isinstance(each, Table), blocks) if isinstance(each, Table)]
        tables_mm = sum(self._table_mm(each, _ROWS_WITH_A_PHOTO) + 2 * _AFTER_MM for each in tables)
        has_note = any(isinstance(each, Paragraph) for each in blocks[len(tables) : len(tables) + 1])
        return min(tables_mm + _LEAST_TEXT_MM * has_note, _MOST_WITH_A_PHOTO_MM)

    def _paragraph(self, text: str, style: Style) -> None:
        pages = self._pages
        pages.y += style.before_pt * MM_PER_PT * (pages.y > pages.t_margin)
        for line in pages.lines(text, style, self._width_mm) if text else ():
            pages.need(line_mm(style))
            pages.put(line, style, self._left, pages.y, self._width_mm)
            pages.y += line_mm(style)
        pages.y += style.after_pt * MM_PER_PT

    def _heading(self, heading: Heading) -> None:
        pages = self._pages
        pages.start_section(printable(heading.text), level=int(heading.style != SECTION))
        self._page_of[heading] = pages.page
        for key in self._links.keys() & {heading, heading.anchor}:
            pages.set_link(self._links[key], pages.y, page=pages.page)
        self._paragraph(heading.text, heading.style)

    def _columns(self, table: Table) -> tuple[list[float], list[float]]:
        """Where each one's text starts, and its room."""
        widths_mm = table.widths_mm(self._width_mm)
        indents_mm = [(_SWATCH_MM + 1.5) * any(row.swatch for row in table.rows), *table.indents_mm[1:]]
        starts = accumulate(widths_mm[:-1], initial=self._left)
        lefts = [start + indent + _CELL_GAP_MM for start, indent in zip(starts, indents_mm, strict=True)]
        rooms_mm = [width - indent - 2 * _CELL_GAP_MM for width, indent in zip(widths_mm, indents_mm, strict=True)]
        return lefts, rooms_mm

    def _table(self, table: Table) -> None:
        """fpdf2's own would take minutes over a large survey."""
        pages, (lefts, rooms_mm) = self._pages, self._columns(table)
        head = Row([each.title for each in table.columns], QUIET)
        before_total = next((row for row, after in pairwise(table.rows) if after.is_total), None)
        aligns = [each.align for each in table.columns]

        def write(row: Row) -> None:
            style = table.style._replace(colour=row.colour, is_bold=row.is_total)
            cells = [pages.lines(cell, style, room) for cell, room in zip(row.cells, rooms_mm, strict=True)]
            height_mm = max(map(len, cells)) * line_mm(style) + 2 * _PADDING_MM
            if row is not head and pages.need(height_mm + (_TOTAL_MM if row is before_total else 0)):
                write(head)
            if row is head:
                pages.fill(self._left, pages.y, self._width_mm, height_mm, PALE)
            if row.swatch:
                self._swatch(row, pages.y + _PADDING_MM + (line_mm(style) - _SWATCH_MM) / 2)
            if row.link is not None:
                pages.link(self._left, pages.y, self._width_mm, height_mm, self._links[row.link])
            pages.y += _PADDING_MM
            self._side_by_side(cells, [style] * len(cells), lefts, rooms_mm, aligns)
            pages.y += _PADDING_MM
            self._rule()

        for row in (head, *table.rows):
            write(row)
        pages.y += _AFTER_MM

    def _side_by_side(
        self,
        cells: Sequence[Sequence[str]],
        styles: Sequence[Style],
        lefts: Sequence[float],
        rooms_mm: Sequence[float],
        aligns: Sequence[Align] = (),
    ) -> None:
        """Line by line, so that even a cell that is taller than a page is written whole."""
        pages = self._pages
        for number in range(max(map(len, cells))):
            pages.need(line_mm(styles[0]) - 0.01)
            for index, lines in enumerate(cells):
                for line in lines[number : number + 1]:
                    pages.put(
                        line, styles[index], lefts[index], pages.y, rooms_mm[index], aligns[index] if aligns else "L"
                    )
            pages.y += line_mm(styles[0])

    def _swatch(self, row: Row, top: float) -> None:
        pages = self._pages
        pages.set_fill_color(row.swatch or PALE)
        pages.set_draw_color(QUIET)
        pages.rect(self._left + _CELL_GAP_MM, top, _SWATCH_MM, _SWATCH_MM, "DF")

    def _rule(self) -> None:
        self._pages.stroke([(self._left, self._pages.y), (self._left + self._width_mm, self._pages.y)], RULE)

    def _facts(self, facts: Facts) -> None:
        pages, half_mm = self._pages, self._width_mm / 2
        lefts = [self._left + each for each in (0, _NAME_MM, half_mm, half_mm + _NAME_MM)]
        rooms_mm, styles = [_NAME_MM, half_mm - _NAME_MM - GAP_MM] * 2, [BODY._replace(colour=QUIET), BODY] * 2
        for pairs in batched(facts.pairs, 2, strict=False):
            texts = (text for pair in pairs for text in pair)
            self._side_by_side(list(map(pages.lines, texts, styles, rooms_mm)), styles, lefts, rooms_mm)
            pages.y += 2 * _PADDING_MM

    def _zoom(self, picture: Picture, below_mm: float = 0) -> float:
        return min(1, max(picture.least_zoom, (self._pages.room_mm - below_mm) / picture.size_mm[1]))

    def _picture(self, picture: Picture, x: float, zoom: float = 1) -> float:
        """Gives its height."""
        width_mm, height_mm = (zoom * each for each in picture.size_mm)
        self._pages.image(io.BytesIO(picture.file), x, self._pages.y, width_mm, height_mm)
        return height_mm

    def _figure(self, picture: Picture) -> None:
        fitting = (each for each in (picture, *picture.smaller) if each.size_mm[1] + _CAPTION_MM <= self._pages.room_mm)
        picture = next(fitting, picture)
        self._pages.y += self._picture(picture, self._left, self._zoom(picture, _CAPTION_MM)) + 1.5
        self._paragraph(picture.caption, NOTE)

    def _gallery(self, gallery: Gallery) -> None:
        zoom = min(self._zoom(each, _CAPTION_MM + 1) for each in gallery.pictures)
        pages, rooms_mm = self._pages, [each.size_mm[0] for each in gallery.pictures]
        lefts = list(accumulate((each + GAP_MM for each in rooms_mm[:-1]), initial=self._left))
        pages.y += max(map(self._picture, gallery.pictures, lefts, repeat(zoom))) + 1
        captions = [pages.lines(each.caption, NOTE, each.size_mm[0]) for each in gallery.pictures]
        self._side_by_side(captions, [NOTE] * len(captions), lefts, rooms_mm)
        pages.y += _AFTER_MM

    def _beside(self, beside: Beside, below_mm: float) -> None:
        pages, zoom = self._pages, self._zoom(beside.picture, below_mm)
        page, below = pages.page, pages.y + self._picture(beside.picture, self._left, zoom) + _AFTER_MM
        taken_mm = zoom * beside.picture.size_mm[0] + GAP_MM
        self._left, self._width_mm = pages.l_margin + taken_mm, WIDTH_MM - taken_mm
        self._write(beside.blocks)
        self._left, self._width_mm = pages.l_margin, WIDTH_MM
        pages.y = max(pages.y, below) if pages.page == page else pages.y

    def _drawing(self, drawing: Drawing) -> None:
        pages, left, top = self._pages, self._left, self._pages.y
        style = SMALL_CELL._replace(colour=QUIET)
        for mark in drawing.marks:
            match mark:
                case Stroke():
                    pages.stroke([(left + x, top + y) for x, y in mark.points], mark.colour, mark.width_mm)
                case Dot((x, y)):
                    pages.set_draw_color(mark.colour)
                    pages.set_fill_color(mark.colour)
                    pages.set_line_width(0.25)
                    pages.circle(left + x, top + y, mark.radius_mm, "D" if mark.is_hollow else "F")
                case Label((x, y)):
                    start = left + x - {"L": 0, "C": WIDTH_MM / 2, "R": WIDTH_MM}[mark.align]
                    line = pages.lines(mark.text, style, WIDTH_MM)[0]
                    pages.put(line, style, start, top + y - line_mm(style) / 2, WIDTH_MM, mark.align)
        pages.y += drawing.height_mm + 1

    def _letterhead(self, head: Letterhead) -> None:
        pages, below = self._pages, self._pages.y
        if head.logo:
            below += self._picture(head.logo, self._left + WIDTH_MM - head.logo.size_mm[0])
            self._width_mm -= head.logo.size_mm[0] + GAP_MM
        name, _, address = head.firm.partition("\n")
        self._paragraph(name, LEAD._replace(after_pt=1))
        self._paragraph(address, NOTE)
        self._width_mm, pages.y = WIDTH_MM, max(pages.y, below) + _AFTER_MM
        pages.stroke([(self._left, pages.y), (self._left + WIDTH_MM, pages.y)], ACCENT, 0.6)

    def _contents(self) -> None:
        """The pages' numbers are filled in when they are known."""
        pages = self._pages
        for heading in self._content.sections:
            self._entries.append((heading, pages.page, pages.y + 0.5))
            pages.put(pages.lines(heading.text, BODY, WIDTH_MM)[0], BODY, self._left, pages.y + 0.5, WIDTH_MM)
            pages.link(self._left, pages.y, WIDTH_MM, _ENTRY_MM, self._links[heading])
            pages.y += _ENTRY_MM
            self._rule()

    def _signatures(self, signatures: Signatures) -> None:
        pages, share_mm = self._pages, WIDTH_MM / 2
        pages.y += _SIGNATURE_MM / 2
        lefts = [self._left + index * share_mm for index in range(len(signatures.signers))]
        rooms_mm = [share_mm - 3 * GAP_MM] * len(lefts)
        for left, room_mm in zip(lefts, rooms_mm, strict=True):
            pages.stroke([(left, pages.y), (left + room_mm, pages.y)], QUIET)
        pages.y += 1
        for texts, style in zip(zip(*signatures.signers, strict=True), (NOTE, BODY), strict=True):
            cells = [pages.lines(each, style, rooms_mm[0]) for each in texts]
            self._side_by_side(cells, [style] * len(cells), lefts, rooms_mm)
