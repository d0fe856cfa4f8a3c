"""Two photos or surfaces, each with its own zoom, for tapping the same points in both."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import NamedTuple

import flet as ft
import numpy as np

from hairline.core.arrays import Pixels, Points
from hairline.imaging.photo import PhotoInfo
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import Backdrop, View
from hairline.registration.features import FEWEST_TIE_POINTS
from hairline.ui.layout import in_line
from hairline.ui.panes import Panes
from hairline.ui.theme import TOUCH_PX


class Side(NamedTuple):
    photo: PhotoInfo
    backdrop: Backdrop
    title: str  # such as "Past"


class Tapped:
    def __init__(self, page: ft.Page, side: Side, noun: str, on_tap: Callable[["Tapped", Points], None]) -> None:
        (self.photo, self._backdrop, self.title), self._on_tap = side, on_tap
        self.points: list[Points] = []
        self.panes = Panes(page, self, f"{side.title} {noun} to tap")

    def drags(self, start: Points, pt_px: float) -> bool:
        return False

    def pictures(self, view: View, path: Points | None) -> Sequence[Callable[[], Pixels]]:
        def draw() -> Pixels:
            picture = view.on(self._backdrop)
            marks.label(picture, view, np.full(2, 10 * view.density), self.title)
            for number, point in enumerate(self.points, start=1):
                marks.marker(picture, view, point, str(number), marks.SELECTED)
            return picture

        return [draw]

    async def finish(self, path: Points, pt_px: float) -> None:
        if self.photo.contains(path[-1]):
            self._on_tap(self, path[-1])


class Tapping:
    def __init__(
        self,
        page: ft.Page,
        sides: tuple[Side, Side],
        noun: str,
        on_done: Callable[[tuple[Points, Points] | None], Awaitable[None]],
    ) -> None:
        """`on_done` gets the pairs, or None if the inspector cancels."""
        self._page, self._noun, self._on_done = page, noun, on_done
        self._sides = [Tapped(page, side, noun, self._tap) for side in sides]
        self._hint = ft.Text(size=16, height=48)
        self._align = ft.FilledButton("Align", height=TOUCH_PX, on_click=self._finish)
        self._refresh()

    def page(self, *, stacked: bool) -> ft.Control:
        both = in_line([side.panes.control for side in self._sides], stacked=stacked)
        undo = ft.TextButton("Undo", height=TOUCH_PX, on_click=self._undo)
        cancel = ft.TextButton("Cancel", height=TOUCH_PX, on_click=partial(self._on_done, None))
        return ft.Column([self._hint, both, ft.Row([cancel, undo, self._align], alignment=ft.MainAxisAlignment.END)])

    @property
    def _pairs(self) -> int:
        return min(len(side.points) for side in self._sides)

    def _refresh(self) -> None:
        past, current = (len(side.points) for side in self._sides)
        self._align.disabled = self._pairs < FEWEST_TIE_POINTS
        if past != current:
            behind = self._sides[past > current].title.lower()
            self._hint.value = f"Tap point {max(past, current)} in the {behind} {self._noun} too."
        elif past < FEWEST_TIE_POINTS:
            self._hint.value = (
                f"Tap a pore or a bend that both {self._noun}s show. {past} of {FEWEST_TIE_POINTS} pairs, far apart."
            )
        else:
            self._hint.value = "Choose Align, or tap a further pair: four or more allow for a tilt."

    def _tap(self, side: Tapped, point: Points) -> None:
        """A second tap before its partner is a better aim at the same point."""
        side.points[self._pairs :] = [point]
        self._refresh()
        self._page.update()

    def _undo(self) -> None:
        count = max(len(side.points) for side in self._sides)
        for side in self._sides:
            del side.points[max(0, count - 1) :]
            side.panes.redraw()
        self._refresh()

    async def _finish(self) -> None:
        past, current = (np.array(side.points[: self._pairs]) for side in self._sides)
        await self._on_done((past, current))
