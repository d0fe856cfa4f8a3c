"""Squares a surface up, turns it upright and gives it a scale, from all that its photos and the inspector say."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.optimize import least_squares

from hairline.core.arrays import Floats, Points
from hairline.geometry.homography import jacobian, mapped, normalised_at, similarity
from hairline.inspection.result import Result
from hairline.measurement.scale import Scale, ScaleSource
from hairline.registration.adjustment import pose_residuals
from hairline.registration.parallax import camera_matrix

# The photos of a sweep tend to lean alike, so together they count for no more than so many.
_INDEPENDENT_PHOTOS = 8
_CARD_SHEAR = 0.004
# They keep the horizon off the surface, which reaches to 1 from its middle.
_BOUNDS = np.array([[-1], [1]]) * (0.6, 0.6, 0.48, 0.48, np.inf)
# A built rectangle is out of true by about this much.
_OUT_OF_SQUARE = 0.002
# Stated uncertainties cover nine cases in ten, which is so many standard errors.
_STANDARD_ERRORS = 1.65
# Lengths drift by this share for each photo's diagonal of distance, and by so many times the seams' share of it.
_DRIFT, _DRIFT_BY_SEAMS = 0.002, 3


@dataclass(frozen=True, eq=False)
class Reference:
    """Two points that the inspector tapped, or the four corners of a rectangle in their order."""

    points: Points
    lengths_mm: tuple[float | None, ...]  # from each point to the next, where known
    error: float  # of a tap, in the points' unit


@dataclass(frozen=True, eq=False)
class Plane:
    to_surface: Floats  # for each photo
    size_px: tuple[int, int]
    scale: Scale | None
    is_squared: bool  # by a card or a rectangle, and not only by how the camera was held


def plane_of(results: Sequence[Result], to_plane: Floats, seams_px: Floats, references: Sequence[Reference]) -> Plane:
    """The references' points are in the plane that `to_plane` leads to."""
    middles = np.array([result.photo.corners.mean(axis=0) for result in results])
    corners = np.concatenate(
        [mapped(each, result.photo.corners) for each, result in zip(to_plane, results, strict=True)]
    )
    reach = np.ptp(corners, axis=0).max() / 2
    centring = similarity(-corners.mean(axis=0) / reach, 1 / reach)
    references = [Reference(mapped(centring, each.points), each.lengths_mm, each.error / reach) for each in references]
    evidence = _Evidence(results, centring @ to_plane, references)
    # The unit comes first, since a wrong one could be made up for by any shape.
    unit = least_squares(lambda value: evidence.residuals(np.r_[np.zeros(4), value]), 0).x
    fit = least_squares(evidence.residuals, np.r_[np.zeros(4), unit], bounds=_BOUNDS)
    squaring = _squaring(fit.x)

    to_square = squaring @ centring @ to_plane
    stretches = np.array([jacobian(each, middle) for each, middle in zip(to_square, middles, strict=True)])
    pixel = np.median(np.sqrt(np.abs(np.linalg.det(stretches))))
    turning = _upright(stretches, [mapped(squaring, each.points) for each in references if len(each.points) == 4])
    turning = similarity((0, 0), 1 / pixel) @ turning
    corners = mapped(turning @ squaring @ centring, corners)
    placing = similarity(-corners.min(axis=0) - 0.5) @ turning
    width_px, height_px = np.ceil(np.ptp(corners, axis=0) - 1e-3).astype(int).tolist()
    is_squared = bool(evidence.cards) or any(len(each.points) == 4 for each in references)

    scale = None
    if anchor := evidence.anchor():
        source, origin = anchor
        covariance = np.linalg.pinv(fit.jac.T @ fit.jac)
        outline = mapped(np.linalg.inv(placing @ squaring), corners - corners.min(axis=0))
        shares = _STANDARD_ERRORS * _errors_at(np.vstack([origin, outline]), fit.x, covariance)
        shares += max(0, evidence.disagreement(fit.x) - shares[0])
        at, *far = mapped(placing @ squaring, np.vstack([origin, outline]))
        diagonal_px = np.median(2 * np.linalg.norm(middles, axis=1))
        drift = (_DRIFT + _DRIFT_BY_SEAMS * np.median(seams_px) / diagonal_px) / diagonal_px * (len(results) > 1)
        per_px = (
            (shares[1:] - shares[0]) / np.maximum(np.linalg.norm(far - at, axis=1), diagonal_px / 4)
        ).max() + drift
        mm_per_px = float(np.exp(fit.x[-1]) * pixel)
        scale = Scale(
            source, np.diag([mm_per_px, mm_per_px, 1]), float(shares[0]), (at[0], at[1]), max(0, float(per_px))
        )
    elif rough := [index for index, each in enumerate(results) if each.scale]:
        scale = _rough_scale([results[index].scale for index in rough], np.linalg.det(stretches[rough]) / pixel**2)
    return Plane(placing @ to_square, (width_px, height_px), scale, is_squared)


class _Evidence:
    """The unknowns are the plane's stretch, shear and perspective, and the logarithm of its unit in millimetres."""

    def __init__(self, results: Sequence[Result], to_plane: Floats, references: Sequence[Reference]) -> None:
        self._poses = to_plane @ np.array([camera_matrix(result.photo) for result in results])
        self._references = references
        scaled = [(result.scale, each) for result, each in zip(results, to_plane, strict=True) if result.scale]
        self.cards, self._lengths = (
            [each for each in scaled if each[0].source == source] for source in ("card", "points")
        )

    def anchor(self) -> tuple[ScaleSource, Points] | None:
        """What the scale is known best by, and where."""
        if known := [each for each in self._references if any(each.lengths_mm)]:
            return "points", known[-1].points.mean(axis=0)
        places = ((scale.source, mapped(each, np.array(scale.origin))) for scale, each in self.cards + self._lengths)
        return next(places, None)

    def disagreement(self, unknowns: Floats) -> float:
        """The share by which the cards and known lengths disagree, after the fit. Any one of them may be right."""
        squaring, unit = _squaring(unknowns), unknowns[-1]
        misfits = [_size_misfit(scale, squaring @ to_plane, unit) for scale, to_plane in self.cards + self._lengths]
        for each in self._references:
            points = mapped(squaring, each.points)
            lengths = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=1)
            misfits += [unit + np.log(side / mm) for side, mm in zip(lengths, each.lengths_mm, strict=False) if mm]
        return float(np.expm1(np.ptp([0, *misfits])))

    def residuals(self, unknowns: Floats) -> Floats:
        squaring, unit = _squaring(unknowns), unknowns[-1]
        weight = min(1, _INDEPENDENT_PHOTOS / len(self._poses)) ** 0.5
        parts = [weight * pose_residuals(squaring @ self._poses).ravel(), [1e-6 * unit]]
        for scale, to_plane in self.cards:
            # One print errs alike in every photo of it.
            parts.append(_card_residuals(scale, squaring @ to_plane, unit) / len(self.cards) ** 0.5)
        for scale, to_plane in self._lengths:
            parts.append([_size_misfit(scale, squaring @ to_plane, unit) * _STANDARD_ERRORS / scale.uncertainty])
        parts += [_reference_residuals(each, squaring, unit) for each in self._references]
        return np.concatenate(parts)


def _squaring(unknowns: Floats) -> Floats:
    stretch, shear, *perspective, _ = unknowns
    return np.array([[1 + stretch, shear, 0], [shear, 1 - stretch, 0], [*perspective, 1]])


def _size_misfit(scale: Scale, to_square: Floats, unit: float) -> float:
    size = np.sqrt(abs(np.linalg.det(jacobian(to_square, np.array(scale.origin)))))
    return float(unit + np.log(size / scale.mm_per_px))


def _card_residuals(scale: Scale, to_square: Floats, unit: float) -> Floats:
    """At the card, the plane should be the card's own but for a turn and a size."""
    origin = np.array(scale.origin)
    from_card = to_square @ np.linalg.inv(scale.to_surface)
    middle = mapped(scale.to_surface, origin)
    (a, b), (c, d) = stretch = jacobian(from_card, middle)
    size = np.sqrt(abs(np.linalg.det(stretch)))
    perspective = from_card[2, :2] / (from_card[2] @ (*middle, 1)) * scale.mm_per_px
    errors = _CARD_SHEAR, _CARD_SHEAR, scale.uncertainty / _STANDARD_ERRORS, *[scale.uncertainty_per_px / 3] * 2
    return np.array([(a - d) / size, (b + c) / size, unit + np.log(size), *perspective]) / errors


def _reference_residuals(reference: Reference, squaring: Floats, unit: float) -> Floats:
    points = mapped(squaring, reference.points)
    sides = np.roll(points, -1, axis=0) - points
    lengths = np.linalg.norm(sides, axis=1)
    errors = np.hypot(_OUT_OF_SQUARE, 2 * reference.error / lengths)
    residuals = [
        (unit + np.log(length / known_mm)) / error
        for length, known_mm, error in zip(lengths, reference.lengths_mm, errors, strict=False)
        if known_mm
    ]
    if len(points) == 4:
        headings = sides / lengths[:, None]
        residuals += [one @ other / errors.max() for one, other in pairwise(headings[[0, 1, 2, 3, 0]])]
    return np.array(residuals)


def _errors_at(points: Points, unknowns: Floats, covariance: Floats) -> Floats:
    """The standard error of a length at each point as a share of it, in the worse of two directions."""

    def sizes(values: Floats) -> Floats:
        return values[-1] + np.log(np.linalg.norm(jacobian(_squaring(values), points), axis=1))

    slopes = np.stack([(sizes(unknowns + 1e-6 * each) - sizes(unknowns)) / 1e-6 for each in np.eye(5)], axis=-1)
    return np.sqrt((slopes @ covariance * slopes).sum(axis=-1)).max(axis=1)


def _upright(stretches: Floats, rectangles: Sequence[Points]) -> Floats:
    """As most photos were held, and then by a little more until a rectangle's sides are level and plumb."""
    turns = stretches[:, 0, 0] + stretches[:, 1, 1] + 1j * (stretches[:, 1, 0] - stretches[:, 0, 1])
    turns /= np.abs(turns)
    usual = turns[np.argmax((turns[:, None] * turns[:: len(turns) // 50 + 1].conj()).real.sum(axis=1))]
    angle = np.angle(turns[(turns / usual).real > 0.8].sum())
    for corners in rectangles[-1:]:
        sides = (np.roll(corners, -1, axis=0) - corners) @ (1, 1j) * np.exp(-1j * angle)
        angle += np.angle((sides**4).sum()) / 4
    return np.array([[np.cos(angle), np.sin(angle), 0], [-np.sin(angle), np.cos(angle), 0], [0, 0, 1]])


def _rough_scale(scales: Sequence[Scale | None], pixel_areas: Floats) -> Scale:
    """With no card or known length: the median of what the photos say, as uncertain as they disagree."""
    known = [scale for scale in scales if scale]
    sizes = np.array([scale.mm_per_px for scale in known]) / np.sqrt(np.abs(pixel_areas))
    mm_per_px = float(np.median(sizes))
    uncertainty = np.hypot(known[0].uncertainty, np.quantile(np.abs(sizes / mm_per_px - 1), 0.9))
    return Scale(known[0].source, np.diag([mm_per_px, mm_per_px, 1]), round(float(uncertainty), 3))


def plane_of_photo(result: Result) -> Plane:
    """For a photo that joins no other. Its card squares it up, unless the surface runs off towards a horizon."""
    photo, scale = result.photo, result.scale
    if scale is None or not scale.to_surface[2, :2].any() or not scale.reaches(photo.corners).all():
        return Plane(np.eye(3)[None], (photo.width_px, photo.height_px), scale, is_squared=False)
    to_mm, middle = normalised_at(scale.to_surface, scale.origin), photo.corners.mean(axis=0)
    mm_per_px = float(np.sqrt(scale.mm2_per_px2(middle[None])[0]))
    to_square = similarity((0, 0), 1 / mm_per_px) @ _upright(jacobian(to_mm, middle[None]), []) @ to_mm
    corners = mapped(to_square, photo.corners)
    to_surface = similarity(-corners.min(axis=0) - 0.5) @ to_square
    width_px, height_px = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    return Plane(to_surface[None], (width_px, height_px), scale.carried(to_surface), is_squared=True)
