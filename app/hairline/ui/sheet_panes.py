"""A surface that zooms from the whole wall down to one crack."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import flet as ft
import numpy as np

from hairline.core.arrays import Pixels, Points
from hairline.grading.findings import Finding
from hairline.imaging.photo import PhotoInfo
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import View
from hairline.presentation.sheet import Sheet
from hairline.ui.panes import Panes
from hairline.ui.theme import icon_button

_ZOOM_STEP = 2


class SheetPanes:
    def __init__(self, page: ft.Page, on_tap: Callable[[Points, float], Awaitable[None]] | None = None) -> None:
        """`on_tap` gets a point of the surface, and how many of its pixels a point of screen is."""
        self._on_tap = on_tap
        self._draw: Callable[[View], Pixels] | None = None
        self.photo: PhotoInfo | None = None
        self.selected: Finding | None = None
        self.pins: list[Points] = []
        self.outlines: Sequence[Points] = ()
        self.panes = Panes(page, self, "Map")
        self.zooms = [
            icon_button("Zoom out", ft.Icons.ZOOM_OUT, lambda: self.panes.zoom(1 / _ZOOM_STEP)),
            icon_button("Zoom in", ft.Icons.ZOOM_IN, lambda: self.panes.zoom(_ZOOM_STEP)),
            icon_button("Whole surface", ft.Icons.FIT_SCREEN, self.panes.fit),
        ]

    def show(self, sheet: Sheet, draw: Callable[[View], Pixels]) -> None:
        """The view stays where it is while the surface keeps its size."""
        canvas = sheet.findings.result.photo
        if self.photo is None or not np.array_equal(self.photo.corners, canvas.corners):
            self.photo = canvas
        self._draw, self.selected = draw, None
        self.panes.redraw()

    def select(self, finding: Finding | None) -> None:
        self.selected = finding
        if finding:
            self.panes.bring_into_view(finding.crack.points)
        self.panes.redraw()

    def drags(self, start: Points, pt_px: float) -> bool:
        return False

    def pictures(self, view: View, path: Points | None) -> Sequence[Callable[[], Pixels]]:
        return [partial(_frame, self._draw, view, self.selected, list(self.pins), self.outlines)] if self._draw else []

    async def finish(self, path: Points, pt_px: float) -> None:
        if self._on_tap:
            await self._on_tap(path[-1], pt_px)


def _frame(
    draw: Callable[[View], Pixels],
    view: View,
    selected: Finding | None,
    pins: Sequence[Points],
    outlines: Sequence[Points],
) -> Pixels:
    picture = draw(view)
    marks.lines(picture, [view.to_picture(np.vstack([each, each[:1]])) for each in outlines], marks.WHITE, view.density)
    if selected:
        band = marks.band_outlines(view, [branch.points for branch in selected.crack.branches], selected.px.mean_width)
        marks.lines(picture, band, marks.SELECTED, view.density)
    for number, pin in enumerate(pins, start=1):
        marks.marker(picture, view, pin, str(number), marks.SELECTED)
    return picture
