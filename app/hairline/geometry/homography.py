"""Maps points through a homography, a 3 x 3 matrix that takes one view of a plane to another."""

import numpy as np

from hairline.core.arrays import Floats, Points


def weights(homography: Floats, points: Points) -> Floats:
    """Each point's homogeneous weight, which falls to 0 at the plane's horizon and is negative past it."""
    return points @ homography[2, :2] + homography[2, 2]


def mapped(homography: Floats, points: Points, least_weight: float = 1e-6) -> Points:
    """Takes ... x 2 points to ... x 2 points. What lies past the horizon goes far outside any photo."""
    rays = points @ homography[:2, :2].T + homography[:2, 2]
    return rays / np.maximum(weights(homography, points), least_weight)[..., None]


def normalised_at(homography: Floats, point: Points | tuple[float, float]) -> Floats:
    """The same mapping, scaled so that this point has weight 1 and so lies before the horizon."""
    return homography / weights(homography, np.asarray(point))


def jacobian(homography: Floats, points: Points) -> Floats:
    """The 2 x 2 matrix that the homography amounts to near a point, or near each of many."""
    slopes = homography[:2, :2] - mapped(homography, points)[..., None] * homography[2, :2]
    return slopes / weights(homography, points)[..., None, None]


def similarity(shift: Points | tuple[float, float], zoom: float = 1) -> Floats:
    return np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]], [0, 0, 1]])
