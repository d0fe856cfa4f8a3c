"""The back button of a phone or of a browser."""

from collections.abc import Awaitable, Callable

import flet as ft

from hairline.ui.messages import close_dialog, in_background

_INSIDE = "/work"


class BackButton:
    def __init__(self, page: ft.Page, step_back: Callable[[], Awaitable[bool]]) -> None:
        """`step_back` says whether there was a step to take. If not, the button leaves the app."""
        self._page, self._step_back = page, step_back
        self._is_armed = page.route == _INSIDE
        if page.web:
            page.on_route_change = self._on_route
        else:
            page.views[0].can_pop, page.views[0].on_confirm_pop = False, self._on_pop

    def arm(self) -> None:
        """A browser tells of its button only if it has a page of ours to go back to."""
        if self._page.web and not self._is_armed:
            self._is_armed = True
            in_background(self._page, lambda: self._page.push_route(_INSIDE))

    async def _on_route(self, event: ft.RouteChangeEvent) -> None:
        was_armed, self._is_armed = self._is_armed, event.route == _INSIDE
        if was_armed and not self._is_armed and await self._take_step():
            self.arm()

    async def _on_pop(self) -> None:
        await self._page.views[0].confirm_pop(not await self._take_step())

    async def _take_step(self) -> bool:
        return close_dialog(self._page) or await self._step_back()
