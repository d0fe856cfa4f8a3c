"""Joins the areas of a surface's photos. What the inspector has settled in one photo holds for all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from hairline.geometry.regions import Raster, boxes_meet, covered_share, moved
from hairline.inspection.areas import in_order, marks_in, unsettled
from hairline.mapping.placed import Placed
from hairline.measurement.defects import Area


def joined_areas(photos: Sequence[Placed]) -> list[Area]:
    """Numbered anew, unless there is only one photo."""
    areas = [_on_surface(area, photo) for photo in photos for area in photo.result.areas]
    if len(photos) == 1:
        return areas
    marks = ((mark, photo) for photo in photos for mark in marks_in(photo.result.corrections))
    settled = [_on_surface(mark.before, photo) for mark, photo in marks if mark.before]
    own = list(_united([area for area in areas if area.is_confirmed]))
    found = [area for area in areas if not area.is_confirmed]
    counted = list(unsettled(_united([area for area in found if not area.is_suspected]), own + settled))
    suspected = unsettled(_united([area for area in found if area.is_suspected]), own + settled + counted)
    return [replace(area, id=number) for number, area in enumerate(in_order([*own, *counted, *suspected]), start=1)]


def _on_surface(area: Area, photo: Placed) -> Area:
    error_px = photo.zoom * float(np.hypot(area.edge_error_px, photo.seam_px / 2))
    return replace(area, outlines=moved(area.outlines, photo.to_surface), edge_error_px=error_px)


def _united(areas: Sequence[Area]) -> Iterator[Area]:
    """Those of one kind that overlap become one, with all their notes and their greatest depth."""
    groups, regions = DisjointSet(range(len(areas))), [area.outlines for area in areas]
    for index, area in enumerate(areas):
        for other in np.flatnonzero(boxes_meet(regions[:index], area.outlines)).tolist():
            is_apart = areas[other].kind == area.kind and not groups.connected(index, other)
            if is_apart and covered_share(area.outlines, [regions[other]]):
                groups.merge(index, other)
    for members in ([areas[index] for index in sorted(group)] for group in groups.subsets()):
        raster = Raster([area.outlines[0] for area in members])
        for outlines in raster.regions(raster.filled(area.outlines for area in members)):
            yield replace(
                max(members, key=lambda area: area.confidence or 0),
                outlines=outlines,
                note="; ".join(dict.fromkeys(area.note for area in members if area.note)),
                depth_mm=max((area.depth_mm for area in members if area.depth_mm), default=None),
            )
