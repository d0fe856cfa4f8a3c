"""A photo's areas: those that the model finds, as the inspector's marks leave them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import cv2
import numpy as np

from hairline.core.arrays import Mask, Points
from hairline.detection.area_model import AreaModel, areas_in
from hairline.geometry.components import corner_of
from hairline.geometry.regions import Outlines, Raster, as_outline, boxes_meet
from hairline.imaging.photo import Photo
from hairline.inspection.corrections import AreaMark, Correction
from hairline.measurement.defects import Area, Crack, kind_called

# What is left of a model's area beside the inspector's is dropped if it is under this share of it.
_LEAST_LEFT = 0.4
# A rim is as broad as so many edge errors to each side. A line is the rim if it runs along it for so many breadths.
_RIM_ERRORS, _ALONG_THE_RIM = 1.5, 2.5
# In rims: a thinner area may be a wide crack.
_THINNEST_RIMS = 2
_MOSTLY_RIM, _POINTS_TRIED = 0.6, 40


def find_areas(model: AreaModel, photo: Photo) -> tuple[Area, ...]:
    """Numbered, the counted ones first and the largest first."""
    size_px = photo.width_px, photo.height_px
    areas = [
        Area(
            kind=kind_called(found.kind.name),
            model_confidence=found.confidence,
            is_suspected=found.confidence < found.kind.counted_from,
            outlines=found.outlines,
            edge_error_px=found.edge_error_px,
        )
        for found in areas_in(model.predict(photo.pixels), model.description, size_px, photo.no_data)
    ]
    return tuple(replace(area, id=number) for number, area in enumerate(in_order(areas), start=1))


def in_order(areas: Iterable[Area]) -> list[Area]:
    return sorted(areas, key=lambda area: (area.is_suspected, -cv2.contourArea(area.outlines[0])))


def marks_in(corrections: Sequence[Correction]) -> list[AreaMark]:
    return [each for each in corrections if isinstance(each, AreaMark)]


def corrected_areas(found: Sequence[Area], corrections: Sequence[Correction], region: Points) -> list[Area]:
    """Within the region that was kept, given by its corners."""
    marks = marks_in(corrections)
    marked = {mark.area.id: mark.area for mark in marks}
    free = count(max([0, *marked, *(area.id for area in found)]) + 1)
    own = [area for area in marked.values() if area.outlines]
    left = [
        replace(area, id=next(free)) if area.id in marked else area
        for area in unsettled(found, [*own, *(mark.before for mark in marks if mark.before)])
    ]
    return in_order(filter(None, (_within(area, region) for area in (*own, *left))))


def unsettled(found: Iterable[Area], settled: Sequence[Area]) -> Iterator[Area]:
    """What is left of each beside the settled ones of its kind."""
    for area in found:
        alike = [each.outlines for each in settled if each.kind == area.kind]
        if not boxes_meet(alike, area.outlines).any():
            yield area
            continue
        raster = Raster(area.outlines)
        whole = raster.filled([area.outlines])
        left = raster.regions(whole & ~raster.filled(alike))
        if left and cv2.countNonZero(raster.filled(left[:1])) >= _LEAST_LEFT * cv2.countNonZero(whole):
            yield replace(area, outlines=left[0])


def clear_rims(mask: Mask, areas: Iterable[Area]) -> None:
    """Takes the lines that run along a counted spall's rim out of a mask of cracks. One that crosses it stays whole."""
    for outline, reach_px in rims_of(area for area in areas if not area.is_suspected):
        _clear_rim(mask, outline, reach_px)


def rims_of(areas: Iterable[Area]) -> Iterator[tuple[Points, float]]:
    """Each one's outline, and how far it reaches to each side."""
    for area in areas:
        reach_px = max(3, _RIM_ERRORS * area.edge_error_px)
        if area.kind.has_rim and (area.is_confirmed or _thickness_px(area.outlines) > _THINNEST_RIMS * reach_px):
            yield area.outlines[0], reach_px


def is_on_a_rim(crack: Crack, rims: Iterable[tuple[Points, float]]) -> bool:
    points = crack.points[:: len(crack.points) // _POINTS_TRIED + 1].tolist()
    return any(
        np.mean([abs(cv2.pointPolygonTest(outline, point, True)) < reach_px for point in points]) > _MOSTLY_RIM
        for outline, reach_px in rims
    )


def _clear_rim(mask: Mask, outline: Points, reach_px: float) -> None:
    shortest_px = _ALONG_THE_RIM * 2 * reach_px
    left, top = np.maximum(outline.min(axis=(0, 1)) - reach_px - shortest_px, 0).astype(int).tolist()
    right, bottom = (outline.max(axis=(0, 1)) + reach_px + shortest_px + 1).astype(int).tolist()
    box = np.s_[top:bottom, left:right]
    on_rim = cv2.polylines(np.zeros_like(mask[box]), [outline - corner_of(box)], True, 255, round(2 * reach_px))
    on_rim = cv2.bitwise_and(on_rim, mask[box])
    for piece in cv2.findContours(on_rim, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if max(cv2.minAreaRect(piece)[1]) < shortest_px:
            cv2.fillPoly(on_rim, [piece], 0)
    mask[box] ^= on_rim
    # Where the line strays from the outline, it would leave stubs.
    beside = cv2.dilate(on_rim, np.ones((3, 3), np.uint8))
    for piece in cv2.findContours(mask[box], cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        columns, rows = piece[:, 0].T.astype(int)
        if max(cv2.boundingRect(piece)[2:]) < shortest_px and beside[rows, columns].any():
            cv2.fillPoly(mask, [piece], 0, offset=corner_of(box))


def _thickness_px(outlines: Outlines) -> float:
    """The radius of the largest circle in it."""
    raster = Raster(outlines)
    return float(cv2.distanceTransform(raster.filled([outlines]), cv2.DIST_L2, 3).max()) / raster.zoom


def _within(area: Area, region: Points) -> Area | None:
    points = area.outlines[0][:, 0]
    if ((points >= region[0]) & (points <= region[2])).all():
        return area
    raster = Raster(area.outlines)
    kept = raster.regions(
        raster.filled([area.outlines])
        & raster.filled([(as_outline(region + 0.49 * np.sign(region.mean(axis=0) - region)),)])
    )
    return replace(area, outlines=kept[0]) if kept else None
