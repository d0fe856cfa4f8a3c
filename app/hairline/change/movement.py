"""How far a crack's faces have moved apart and along each other, and how much of that could be an error."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from hairline.change.correlation import SUBSET_PX, Gap, Jump, Surfaces, jump_across
from hairline.core.arrays import MAD_TO_DEVIATION, Floats, robust_deviation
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
# A crack has no one direction, so this share of an opening can show as sliding, and the reverse.
_CROSS_TALK = 0.12
# The highest step between the faces that is allowed for, as shares of the diagonal and of the crack's width.
_STEP_SHARE, _STEP_WIDTHS = 0.0024, 0.5
_USUAL_STEP_PX = 1.0  # a jump that this explains is no sign of anything
# The epipolar direction rests on a guess at the lens.
_EPIPOLAR_ERROR = np.radians(10)
# A crack that has moved only in part is looked at so many readings at a time, with this much more caution.
_PART_READINGS, _CAUTION_WITH_PARTS = 3, 1.6


@dataclass(frozen=True, eq=False)
class Movement:
    """In the current photo's pixels."""

    opening_px: float
    sliding_px: float  # positive where the far face has moved to the right
    uncertainty_px: float  # of each
    jumps: tuple[Jump, ...]  # the readings over which it holds
    may_be_parallax: bool = False  # the faces have surely jumped, but no more than a step between them explains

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


def readings_along(surfaces: Surfaces, branches: Sequence[Gap]) -> list[Jump]:
    """Evenly spread over the parts of a crack that both photos show, in their order along each branch."""
    places = []
    for gap in branches:
        step_px = _first_step_px(surfaces, gap)
        shared = np.flatnonzero(surfaces.is_shared(gap.points))
        length_px = distances_along(gap.points)[-1] * len(shared) / len(gap.points) / step_px
        if length_px >= _SHORTEST_PX:
            count = max(1, round(length_px / _SPACING_PX))
            places += [(gap, row) for row in shared[((np.arange(count) + 0.5) / count * len(shared)).astype(int)]]
    return list(filter(None, (reading_at(surfaces, gap, row) for gap, row in _spread(places, _MOST_READINGS))))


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


def movement_of(jumps: Sequence[Jump], parallax: Parallax, error_factor: float) -> Movement | None:
    """Of the whole crack or, where only a part of it has moved, of that part."""
    if not jumps:
        return None
    whole = _pooled(jumps, parallax, error_factor)
    parts = [
        _pooled(jumps[first : first + _PART_READINGS], parallax, error_factor)
        for first in range(len(jumps) - _PART_READINGS + 1)
    ]
    parts = [replace(part, uncertainty_px=_CAUTION_WITH_PARTS * part.uncertainty_px) for part in parts]
    moved = [] if whole.is_active else [part for part in parts if part.is_active]
    return max(moved, key=lambda part: np.hypot(part.opening_px, part.sliding_px) / part.uncertainty_px, default=whole)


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
    weights = weights[is_near.any(axis=1)]
    error_px = np.linalg.norm([weights.sum() ** -0.5, least_px, _SHARED_ERROR * weights.mean() ** -0.5])
    jump = jumps[len(jumps) // 2]
    shift = jump.axes @ parallax.shift_at(jump.at)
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
