"""A surface as files: its record in map.json, its picture, its drawing, and its cracks on the Earth."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from hairline.change.surfaces import SurfaceChanges
from hairline.core.text import storable
from hairline.grading.findings import Finding
from hairline.imaging.encoding import as_jpeg
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.surface_changes import changes_picture
from hairline.presentation.drawing.view import View
from hairline.presentation.exports.dxf import Underlay, cracks_dxf
from hairline.presentation.exports.records import FORMAT, area_record, as_json, band_values, crack_record, figure
from hairline.presentation.sheet import Sheet
from hairline.presentation.wording import Unit

# CAD programs and picture viewers open no larger one with ease.
_MOST_PIXELS, _LONGEST_PX = 40e6, 30_000
_CHANGES_PIXELS = 16e6
_ON_EARTH = ("id", "confidence", "length_mm", "grade", "borderline", "doubt")


def surface_picture(sheet: Sheet) -> bytes:
    picture = _whole(sheet).on(sheet.mosaic.on_paper())
    sheet.mosaic.release()
    return as_jpeg(picture, 85)


def changes_jpeg(sheet: Sheet, changes: SurfaceChanges, unit: Unit) -> bytes:
    view = _whole(sheet, _CHANGES_PIXELS)
    view = replace(view, density=View.whole(*view.size).density)
    picture = changes_picture(sheet, changes, unit, view)
    marks.label(picture, view, np.full(2, 10 * view.density), f"Verdict: {changes.comparison.verdict}")
    return as_jpeg(picture, 88)


def surface_drawing(sheet: Sheet, picture: str, unit: Unit) -> bytes:
    """On the picture of this name."""
    return cracks_dxf(sheet.findings, unit, Underlay(picture, _whole(sheet).size))


def map_json(surfaces: Iterable[dict[str, Any]]) -> bytes:
    return as_json({"format": FORMAT, "surfaces": list(surfaces)})


def surface_record(sheet: Sheet, picture: str, drawing: str) -> dict[str, Any]:
    findings, result = sheet.findings, sheet.findings.result
    canvas, scale = result.photo, result.scale
    return {
        "id": sheet.number,
        "name": storable(sheet.name),
        "picture": picture,
        "picture_zoom": _whole(sheet).zoom,
        "drawing": drawing,
        "width_px": canvas.width_px,
        "height_px": canvas.height_px,
        "mm_per_px": figure(scale.mm_per_px, 6) if scale else None,
        "scale": scale
        and {
            "source": scale.source,
            "at": np.round(scale.origin, 1).tolist(),
            "uncertainty": figure(scale.uncertainty, 2),
            "uncertainty_per_px": figure(scale.uncertainty_per_px, 2),
        },
        "squared": sheet.is_squared,
        "notes": sheet.notes("mm"),
        "photos": [{"file": storable(title), "to_surface": each.tolist()} for title, each in sheet.files],
        "length_px": figure(sum(finding.px.length for finding in findings.cracks)),
        "length_mm": figure(findings.total_length) if scale else None,
        "area_m2": figure(findings.area_m2),
        **band_values(findings),
        "cracks": [_crack(sheet, finding) for finding in findings.cracks],
        "suspected": [_crack(sheet, finding) for finding in findings.suspected],
        "defects": [area_record(each) for each in findings.areas if not each.area.is_suspected],
        "suspected_defects": [area_record(each) for each in findings.areas if each.area.is_suspected],
    }


def crack_features(sheet: Sheet) -> Iterator[dict[str, Any]]:
    """For GeoJSON. There are none unless the surface has a place on the Earth."""
    if not (sheet.georeference and sheet.georeference.is_on_earth):
        return
    for finding in sheet.findings.cracks + sheet.findings.suspected:
        record, size = crack_record(finding, sheet.findings), finding.size
        lines = [
            sheet.georeference.longitudes_and_latitudes(branch.points).round(10).tolist()
            for branch in finding.crack.branches
        ]
        kind, coordinates = ("MultiLineString", lines) if len(lines) > 1 else ("LineString", lines[0])
        widths = {
            "mean_width_mm": size.mean_width,
            "max_width_mm": size.max_width,
            "width_uncertainty_mm": size.uncertainty,
        }
        properties = {name: getattr(record, name) for name in _ON_EARTH} | {
            name: figure(each, 4) for name, each in widths.items()
        }
        properties |= {"surface": sheet.number, "suspected": finding.is_suspected}
        yield {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}, "properties": properties}


def area_features(sheet: Sheet) -> Iterator[dict[str, Any]]:
    if not (sheet.georeference and sheet.georeference.is_on_earth):
        return
    for finding in sheet.findings.areas:
        rings = (np.concatenate([each[:, 0], each[0]]).astype(float) for each in finding.area.outlines)
        coordinates = [sheet.georeference.longitudes_and_latitudes(each).round(10).tolist() for each in rings]
        properties = {name: getattr(area_record(finding), name) for name in ("id", "kind", "confidence", "area_mm2")}
        properties |= {"surface": sheet.number, "suspected": finding.area.is_suspected}
        yield {"type": "Feature", "geometry": {"type": "Polygon", "coordinates": coordinates}, "properties": properties}


def as_geojson(features: Iterable[dict[str, Any]]) -> bytes:
    return json.dumps({"type": "FeatureCollection", "features": list(features)}, allow_nan=False).encode()


def _crack(sheet: Sheet, finding: Finding) -> dict[str, Any]:
    sources = () if sheet.georeference else sheet.surface.joined[finding.crack.id].sources
    seen_in = [{"file": storable(sheet.titles[source.photo]), "id": source.crack.id} for source in sources]
    return vars(crack_record(finding, sheet.findings)) | {"seen_in": seen_in}


def _whole(sheet: Sheet, most_pixels: float = _MOST_PIXELS) -> View:
    canvas = sheet.findings.result.photo
    size = np.array([canvas.width_px, canvas.height_px])
    zoom = float(min(1, math.sqrt(most_pixels / size.prod()), _LONGEST_PX / size.max()))
    width_px, height_px = np.maximum(np.rint(size * zoom), 1).astype(int).tolist()
    return View((width_px, height_px), ((size[0] - 1) / 2, (size[1] - 1) / 2), zoom)
