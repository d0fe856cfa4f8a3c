"""Joins the areas of a surface's photos. What the inspector has settled in one photo holds for all."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from hairline.geometry.regions import Raster, as_outline, moved
from hairline.inspection.areas import LEAST_LEFT, in_order, marks_in, overlapping, parts_of, united, unsettled
from hairline.mapping.placed import Placed
from hairline.measurement.defects import Area


def joined_areas(photos: Sequence[Placed]) -> list[Area]:
    """Numbered anew, unless there is only one photo."""
    shown_by = {_on_surface(area, photo): photo for photo in photos for area in photo.result.areas}
    if len(photos) == 1:
        return list(shown_by)
    own = {area: photo for area, photo in shown_by.items() if area.is_confirmed}
    marks = ((mark, photo) for photo in photos for mark in marks_in(photo.result.corrections))
    settled_in = own | {_on_surface(mark.before, photo): photo for mark, photo in marks if mark.before}
    found, settled, left = [area for area in shown_by if not area.is_confirmed], list(settled_in), list[Area]()
    for area, places in zip(found, overlapping(found, settled), strict=True):
        met = {each: settled_in[each] for each in map(settled.__getitem__, places)}
        elsewhere = {each: photo for each, photo in met.items() if photo is not shown_by[area]}
        left += _beyond(area, elsewhere, [each for each in met if each in own]) if elsewhere else [area]
    counted = _united([*own, *(area for area in left if not area.is_suspected)])
    suspected = unsettled(_united([area for area in left if area.is_suspected]), counted)
    return [replace(area, id=number) for number, area in enumerate(in_order([*counted, *suspected]), start=1)]


def _on_surface(area: Area, photo: Placed) -> Area:
    error_px = photo.zoom * float(np.hypot(area.edge_error_px, photo.seam_px / 2))
    return replace(area, outlines=moved(area.outlines, photo.to_surface), edge_error_px=error_px)


def _beyond(area: Area, settled_in: Mapping[Area, Placed], own: Sequence[Area]) -> list[Area]:
    """The inspector's word takes the place of the model's only as far as its photo shows. The rest goes on from it."""
    raster = Raster(area.outlines)
    whole, settled = raster.filled([area.outlines]), raster.filled(each.outlines for each in settled_in)
    left = whole & ~settled
    for photo in set(settled_in.values()):
        # An outline that ends at the photo's edge may stop a little short of it.
        slack = np.ones((2 * round(2 + area.edge_error_px * raster.zoom) + 1,) * 2, np.uint8)
        shown = whole & cv2.erode(raster.filled([(as_outline(photo.outline),)]), slack)
        if np.count_nonzero(shown & ~settled) < LEAST_LEFT * np.count_nonzero(shown):
            left &= ~shown
    if not area.is_suspected:
        left |= whole & raster.filled(each.outlines for each in own)
    return parts_of(area, raster.regions(left))


def _united(areas: Sequence[Area]) -> list[Area]:
    """Those of one kind that overlap become one, as sure as the surest."""
    groups = DisjointSet(range(len(areas)))
    for index, others in enumerate(overlapping(areas, areas)):
        for other in others:
            groups.merge(index, other)
    members = ([areas[index] for index in sorted(group)] for group in groups.subsets())
    return [area for each in members for area in united(sorted(each, key=lambda area: -(area.confidence or 0)))]
