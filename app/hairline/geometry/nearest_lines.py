"""Finds which of several numbered lines a point lies on."""

from collections.abc import Mapping, Sequence

import numpy as np

from hairline.core.arrays import Indices, Points

_FEWEST_SHARED = 12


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
