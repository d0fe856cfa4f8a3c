"""Finds which of several numbered lines a point lies on."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from hairline.core.arrays import Indices, Points

_FEWEST_SHARED = 12
_EXACT_KD_TREE = 4


class Lines:
    """Numbered cracks, from 1, each a few lines of points about 2 px apart."""

    def __init__(self, cracks: Mapping[int, Sequence[Points]]) -> None:
        lines = [(number, line) for number, each in cracks.items() for line in each]
        # One point far from any photo, because the index takes no empty set.
        self._points = np.concatenate([[(-1e7, -1e7)], *(line for _, line in lines)]).astype(np.float32)
        self._numbers = np.concatenate([[0], *(np.full(len(line), number) for number, line in lines)])
        self._index = cv2.flann.Index(self._points, {"algorithm": _EXACT_KD_TREE})

    def nearest(self, points: Points, reach_px: float) -> Indices:
        """The number of the crack within reach of each point, or 0."""
        rows, squares = self._index.knnSearch(points.astype(np.float32), 1, params={})
        return np.where(squares[:, 0] <= reach_px**2, self._numbers[rows[:, 0].astype(int)], 0)

    def beside(self, points: Points, reach_px: float) -> tuple[int, ...]:
        """The cracks that run along these points and do not merely cross or touch them, the longest first."""
        rows, squares = self._index.knnSearch(points.astype(np.float32), 1, params={})
        numbers, counts = np.unique(self._numbers[np.unique(rows[squares <= reach_px**2])], return_counts=True)
        order = np.argsort(-counts, kind="stable")
        return tuple(numbers[order][counts[order] >= min(_FEWEST_SHARED, len(points) / 5)].tolist())
