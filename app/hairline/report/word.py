"""A report as a Word file, with real headings, styles, tables and a table of contents.

python-docx makes the package. The body is built as XML, since its own methods search the whole document for each
picture and paragraph that is added.
"""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import batched, count
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.shape import CT_Inline
from docx.parts.image import ImagePart
from docx.shared import Mm, Pt, RGBColor

from hairline.core.arrays import Colour
from hairline.core.text import printable
from hairline.report.content import (
    ACCENT,
    BODY,
    CELL,
    GAP_MM,
    INK,
    LEAD,
    MARGIN_MM,
    NOTE,
    PALE,
    QUIET,
    RULE,
    STYLES,
    WIDTH_MM,
    Align,
    Beside,
    Block,
    Content,
    Contents,
    Drawing,
    Facts,
    Gallery,
    Heading,
    Letterhead,
    Paragraph,
    Picture,
    Row,
    Signatures,
    Style,
    Table,
)
from hairline.report.pictures import of_drawing
from hairline.report.wordml import Xml, field, grid, hexadecimal, paragraph, run, tab_at, w

_ENTRY, _FOOTER = Style("toc 1", BODY.size_pt), NOTE._replace(name="Footer")
_TABLE_STYLE = "Report Table"
_FONT = "Arial"
_NAME_MM = 27


def as_docx(content: Content) -> bytes:
    return _Writer(content).finished()


class _Writer:
    def __init__(self, content: Content) -> None:
        self._content, self._document = content, docx.Document()
        self._style_ids = {style: self._defined(style) for style in (*STYLES, _ENTRY, _FOOTER)}
        self._bookmarks: dict[object, int] = defaultdict(count(1).__next__)
        self._pictures = count(1)

    def finished(self) -> bytes:
        document, content, file = self._document, self._content, io.BytesIO()
        about, section = document.core_properties, document.sections[0]
        about.title, about.author = printable(content.title)[:255], printable(content.author)[:255]
        about.comments = about.last_modified_by = ""
        about.created = about.modified = datetime.now(UTC)
        section.page_width, section.page_height = map(Mm, content.paper_mm)
        section.left_margin = section.right_margin = Mm((content.paper_mm[0] - WIDTH_MM) / 2)
        section.top_margin, section.bottom_margin, section.footer_distance = Mm(MARGIN_MM), Mm(MARGIN_MM + 2), Mm(10)
        words = [run(f"{content.footer[:120]}\tPage "), *field("PAGE"), run(" of "), *field("NUMPAGES")]
        section.footer._element[:] = [paragraph(self._style_ids[_FOOTER], *words)]
        document.styles.element.append(_table_style())
        settings = document.settings.element
        # Only Word knows where its pages break, so it is asked to fill the contents in.
        compatibility = settings.find(w("compat").tag)
        compatibility.addprevious(w("updateFields", val="true"))
        compatibility[:] = [
            w("compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val="15")
        ]
        document.element.body[:0] = list(self._blocks(content.blocks, WIDTH_MM))
        document.save(file)
        return file.getvalue()

    def _defined(self, style: Style) -> str:
        styles = self._document.styles
        own: Any = styles[style.name] if style.name in styles else styles.add_style(style.name, WD_STYLE_TYPE.PARAGRAPH)
        for inherited in (own.element.pPr, own.element.rPr):
            if inherited is not None:
                inherited[:] = [each for each in inherited if each.tag in (w("outlineLvl").tag, w("keepNext").tag)]
        own.font.name, own.font.size, own.font.bold = _FONT, Pt(style.size_pt), style.is_bold
        own.font.color.rgb, form = RGBColor(*style.colour), own.paragraph_format
        form.space_before, form.space_after, form.line_spacing = Pt(style.before_pt), Pt(style.after_pt), 1.1
        if style in (_ENTRY, _FOOTER):
            own.element.pPr.find(w("spacing").tag).addprevious(tab_at(WIDTH_MM, has_dots=style == _ENTRY))
        return own.style_id

    def _blocks(self, blocks: Sequence[Block], width_mm: float) -> Iterator[Xml]:
        for block in blocks:
            match block:
                case Paragraph():
                    for line in block.text.splitlines():
                        yield self._paragraph(line, block.style, block.colour, keeps=block.stays_with_next)
                case Heading():
                    yield self._heading(block)
                case Table() if block.rows:
                    yield from (self._table(block, width_mm), self._gap())
                case Facts():
                    yield self._facts(block)
                case Picture():
                    yield from (self._picture(block, keeps=True), self._paragraph(block.caption, NOTE))
                case Gallery():
                    cells = [[self._picture(each), self._paragraph(each.caption, NOTE)] for each in block.pictures]
                    widths_mm = [each.size_mm[0] + GAP_MM for each in block.pictures]
                    yield from (grid(widths_mm, [cells]), self._gap())
                case Beside():
                    taken_mm = block.picture.size_mm[0] + GAP_MM
                    cells = [[self._picture(block.picture)], [*self._blocks(block.blocks, width_mm - taken_mm)]]
                    yield from (grid([taken_mm, width_mm - taken_mm + GAP_MM / 2], [cells]), self._gap())
                case Drawing():
                    yield self._picture(of_drawing(block))
                case Letterhead():
                    yield from self._letterhead(block)
                case Contents():
                    yield from self._contents()
                case Signatures():
                    yield from (self._signatures(block), self._gap())

    def _paragraph(
        self, text: str, style: Style, colour: Colour | None = None, align: Align = "L", *, keeps: bool = False
    ) -> Xml:
        return paragraph(self._style_ids[style], run(text, colour), align=align, keeps=keeps)

    def _gap(self, *borders: Xml) -> Xml:
        """Without a paragraph between them, two tables would become one."""
        return w("p", w("pPr", *borders, w("spacing", after="0", line="120", lineRule="exact")))

    def _bookmark(self, key: object) -> str:
        return f"_Toc{self._bookmarks[key]:09}"

    def _heading(self, heading: Heading) -> Xml:
        key = heading if heading.anchor is None else heading.anchor
        number = str(self._bookmarks[key])
        marked = w("bookmarkStart", id=number, name=self._bookmark(key)), run(heading.text), w("bookmarkEnd", id=number)
        return paragraph(self._style_ids[heading.style], *marked)

    def _table(self, table: Table, width_mm: float) -> Xml:
        def cells(row: Row) -> list[list[Xml]]:
            runs = [[run(cell, None if row.colour == INK else row.colour, is_bold=row.is_total)] for cell in row.cells]
            if row.link is not None:
                runs[0] = [w("hyperlink", *runs[0], anchor=self._bookmark(row.link))]
            if row.swatch:
                runs[0].insert(
                    0,
                    run("\N{WHITE SQUARE} ", QUIET) if min(row.swatch) > 240 else run("\N{BLACK SQUARE} ", row.swatch),
                )
            style_id = self._style_ids[table.style]
            return [
                [paragraph(style_id, *own, align=column.align, keeps=row is head, indent_mm=indent_mm)]
                for own, column, indent_mm in zip(runs, table.columns, indents_mm, strict=True)
            ]

        head, indents_mm = Row([each.title for each in table.columns], QUIET), table.indents_mm
        return grid(table.widths_mm(width_mm), map(cells, (head, *table.rows)), _TABLE_STYLE.replace(" ", ""))

    def _facts(self, facts: Facts) -> Xml:
        rows = (
            [
                [self._paragraph(text, BODY, colour)]
                for pair in (*pairs, ("", ""))[:2]
                for text, colour in zip(pair, (QUIET, None), strict=True)
            ]
            for pairs in batched(facts.pairs, 2, strict=False)
        )
        return grid([_NAME_MM, WIDTH_MM / 2 - _NAME_MM] * 2, rows)

    def _picture(self, picture: Picture, align: Align = "L", *, keeps: bool = False) -> Xml:
        number, is_png = next(self._pictures), picture.file.startswith(b"\x89PNG")
        name = f"picture{number}.{'png' if is_png else 'jpeg'}"
        part = ImagePart(
            PackURI(f"/word/media/{name}"), CONTENT_TYPE.PNG if is_png else CONTENT_TYPE.JPEG, picture.file
        )
        self._document.part.rels.add_relationship(RELATIONSHIP_TYPE.IMAGE, part, f"picture{number}")
        inline = CT_Inline.new_pic_inline(number, f"picture{number}", name, *map(Mm, picture.size_mm))
        inline.attrib.update({"distL": "0", "distR": "0"})
        inline.docPr.set("descr", printable(picture.caption))
        return paragraph(self._style_ids[CELL], w("r", w("drawing", inline)), align=align, keeps=keeps)

    def _letterhead(self, head: Letterhead) -> Iterator[Xml]:
        name, _, address = head.firm.partition("\n")
        logo_mm = head.logo.size_mm[0] + GAP_MM if head.logo else GAP_MM
        logo = self._picture(head.logo, "R") if head.logo else self._gap()
        yield grid(
            [WIDTH_MM - logo_mm, logo_mm], [[[self._paragraph(name, LEAD), self._paragraph(address, NOTE)], [logo]]]
        )
        yield self._gap(w("pBdr", w("bottom", val="single", sz="12", color=hexadecimal(ACCENT))))

    def _contents(self) -> Iterator[Xml]:
        """As page references, since LibreOffice leaves those within a TOC field empty."""
        sections = self._content.sections
        for heading in sections:
            name = self._bookmark(heading)
            link = w("hyperlink", run(f"{heading.text}\t"), anchor=name)
            yield paragraph(
                self._style_ids[_ENTRY], link, *field(rf"PAGEREF {name} \h"), keeps=heading is not sections[-1]
            )

    def _signatures(self, signatures: Signatures) -> Xml:
        cells = [
            [self._paragraph("\n\n" + "_" * 40, BODY, QUIET), self._paragraph(role, NOTE), self._paragraph(name, BODY)]
            for role, name in signatures.signers
        ]
        return grid([WIDTH_MM / 2] * len(cells), [cells])


def _table_style() -> Xml:
    lines = (w(side, val="single", sz="4", color=hexadecimal(RULE)) for side in ("bottom", "insideH"))
    margins = (
        w(side, w=size, type="dxa") for side, size in {"top": "40", "left": "57", "bottom": "40", "right": "57"}.items()
    )
    return w(
        "style",
        w("name", val=_TABLE_STYLE),
        w("tblPr", w("tblBorders", *lines), w("tblCellMar", *margins)),
        w("tblStylePr", w("tcPr", w("shd", val="clear", color="auto", fill=hexadecimal(PALE))), type="firstRow"),
        type="table",
        customStyle="1",
        styleId=_TABLE_STYLE.replace(" ", ""),
    )
