"""The elements of WordprocessingML that a report uses."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from docx.oxml.ns import nsmap, qn
from docx.shared import Mm
from lxml import etree

from hairline.core.arrays import Colour
from hairline.core.text import printable
from hairline.report.content import GAP_MM, Align

type Xml = Any

_PREFIX = {"w": nsmap["w"]}
_W = f"{{{nsmap['w']}}}"


def w(tag: str, /, *children: Xml, **attributes: str) -> Xml:
    element = etree.Element(_W + tag, {_W + name: value for name, value in attributes.items()}, _PREFIX)
    element.extend(children)
    return element


def hexadecimal(colour: Colour) -> str:
    return bytes(colour).hex().upper()


def run(text: str, colour: Colour | None = None, *, is_bold: bool = False) -> Xml:
    looks = [*([w("b")] if is_bold else []), *([w("color", val=hexadecimal(colour))] if colour else [])]
    element = w("r", w("rPr", *looks)) if looks else w("r")
    for part in filter(None, re.split(r"([\t\n])", text)):
        element.append(w("tab") if part == "\t" else w("br") if part == "\n" else _text("t", printable(part)))
    return element


def field(instruction: str) -> list[Xml]:
    begin, separate, end = (w("r", w("fldChar", fldCharType=each)) for each in ("begin", "separate", "end"))
    return [begin, w("r", _text("instrText", f" {instruction} ")), separate, end]


def paragraph(style_id: str, *runs: Xml, align: Align = "L", keeps: bool = False, indent_mm: float = 0) -> Xml:
    """One that `keeps` stays on a page with the next."""
    form = w("pPr", w("pStyle", val=style_id))
    form.extend([w("keepNext")] if keeps else [])
    form.extend([w("ind", left=_twips(indent_mm))] if indent_mm else [])
    form.extend([] if align == "L" else [w("jc", val="right" if align == "R" else "center")])
    return w("p", form, *runs)


def tab_at(right_mm: float, *, has_dots: bool) -> Xml:
    return w("tabs", w("tab", val="right", leader="dot" if has_dots else "none", pos=_twips(right_mm)))


def grid(widths_mm: Sequence[float], rows: Iterable[Sequence[Sequence[Xml]]], style_id: str | None = None) -> Xml:
    """A table whose first row is repeated on each page; or without a style, one that only lays things out."""
    widths = list(map(_twips, widths_mm))
    size = w("tblW", w=_twips(sum(widths_mm)), type="dxa"), w("tblLayout", type="fixed")
    if style_id:
        form = w("tblPr", w("tblStyle", val=style_id), *size, w("tblLook", val="0620", firstRow="1"))
    else:
        form = w(
            "tblPr", *size, w("tblCellMar", w("left", w="0", type="dxa"), w("right", w=_twips(GAP_MM / 2), type="dxa"))
        )
    table = w("tbl", form, w("tblGrid", *(w("gridCol", w=each) for each in widths)))
    for number, cells in enumerate(rows):
        row = w("tr", w("trPr", w("cantSplit"), *([w("tblHeader")] if style_id and not number else [])))
        row.extend(
            w("tc", w("tcPr", w("tcW", w=width, type="dxa")), *cell) for width, cell in zip(widths, cells, strict=True)
        )
        table.append(row)
    return table


def _text(tag: str, text: str) -> Xml:
    element = w(tag)
    element.text = text
    element.set(qn("xml:space"), "preserve")
    return element


def _twips(size_mm: float) -> str:
    return str(Mm(size_mm).twips)
