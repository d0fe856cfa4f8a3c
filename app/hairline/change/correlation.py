"""Digital image correlation of the surface on the two sides of a line: the jump between them, as a tell-tale reads it.

Round one point of the line, the past photo is warped onto the current one by Gauss-Newton steps. The warp is one
quadratic for both sides, which takes up the lens and the relief, plus a step between the sides.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from hairline.core.arrays import Floats, Indices, Mask, Points, median
from hairline.geometry.homography import mapped, similarity
from hairline.geometry.polyline import normals_to
from hairline.imaging.resampling import Pyramid
from hairline.registration.alignment import Alignment
from hairline.registration.texture import as_log, blurred

# Lengths are in the pixels of a subset, which are those of the coarser photo or larger.
SUBSET_PX = 192
_SEARCH_PX = 24
_CLEAR_OF_LIPS_PX = 4
_GRAIN_PX, _BLOTCH_PX = 1.0, 13
_ITERATIONS, _CONVERGED_PX = 6, 0.015
# All chosen on benchmarks/growth.py and on the real pairs of `train` and `val`.
_LEAST_SIDE_PX2 = 1500
_LEAST_CORRELATION, _LEAST_LOCAL_CORRELATION = 0.3, 0.15
_MOST_ERROR_PX = 0.5
_HOPELESS_PX = 0.6  # further steps do not bring an error down from here
# Surface whose light has changed by this much more than the rest, in logarithms, is wet, shaded or covered.
_STAINED = 0.14
# The pixels over which the pattern's noise is correlated.
_NOISE_AREA_PX2 = 3.0

_LOCAL = (25, 25)
_SQUARE = np.ones((3, 3), np.uint8)
_MIDDLE = (SUBSET_PX - 1) / 2
_OFFSETS, _SEARCHED_OFFSETS = (
    np.ascontiguousarray(np.indices((size, size)).T - (size - 1) / 2, np.float32)
    for size in (SUBSET_PX, SUBSET_PX + 2 * _SEARCH_PX)
)
_X, _Y = np.moveaxis(_OFFSETS / np.float32(_MIDDLE), 2, 0)
_QUADRATIC = np.stack([np.ones_like(_X), _X, _Y, _X * _X, _X * _Y, _Y * _Y])
_STEP = len(_QUADRATIC)  # the index of the step among the warp's terms


@dataclass(frozen=True, eq=False)
class Gap:
    """A crack or a joint: a line in the current photo, with no surface to follow over this width."""

    points: Points
    width_px: float


@dataclass(frozen=True, eq=False)
class Jump:
    """How far the side that `normal` points to has moved against the other, in the current photo's pixels."""

    at: Points
    normal: Points
    vector_px: Points
    error_px: float  # one standard error, from the fit alone
    step_px: float  # the photo's pixels to one of the subset
    gap_px: float

    @property
    def axes(self) -> Floats:
        """Rows for opening, and for sliding, which is positive where the far side has moved to the right."""
        return np.array([self.normal, (-self.normal[1], self.normal[0])])

    @property
    def opening_and_sliding_px(self) -> Floats:
        return self.axes @ self.vector_px


@dataclass(frozen=True, eq=False)
class Surfaces:
    """Two grey photos in register, and all the cracks that part their surface."""

    past: Pyramid
    current: Pyramid
    alignment: Alignment
    gaps: Sequence[Gap]
    is_shared: Callable[[Points], Floats]

    @cached_property
    def _boxes(self) -> Floats:
        return np.array([(gap.points.min(axis=0), gap.points.max(axis=0)) for gap in self.gaps]).reshape(-1, 2, 2)

    def gaps_near(self, point: Points, reach_px: float) -> list[Gap]:
        is_near = ((self._boxes[:, 0] < point + reach_px) & (self._boxes[:, 1] > point - reach_px)).all(axis=1)
        return [self.gaps[index] for index in np.flatnonzero(is_near).tolist()]


def jump_across(surfaces: Surfaces, gap: Gap, row: int, step_px: float) -> Jump | None:
    """At one of the gap's points. None where either side has too little pattern that both photos show."""
    centre = gap.points[row]
    sides, normal = _sides(surfaces, gap, row, step_px)
    if min(np.count_nonzero(sides == side) for side in (-1, 1)) < _LEAST_SIDE_PX2:
        return None

    alignment, reach_px = surfaces.alignment, (_MIDDLE + 2 * _SEARCH_PX) * step_px
    corners = centre + reach_px * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    new = _Window(surfaces.current, corners, step_px, similarity(centre, step_px)).at(_OFFSETS)
    # The homography and not the flow, which has a smeared copy of the very jump in it.
    to_past = np.linalg.inv(alignment.homography)
    origin = mapped(alignment.homography, alignment.to_past(centre[None]))[0]
    past_corners, subset_to_past = mapped(to_past, corners - centre + origin), to_past @ similarity(origin, step_px)
    old_at = _Window(surfaces.past, past_corners, step_px / alignment.zoom, subset_to_past).at

    along = _OFFSETS @ np.array([normal[1], -normal[0]], np.float32) / np.float32(_MIDDLE)
    half_sides = sides.astype(np.float32) / 2
    terms = np.concatenate([_QUADRATIC, [half_sides, half_sides * along]])
    start = _first_guess(new, old_at, sides, len(terms))
    if start is None or (fitted := _fitted(new, old_at, sides, terms, start)) is None:
        return None
    warp, error_px = fitted
    # The warp leads from the current photo to the past one, so the surface has moved the other way.
    return Jump(centre, normal, -step_px * warp[_STEP].astype(float), step_px * error_px, step_px, gap.width_px)


class _Window:
    """A part of a photo in logarithms, smoothed so that it can be sampled `step_px` apart, at a subset's offsets."""

    def __init__(self, photo: Pyramid, corners: Points, step_px: float, to_photo: Floats) -> None:
        level = max(0, int(np.log2(step_px)))
        picture, factor = photo.level(level), 0.5**level
        last = np.subtract(picture.shape[::-1], 1)
        (left, top), (right, bottom) = (
            np.clip(each(corners, axis=0) * factor, 0, last).astype(int) for each in (np.min, np.max)
        )
        self._to_part = similarity(0.5 * factor - 0.5 - np.array([left, top]), factor) @ to_photo
        self._part = blurred(as_log(picture[top : bottom + 1, left : right + 1]), _GRAIN_PX * step_px * factor)

    def at(self, offsets: Points) -> Floats:
        places = cv2.perspectiveTransform(offsets, self._to_part)
        return cv2.remap(self._part, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _sides(surfaces: Surfaces, gap: Gap, row: int, step_px: float) -> tuple[Floats, Points]:
    """For each pixel of the subset, 1 or -1 by its side, and 0 on a crack, beyond another one, or past an end.

    And the normal that points to the first side.
    """
    centre = gap.points[row]
    line = (gap.points - centre) / step_px
    is_free = np.ones((SUBSET_PX, SUBSET_PX), np.uint8)
    for each in (gap, *surfaces.gaps_near(centre, SUBSET_PX * step_px)):
        _draw(is_free, (each.points - centre) / step_px, 0, each.width_px / step_px + 2 * _CLEAR_OF_LIPS_PX)
    coarse = centre + step_px * _OFFSETS[4::8, 4::8]
    is_shared = surfaces.is_shared(coarse.reshape(-1, 2)).reshape(coarse.shape[:2]).astype(np.uint8)
    is_free &= cv2.erode(is_shared, _SQUARE).astype(np.uint8).repeat(8, axis=0).repeat(8, axis=1)

    # Each side is an outline that runs along the line and closes far away from it.
    near = np.flatnonzero(np.abs(line).max(axis=1) < _MIDDLE + 4)
    line = line[next(run for run in np.split(near, np.flatnonzero(np.diff(near) > 1) + 1) if row in run)]
    (across,) = normals_to(line[-1:] - line[:1])
    sides = np.zeros(is_free.shape, np.int8)
    for side in (-1, 1):
        outline = np.concatenate([line, line[[-1, 0]] + 2 * SUBSET_PX * side * across])
        sides += side * cv2.fillPoly(np.zeros_like(is_free), [_whole(outline)], 1).astype(np.int8)
    beside = _draw(np.zeros_like(is_free), line, 1, gap.width_px / step_px + 4 * _CLEAR_OF_LIPS_PX)
    is_free &= sides != 0
    components: Indices = cv2.connectedComponents(is_free, connectivity=4)[1]
    touches = np.bincount(components[(beside & is_free) > 0], minlength=components.max() + 1) > SUBSET_PX / 4
    return sides * touches[components] * is_free.astype(np.int8), across


def _draw(mask: Mask, line: Points, value: int, thickness_px: float) -> Mask:
    return cv2.polylines(mask, [_whole(line)], False, value, int(min(thickness_px, SUBSET_PX)))


def _whole(offsets: Points) -> Points:
    return np.rint(offsets + _MIDDLE).astype(np.int32)


def _pattern(picture: Floats, is_used: Floats) -> Floats:
    """The grain alone, at even contrast. What is not used is left out before filtering, so that none leaks in."""
    window = (_BLOTCH_PX, _BLOTCH_PX)
    share = cv2.blur(is_used, window) + np.float32(1e-6)
    grain = (picture - cv2.blur(picture * is_used, window) / share) * is_used
    strength = cv2.blur(np.abs(grain), window) / share
    return grain / (strength + np.float32(0.3 * cv2.mean(strength, is_used.astype(np.uint8))[0] + 1e-5))


def _first_guess(new: Floats, old_at: Callable[[Points], Floats], sides: Floats, terms: int) -> Floats | None:
    """The warp that shifts each side by whole pixels to where its pattern fits best."""
    around = old_at(_SEARCHED_OFFSETS)
    around, own = _pattern(around, np.ones_like(around)), _pattern(new, np.abs(sides).astype(np.float32))
    shifts = []
    for side in (-1, 1):
        scores = cv2.matchTemplate(around, own * (sides == side), cv2.TM_CCORR)
        shifts.append(np.subtract(cv2.minMaxLoc(scores)[3], _SEARCH_PX))
    if np.abs(shifts).max() == _SEARCH_PX:
        return None
    warp = np.zeros((terms, 2), np.float32)
    warp[0], warp[_STEP] = np.mean(shifts, axis=0), shifts[1] - shifts[0]
    return warp


def _fitted(
    new: Floats, old_at: Callable[[Points], Floats], sides: Floats, terms: Floats, warp: Floats
) -> tuple[Floats, float] | None:
    """The warp, with a column for x and one for y, and the standard error of its step."""
    flat_terms = terms.reshape(len(terms), -1)

    def warped() -> Floats:
        return old_at(_OFFSETS + (flat_terms.T @ warp).reshape(_OFFSETS.shape))

    old = warped()
    is_used = _unstained(new - old, sides != 0)
    # Every second pixel holds nearly all that the smoothed pattern can tell.
    places = 2 * np.argwhere(cv2.erode(is_used, _SQUARE, borderValue=0)[::2, ::2]) @ (SUBSET_PX, 1)

    def used(values: Floats) -> Floats:
        return values.take(places)

    used_terms, used_sides = flat_terms.take(places, axis=1), used(sides)
    if min(np.count_nonzero(used_sides == side) for side in (-1, 1)) < _LEAST_SIDE_PX2 / 4:
        return None

    def jacobian(pattern: Floats) -> Floats:
        slopes = (cv2.Sobel(pattern, -1, *order, ksize=1, scale=0.5) for order in ((1, 0), (0, 1)))
        return np.concatenate([used(slope) * used_terms for slope in slopes])

    own = _pattern(new, is_used)
    own_jacobian = jacobian(own)
    own_power = used(cv2.blur(own * own, _LOCAL))
    for iteration in range(_ITERATIONS):
        other = _pattern(old, is_used)
        both, other_power = (used(cv2.blur(each * other, _LOCAL)) for each in (own, other))
        correlation = both / np.sqrt(own_power * other_power + 1e-9)
        weights = np.clip(correlation - _LEAST_LOCAL_CORRELATION, 0, 1)
        other_jacobian, residuals = jacobian(other), used(own - other)
        # The two photos' noise is unrelated, so it drops out of a product of their slopes and does not slow the fit.
        crossed = (own_jacobian * weights @ other_jacobian.T).astype(float)
        hessian = (crossed + crossed.T) / 2
        if np.linalg.eigvalsh(hessian)[0] <= 0:
            return None
        weighted, inverse = (own_jacobian + other_jacobian) * weights / 2, np.linalg.inv(hessian)
        change = (inverse @ (weighted @ residuals)).reshape(2, -1).T
        warp = warp + change.astype(np.float32)
        of_step = inverse[[_STEP, _STEP + len(warp)]] @ weighted * residuals
        noise_px = np.sqrt(_NOISE_AREA_PX2 * (of_step**2).sum() / 2)
        if np.abs(change[_STEP]).max() < _CONVERGED_PX or (iteration and noise_px > _HOPELESS_PX):
            break
        old = warped()
    error_px = float(np.hypot(noise_px, np.abs(change[_STEP]).max()))
    is_matched = min(correlation[used_sides == side].mean() for side in (-1, 1)) > _LEAST_CORRELATION
    return (warp, error_px) if is_matched and error_px < _MOST_ERROR_PX else None


def _unstained(difference: Floats, is_surface: Floats) -> Floats:
    """1 on the surface whose light has changed as that of the rest has, and 0 elsewhere."""
    is_used = is_surface.astype(np.float32)
    near = cv2.blur(difference * is_used, (7, 7)) / (cv2.blur(is_used, (7, 7)) + np.float32(1e-6))
    departure = np.abs(near - median(near[::3, ::3][is_surface[::3, ::3]]))
    is_stained = (departure > _STAINED) & is_surface
    # Only its edge has a false pattern: within a wide shadow the grain is still the same.
    edge = cv2.morphologyEx(is_stained.astype(np.uint8), cv2.MORPH_GRADIENT, np.ones((11, 11), np.uint8))
    return is_used * (edge == 0)
