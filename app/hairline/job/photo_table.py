"""Each photo's scale, caption, location and element, from a table as a spreadsheet saves it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from hairline.core.errors import HairlineError, naming
from hairline.core.typed import DISTANCE_M, MM_PER_PX
from hairline.job.details import checked_text
from hairline.job.reading import PhotoNames, content_of, text_of
from hairline.measurement.scale import GivenScale

# What each column may be called, in small letters and without spaces or marks.
_HEADINGS = {
    "photo": "(photo|image|picture|file)s?(file)?(name)?",
    "mm_per_px": "(scale|gsd|pixelsize)?mm(per)?(px|pixel)",
    "distance_m": "distancem?",
    "caption": "caption|description",
    "location": "location",
    "element": "element",
}
_WORDS = ("caption", "location", "element")
_ZIP = b"PK\x03\x04"
_MOST_ROWS, _MOST_COLUMNS, _MOST_ABOVE_THE_HEADINGS = 100_000, 100, 30

Rows = Iterator[tuple[int, list[str] | None]]  # each line's number, and its cells unless its quotes do not pair


@dataclass(frozen=True)
class PhotoTable:
    """By each photo's title."""

    scales: dict[str, GivenScale] = field(default_factory=dict)
    words: dict[str, dict[str, str]] = field(default_factory=dict)  # by the field of `PhotoDetails`
    unread: tuple[str, ...] = ()  # the headings of other columns


def read_photo_table(path: Path, titles: Iterable[str]) -> PhotoTable:
    with naming(path):
        content = content_of(path)
        for rows in _sheets(content) if content.startswith(_ZIP) else _with_each_delimiter(content):
            for headings in (cells or [] for _, cells in islice(rows, _MOST_ABOVE_THE_HEADINGS)):
                if "photo" in (columns := list(map(_column, headings))) and len(set(filter(None, columns))) > 1:
                    return _table(headings, rows, PhotoNames(titles))
        raise HairlineError(f"no row has the heading photo beside one of: {', '.join([*_HEADINGS][1:])}")


def _with_each_delimiter(content: bytes) -> list[Rows]:
    """Only under the right one do the headings come apart."""
    text = text_of(content, 'save it as "CSV UTF-8" or as .xlsx')

    def rows(delimiter: str) -> Rows:
        lines, last = io.StringIO(text, newline=""), 0
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=True)
        while True:
            try:
                cells: list[str] | None = next(reader)
            except StopIteration:
                return
            except csv.Error:
                cells = None
            yield last + 1, cells
            last = reader.line_num

    return list(map(rows, ",;\t|"))


def _sheets(content: bytes) -> list[Rows]:
    # It takes longer to import than a small photo takes to inspect.
    from openpyxl import load_workbook

    def text(value: object) -> str:
        written = "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
        # With a fourth decimal, the point of 1.125 cannot be taken for a mark for thousands.
        return written + "0" * (isinstance(value, float) and len(written.partition(".")[2]) == 3)

    try:
        sheets = load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        rows = (sheet.iter_rows(max_row=_MOST_ROWS + 1, max_col=_MOST_COLUMNS, values_only=True) for sheet in sheets)
        return [
            iter([(number, list(map(text, row))) for number, row in enumerate(each, start=1) if any(row)])
            for each in rows
        ]
    except Exception as error:  # openpyxl's errors share no narrower base
        raise HairlineError('it is no readable workbook; save it as .xlsx or as "CSV UTF-8"') from error


def _column(heading: str) -> str | None:
    bare = re.sub(r"[\W_]", "", heading.casefold())
    return next((name for name, pattern in _HEADINGS.items() if re.fullmatch(pattern, bare)), None)


def _table(headings: Sequence[str], rows: Rows, names: PhotoNames) -> PhotoTable:
    columns = list(map(_column, headings))
    if twice := next((each for each in _HEADINGS if columns.count(each) > 1), None):
        raise HairlineError(f"two columns are headed {twice}")
    unread = tuple(each.strip() for each, column in zip(headings, columns, strict=True) if each.strip() and not column)
    table, given = PhotoTable(unread=unread), dict[str, dict[str, str]]()
    for line, cells in rows:
        with naming(f"line {line}"):
            if line > _MOST_ROWS:
                raise HairlineError(f"a table can have at most {_MOST_ROWS:,} rows")
            if cells is None:
                raise HairlineError("a cell begins with a quote and does not end with one")
            if any(cell.strip() for cell in cells[len(columns) :]):
                raise HairlineError("it has more cells than there are headings; a cell with a comma needs quotes")
            values = {
                name: cell.strip() for name, cell in zip(columns, [*cells, *[""] * len(columns)], strict=False) if name
            }
            if not any(values.values()) or cells == headings:
                continue
            title = names.title_of(values.pop("photo"))
            if given.setdefault(title, values) != values:
                raise HairlineError(f"{title} has another row, which differs")
            given_words = filter(values.get, _WORDS)
            table.words[title] = {name: checked_text(f"The {name}", values[name]) for name in given_words}
            if scale := _scale(values.get("mm_per_px"), values.get("distance_m")):
                table.scales[title] = scale
    return table


def _scale(pixel: str | None, distance: str | None) -> GivenScale | None:
    if pixel and distance:
        raise HairlineError("give the size of a pixel or a distance, and not both")
    return (
        GivenScale(MM_PER_PX.parse(pixel))
        if pixel
        else GivenScale(None, DISTANCE_M.parse(distance))
        if distance
        else None
    )
