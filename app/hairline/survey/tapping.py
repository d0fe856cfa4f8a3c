"""Turns taps on a surface into points of its photos, which hold however the surface is placed later."""

import cv2
import numpy as np

from hairline.core.arrays import Points
from hairline.core.errors import HairlineError
from hairline.geometry.homography import mapped
from hairline.geometry.polyline import step_lengths
from hairline.measurement.scale import SHORTEST_TAPPED_PX, TAP_PX
from hairline.registration.features import from_tie_points
from hairline.survey.map_edits import Point, Taps, Ties
from hairline.survey.surfaces import Mapped

# The cosine of a rectangle's corner, as the photos alone place it, is at most this.
_MOST_SKEW = 0.6


def taps_on(surface: Mapped, points: Points, pt_px: float) -> Taps:
    """With no lengths yet. `pt_px` is how many of the surface's pixels a point of screen was."""
    ring = np.vstack([points, points[:1]])
    if (lengths_px := step_lengths(ring)).min() < SHORTEST_TAPPED_PX * max(1, pt_px):
        raise HairlineError("the points are too close together; zoom in, and tap them again")
    headings = np.diff(ring, axis=0) / lengths_px[:, None]
    skew = np.abs((headings * np.roll(headings, 1, axis=0)).sum(axis=1)).max()
    if len(points) > 2 and (skew > _MOST_SKEW or not cv2.isContourConvex(points.astype(np.float32))):
        raise HairlineError("these are not the corners of a rectangle in their order")
    photos, own = zip(*(_in_best_photo(surface, point[None]) for point in points), strict=True)
    return Taps(list(photos), [each for (each,) in own], [], TAP_PX * max(1, pt_px))


def ties_between(first: Mapped, second: Mapped, in_first: Points, in_second: Points) -> Ties:
    (one, own), (other, others) = _in_best_photo(first, in_first), _in_best_photo(second, in_second)
    # It raises for points that cannot be the same ones.
    from_tie_points(np.array(own), np.array(others))
    return Ties(one, other, own, others)


def _in_best_photo(of: Mapped, points: Points) -> tuple[str, list[Point]]:
    """That which is best at the one nearest to their middle."""
    surface, middle = of.sheet.surface, points[np.linalg.norm(points - points.mean(axis=0), axis=1).argmin()]
    if (index := surface.best_photo(middle)) is None:
        raise HairlineError("no photo shows the point that was tapped")
    return of.photos[index].sha256, list(map(tuple, mapped(surface.photos[index].to_photo, points).tolist()))
