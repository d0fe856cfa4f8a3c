"""Follows a crack of one photo through the other photo's pixels. No mask of the other photo is asked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np

from hairline.change import bands
from hairline.change.bands import ACROSS_PX, AGREES, OFFSETS, Band
from hairline.change.patches import SEARCH_PX, SIZE_PX, cut_patches, equally_sharp
from hairline.core.arrays import Floats, Indices, Mask, Points
from hairline.geometry.polyline import evenly_spaced, smooth_normals
from hairline.imaging.resampling import Pyramid, sample
from hairline.measurement.defects import Branch
from hairline.registration.texture import as_log

# Lengths here are in the pixels of a patch, which are those of the coarser photo or, on a wide crack, larger.
_STRETCH_PX = 64
_OVERLAP_PX = 8
_WIDEST_PX = 9
_FEWEST_FOR_WIDTH = 10
_BURNT_OUT = 250
# All chosen on the rendered pairs of benchmarks/growth.py and on the real pairs of `train` and `val`.
_ALIKE = 0.012
_SAME_LIGHT = 0.25
_WAS_THERE = 0.35


@dataclass(frozen=True, eq=False)
class PhotoMapping:
    """How to get from the photo that holds a crack to the other one."""

    own: Pyramid
    other: Pyramid
    mask: Mask
    to_other: Callable[[Points], Points]
    is_shared: Callable[[Points], Floats]  # whether both photos show these points, with no card on them
    contrast: float  # the own photo's, over the other's
    brightness: float


@dataclass(frozen=True, eq=False)
class Sighting:
    """What both photos show along one branch, a value for each of its points. Lengths are the own photo's pixels."""

    points: Points
    steps_px: Floats  # the length that each point stands for
    coarseness: Floats  # own pixels to one of those compared
    is_shared: Floats
    darkness: Floats  # of the line against its two sides, in logarithms
    other_darkness: Floats  # the same in the other photo, at the darkest line nearby
    noise: Floats  # how much the two differ where there is no crack
    is_ridge: Floats  # darker than either side, which a shadow's edge is not
    is_same_surface: Floats  # the pattern on both sides is the same in both photos
    differs: Floats  # how much the two patterns differ beside the line, in logarithms
    is_same_light: Floats  # the surface is about as bright as the rest of the pair leads one to expect
    clutter_px: Floats  # the length of other new lines nearby that are no cracks, as in writing
    dips: Floats  # as `bands.mean_dips` gives them; NaN where they could not be compared
    blur_px: Floats  # how much sharper one photo was
    edge_asymmetry: Floats  # how much darker one side is, against the dip's own depth

    @property
    def is_alike(self) -> Floats:
        """There may be no pattern to tell by, but nothing beside the line differs."""
        return self.is_same_light & (self.differs < _ALIKE)

    @property
    def is_unobstructed(self) -> Floats:
        return self.is_same_light & (self.differs < 2.5 * _ALIKE)

    @property
    def is_in_both(self) -> Floats:
        return self.is_shared & (self.other_darkness > np.maximum(_WAS_THERE * self.darkness, self.noise))


def sight(branch: Branch, mapping: PhotoMapping) -> Sighting:
    ends = mapping.to_other(branch.points[len(branch.points) // 2] + np.array([(0, 0), (20, 0), (0, 20)]))
    zoom = np.sqrt(abs(np.linalg.det(ends[1:] - ends[0]))) / 20
    step_px = max(1, 1 / max(zoom, 0.1), float(np.percentile(branch.widths_px, 80)) / _WIDEST_PX)
    spaced = evenly_spaced(branch.points, step_px, branch.widths_px)
    points, widths = spaced[:, :2], spaced[:, 2] / step_px
    normals = smooth_normals(points, 3)
    is_shared = mapping.is_shared(points)

    parts = []
    for first, last in pairwise(np.linspace(0, len(points), -(-len(points) // _STRETCH_PX) + 1).astype(int)):
        rows = slice(max(0, first - _OVERLAP_PX), last + _OVERLAP_PX)
        part = _stretch(mapping, points[rows], normals[rows], widths[rows], is_shared[rows], step_px)
        parts.append(_rows(part, np.arange(first, last) - rows.start))
    return joined(parts)


def joined(sightings: Sequence[Sighting]) -> Sighting:
    return Sighting(*(np.concatenate([getattr(each, field.name) for each in sightings]) for field in fields(Sighting)))


def _rows(sighting: Sighting, rows: Indices) -> Sighting:
    return Sighting(*(getattr(sighting, field.name)[rows] for field in fields(Sighting)))


def _stretch(
    mapping: PhotoMapping, points: Points, normals: Points, widths: Floats, is_shared: Floats, step_px: float
) -> Sighting:
    count, centre = len(points), (points.min(axis=0) + points.max(axis=0)) / 2
    steps, coarseness = np.hypot(*np.gradient(points, axis=0).T), np.full(count, step_px)
    dips = np.full((count, 2, 4), np.nan)
    if not is_shared.any():
        zero, no = np.zeros(count), np.zeros(count, bool)
        return Sighting(points, steps, coarseness, no, zero, zero, zero, no, no, zero, no, zero, dips, zero, zero)

    band = Band((points - centre) / step_px + (SIZE_PX - 1) / 2, normals)
    bare_half = min(np.median(widths), _WIDEST_PX) / 2
    own, other, is_matched = cut_patches(mapping.own, mapping.other, mapping.to_other, centre, step_px)
    own, other, blur_px = equally_sharp(own, other, normals.mean(axis=0), 1 - band.drawn(0, int(2 * bare_half) + 14))
    is_burnt_out = np.maximum(*(np.median(band.across(each), axis=1) for each in (own, other))) > _BURNT_OUT
    own, other = as_log(own), as_log(other)
    brighter = float(np.median((own - other)[::4, ::4]))
    other *= mapping.contrast

    half, strips = float(np.linalg.norm([bare_half, 1.0, blur_px])), [band.across(own), band.across(other)]
    (left, right), others = (bands.darkness(strip, half) for strip in strips)
    darkness, other_darkness = (left + right) / 2, np.mean(others, axis=0)
    nearby = np.abs(OFFSETS) <= (max(1, bare_half) if is_matched else SEARCH_PX / 2)
    beside = np.abs(OFFSETS) >= min(2 * half + 5, ACROSS_PX - 6)
    agrees, differs = bands.sides(band, own, other, half)
    step, other_step = (bands.step(strip, beside) for strip in strips)
    sighting = Sighting(
        points=points,
        steps_px=steps,
        coarseness=coarseness,
        is_shared=is_shared,
        darkness=darkness[:, ACROSS_PX],
        other_darkness=other_darkness[:, nearby].max(axis=1),
        noise=np.full(count, 1.48 * np.median(np.abs(darkness - other_darkness)[:, beside])),
        is_ridge=np.minimum(left, right)[:, ACROSS_PX] > 0.4 * darkness[:, ACROSS_PX],
        is_same_surface=agrees > AGREES,
        differs=differs,
        # A card's edge has the card on one side of it.
        is_same_light=(np.abs(step - other_step) < _SAME_LIGHT / 2)
        & (abs(brighter - mapping.brightness) < _SAME_LIGHT),
        clutter_px=np.zeros(count),
        dips=dips,
        blur_px=np.full(count, blur_px),
        edge_asymmetry=np.abs(step) / np.clip(darkness[:, ACROSS_PX], 0.01, 1),
    )
    if (lone := ~sighting.is_in_both).any():
        grid = centre + (np.indices(own.shape).T - (SIZE_PX - 1) / 2) * step_px
        cracked, depth = sample(mapping.mask, grid[..., 0], grid[..., 1]), float(np.median(sighting.darkness[lone]))
        sighting.clutter_px[:] = bands.clutter_px(own - other, cracked, depth, half)
    # Any plain line will do here: a hairline that now gapes is still the same crack.
    was_there = sighting.other_darkness > np.minimum(sighting.darkness / 4, np.maximum(4 * sighting.noise, 0.06))
    usable = is_shared & was_there & ~is_burnt_out & (sighting.is_same_surface | (differs < _ALIKE))
    if usable.sum() >= _FEWEST_FOR_WIDTH:
        found = bands.mean_dips(Band(band.line[usable], normals[usable]), own, other, half, mapping.contrast)
        dips[usable] = found * (step_px, step_px, 1, step_px)
    return sighting
