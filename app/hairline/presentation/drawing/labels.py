"""Places a picture's labels so that none lies on another."""

from collections.abc import Iterable, Sequence

import numpy as np

from hairline.core.arrays import Pixels, Points
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import View

# In its own size, where a label's corner may lie from its point: at the upper right first.
_SIDES = np.array([(0, -1), (0, 0), (-1, -1), (-1, 0)])
_CLEAR_PT, _RING_PT = 4, 10
# Numbers may hide this share of the picture, but so many are always allowed.
_MOST_HIDDEN, _FEWEST = 0.06, 16


class Labels:
    def __init__(self, picture: Pixels, view: View, covered: Iterable[Points]) -> None:
        """`covered` has the first and last corner of each thing that must stay in sight."""
        self._picture, self._view, self._boxes = picture, view, np.array(list(covered), float)
        self._count, self._hidden_px2 = 0, 0.0

    @property
    def is_full(self) -> bool:
        return self._count >= _FEWEST and self._hidden_px2 > _MOST_HIDDEN * self._view.size[0] * self._view.size[1]

    def ring(self, point: Points, words: str) -> None:
        """Round a point of the photo, with the words beside it."""
        marks.marker(self._picture, self._view, point, "")
        reach = _RING_PT * self._view.density
        self._put(point[None], words, reach)
        self._boxes = np.vstack([self._boxes, self._view.to_picture(point) + np.array([[[-reach], [reach]]])])

    def along(self, lines: Sequence[Points], words: str) -> None:
        """Beside the longest of these lines of the photo, if any of it is in view and there is room."""
        if not self.is_full:
            self._put(max(lines, key=len), words, _CLEAR_PT * self._view.density)

    def _put(self, points: Points, words: str, clear_px: float) -> None:
        view = self._view
        points, size = view.to_picture(points), np.multiply(marks.label_size_pt(words), view.density)
        if not len(points := points[((points > -2) & (points < np.add(view.size, 2))).all(axis=1)]):
            return
        anchors = points[(np.array([0.5, 0.25, 0.75, 0, 0.99]) * len(points)).astype(int), None]
        corners = (anchors + _SIDES * size + (2 * _SIDES + 1) * clear_px).reshape(-1, 1, 2)
        corners = np.clip(corners, 0, np.maximum(view.size - size, 0))
        is_free = ((corners >= self._boxes[:, 1]) | (corners + size <= self._boxes[:, 0])).any(axis=2).all(axis=1)
        if is_free.any():
            corner = corners[is_free.argmax(), 0]
            marks.label(self._picture, view, corner, words)
            self._boxes = np.vstack([self._boxes, [[corner, corner + size]]])
            self._count, self._hidden_px2 = self._count + 1, self._hidden_px2 + size.prod()
