"""Estimates the homography between two photos, from the surface's features or from tie points."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from hairline.core.arrays import Floats, Pixels, Points
from hairline.core.errors import HairlineError
from hairline.geometry.homography import jacobian, mapped, normalised_at, weights
from hairline.registration.texture import as_log

FEWEST_TIE_POINTS = 3

# The longer side at which features are looked for. The second try is for a photo from much farther off.
_SEARCHED_PX = (800, 2000)
_FEATURES_PER_PX = 3
FEWEST_MATCHES = 12
_MOST_ZOOM = 8
_MOST_SLANT = 3.5
# Lowe's ratio test: a match is kept if it is this much nearer than the next best.
_RATIO_TEST = 0.82
INLIER_PX = 2.5  # at the first size that is searched
# How far tie points must spread across the line that fits them best.
_LEAST_BREADTH_PX, _BREADTH_FOR_PERSPECTIVE_PX = 10, 20


@dataclass(frozen=True, eq=False)
class Features:
    """SIFT's, the largest and strongest first."""

    points: Points
    descriptors: Pixels


def resized(grey: Pixels, zoom: float) -> tuple[Pixels, Floats]:
    """The picture at about this zoom, and the exact mapping to its pixels."""
    size = np.maximum(np.rint(np.multiply(grey.shape[1::-1], zoom)), 1).astype(int)
    x, y = size / grey.shape[1::-1]
    small = cv2.resize(grey, size.tolist(), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    return small, np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])


def evened(grey: Pixels) -> Pixels:
    """Equally bright and equally contrasty everywhere, so that neither shadow nor graffiti takes all the features."""
    pattern = as_log(grey)
    pattern -= cv2.blur(pattern, (31, 31))
    return cv2.convertScaleAbs(np.clip(pattern / (cv2.blur(np.abs(pattern), (41, 41)) + 0.008), -4, 4) + 4, alpha=31)


def from_features(
    past: Pixels, current: Pixels, past_cards: list[Points], current_cards: list[Points]
) -> tuple[Floats, Points] | None:
    """Past to current, and the current's points that bear it out. A card is held anew each time, so it is left out."""
    for longest_px in _SEARCHED_PX:
        with ThreadPoolExecutor(2) as pool:
            old, new = pool.map(_features, (past, current), (past_cards, current_cards), [longest_px] * 2)
        old_points, new_points = matched(old, new)
        if found := consensus(old_points, new_points, INLIER_PX * max(current.shape) / _SEARCHED_PX[0]):
            return found[0], new_points[found[1]]
        if longest_px >= max(*past.shape, *current.shape):
            break
    return None


def from_tie_points(past: Points, current: Points) -> Floats:
    """Three pairs give turn, size and slant; four or more that are well spread give perspective too."""
    if min(_breadth_px(past), _breadth_px(current)) < _LEAST_BREADTH_PX:
        raise HairlineError("the points lie on one line; choose points that are spread over the photo")
    affine = np.vstack([np.linalg.lstsq(np.column_stack([past, np.ones(len(past))]), current)[0].T, (0, 0, 1)])
    is_spread = all(
        _breadth_px(np.delete(current, index, axis=0)) >= _BREADTH_FOR_PERSPECTIVE_PX for index in range(len(current))
    )
    homography = cv2.findHomography(past, current)[0] if is_spread else affine
    if (plausible := _plausible(homography, past)) is None:
        raise HairlineError("these points cannot be the same ones in both photos; check each pair")
    return plausible


def _features(grey: Pixels, cards: list[Points], longest_px: int) -> Features:
    small, to_small = resized(grey, min(1.5, longest_px / max(grey.shape)))
    return features_of(evened(small), to_small, cards, _FEATURES_PER_PX * longest_px)


def features_of(pattern: Pixels, to_pattern: Floats, cards: Sequence[Points], most: int) -> Features:
    """Of an evened picture, away from the cards. Outlines and points are the photo's."""
    allowed = np.full(pattern.shape, 255, np.uint8)
    for outline in cards:
        cv2.fillConvexPoly(allowed, mapped(to_pattern, outline).astype(np.int32), 0)
    # SIFT doubles what it is given, and would spend itself on noise.
    smooth = cv2.GaussianBlur(pattern, (0, 0), 0.8)
    keys, descriptors = cv2.SIFT.create(most, enable_precise_upscale=True).detectAndCompute(smooth, allowed)
    if not keys:
        return Features(np.empty((0, 2)), np.empty((0, 128), np.uint8))
    order = np.argsort([-key.response * key.size for key in keys], kind="stable")
    points = mapped(np.linalg.inv(to_pattern), np.array([key.pt for key in keys]))
    return Features(points[order], descriptors[order].astype(np.uint8))


def matched(first: Features, second: Features) -> tuple[Points, Points]:
    """The points of each that pass Lowe's ratio test, in pairs."""
    if min(len(first.points), len(second.points)) < FEWEST_MATCHES:
        return first.points[:0], second.points[:0]
    own, other = first.descriptors.astype(np.float32), second.descriptors.astype(np.float32)
    # One product of matrices is several times as fast as OpenCV's matcher.
    distances = (-2 * own) @ other.T
    distances += (other**2).sum(axis=1)
    rows, nearest, lengths = np.arange(len(own)), distances.argmin(axis=1), (own**2).sum(axis=1)
    least = distances[rows, nearest] + lengths
    distances[rows, nearest] = np.inf
    distinct = rows[least < _RATIO_TEST**2 * (distances.min(axis=1) + lengths)]
    distinct = distinct[np.unique(nearest[distinct], return_index=True)[1]]
    return first.points[distinct], second.points[nearest[distinct]]


def consensus(past: Points, current: Points, tolerance_px: float) -> tuple[Floats, Floats] | None:
    """The homography that most matches agree on, and which those are."""
    if len(past) < FEWEST_MATCHES:
        return None
    try:
        homography, fits = cv2.findHomography(past, current, cv2.USAC_MAGSAC, tolerance_px, maxIters=20_000)
    except cv2.error:
        # USAC may fail an assertion where no sample gives a model.
        return None
    agreed = fits.ravel() > 0 if homography is not None else np.zeros(len(past), bool)
    if len(np.unique(current[agreed].round(), axis=0)) < FEWEST_MATCHES:
        return None
    plausible = _plausible(homography, past[agreed])
    return None if plausible is None else (plausible, agreed)


def _plausible(homography: Floats | None, past: Points) -> Floats | None:
    """Signed so that the surface lies before the horizon; None if no two viewpoints could give it."""
    if homography is None:
        return None
    middle = past.mean(axis=0)
    homography = normalised_at(homography, middle)
    stretch = jacobian(homography, middle)
    most, least = np.linalg.svd(stretch, compute_uv=False)
    is_sane = np.linalg.det(stretch) > 0 and most < min(_MOST_ZOOM, _MOST_SLANT * least) and least > 1 / _MOST_ZOOM
    return homography if is_sane and (weights(homography, past) > 0).all() else None


def _breadth_px(points: Points) -> float:
    """How far the points spread across the line that fits them best."""
    return float(np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[-1]) if len(points) > 2 else 0.0
