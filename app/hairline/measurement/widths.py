"""Reads each station's width from the photo. The mask only says where to look."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields

import cv2
import numpy as np

from hairline.core.arrays import Floats, Pixels, Points
from hairline.imaging.resampling import sample
from hairline.measurement.dips import Dips, find_dips, profile_offsets
from hairline.measurement.stations import Stations

# The share of the surface's light that a crack's floor lacks. Blur hides the floor of a fine crack
# but keeps the dip's area, and area / depth is the width. Fitted on the gauge readings of Benz
# and Rodehorst by benchmarks/widths.py, as are _ASYMMETRY_SHARE and the uncertainties below.
FLOOR_DEPTH = 0.85
_ASYMMETRY_SHARE = 0.2

# Where the mask is too thin, a crack is looked for with profiles made for this half width.
_WIDE_HALF_PX = 24.0
_WIDE_EVERY = 4
_STATIONS_AT_ONCE = 3000


@dataclass(frozen=True, eq=False)
class Readings:
    points: Points  # on the middle of the dark line
    widths_px: Floats
    uncertainties_px: Floats  # the truth lies this near about 9 times in 10
    spans_px: Floats  # how wide the crack looks, blur included
    depths: Floats  # the share of the surface's light that its floor lacks
    visibility: Floats  # its depth, in grains of the surface
    blurred: Floats  # 1 where it may as well be wide and pale as fine and out of focus
    beyond_mask: Floats  # true where it is far wider than the mask
    light: Floats  # 1 where it is lighter than its surround


def read_widths(grey: Pixels, stations: Stations, floor_depth: float = FLOOR_DEPTH) -> Readings:
    """In batches on every core, so that memory does not grow with the length of crack."""
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        parts = list(pool.map(lambda batch: _read(grey, batch, floor_depth), stations.batches(_STATIONS_AT_ONCE)))
    return Readings(*(np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Readings)))


def _read(grey: Pixels, stations: Stations, floor_depth: float) -> Readings:
    half = mask_half = stations.average(stations.mask_radii_px, 6)
    points = stations.smooth(stations.points, 2 + half / 2)
    profiles = _profiles(grey, stations, points, half)
    light = _is_light(stations, profiles, half)
    dips = _widen_search(grey, stations, points, find_dips(_darkened(profiles, light), half, rough=True), half)

    # Each round centres the line on the last one's dips and fits the profiles' length to them,
    # so that the mask's own width is forgotten.
    for is_first in (True, False):
        points = _recentred(stations, points, dips, half)
        span = stations.average(dips.span_px, 4 + dips.span_px / 4)
        # A deep dip that fills its profile goes on beyond it. One that is broad and shallow is a stain.
        goes_on = is_first & (span > 3 * half) & (stations.average(dips.depth, 20) > 0.35)
        half = np.where(goes_on, 0.7 * span, np.clip(span / 2, 1, 1.5 + _plainness(stations, dips) * span / 2))
        dips = find_dips(_darkened(_profiles(grey, stations, points, half), light), half)

    stretch_px = 20 + 2 * half
    span = stations.average(dips.span_px, stretch_px)
    # A dip with steep edges, or one wider than any lens blurs, shows its own floor and edges.
    steep = _ramp(stations.average(dips.sharpness, stretch_px), 1.42, 1.6) * _ramp(span, 3.0, 4.5)
    resolved = np.maximum(np.maximum(steep, _ramp(span, 8, 14)) * _plainness(stations, dips), light)
    by_area = dips.area_px / np.maximum(floor_depth, dips.depth)
    by_edges = np.sqrt(np.maximum(dips.span_px**2 - 1, 0))
    widths = by_area + resolved * (by_edges - by_area)
    # Blur softens both edges alike. What one has over the other is a shadow or a broken lip, and no opening.
    edge_asymmetry = np.abs(stations.average(dips.edge_asymmetry_px, stretch_px)) * widths / np.maximum(span, widths)
    widths = np.maximum(widths - _ASYMMETRY_SHARE * np.minimum(edge_asymmetry, widths), 0.05)

    grain = stations.average(dips.grain, stretch_px)
    either = np.abs(stations.average(by_edges - by_area, stretch_px)) * (1 - steep)
    terms = [
        np.full_like(widths, 0.22),  # the least that the gauge readings bear out
        0.21 * np.minimum(widths, 4) + 0.02 * widths,  # a floor or an edge that is not as assumed
        0.8 * grain * span,
        0.6 * either * _ramp(span, 2.6, 5.0),  # pale and wide, or dark and blurred
        0.5 * edge_asymmetry,
        4 * (dips.depth - dips.own_depth),  # a shadow's edge on the crack itself
        light * np.minimum(widths, 2),
    ]
    return Readings(
        points=_within_mask(stations, _recentred(stations, points, dips, half), mask_half + 2),
        widths_px=widths,
        uncertainties_px=np.linalg.norm(terms, axis=0),
        spans_px=dips.span_px,
        depths=dips.own_depth,
        visibility=dips.depth / np.maximum(grain, 0.01),
        blurred=(either * _ramp(span, 3.0, 8.0) > np.maximum(2, 0.5 * widths)).astype(float),
        beyond_mask=dips.span_px > 2.2 * mask_half + 5,
        light=light,
    )


def _profiles(grey: Pixels, stations: Stations, points: Points, half: Floats) -> Floats:
    """Averaged along the line, which evens out the surface's grain and keeps the crack."""
    normals, offsets = stations.normals(points, 3 + half / 2), profile_offsets(half)
    x, y = (points[:, [axis]].astype(np.float32) + normals[:, [axis]].astype(np.float32) * offsets for axis in (0, 1))
    return stations.average(sample(grey, x, y), 2 + half / 4)


def _is_light(stations: Stations, profiles: Floats, half: Floats) -> Floats:
    """Judged on whole branches: lime and sealant run along a crack, a glint does not."""
    inside = np.abs(profile_offsets(half)) <= half[:, None]
    sides = np.stack([profiles[:, :8].mean(axis=1), profiles[:, -8:].mean(axis=1)])
    above = np.where(inside, profiles, 0).max(axis=1) - sides.max(axis=0)
    below = sides.min(axis=0) - np.where(inside, profiles, 255).min(axis=1)
    return (stations.average(above - 2 * np.maximum(below, 0), 1e6) > 25).astype(float)


def _darkened(profiles: Floats, light: Floats) -> Floats:
    return np.where(light[:, None], 255 - profiles, profiles)


def _widen_search(grey: Pixels, stations: Stations, points: Points, near: Dips, half: Floats) -> Dips:
    """A thin mask on the floor of a wide crack sees no edges. A stain is never this dark."""
    wide_half = np.maximum(half, _WIDE_HALF_PX)
    # What is this wide changes slowly, so one profile in a few stands for them all.
    is_read = (stations.index - stations.first) % _WIDE_EVERY == 0
    some = find_dips(_profiles(grey, stations, points, wide_half)[is_read], wide_half[is_read])
    far = Dips(*(getattr(some, each.name)[is_read.cumsum() - 1] for each in fields(Dips)))
    # A near dip that fills its profile has not found its edges either, and counts for less.
    found = np.maximum(near.contrast, 0) * np.where(near.span_px > 3 * half, 1.3, 4)
    lost = stations.average(far.contrast - found, 20) > 0
    lost &= stations.average(far.depth * (np.abs(far.offset_px) < far.span_px / 2), 20) > 0.35
    return Dips(*(np.where(lost, getattr(far, each.name), getattr(near, each.name)) for each in fields(Dips)))


def _plainness(stations: Stations, dips: Dips) -> Floats:
    """1 where a dip is too deep, or stands out too far from the grain, to be the surface's own."""
    contrast, grain = (stations.average(each, 20) for each in (dips.own_depth, dips.grain))
    return np.maximum(_ramp(contrast, 0.25, 0.45), _ramp(contrast / np.maximum(grain, 0.015), 9, 15))


def _recentred(stations: Stations, points: Points, dips: Dips, half: Floats) -> Points:
    """Where the crack fades, its dips are noise and the line keeps its course."""
    trust = _ramp(dips.depth / np.maximum(dips.grain, 0.01), 1.5, 4)
    shifts = stations.normals(points, 3 + half / 2) * (dips.offset_px * trust)[:, None]
    return stations.smooth(points + shifts, 2 + stations.average(dips.span_px, 20) / 4)


def _within_mask(stations: Stations, points: Points, most_px: Floats) -> Points:
    """A dark patch beside the crack must not pull its line away."""
    shifts = points - stations.points
    return stations.points + shifts * np.minimum(1, most_px / np.maximum(np.hypot(*shifts.T), 1e-6))[:, None]


def _ramp(values: Floats, low: float, high: float) -> Floats:
    return np.clip((values - low) / (high - low), 0, 1)
