"""Cracks and areas as CSV, a row for each."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hairline.geometry.homography import mapped
from hairline.grading.findings import Finding, Findings
from hairline.inspection.result import Result
from hairline.measurement.defects import CRACK
from hairline.measurement.size import Size
from hairline.presentation.exports.records import area_record, figure
from hairline.presentation.wording import doubt_words

if TYPE_CHECKING:
    from hairline.presentation.sheet import Sheet

Row = list[str | float | None]

_SIZES = ("length", "mean_width", "max_width", "width_uncertainty")
_OF_AN_AREA = ("id", "kind", "confidence", "area_px2", "area_mm2", "area_uncertainty_mm2", "depth_mm", "note")
_HEADER = (
    "photo",
    CRACK.key,
    *(f"{name}_{unit}" for unit in ("px", "mm") for name in _SIZES),
    *("scale_source", "grade", "borderline", "doubt", "widest_x_px", "widest_y_px", "direction_deg", "corrected"),
    *("confidence", "surface", "surface_crack", "photos"),
)


def crack_rows(photo_name: str, findings: Findings) -> list[Row]:
    return [
        [photo_name, finding.crack.id, *_figures(finding, findings.result, finding.size.widest_at), None, None, 1]
        for finding in findings.cracks
    ]


def surface_rows(sheet: "Sheet") -> list[Row]:
    """Each crack is named by the photo in which its widest place was measured, and by its number on the surface."""
    rows: list[Row] = []
    surface = sheet.surface
    for finding in sheet.findings.cracks:
        number, widest_at = finding.crack.id, np.array(finding.size.widest_at)
        photo, own_number, at = surface.measured_in(number, widest_at)
        photos = {sheet.titles[source.photo] for source in surface.joined[number].sources}
        if sheet.georeference:
            own_number, at = number, mapped(np.linalg.inv(sheet.georeference.to_surface), widest_at)
        result = replace(surface.photos[photo].result, scale=surface.result.scale)
        rows.append(
            [sheet.titles[photo], own_number, *_figures(finding, result, at.tolist()), sheet.name, number, len(photos)]
        )
    return rows


def _figures(finding: Finding, result: Result, widest_at: Sequence[float]) -> Row:
    return [
        *_sizes(finding.px),
        *_sizes(finding.mm),
        result.scale.source if result.scale else None,
        finding.grade.name,
        "yes" if finding.grade.borderline else "no",
        doubt_words(finding),
        *(round(each, 1) for each in widest_at),
        round(finding.px.direction_deg) % 180,
        "yes" if result.correction_count else "no",
        figure(finding.crack.confidence, 3),
    ]


def area_rows(name: str, findings: Findings) -> list[Row]:
    """Of a photo or a surface. Suspected ones say so."""
    return [
        [
            name,
            *(getattr(record, column) for column in _OF_AN_AREA),
            *(record.extent_mm or (None, None)),
            "yes" if finding.area.is_suspected else "no",
        ]
        for finding, record in zip(findings.areas, map(area_record, findings.areas), strict=True)
    ]


def areas_csv(rows: Iterable[Row]) -> bytes:
    return as_csv(("photo_or_surface", *_OF_AN_AREA, "length_mm", "breadth_mm", "suspected"), rows)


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
