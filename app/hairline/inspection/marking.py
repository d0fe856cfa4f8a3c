"""What a tap, a loop, a brush or an answer makes of a photo's areas."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import cv2
import numpy as np

from hairline.core.arrays import Points
from hairline.geometry.regions import Outlines, Raster, encloses
from hairline.inspection.areas import marks_in, overlapping, united
from hairline.inspection.corrections import AreaMark
from hairline.inspection.pipeline import Inspection
from hairline.inspection.result import Result
from hairline.inspection.snapping import snapped_to_loop, snapped_to_tap
from hairline.measurement.defects import Area, Kind

# A snapped outline errs by this share of the root of its area. Chosen on `damaged-concrete/train`.
_EDGE_ERROR = 0.045


def area_at(result: Result, point: Points) -> Area | None:
    """The smallest, where several lie there."""
    there = (area for area in result.areas if encloses(area.outlines, point))
    return min(there, key=lambda area: cv2.contourArea(area.outlines[0]), default=None)


def answer_on_area(area: Area, *, is_real: bool) -> AreaMark:
    return _changed(area, area.outlines if is_real else ())


def described(inspection: Inspection, area: Area, kind: Kind, note: str, depth_mm: float | None) -> AreaMark:
    mark = _changed(area, area.outlines)
    return _joined(inspection, replace(mark, area=replace(mark.area, kind=kind, note=note, depth_mm=depth_mm)))


def tapped(inspection: Inspection, kind: Kind, point: Points) -> AreaMark | None:
    """The model's area there, or else what looks like the surface under the finger."""
    known = (area for area in inspection.areas if area.kind == kind and encloses(area.outlines, point))
    if area := next(known, None):
        return answer_on_area(area, is_real=True)
    return _added(inspection, kind, snapped_to_tap(inspection.photo.pixels, point))


def looped(inspection: Inspection, kind: Kind, loop: Points) -> AreaMark | None:
    return _added(inspection, kind, snapped_to_loop(inspection.photo.pixels, loop))


def brushed(inspection: Inspection, kind: Kind, line: Points, width_px: float, *, adds: bool) -> AreaMark | None:
    """It adds to the area of that kind which it touches most, or begins one.

    Or it rubs out of all of that kind that it touches, or else of any counted ones.
    """
    raster = Raster([line], width_px)
    stroke = raster.stroked([line], width_px)
    shares = {area: np.count_nonzero(stroke & raster.filled([area.outlines])) for area in inspection.areas}
    touched = sorted(filter(shares.get, shares), key=lambda area: -shares[area])
    alike = [area for area in touched if area.kind == kind]
    if not adds:
        free = count(_free_number(inspection))
        rubbed = alike or [area for area in touched if not area.is_suspected]
        marks = [mark for area in rubbed for mark in _rubbed(area, line, width_px, free)]
        return replace(marks[0], others=tuple(marks[1:])) if marks else None
    if not alike:
        return _added(inspection, kind, next(iter(raster.regions(stroke)), ()))
    raster = Raster([line, alike[0].outlines[0]], width_px)
    whole = raster.filled([alike[0].outlines]) | raster.stroked([line], width_px)
    return _joined(inspection, _changed(alike[0], raster.regions(whole)[0]))


def _rubbed(area: Area, line: Points, width_px: float, free: Iterator[int]) -> Iterator[AreaMark]:
    raster = Raster([line, area.outlines[0]], width_px)
    largest, *rest = raster.regions(raster.filled([area.outlines]) & ~raster.stroked([line], width_px)) or [()]
    yield (mark := _changed(area, largest))
    # What is smaller than the brush was meant to go with the stroke.
    for part in (each for each in rest if cv2.contourArea(each[0]) > width_px**2):
        yield AreaMark(replace(mark.area, id=next(free), outlines=part))


def _added(inspection: Inspection, kind: Kind, outlines: Outlines) -> AreaMark | None:
    if not outlines:
        return None
    error_px = float(_EDGE_ERROR * np.sqrt(cv2.contourArea(outlines[0])))
    area = Area(kind=kind, id=_free_number(inspection), is_confirmed=True, outlines=outlines, edge_error_px=error_px)
    return _joined(inspection, AreaMark(area))


def _joined(inspection: Inspection, mark: AreaMark) -> AreaMark:
    """With each of the inspector's own areas of its kind that it overlaps, so that no part counts twice."""
    own = [area for area in inspection.areas if area.is_confirmed and area.id != mark.area.id]
    if not (met := [own[each] for each in overlapping([mark.area], own)[0]]):
        return mark
    if mark.before:
        return AreaMark(united([mark.area, *met])[0], mark.before, tuple(_changed(each, ()) for each in met))
    return AreaMark(united([*met, mark.area])[0], met[0], tuple(_changed(each, ()) for each in met[1:]))


def _free_number(inspection: Inspection) -> int:
    taken = (*inspection.areas, *inspection.detection.areas, *(mark.area for mark in marks_in(inspection.corrections)))
    return max((each.id for each in taken), default=0) + 1


def _changed(area: Area, outlines: Outlines) -> AreaMark:
    return AreaMark(replace(area, is_confirmed=True, is_suspected=False, outlines=outlines), area)
