"""Cracks as CSV, a row for each."""

import csv
import io
from collections.abc import Iterable

from hairline.grading.findings import Findings
from hairline.measurement.defects import CRACK
from hairline.measurement.size import Size
from hairline.presentation.exports.records import figure
from hairline.presentation.wording import doubt_words

Row = list[str | float | None]

_SIZES = ("length", "mean_width", "max_width", "width_uncertainty")
_HEADER = (
    "photo",
    CRACK.key,
    *(f"{name}_{unit}" for unit in ("px", "mm") for name in _SIZES),
    *("scale_source", "grade", "borderline", "doubt", "widest_x_px", "widest_y_px", "direction_deg", "corrected"),
    "confidence",
)


def crack_rows(photo_name: str, findings: Findings) -> list[Row]:
    result = findings.result
    return [
        [
            photo_name,
            finding.crack.id,
            *_sizes(finding.px),
            *_sizes(finding.mm),
            result.scale.source if result.scale else None,
            finding.grade.name,
            "yes" if finding.grade.borderline else "no",
            doubt_words(finding),
            *(round(each, 1) for each in finding.size.widest_at),
            round(finding.px.direction_deg) % 180,
            "yes" if result.correction_count else "no",
            figure(finding.crack.confidence, 3),
        ]
        for finding in findings.cracks
    ]


def cracks_csv(rows: Iterable[Row]) -> bytes:
    return as_csv(_HEADER, rows)


def as_csv(header: Iterable[str], rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(header)
    table.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Excel reads UTF-8 only after a byte order mark.
    return text.getvalue().encode("utf-8-sig", "replace")


def _sizes(size: Size | None) -> Row:
    if size is None:
        return [None] * len(_SIZES)
    return [figure(size.length), figure(size.mean_width, 4), figure(size.max_width, 4), figure(size.uncertainty, 2)]


def _as_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
