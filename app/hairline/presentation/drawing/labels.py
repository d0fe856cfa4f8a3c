"""Places a picture's labels so that none lies on another."""

from collections.abc import Iterable, Sequence

import numpy as np

from hairline.core.arrays import Indices, Pixels, Points
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import View

# In its own size, where a label's corner may lie from its point: at the upper right first.
_SIDES = np.array([(0, -1), (0, 0), (-1, -1), (-1, 0)])
# In shares of its line, where that point may lie.
_ANCHORS = np.array([0.5, 0.25, 0.75, 0.37, 0.63, 0.12, 0.88, 0, 0.99])
_EVERY = 3  # of a line's points
_CLEAR_PT, _RING_PT = 4, 10
# Numbers may hide this share of the picture, but so many are always allowed.
_MOST_HIDDEN, _FEWEST = 0.06, 16


class Labels:
    def __init__(self, picture: Pixels, view: View, covered: Iterable[Points], cracks: Sequence[Points] = ()) -> None:
        """`covered` has the first and last corner of each thing that must stay in sight.

        `cracks` has lines of the photo. A label that lay on another's would seem to name that one.
        """
        self._cracks = view.to_picture(_thinned(cracks))
        self._picture, self._view, self._boxes = picture, view, np.array(list(covered), float)
        self._count, self._hidden_px2 = 0, 0.0

    @property
    def is_full(self) -> bool:
        return self._count >= _FEWEST and self._hidden_px2 > _MOST_HIDDEN * self._view.size[0] * self._view.size[1]

    def ring(self, point: Points, words: str) -> None:
        """Round a point of the photo, with the words beside it."""
        marks.marker(self._picture, self._view, point, "")
        reach = _RING_PT * self._view.density
        self._put([point[None]], words, reach)
        self._boxes = np.vstack([self._boxes, self._view.to_picture(point) + np.array([[[-reach], [reach]]])])

    def along(self, lines: Sequence[Points], words: str) -> None:
        """Beside the longest of these lines of the photo, if any of it is in view and there is room."""
        if not self.is_full:
            self._put(lines, words, _CLEAR_PT * self._view.density)

    def _put(self, lines: Sequence[Points], words: str, clear_px: float) -> None:
        view = self._view
        points, size = view.to_picture(max(lines, key=len)), np.multiply(marks.label_size_pt(words), view.density)
        if not len(points := points[((points > -2) & (points < np.add(view.size, 2))).all(axis=1)]):
            return
        anchors = points[(_ANCHORS * len(points)).astype(int), None]
        corners = (anchors + _SIDES * size + (2 * _SIDES + 1) * clear_px).reshape(-1, 1, 2)
        corners = np.clip(corners, 0, np.maximum(view.size - size, 0))
        is_free = ((corners >= self._boxes[:, 1]) | (corners + size <= self._boxes[:, 0])).any(axis=2).all(axis=1)
        if is_free.any():
            free, rim_px = corners[is_free], 2 * _CLEAR_PT * view.density
            low, high = free - rim_px, free + size + rim_px
            others = _count_within(self._cracks, low, high) - _count_within(view.to_picture(_thinned(lines)), low, high)
            corner = free[np.maximum(others, 0).argmin(), 0]
            marks.label(self._picture, view, corner, words)
            self._boxes = np.vstack([self._boxes, [[corner, corner + size]]])
            self._count, self._hidden_px2 = self._count + 1, self._hidden_px2 + size.prod()


def _thinned(lines: Sequence[Points]) -> Points:
    return np.concatenate([np.empty((0, 2)), *(line[::_EVERY] for line in lines)])


def _count_within(points: Points, low: Points, high: Points) -> Indices:
    """For each box, of which these are the corners."""
    near = points[((points > low.min(axis=0)) & (points < high.max(axis=0))).all(axis=1)]
    return ((near > low) & (near < high)).all(axis=2).sum(axis=1)
