"""A spot's gauges: draws one on its latest photo, and charts what each has read."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import flet as ft
import numpy as np

from hairline.core.arrays import Pixels, Points
from hairline.imaging.photo import Photo
from hairline.imaging.resampling import Pyramid
from hairline.library import lists, saving
from hairline.library.charts import movement_charts
from hairline.library.entries import Gauge, Visit
from hairline.library.gauges import GaugeHistory, gauge_histories
from hairline.library.pins import with_gauges
from hairline.library.wording import gauge_words
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Units
from hairline.ui.charts import chart_rows
from hairline.ui.context import AppContext
from hairline.ui.library.page import Page, Routes
from hairline.ui.messages import confirmed, errors_shown
from hairline.ui.panes import Panes
from hairline.ui.theme import TOUCH_PX, caution, heading, panel, quiet

_PICTURE_PX = 380


class _Picture:
    """A visit's photo with its gauges. Two taps draw another."""

    def __init__(
        self, page: ft.Page, visit: Visit, photo: Photo, on_drawn: Callable[[Points], Awaitable[None]]
    ) -> None:
        self.visit, self.photo, self._pyramid, self._on_drawn = visit, photo, Pyramid(photo.pixels), on_drawn
        self._start: Points | None = None
        self.panes = Panes(page, self, "Photo with gauges")
        self.control = ft.Container(self.panes.control, height=_PICTURE_PX)

    def drags(self, start: Points, pt_px: float) -> bool:
        return False

    def pictures(self, view: View, path: Points | None) -> Sequence[Callable[[], Pixels]]:
        return [partial(self._drawn, view, self.visit.remarks.gauges, self._start)]

    async def finish(self, path: Points, pt_px: float) -> None:
        point, start = path[-1], self._start
        if (point >= 0).all() and (point < (self.photo.width_px, self.photo.height_px)).all():
            self._start = point if start is None else None
            self.panes.redraw()
            if start is not None:
                await self._on_drawn(np.array([start, point]))

    def _drawn(self, view: View, gauges: Sequence[Gauge], start: Points | None) -> Pixels:
        picture = with_gauges(self._pyramid, gauges, view)
        if start is not None:
            marks.marker(picture, view, start, "Now tap the other side")
        return picture


class GaugePage(Page):
    def __init__(self, context: AppContext, routes: Routes, spot_id: int) -> None:
        super().__init__(context, routes)
        self._id = spot_id
        self._shown_id: int | None = None  # the visit whose photo is shown, if not the latest
        self._picture: _Picture | None = None
        self._is_reading = False

    async def build(self) -> list[ft.Control]:
        spot, visits = await self._context.read(
            lambda store: (lists.spot(store, self._id), lists.visits(store, self._id))
        )
        head = self._head("Gauges", spot.title, partial(self._routes.spot, self._id), {})
        if not visits:
            return [head]
        visit = next((each for each in visits if each.id == self._shown_id), visits[-1])
        if self._picture is None or self._picture.visit.photo != visit.photo:
            photo = await self._context.read(lambda store: store.photos.read(visit.photo))
            self._picture = _Picture(self._context.page, visit, photo, self._add)
        self._picture.visit = visit
        self._picture.panes.redraw()
        hint = quiet(
            f"The photo of {visit.remarks.taken_at.date()}. Tap just beside a crack or joint, on each side of it."
        )
        panels = [self._panel(history, visit) for history in gauge_histories(visits)]
        return [head, caution("Reading every visit…") if self._is_reading else hint, self._picture.control, *panels]

    def _panel(self, history: GaugeHistory, shown: Visit) -> ft.Control:
        async def show() -> None:
            self._shown_id = history.drawn_on.id
            await self._routes.refresh()

        name, unit = history.gauge.name, self._context.unit
        buttons = [ft.TextButton("Show it", height=TOUCH_PX, on_click=show)] * (history.drawn_on.id != shown.id)
        buttons.append(ft.TextButton("Remove", height=TOUCH_PX, on_click=partial(self._remove, history)))
        top = ft.Row([ft.Container(heading(name, 16), expand=True), *buttons])
        if len(history.movements.visits) < 2:
            return panel(top, quiet(gauge_words(history, unit)))
        return panel(top, chart_rows(movement_charts(history.movements, Units(unit if history.is_in_mm else "px"))))

    async def _add(self, ends: Points) -> None:
        assert self._picture
        visit_id, self._is_reading = self._picture.visit.id, True
        await self._routes.refresh()
        with errors_shown(self._context.page, "The gauge was not drawn"):
            await self._context.write(lambda store: saving.draw_gauge(store, visit_id, ends))
        self._is_reading = False
        await self._routes.refresh()

    async def _remove(self, history: GaugeHistory) -> None:
        page, gauge = self._context.page, history.gauge
        if await confirmed(page, f"Remove {gauge.name}?", "Drawing it again gives the same readings.", "Remove it"):
            with errors_shown(page, "The gauge was not removed"):
                await self._context.write(lambda store: saving.remove_gauge(store, history.drawn_on.id, gauge))
            await self._routes.refresh()
