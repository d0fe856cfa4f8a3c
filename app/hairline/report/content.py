"""What a report is made of. It is put together once, and then written as a PDF or as a Word file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from hairline.core.arrays import Colour

Align = Literal["L", "R", "C"]
Point = tuple[float, float]

INK, QUIET, RULE, PALE = (22, 28, 34), (92, 102, 110), (200, 207, 212), (240, 244, 246)
# From Okabe and Ito's set, darkened to be read as type.
ACCENT, ALARM, CAUTION = (11, 110, 138), (190, 60, 0), (150, 105, 0)

WIDTH_MM, MARGIN_MM, GAP_MM = 174, 18, 4
A4_MM, LETTER_MM = (210, 297), (215.9, 279.4)


class Style(NamedTuple):
    name: str  # in a Word file
    size_pt: float
    colour: Colour = INK
    is_bold: bool = False
    before_pt: float = 0
    after_pt: float = 4


TITLE = Style("Title", 24, is_bold=True, after_pt=8)
SUBTITLE = Style("Subtitle", 12, ACCENT, is_bold=True, before_pt=14, after_pt=2)
SECTION = Style("Heading 1", 14, ACCENT, is_bold=True, before_pt=14, after_pt=6)
SUBSECTION = Style("Heading 2", 10.5, is_bold=True, before_pt=9)
LEAD = Style("Lead", 11, is_bold=True, after_pt=6)
BODY = Style("Body Text", 9.5)
SMALL = Style("Small Text", 8, after_pt=3)
NOTE = Style("Caption", 7.5, QUIET, after_pt=3)
CELL, SMALL_CELL = Style("Table Text", 8, after_pt=0), Style("Small Table Text", 7, after_pt=0)
STYLES = (TITLE, SUBTITLE, SECTION, SUBSECTION, LEAD, BODY, SMALL, NOTE, CELL, SMALL_CELL)


@dataclass(frozen=True)
class Paragraph:
    text: str
    style: Style = BODY
    colour: Colour | None = None  # in place of its style's
    stays_with_next: bool = False


@dataclass(frozen=True)
class Heading:
    text: str
    style: Style = SECTION
    anchor: object = None  # what a row's `link` names it by


@dataclass(frozen=True)
class Column:
    title: str
    share: float  # of the table's width, against the other columns' shares
    align: Align = "L"


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    colour: Colour = INK
    link: object = None
    swatch: Colour | None = None  # before its first cell
    is_total: bool = False


@dataclass(frozen=True)
class Table:
    """One without rows is left out."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    style: Style = CELL

    @property
    def indents_mm(self) -> list[float]:
        """Words keep clear of the figures before them."""
        return [0, *(2.5 * ((last.align, own.align) == ("R", "L")) for last, own in pairwise(self.columns))]

    def widths_mm(self, whole_mm: float) -> list[float]:
        return [whole_mm * each.share / sum(each.share for each in self.columns) for each in self.columns]


@dataclass(frozen=True)
class Facts:
    """Names with their values, two to a line."""

    pairs: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Picture:
    file: bytes = field(repr=False)  # JPEG or PNG
    size_mm: tuple[float, float]
    caption: str
    least_zoom: float = 1  # it may shrink so far to fill a page
    smaller: Sequence["Picture"] = ()  # or give way to one of these, as a drawing to scale must


@dataclass(frozen=True)
class Gallery:
    """Side by side, each over its caption."""

    pictures: Sequence[Picture]


@dataclass(frozen=True)
class Beside:
    """A picture with blocks at its right. The caption is only for those who cannot see it."""

    picture: Picture
    blocks: Sequence["Block"]


class Stroke(NamedTuple):
    points: Sequence[Point]
    colour: Colour = RULE
    width_mm: float = 0.15


class Dot(NamedTuple):
    at: Point
    radius_mm: float
    colour: Colour
    is_hollow: bool = False


class Label(NamedTuple):
    at: Point  # half way up its letters
    text: str
    align: Align = "L"


@dataclass(frozen=True)
class Drawing:
    """As wide as the page's text. Points are in millimetres from its upper left."""

    height_mm: float
    caption: str
    marks: Sequence[Stroke | Dot | Label]


@dataclass(frozen=True)
class Letterhead:
    firm: str
    logo: Picture | None


@dataclass(frozen=True)
class Contents:
    """Of the sections that follow it."""


@dataclass(frozen=True)
class Signatures:
    signers: Sequence[tuple[str, str]]  # what each has done, and their name


type Block = (
    Paragraph | Heading | Table | Facts | Picture | Gallery | Beside | Drawing | Letterhead | Contents | Signatures
)


@dataclass(frozen=True)
class Content:
    title: str
    author: str
    footer: str
    paper_mm: tuple[float, float]
    blocks: Sequence[Block]

    @property
    def sections(self) -> list[Heading]:
        """Those that its contents list."""
        listed = self.blocks[self.blocks.index(Contents()) :]
        return [each for each in listed if isinstance(each, Heading) and each.style == SECTION]
