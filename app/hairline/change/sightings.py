"""Follows a crack of one photo through the other photo's pixels. No mask of the other photo is asked.

The photo that holds the crack is the *own* one. A branch is cut into short stretches. For each, both photos are
resampled into small patches in register, and read across the line.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise

import numpy as np

from hairline.change import bands
from hairline.change.bands import ACROSS_PX, OFFSETS, SAME_PATTERN, Band
from hairline.change.patches import SEARCH_PX, SIZE_PX, cut_patches, equally_sharp
from hairline.core.arrays import MAD_TO_DEVIATION, Floats, Indices, Points, median
from hairline.geometry.polyline import evenly_spaced, smooth_normals
from hairline.imaging.resampling import Pyramid
from hairline.measurement.defects import Branch
from hairline.registration.texture import as_log

# Lengths here are in the pixels of a patch, which are those of the coarser photo or, on a wide crack, larger.
_STRETCH_PX = 64
_OVERLAP_PX = 8
_WIDEST_PX = 9
_FEWEST_FOR_WIDTH = 10
_BURNT_OUT = 250
# All chosen on the rendered pairs of benchmarks/growth.py and on the real pairs of `train` and `val`.
# In logarithms: the most that two plain surfaces differ, that two unobstructed ones do, and that their light does.
_ALIKE, _UNOBSTRUCTED, _SAME_LIGHT = 0.012, 0.03, 0.25
# Shares of the own line's darkness: the other photo has the line too; and each side is this much lighter than it.
_WAS_THERE, _RIDGE = 0.35, 0.4
# For comparing widths a fainter line will do: a share of the own darkness, or so many noises and this darkness.
_TRACE_SHARE, _TRACE_NOISES, _TRACE_DARKNESS = 0.25, 4, 0.06
_PALE = 0.03
# Sharpness is matched on the surface outside a band that is this much wider than the crack.
_CLEAR_OF_CRACK_PX = 14


@dataclass(frozen=True, eq=False)
class PhotoMapping:
    """How to get from the photo that holds a crack to the other one."""

    own: Pyramid
    other: Pyramid
    to_other: Callable[[Points], Points]
    is_shared: Callable[[Points], Floats]  # whether both photos show these points, with no card on them
    contrast: float  # the own photo's, over the other's
    brightness: float  # the logarithm of the same ratio of light


@dataclass(frozen=True, eq=False)
class Sighting:
    """What both photos show along a line, with a value for each of its points. Lengths are the own photo's pixels."""

    points: Points
    steps_px: Floats  # the length that each point stands for
    coarseness: Floats  # own pixels to one of those compared
    is_shared: Floats
    darkness: Floats  # of the line against its two sides, in logarithms; its lightness, if it is pale
    other_darkness: Floats  # the same in the other photo, at the darkest line nearby
    noise: Floats  # how much the two darknesses differ where there is no crack
    is_ridge: Floats  # darker than either side, which a shadow's edge is not
    is_same_surface: Floats  # the pattern on both sides is the same in both photos
    surface_difference: Floats  # how much the two patterns differ beside the line, in logarithms
    is_same_light: Floats  # the surface is about as bright as the rest of the pair leads one to expect
    blur_px: Floats  # how much sharper one photo was
    edge_asymmetry: Floats  # how much darker one side is, against the dip's own depth
    # The crack's dip in the grey profile: a column for the own photo and one for the other, NaN where not compared.
    dip_areas_px: Floats
    dip_spans_px: Floats
    dip_depths: Floats
    hazy_areas_px: Floats  # the areas, if a haze and not a tone curve has changed the contrast

    @property
    def is_alike(self) -> Floats:
        """There may be no pattern to tell by, but nothing beside the line differs."""
        return self.is_same_light & (self.surface_difference < _ALIKE)

    @property
    def is_unobstructed(self) -> Floats:
        return self.is_same_light & (self.surface_difference < _UNOBSTRUCTED)

    @property
    def is_in_both(self) -> Floats:
        is_line = self.is_shared & (self.darkness > self.noise)
        return is_line & (self.other_darkness > np.maximum(_WAS_THERE * self.darkness, self.noise))

    @property
    def rows_with_dips(self) -> Indices:
        return np.flatnonzero(~np.isnan(self.dip_areas_px[:, 0]))

    def at(self, rows: Indices) -> "Sighting":
        """Of these points only."""
        return Sighting(*(getattr(self, each.name)[rows] for each in fields(Sighting)))

    def with_dips_swapped(self) -> "Sighting":
        """For a past crack, whose widening is the other photo's reading less its own."""
        return replace(
            self,
            dip_areas_px=self.dip_areas_px[:, ::-1],
            dip_spans_px=self.dip_spans_px[:, ::-1],
            dip_depths=self.dip_depths[:, ::-1],
            hazy_areas_px=self.hazy_areas_px[:, ::-1],
        )


def sight(branch: Branch, mapping: PhotoMapping) -> Sighting:
    """What both photos show along a branch of the own one."""
    step_px = _step_px(branch, mapping)
    spaced = evenly_spaced(branch.points, step_px, branch.widths_px)
    points, widths = spaced[:, :2], spaced[:, 2] / step_px
    normals = smooth_normals(points, 3)
    is_shared = mapping.is_shared(points)

    stretches = []
    bounds = np.linspace(0, len(points), math.ceil(len(points) / _STRETCH_PX) + 1).astype(int)
    for first, last in pairwise(bounds):
        rows = slice(max(0, first - _OVERLAP_PX), last + _OVERLAP_PX)
        stretch = _unseen(points[rows], step_px)
        if is_shared[rows].any():
            stretch = _read(replace(stretch, is_shared=is_shared[rows]), mapping, normals[rows], widths[rows], step_px)
        stretches.append(stretch.at(np.arange(first, last) - rows.start))
    return joined(stretches)


def joined(sightings: Sequence[Sighting]) -> Sighting:
    """One after the other."""
    return Sighting(*(np.concatenate([getattr(part, each.name) for part in sightings]) for each in fields(Sighting)))


def _step_px(branch: Branch, mapping: PhotoMapping) -> float:
    """Own pixels to one of a patch: as coarse as the coarser photo, and coarse enough for the crack to fit."""
    side_px = 20
    middle = branch.points[len(branch.points) // 2]
    corner, *others = mapping.to_other(middle + np.array([(0, 0), (side_px, 0), (0, side_px)]))
    zoom = np.sqrt(abs(np.linalg.det(others - corner))) / side_px
    return max(1, 1 / max(zoom, 0.1), float(np.percentile(branch.widths_px, 80)) / _WIDEST_PX)


def _unseen(points: Points, step_px: float) -> Sighting:
    """A stretch of which nothing has been read."""
    count = len(points)
    zero, no = np.zeros(count), np.zeros(count, bool)
    return Sighting(
        points=points,
        steps_px=np.hypot(*np.gradient(points, axis=0).T),
        coarseness=np.full(count, step_px),
        **dict.fromkeys(("is_shared", "is_ridge", "is_same_surface", "is_same_light"), no),
        **dict.fromkeys(("darkness", "other_darkness", "noise", "surface_difference"), zero),
        **dict.fromkeys(("blur_px", "edge_asymmetry"), zero),
        **dict.fromkeys(("dip_areas_px", "dip_spans_px", "dip_depths", "hazy_areas_px"), np.full((count, 2), np.nan)),
    )


def _read(stretch: Sighting, mapping: PhotoMapping, normals: Points, widths: Floats, step_px: float) -> Sighting:
    """Fills in a stretch from the two photos' patches round it."""
    points, count = stretch.points, len(stretch.points)
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    band = Band((points - centre) / step_px + (SIZE_PX - 1) / 2, normals)
    half_width = min(median(widths), _WIDEST_PX) / 2
    own, other, is_matched = cut_patches(mapping.own, mapping.other, mapping.to_other, centre, step_px)
    surface = 1 - band.drawn(0, int(2 * half_width) + _CLEAR_OF_CRACK_PX)
    own, other, blur_px = equally_sharp(own, other, normals.mean(axis=0), surface)
    is_burnt_out = np.maximum(*(np.median(band.across(patch), axis=1) for patch in (own, other))) > _BURNT_OUT
    own, other = as_log(own), as_log(other)
    has_expected_light = abs(median((own - other)[::4, ::4].ravel()) - mapping.brightness) < _SAME_LIGHT
    other *= mapping.contrast

    blurred_half = float(np.linalg.norm([half_width, 1.0, blur_px]))
    own_strip, other_strip = band.across(own), band.across(other)
    # A crack that is filled with lime is a pale line, and is read as the dark one of the negative.
    if is_pale := np.mean(bands.darkness(own_strip, blurred_half), axis=0)[:, ACROSS_PX].mean() < -_PALE:
        own_strip, other_strip = -own_strip, -other_strip
    left, right = bands.darkness(own_strip, blurred_half)
    darkness = (left + right) / 2
    other_darkness = np.mean(bands.darkness(other_strip, blurred_half), axis=0)
    on_line = darkness[:, ACROSS_PX]
    # Where the patches' patterns did not match, the line may lie as far off as was searched.
    is_nearby = np.abs(OFFSETS) <= (max(1, half_width) if is_matched else SEARCH_PX / 2)
    is_beside = np.abs(OFFSETS) >= min(2 * blurred_half + 5, ACROSS_PX - 6)
    correlation, surface_difference = bands.sides(band, own, other, blurred_half)
    step, other_step = bands.step(own_strip, is_beside), bands.step(other_strip, is_beside)
    stretch = replace(
        stretch,
        darkness=on_line,
        other_darkness=other_darkness[:, is_nearby].max(axis=1),
        noise=np.full(count, MAD_TO_DEVIATION * median(np.abs(darkness - other_darkness)[:, is_beside].ravel())),
        is_ridge=np.minimum(left, right)[:, ACROSS_PX] > _RIDGE * on_line,
        is_same_surface=correlation > SAME_PATTERN,
        surface_difference=surface_difference,
        # A card's edge has the card on one side of it.
        is_same_light=(np.abs(step - other_step) < _SAME_LIGHT / 2) & has_expected_light,
        blur_px=np.full(count, blur_px),
        edge_asymmetry=np.abs(step) / np.clip(on_line, 0.01, 1),
    )

    is_usable = _can_compare_width(stretch) & ~is_burnt_out
    if is_pale or is_usable.sum() < _FEWEST_FOR_WIDTH:
        return stretch
    usable = Band(band.line[is_usable], normals[is_usable])
    dips, hazy_areas_px = bands.mean_dips(usable, own, other, blurred_half, mapping.contrast)

    def where_usable(own_and_other: Floats) -> Floats:
        return np.where(is_usable[:, None], own_and_other.astype(float), np.nan)

    return replace(
        stretch,
        dip_areas_px=where_usable(dips.area_px[:2]) * step_px,
        dip_spans_px=where_usable(dips.span_px[:2]) * step_px,
        dip_depths=where_usable(dips.depth[:2]),
        hazy_areas_px=where_usable(hazy_areas_px) * step_px,
    )


def _can_compare_width(stretch: Sighting) -> Floats:
    """Any plain line in the other photo will do: a hairline that now gapes is still the same crack."""
    plain = np.maximum(_TRACE_NOISES * stretch.noise, _TRACE_DARKNESS)
    was_there = stretch.other_darkness > np.minimum(_TRACE_SHARE * stretch.darkness, plain)
    return stretch.is_shared & was_there & (stretch.is_same_surface | (stretch.surface_difference < _ALIKE))
