"""Cracks and areas as CSV, a row for each."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from hairline.core.typed import MM_PER_UNIT
from hairline.geometry.homography import mapped
from hairline.grading.findings import Finding, Findings
from hairline.inspection.result import Result
from hairline.measurement.defects import CRACK
from hairline.measurement.size import Size
from hairline.presentation.exports.records import area_record, figure
from hairline.presentation.wording import Unit, doubt_words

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
    *("confidence", "surface", "surface_crack", "photos", "pattern", "spacing_mm", "mesh_area_mm2", "note"),
)


def crack_rows(photo_name: str, findings: Findings) -> list[Row]:
    return [
        [
            photo_name,
            finding.crack.id,
            *_figures(finding, findings.result, finding.size.widest_at),
            None,
            None,
            1,
            *_pattern(finding, findings),
        ]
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
        own: Row = [sheet.titles[photo], own_number, *_figures(finding, result, at.tolist())]
        rows.append([*own, sheet.name, number, len(photos), *_pattern(finding, sheet.findings)])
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


def _pattern(finding: Finding, findings: Findings) -> Row:
    pattern = findings.patterns[finding.crack.id]
    sizes = (pattern.spacing, pattern.mesh_area or None) if finding.mm else (None, None)
    return [pattern.course, *(figure(each, 3) for each in sizes), finding.crack.note]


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


def areas_csv(rows: Iterable[Row], unit: Unit) -> bytes:
    return as_csv(("photo_or_surface", *_OF_AN_AREA, "length_mm", "breadth_mm", "suspected"), rows, unit)


def cracks_csv(rows: Iterable[Row], unit: Unit) -> bytes:
    return as_csv(_HEADER, rows, unit)


def as_csv(header: Sequence[str], rows: Iterable[Row], unit: Unit) -> bytes:
    if unit == "in":
        header, rows = _with_inches(header, rows)
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(header)
    table.writerows([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Excel reads UTF-8 only after a byte order mark.
    return text.getvalue().encode("utf-8-sig", "replace")


def _with_inches(header: Sequence[str], rows: Iterable[Row]) -> tuple[list[str], Iterable[Row]]:
    """Each column in millimetres is given once more, at the end."""
    metric = [(index, match) for index, name in enumerate(header) if (match := re.fullmatch("(.+)_mm(2?)", name))]

    def inches(row: Row) -> Row:
        sizes = ((row[index], MM_PER_UNIT["in"] ** int(match[2] or 1)) for index, match in metric)
        return [None if size is None else figure(float(size) / step, 4) for size, step in sizes]

    return [*header, *(f"{match[1]}_in{match[2]}" for _, match in metric)], (row + inches(row) for row in rows)


def _sizes(size: Size | None) -> Row:
    if size is None:
        return [None] * len(_SIZES)
    return [figure(size.length), figure(size.mean_width, 4), figure(size.max_width, 4), figure(size.uncertainty, 2)]


def _as_text(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
