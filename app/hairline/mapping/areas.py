"""Joins the areas of a surface's photos. What the inspector has settled in one photo holds for all."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from hairline.geometry.regions import Raster, as_outline, covered_share, moved
from hairline.inspection.areas import LEAST_LEFT, in_order, marks_in, overlapping, parts_of, united, unsettled
from hairline.mapping.placed import Placed
from hairline.measurement.defects import Area


class _Shown(NamedTuple):
    """An area as one photo has it, or had it before a mark."""

    area: Area  # on the surface
    photo: Placed
    settled_at: float  # when the inspector last marked it, if ever


def joined_areas(photos: Sequence[Placed]) -> list[Area]:
    """Numbered anew, unless there is only one photo."""
    shown = [_shown(area, photo) for photo in photos for area in photo.result.areas]
    if len(photos) == 1:
        return [each.area for each in shown]
    own = [each for each in shown if each.area.is_confirmed]
    marks = ((mark, photo) for photo in photos for mark in marks_in(photo.result.corrections))
    settled = own + [
        _Shown(_on_surface(mark.before, photo), photo, mark.made_at) for mark, photo in marks if mark.before
    ]
    left: list[Area] = []
    for each, places in zip(
        shown, overlapping([each.area for each in shown], [each.area for each in settled]), strict=True
    ):
        later = [
            at for at in places if settled[at].photo is not each.photo and settled[at].settled_at > each.settled_at
        ]
        kept = [own[at].area for at in later if at < len(own)]
        left += _beyond(each.area, [settled[at] for at in later], kept) if later else [each.area]
    counted = _united([area for area in left if not area.is_suspected])
    suspected = unsettled(_united([area for area in left if area.is_suspected]), counted)
    return [replace(area, id=number) for number, area in enumerate(in_order([*counted, *suspected]), start=1)]


def largest_views(areas: Sequence[Area], photos: Sequence[Placed]) -> list[tuple[int, int]]:
    """For each of these suspected areas of the surface, the photo that shows most of it, and its number there."""
    views = [
        (index, _on_surface(area, photo))
        for index, photo in enumerate(photos)
        for area in photo.result.areas
        if area.is_suspected
    ]
    largest = (
        max((views[at] for at in places), key=lambda view: covered_share(area.outlines, [view[1].outlines]))
        for area, places in zip(areas, overlapping(areas, [view for _, view in views]), strict=True)
        if places
    )
    return [(index, view.id) for index, view in largest]


def _shown(area: Area, photo: Placed) -> _Shown:
    marks = [mark for mark in marks_in(photo.result.corrections) if mark.area.outlines and area.is_confirmed]
    (places,) = overlapping([area], [mark.area for mark in marks])
    return _Shown(_on_surface(area, photo), photo, max((marks[at].made_at for at in places), default=-math.inf))


def _on_surface(area: Area, photo: Placed) -> Area:
    error_px = photo.zoom * float(np.hypot(area.edge_error_px, photo.seam_px / 2))
    return replace(area, outlines=moved(area.outlines, photo.to_surface), edge_error_px=error_px)


def _beyond(area: Area, later: Sequence[_Shown], own: Sequence[Area]) -> list[Area]:
    """The inspector's word takes the place of what was there only as far as its photo shows. The rest goes on."""
    raster = Raster(area.outlines)
    whole, settled = raster.filled([area.outlines]), raster.filled(each.area.outlines for each in later)
    left = whole & ~settled
    for photo in {each.photo for each in later}:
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
