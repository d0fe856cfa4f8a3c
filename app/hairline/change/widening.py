"""How much wider a crack is than in the other photo, and how much of that the light could have done.

Blur hides a fine crack's edges but keeps the area of its dip in the grey profile, so its width is read from that
area. A wide, deep crack shows its edges, which light does not move, so its width is read from those.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hairline.change.sightings import Sighting
from hairline.core.arrays import Floats, Points, robust_deviation
from hairline.measurement.widths import FLOOR_DEPTH

# All chosen on benchmarks/growth.py and on the real pairs of `train` and `val`.
_FEWEST_POINTS = 40
# A crack that has opened only in part is looked at in overlapping parts of so many points.
_PART_POINTS = 250
# Of many parts, one will stand out by chance, so a part's uncertainty is this many times as large.
_CAUTION_WITH_PARTS = 1.8
# Over these ranges of a dip's span and depth, the reading goes over from its area to its edges.
_EDGES_FROM_SPAN_PX, _EDGES_FROM_DEPTH = (7, 10), (0.3, 0.45)

# What the light can do to a dip's area, as shares of it: always, for each unit by which the surface's own pattern
# differs beyond a camera's noise, and for each unit by which the line's darkness has changed unevenly.
_LEAST_LIGHT_SHARE = 0.07
_SURFACE_CHANGE_FACTOR, _SURFACE_NOISE = 8, 0.002
_UNEVEN_DARKNESS_FACTOR = 0.45
_LIGHT_SPARED_BY_EDGES = 0.6
_TINY = 1e-3
# The weights of the uncertainty's other terms, which `_uncertainty_px` names.
_RESOLUTION, _SCATTER, _WIDTH_NOISE, _LIT_FLOOR, _STEP, _BLUR, _HAZE = 0.24, 1.3, 2.2, 1.5, 0.45, 0.9, 0.65


@dataclass(frozen=True, eq=False)
class Widening:
    px: float
    uncertainty_px: float
    at: Points  # the points over which it holds

    @property
    def is_wider(self) -> bool:
        return self.px > self.uncertainty_px

    @property
    def is_sure(self) -> bool:
        return abs(self.px) > self.uncertainty_px


def width_noise_of(cracks: Sequence[Sighting]) -> float:
    """How far the change in width jumps from one stretch to the next, as a share of the width: a weighted median.

    A crack opens evenly, whereas a new light or viewpoint acts on each of its bends in another way.
    """
    jumps, areas = [np.zeros(1)], [np.full(1, _TINY)]
    for crack in cracks:
        both = crack.dip_areas_px[crack.rows_with_dips]
        steps = np.abs(np.diff(_difference(both)))
        # The points of one stretch share one reading.
        starts_stretch = steps > 0
        jumps.append(steps[starts_stretch])
        areas.append(both[1:][starts_stretch].mean(axis=1) + _TINY)
    weights = np.concatenate(areas)
    return float(np.quantile(np.concatenate(jumps) / weights, 0.5, weights=weights, method="inverted_cdf"))


def widening(crack: Sighting, zoom: float, width_noise: float) -> Widening | None:
    """Of the whole crack or, where only a part of it has opened, of that part. None if too little was compared."""
    rows = crack.rows_with_dips
    if len(rows) < _FEWEST_POINTS:
        return None
    # A short crack has as few stretches to even out its errors as a part has.
    caution = float(np.clip(np.sqrt(_PART_POINTS / len(rows)), 1, _CAUTION_WITH_PARTS))
    whole = _widening(crack.at(rows), zoom, width_noise, caution)
    parts = [
        _widening(crack.at(rows[start : start + _PART_POINTS]), zoom, width_noise, _CAUTION_WITH_PARTS)
        for start in range(0, len(rows) - _PART_POINTS, _PART_POINTS // 4)
    ]
    most = max(parts, key=lambda part: part.px / part.uncertainty_px, default=whole)
    # As much as another part seems to have closed, the light or the viewpoint can make this one seem to have opened.
    closing_px = max([0, *(-part.px for part in parts)])
    most = replace(most, uncertainty_px=most.uncertainty_px + closing_px)
    return most if most.is_wider and not whole.is_wider else whole


def _widening(crack: Sighting, zoom: float, width_noise: float, caution: float) -> Widening:
    finer_span_px = np.median(crack.dip_spans_px, axis=0).min() / max(1, zoom)
    is_wide = np.interp(finer_span_px, _EDGES_FROM_SPAN_PX, (0, 1))
    by_edges = float(is_wide * np.interp(_typical(crack.dip_depths), _EDGES_FROM_DEPTH, (0, 1)))
    px_per_area = (1 - by_edges) / FLOOR_DEPTH
    area_changes = _difference(crack.dip_areas_px)
    changes_px = area_changes * px_per_area + _difference(crack.dip_spans_px) * by_edges
    # A change of contrast may be a tone curve or a haze, which act unlike on a crack's floor. Both must show it.
    haze_px = np.median(_difference(crack.hazy_areas_px) - area_changes) * px_per_area
    uncertainty_px = caution * _uncertainty_px(crack, changes_px, by_edges, width_noise) + _HAZE * abs(haze_px)
    return Widening(float(np.median(changes_px) + haze_px / 2), float(uncertainty_px), crack.points)


def _uncertainty_px(crack: Sighting, changes_px: Floats, by_edges: float, width_noise: float) -> float:
    """The root of the summed squares of all that can pass for a change of width."""
    area_px, span_px = _typical(crack.dip_areas_px), _typical(crack.dip_spans_px)
    coarseness = np.median(crack.coarseness)
    uneven_darkness = robust_deviation(crack.darkness - crack.other_darkness) / max(np.median(crack.darkness), 0.01)
    light_share = math.hypot(
        _LEAST_LIGHT_SHARE,
        _SURFACE_CHANGE_FACTOR * max(np.median(crack.surface_difference) - _SURFACE_NOISE, 0),
        _UNEVEN_DARKNESS_FACTOR * uneven_darkness,
    )
    resolution = _RESOLUTION * coarseness
    light = light_share * area_px / FLOOR_DEPTH * (1 - _LIGHT_SPARED_BY_EDGES * by_edges)
    scatter = _SCATTER * robust_deviation(changes_px)
    noise_of_the_pair = _WIDTH_NOISE * width_noise * area_px
    # A floor that is lit in only one photo shifts the edges.
    lit_floor = _LIT_FLOOR * by_edges * np.median(_difference(crack.dip_depths)) * span_px
    # At a step, the viewpoint decides how far one sees into the gap.
    step = _STEP * np.median(crack.edge_asymmetry) * span_px
    blur = _BLUR * by_edges * np.median(crack.blur_px) * coarseness
    return math.hypot(resolution, light, scatter, noise_of_the_pair, lit_floor, step, blur)


def _difference(in_both: Floats) -> Floats:
    """The own photo's reading less the other's."""
    own, other = in_both.T
    return own - other


def _typical(in_both: Floats) -> float:
    return float(np.median(in_both.mean(axis=1)))
