"""A gauge that the inspector draws across a crack or a joint, and its reading in another photo."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from hairline.change.comparison import Amount
from hairline.change.correlation import Gap, Surfaces
from hairline.change.movement import error_factor, movement_of, readings_along
from hairline.change.overlap import aligned, gaps_of, surfaces_of
from hairline.change.pair import movement_amounts
from hairline.core.arrays import Points
from hairline.geometry.polyline import distances_along, evenly_spaced, normals_to
from hairline.inspection.pipeline import Inspection
from hairline.registration.parallax import Parallax

# How far along the crack or joint it reads, to either side, in the photo's pixels and in its own lengths.
_REACH_PX, _REACH_LENGTHS = 150, 1.5
# Across a joint, the share of its length that is taken for the gap.
_GAP_SHARE = 0.6
_CROSSES_PX = 3


def readings(
    other: Inspection, own: Inspection, gauges: Sequence[Points], tie_points: tuple[Points, Points] | None
) -> list[tuple[Amount, Amount] | None]:
    """For each gauge, given by its ends in the own photo: the opening and sliding from the other photo to that."""
    if (alignment := aligned(other, own, tie_points)) is None:
        return [None] * len(gauges)
    surfaces, parallax = surfaces_of(other, own, alignment), Parallax.of(alignment.homography, other.photo, own.photo)
    return [_reading(surfaces, _gap_under(ends, own), parallax, own) for ends in gauges]


def _reading(surfaces: Surfaces, gap: Gap, parallax: Parallax, own: Inspection) -> tuple[Amount, Amount] | None:
    along = readings_along(surfaces, [gap])
    with ThreadPoolExecutor() as pool:
        movement = movement_of(along, parallax, error_factor(surfaces, along.spread, pool))
    return movement_amounts(movement, own.scale) if movement else None


def _gap_under(ends: Points, inspection: Inspection) -> Gap:
    """The stretch of the crack that it crosses, or else of a straight joint at right angles through its middle."""
    length_px = float(np.linalg.norm(ends[1] - ends[0]))
    reach_px, on_gauge = max(_REACH_PX, _REACH_LENGTHS * length_px), evenly_spaced(ends, 2)
    for gap in (gap for crack in inspection.cracks + inspection.suspected for gap in gaps_of(crack)):
        near = np.flatnonzero(np.linalg.norm(gap.points - ends.mean(axis=0), axis=1) < length_px / 2 + _CROSSES_PX)
        distances_px = np.linalg.norm(gap.points[near, None] - on_gauge, axis=2).min(axis=1)
        if distances_px.min(initial=np.inf) < _CROSSES_PX:
            along = distances_along(gap.points)
            return Gap(gap.points[np.abs(along - along[near[distances_px.argmin()]]) < reach_px], gap.width_px)
    joint = ends.mean(axis=0) + np.array([[-reach_px], [reach_px]]) * normals_to(ends[1:] - ends[:1])
    return Gap(evenly_spaced(joint, 2), _GAP_SHARE * length_px)
