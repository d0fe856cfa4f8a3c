"""Shows a comparison: the change map, the photos side by side or with a swipe, and the list of changes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

import flet as ft
import numpy as np

from hairline.change.changes import Change
from hairline.change.comparison import CrackChange
from hairline.change.pair import Pair
from hairline.core.arrays import Pixels, Points
from hairline.imaging.photo import Photo
from hairline.measurement.defects import CRACK
from hairline.presentation.change_wording import (
    change_figures,
    change_title,
    listed_changes,
    pair_note,
    smallest_change,
)
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.change_map import ChangeMap
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Unit
from hairline.ui.panes import Panes
from hairline.ui.theme import badge, card, caution, quiet

Mode = Literal["Changes", "Side by side", "Swipe"]

_GRIP_PT = 28


_ROWS = 40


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


def change_rows(pair: Pair, unit: Unit, on_select: Callable[[Points], None]) -> list[ft.Control]:
    comparison, listed = pair.comparison, listed_changes(pair)
    rows = [_row(pair, *each, unit, on_select) for each in listed[:_ROWS]]
    if rest := len(listed[_ROWS:]):
        rows.append(quiet(f"The exported figures have {CRACK.counted(rest, 'more')}."))
    notes = [caution(words) for words in (smallest_change(comparison, unit), pair_note(pair)) if words]
    if comparison.zoom and comparison.mm_per_px is None:
        rows.append(quiet("Neither photo has a scale, so sizes are in the current photo's pixels.", 13))
    return [*notes, *rows]


def _row(
    pair: Pair, crack: CrackChange, change: Change, words: str, unit: Unit, on_select: Callable[[Points], None]
) -> ft.Control:
    flag = badge(words, ft.Icons.TRENDING_UP, ft.Colors.ERROR) if crack in pair.comparison.grown else quiet(words)
    points = np.concatenate([run.points for run in change.new_runs or change.unsure_runs] or change.lines)
    figures = [quiet(each) for each in change_figures(crack, unit)]
    return card(
        ft.Row([ft.Text(change_title(pair, crack), size=16, expand=True), flag]),
        *figures,
        on_click=partial(on_select, points),
    )
