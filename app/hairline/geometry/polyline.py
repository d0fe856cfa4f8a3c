"""Polylines: their lengths and directions, points between theirs, and which of several a point lies on."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from hairline.core.arrays import Floats, Indices, Points

_FEWEST_SHARED = 12


def step_lengths(points: Points) -> Floats:
    return np.hypot(*np.diff(points, axis=0).T)


def distances_along(points: Points) -> Floats:
    """From the first point to each."""
    return np.r_[0, step_lengths(points).cumsum()]


def evenly_spaced(points: Points, step_px: float, *values: Floats) -> Floats:
    """Rows of x, y and these values of its points, about `step_px` apart from its first point to its last."""
    along = distances_along(points)
    wanted = np.linspace(0, along[-1], max(2, round(along[-1] / step_px) + 1))
    return np.column_stack([np.interp(wanted, along, each) for each in (*points.T, *values)])


def normals_to(headings: Points) -> Points:
    angles = np.arctan2(headings[:, 1], headings[:, 0])
    return np.column_stack([-np.sin(angles), np.cos(angles)])


def smooth_normals(points: Points, sigma: float) -> Points:
    """`sigma` is counted in points."""
    return normals_to(cv2.GaussianBlur(np.gradient(points, axis=0), (1, 0), 0, sigmaY=sigma))


class Lines:
    """Numbered cracks, from 1, each a few lines of points about 2 px apart."""

    def __init__(self, cracks: Mapping[int, Sequence[Points]]) -> None:
        # SciPy is slow to import, and inspecting a photo does not need it.
        from scipy.spatial import KDTree

        lines = [(number, line) for number, each in cracks.items() for line in each]
        self._tree = KDTree(np.concatenate([np.empty((0, 2)), *(line for _, line in lines)]))
        # The tree answers with the row after its last where no point is within reach.
        self._numbers = np.concatenate([*(np.full(len(line), number) for number, line in lines), [0]])

    def nearest(self, points: Points, reach_px: float) -> Indices:
        """The number of the crack within reach of each point, or 0."""
        return self._numbers[self._tree.query(points, distance_upper_bound=reach_px)[1]]

    def beside(self, points: Points, reach_px: float) -> tuple[int, ...]:
        """The cracks that run along these points and do not merely cross or touch them, the longest first."""
        numbers = self._numbers[np.unique(self._tree.query(points, distance_upper_bound=reach_px)[1])]
        numbers, counts = np.unique(numbers[numbers > 0], return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return tuple(numbers[order][counts[order] >= min(_FEWEST_SHARED, len(points) / 5)].tolist())
