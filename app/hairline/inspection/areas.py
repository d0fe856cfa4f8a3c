"""A photo's areas: those that the model finds, as the inspector's marks leave them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

import cv2
import numpy as np

from hairline.core.arrays import Points
from hairline.detection.area_model import AreaModel, areas_in
from hairline.geometry.regions import Outlines, Raster, as_outline, overlaps
from hairline.imaging.photo import Photo
from hairline.inspection.corrections import AreaMark, Correction
from hairline.measurement.defects import Area, kind_called
from hairline.measurement.size import area_size_of

# The inspector's outline takes the place of the model's if it leaves less than this share of that.
LEAST_LEFT = 0.4
_SLIVER = 0.05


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
    return [mark for each in corrections if isinstance(each, AreaMark) for mark in (each, *each.others)]


def corrected_areas(found: Sequence[Area], corrections: Sequence[Correction], region: Points) -> list[Area]:
    """Within the region that was kept, given by its corners."""
    own, left = list[Area](), list(found)
    for gesture in (marks_in([each]) for each in corrections if isinstance(each, AreaMark)):
        now, before = (
            [each.area for each in gesture if each.area.outlines],
            [each.before for each in gesture if each.before],
        )
        for area in (each for each in before if each.is_confirmed):
            own = list(_without(own, area))
        own, left = now + own, list(unsettled(left, now + before))
    marked = {mark.area.id for mark in marks_in(corrections)}
    free = count(max([0, *marked, *(area.id for area in found)]) + 1)
    areas: dict[int, Area] = {}
    for area in (part for each in (*own, *left) for part in _within(each, region)):
        is_free = area.id not in areas and (area.is_confirmed or area.id not in marked)
        numbered = area if is_free else replace(area, id=next(free))
        areas[numbered.id] = numbered
    return in_order(areas.values())


def _without(own: Sequence[Area], changed: Area) -> Iterator[Area]:
    """Where a region cuts an area, a mark changes only the part that was shown."""
    for area, met in zip(own, overlapping(own, [changed]), strict=True):
        if not met:
            yield area
        elif not np.array_equal(area.outlines[0], changed.outlines[0]):
            raster = Raster(area.outlines)
            part = cv2.dilate(raster.filled([changed.outlines]), np.ones((3, 3), np.uint8))
            yield from parts_of(area, raster.regions(cv2.subtract(raster.filled([area.outlines]), part)))


def unsettled(found: Sequence[Area], settled: Sequence[Area]) -> Iterator[Area]:
    """What is left of each beside the settled ones of its kind."""
    beside = overlapping(found, settled)
    for index, area in enumerate(found):
        if not beside[index]:
            yield area
            continue
        raster = Raster(area.outlines)
        whole = raster.filled([area.outlines])
        left = whole & ~raster.filled(settled[each].outlines for each in beside[index])
        if np.count_nonzero(left) >= LEAST_LEFT * np.count_nonzero(whole):
            yield from parts_of(area, raster.regions(left))


def overlapping(areas: Sequence[Area], others: Sequence[Area]) -> list[list[int]]:
    """For each area, the places of those others of its kind that it overlaps."""
    found: list[list[int]] = [[] for _ in areas]
    for index, other in overlaps([each.outlines for each in areas], [each.outlines for each in others]):
        found[index] += [other] * (areas[index].kind.key == others[other].kind.key)
    return found


def parts_of(area: Area, regions: Iterable[Outlines]) -> list[Area]:
    """The pieces that a cut leaves of it, without the slivers."""
    parts, least_px2 = (replace(area, outlines=each) for each in regions), _SLIVER * area_size_of(area, None).area
    return [each for each in parts if area_size_of(each, None).area >= least_px2]


def united(areas: Sequence[Area]) -> list[Area]:
    """As the first of them, with all their notes and their greatest depth."""
    raster = Raster([area.outlines[0] for area in areas])
    note = "; ".join(dict.fromkeys(area.note for area in areas if area.note))
    depth_mm = max((area.depth_mm for area in areas if area.depth_mm), default=None)
    regions = raster.regions(raster.filled(area.outlines for area in areas))
    return [replace(areas[0], outlines=each, note=note, depth_mm=depth_mm) for each in regions]


def _within(area: Area, region: Points) -> list[Area]:
    points = area.outlines[0][:, 0]
    if ((points >= region[0]) & (points <= region[2])).all():
        return [area]
    raster, inside = Raster(area.outlines), as_outline(region + 0.49 * np.sign(region.mean(axis=0) - region))
    kept = raster.regions(raster.filled([area.outlines]) & raster.filled([(inside,)]))
    return [replace(area, outlines=each) for each in kept]
