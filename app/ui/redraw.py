"""Draws one frame at a time."""

from collections.abc import Awaitable, Callable

import flet as ft

from app.ui.messages import in_background


class Redraw:
    """A call draws once more after the frame in hand, however often it was made meanwhile."""

    def __init__(self, page: ft.Page, draw: Callable[[], Awaitable[None]]) -> None:
        self._page, self._draw = page, draw
        self._is_stale = self._is_drawing = False

    def __call__(self) -> None:
        self._is_stale = True
        if not self._is_drawing:
            self._is_drawing = True
            in_background(self._page, self._catch_up)

    async def _catch_up(self) -> None:
        try:
            while self._is_stale:
                self._is_stale = False
                await self._draw()
        finally:
            self._is_drawing = False
