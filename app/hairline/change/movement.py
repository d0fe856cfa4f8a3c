"""How far a crack's faces have moved apart and along each other, and how much of that could be an error."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from heapq import nlargest
from itertools import cycle

import numpy as np

from hairline.change.correlation import SUBSET_PX, Gap, Jump, Surfaces, jump_across
from hairline.core.arrays import MAD_TO_DEVIATION, Floats, Indices, Points, robust_deviation
from hairline.geometry.polyline import distances_along
from hairline.registration.parallax import Parallax

# Lengths are in the pixels of a subset. All chosen on benchmarks/growth.py and the real pairs of `train` and `val`.
_SHORTEST_PX, _SPACING_PX, _WIDEST_PX = 40, 96, 16
_MOST_READINGS, _MOST_CONTROLS = 14, 10
_CONTROL_REACH = 0.6  # of a subset
# With a larger standard error, the pattern is too coarse for the subset, and one of twice the size is tried.
_GOOD_ERROR_PX, _DOUBLINGS = 0.22, 2
# The uncertainty is so many standard errors, since one of a photo's many cracks would pass fewer by chance.
_STANDARD_ERRORS = 3.15
# Errors that no number of readings evens out: in pixels, and as a share of one reading's error.
_LEAST_ERROR_PX, _SHARED_ERROR = 0.04, 0.25
# They are in full where the camera has moved by this share of its distance, and never under the second share of that.
_OTHER_VIEWPOINT, _LEAST_UNLIKENESS = 0.1, 0.4
_USUAL_SCATTER = 1.2
# A crack has no one direction, so this share of an opening can show as sliding, and the reverse.
_CROSS_TALK = 0.12
# The highest step between the faces that is allowed for, as shares of the diagonal and of the crack's width.
_STEP_SHARE, _STEP_WIDTHS = 0.0024, 0.5
_USUAL_STEP_PX = 1.0  # a jump that this explains is no sign of anything
# The epipolar direction rests on a guess at the lens.
_EPIPOLAR_ERROR = np.radians(10)
# A crack may have moved only in part. More is read round the few readings that are so many standard errors from none.
_SEEDS, _STANDS_OUT = 2, 2.0
# A part has so many readings, whose normals agree to this cosine.
_PART_READINGS, _PARALLEL = (3, 5, 8), 0.6
# It was picked from many, so its uncertainty grows by this share over the number of its readings.
_CAUTION_WITH_PARTS = 1.5


@dataclass(frozen=True, eq=False)
class Movement:
    """In the current photo's pixels."""

    opening_px: float
    sliding_px: float  # positive where the far face has moved to the right
    uncertainty_px: float  # of each
    jumps: tuple[Jump, ...]  # the readings over which it holds
    may_be_parallax: bool = False  # the faces have surely jumped, but no more than a step between them explains

    @property
    def size_px(self) -> float:
        return float(np.hypot(self.opening_px, self.sliding_px))

    @property
    def has_opened(self) -> bool:
        return self.opening_px > self.uncertainty_px

    @property
    def has_closed(self) -> bool:
        return self.opening_px < -self.uncertainty_px

    @property
    def has_slid(self) -> bool:
        return abs(self.sliding_px) > self.uncertainty_px

    @property
    def is_active(self) -> bool:
        return self.has_opened or self.has_slid


@dataclass(frozen=True, eq=False)
class Readings:
    spread: Sequence[Jump] = ()  # evenly over the parts of a crack that both photos show
    further: Sequence[Jump] = ()  # beside those that stand out


def readings_along(surfaces: Surfaces, branches: Sequence[Gap]) -> Readings:
    places = []
    for gap in branches:
        step_px = _first_step_px(surfaces, gap)
        shared = np.flatnonzero(surfaces.is_shared(gap.points))
        length_px = distances_along(gap.points)[-1] * len(shared) / len(gap.points) / step_px
        if length_px >= _SHORTEST_PX:
            count = max(1, round(length_px / _SPACING_PX))
            places += [(gap, row) for row in shared[((np.arange(count) + 0.5) / count * len(shared)).astype(int)]]

    def read(indices: Iterable[int]) -> list[Jump]:
        return list(filter(None, (reading_at(surfaces, *places[index]) for index in indices)))

    first = _spread(range(len(places)), _MOST_READINGS)
    spread, points = read(first), np.array([gap.points[row] for gap, row in places])
    seeds = [jump for jump in nlargest(_SEEDS, spread, key=_standard_score) if _standard_score(jump) > _STANDS_OUT]
    beside = {index for seed in seeds for index in _nearest(points, seed.at)[: _PART_READINGS[1]].tolist()}
    return Readings(spread, read(sorted(beside.difference(first))))


def reading_at(surfaces: Surfaces, gap: Gap, row: int) -> Jump | None:
    jumps = []
    for doubling in range(_DOUBLINGS + 1):
        if jump := jump_across(surfaces, gap, row, _first_step_px(surfaces, gap) * 2**doubling):
            jumps.append(jump)
            if jump.error_px < _GOOD_ERROR_PX * jump.step_px:
                break
    return min(jumps, key=lambda each: each.error_px, default=None)


def error_factor(surfaces: Surfaces, jumps: Sequence[Jump], pool: Executor) -> float:
    """By how much the jumps across sound surface beside these, where none is true, exceed their errors. At least 1."""

    def control(jump: Jump, side: int) -> Jump | None:
        across, along = jump.axes * jump.step_px * SUBSET_PX * _CONTROL_REACH
        points = jump.at + side * across + np.linspace(-1, 1, 61)[:, None] * along
        return jump_across(surfaces, Gap(points, jump.gap_px), len(points) // 2, jump.step_px)

    controls = filter(None, pool.map(control, _spread(jumps, _MOST_CONTROLS), cycle((1, -1))))
    ratios = [each.vector_px / np.hypot(each.error_px, _LEAST_ERROR_PX * each.step_px) for each in controls]
    return max(1.0, MAD_TO_DEVIATION * float(np.median(np.abs(ratios)))) if ratios else 1.0


def movement_of(readings: Readings, parallax: Parallax, error_factor: float) -> Movement | None:
    """Of the whole crack or, where a part of it has moved more than that, of this part."""
    if not readings.spread:
        return None
    whole, jumps = _pooled(readings.spread, parallax, error_factor), [*readings.spread, *readings.further]
    parts = (_pooled(part, parallax, error_factor) for part in _parts(jumps))
    cautious = (replace(part, uncertainty_px=_caution(len(part.jumps)) * part.uncertainty_px) for part in parts)
    moved = [
        part
        for part in cautious
        if part.is_active and (not whole.is_active or part.size_px - whole.size_px > part.uncertainty_px / 2)
    ]
    return max(moved, key=lambda part: part.size_px / part.uncertainty_px, default=whole)


def _parts(jumps: Sequence[Jump]) -> list[list[Jump]]:
    """Round each reading that stands out, its nearest few on stretches that run its way."""
    points, normals = np.array([jump.at for jump in jumps]), np.array([jump.normal for jump in jumps])
    parts = set()
    for seed in (jump for jump in jumps if _standard_score(jump) > _STANDS_OUT):
        nearest = _nearest(points, seed.at)
        alike = nearest[np.abs(normals[nearest] @ seed.normal) > _PARALLEL].tolist()
        parts |= {tuple(sorted(alike[:count])) for count in _PART_READINGS if count <= min(len(alike), len(jumps) - 1)}
    return [[jumps[index] for index in part] for part in sorted(parts)]


def _caution(readings: int) -> float:
    return 1 + _CAUTION_WITH_PARTS / readings


def _nearest(points: Points, point: Points) -> Indices:
    return np.argsort(np.linalg.norm(points - point, axis=1))


def _standard_score(jump: Jump) -> float:
    return float(np.linalg.norm(jump.vector_px) / np.hypot(jump.error_px, _LEAST_ERROR_PX * jump.step_px))


def _pooled(jumps: Sequence[Jump], parallax: Parallax, error_factor: float) -> Movement:
    values = np.array([jump.opening_and_sliding_px for jump in jumps])
    errors_px = error_factor * np.array([jump.error_px for jump in jumps])
    least_px = _LEAST_ERROR_PX * float(np.median([jump.step_px for jump in jumps]))
    weights = 1 / (errors_px**2 + least_px**2)
    # A weighted mean, of the readings that lie as near the median as their errors or the scatter explain.
    middle = np.median(values, axis=0)
    reach = 2 * np.maximum(errors_px[:, None], [robust_deviation(column) for column in values.T])
    is_near = np.abs(values - middle) <= reach
    mean = np.average(values, axis=0, weights=weights[:, None] * is_near)
    # The Birge ratio: readings that disagree by more than their errors are worth that much less.
    scatter = max(1, np.median(np.abs(values - mean) * weights[:, None] ** 0.5) * MAD_TO_DEVIATION / _USUAL_SCATTER)
    weights, jump = weights[is_near.any(axis=1)] / scatter**2, jumps[len(jumps) // 2]
    shift = jump.axes @ parallax.shift_at(jump.at)
    # What no number of readings evens out comes mostly from relief, which two photos from one viewpoint show alike.
    unlikeness = np.clip(np.linalg.norm(parallax.move) / _OTHER_VIEWPOINT, _LEAST_UNLIKENESS, 1)
    shared_px = unlikeness * np.hypot(least_px, _SHARED_ERROR * weights.mean() ** -0.5)
    error_px = np.hypot(weights.sum() ** -0.5, shared_px)
    noise_px = float(np.hypot(_STANDARD_ERRORS * error_px, _CROSS_TALK * np.linalg.norm(mean)))
    usual_px = float(np.hypot(noise_px, _USUAL_STEP_PX * np.linalg.norm(shift)))
    highest_step_px = _STEP_SHARE * parallax.diagonal_px + _STEP_WIDTHS * jump.gap_px
    with_step_px, largest_px = _towards(mean, noise_px, shift * highest_step_px), np.abs(mean).max()
    has_jumped = largest_px > min(usual_px, with_step_px)
    return Movement(
        opening_px=float(mean[0]),
        sliding_px=float(mean[1]),
        uncertainty_px=with_step_px if has_jumped else usual_px,
        jumps=tuple(jumps),
        may_be_parallax=bool(has_jumped and largest_px <= with_step_px),
    )


def _towards(movement_px: Floats, uncertainty_px: float, parallax_px: Floats) -> float:
    """A step draws the circle of uncertainty out into an ellipse along the epipolar line. Gives its radius this way."""
    length_px = np.linalg.norm(parallax_px)
    cosine = abs(movement_px @ parallax_px) / (np.linalg.norm(movement_px) * length_px + 1e-12)
    angle = max(0, np.arccos(min(1, cosine)) - _EPIPOLAR_ERROR)
    return float(1 / np.hypot(np.cos(angle) / np.hypot(uncertainty_px, length_px), np.sin(angle) / uncertainty_px))


def _first_step_px(surfaces: Surfaces, gap: Gap) -> float:
    """As coarse as the coarser photo, and coarse enough for surface to lie on both sides of the gap."""
    return max(1, surfaces.alignment.zoom, gap.width_px / _WIDEST_PX)


def _spread[T](items: Sequence[T], most: int) -> list[T]:
    count = min(most, len(items))
    return [items[int((index + 0.5) / count * len(items))] for index in range(count)]
