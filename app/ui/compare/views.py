"""Past and current side by side, a swipe between them, or the change map."""

from collections.abc import Callable, Sequence
from typing import Literal

import flet as ft
import numpy as np

from app.arrays import Pixels, Points
from app.drawing import marks
from app.drawing.change_map import ChangeMap
from app.drawing.view import View
from app.photo import Photo
from app.ui.panes import Panes

Mode = Literal["Changes", "Side by side", "Swipe"]

_GRIP_PT = 28


class Views:
    def __init__(self, page: ft.Page) -> None:
        self.photo: Photo | None = None
        self.mode: Mode = "Changes"
        self._map: ChangeMap | None = None
        self._is_swiping = False
        self._swipe, self._swipe_x = 0.5, 0.0  # as a share of the picture, and in the photo
        self.panes = Panes(page, self, "Comparison", "Current photo")
        self.panes.show_second(False)

    def show(self, photo: Photo | None, change_map: ChangeMap | None) -> None:
        self.photo, self._map = photo, change_map
        self.panes.redraw()

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        self.panes.show_second(mode == "Side by side")

    def drags(self, start: Points, pt_px: float) -> bool:
        self._is_swiping = self.mode == "Swipe" and abs(start[0] - self._swipe_x) < _GRIP_PT * pt_px
        return self._is_swiping

    def pictures(self, view: View, path: Points | None) -> Sequence[Callable[[], Pixels]]:
        if (change_map := self._map) is None:
            return []
        if self.mode == "Changes":
            return [lambda: change_map.changes(view)]
        if self.mode == "Side by side":
            return [
                lambda: _titled(change_map, change_map.past(view), view, "Past"),
                lambda: _titled(change_map, change_map.current(view), view, "Current"),
            ]
        if path is not None and self._is_swiping:
            self._swipe = float(np.clip(view.to_picture(path[-1])[0] / view.size[0], 0.02, 0.98))
        edge = int(self._swipe * view.size[0])
        self._swipe_x = view.to_photo(np.array([edge, 0]))[0]
        return [lambda: _swiped(change_map, view, edge)]

    async def finish(self, path: Points, pt_px: float) -> None:
        """The line has followed the finger already."""


def _titled(change_map: ChangeMap, picture: Pixels, view: View, title: str) -> Pixels:
    marks.label(picture, view, np.full(2, 10 * view.density), title)
    change_map.add_scale_bar(picture, view)
    return picture


def _swiped(change_map: ChangeMap, view: View, edge: int) -> Pixels:
    picture = change_map.current(view)
    picture[:, :edge] = change_map.past(view)[:, :edge]
    arrow = np.array([(8, -7), (15, 0), (8, 7)]) * view.density
    grip = [np.array([(edge, 0), (edge, view.size[1])]), *(side * arrow + (edge, view.size[1] / 2) for side in (1, -1))]
    for colour, thickness_pt in ((marks.INK, 4), (marks.WHITE, 2)):
        marks.lines(picture, grip, colour, thickness_pt * view.density)
    right = view.size[0] - (marks.text_width_pt("Current") + 20) * view.density
    marks.label(picture, view, np.array([right, 10 * view.density]), "Current")
    return _titled(change_map, picture, view, "Past")
