"""A spot: its cracks over time, and its visits."""

from collections.abc import Sequence
from functools import partial

import flet as ft

from hairline.change.comparison import COMPARISON_METHOD
from hairline.library import lists, places, saving
from hairline.library.area_trends import area_trends
from hairline.library.charts import area_chart, trend_charts
from hairline.library.entries import Spot, Visit, past_of
from hairline.library.gauges import gauge_histories
from hairline.library.links import relink
from hairline.library.trends import Trend, followed
from hairline.library.wording import gauge_words, remark_words, visit_words
from hairline.presentation.change_wording import smallest_change
from hairline.storage.database import Store
from hairline.ui.charts import chart_rows
from hairline.ui.context import Action, AppContext
from hairline.ui.forms import ask
from hairline.ui.inspect.viewfinder import has_camera
from hairline.ui.library.fields import RemarkFields, SpotFields
from hairline.ui.library.page import Page, Routes, verdict_badge
from hairline.ui.messages import errors_shown
from hairline.ui.theme import TOUCH_PX, card, caution, heading, menu, panel, quiet, tick

_CHARTED_VISITS = 100
_CHARTED_CRACKS = 12


class SpotPage(Page):
    def __init__(self, context: AppContext, routes: Routes, spot_id: int) -> None:
        super().__init__(context, routes)
        self._id = spot_id
        self._crack: str | None = None

    async def build(self) -> list[ft.Control]:
        def load(store: Store) -> tuple[Spot, list[Visit], list[bytes]]:
            visits = lists.visits(store, self._id, max(self._count, _CHARTED_VISITS))
            return (
                lists.spot(store, self._id),
                visits,
                [lists.thumbnail(store, each.id) for each in visits[::-1][: self._count]],
            )

        spot, visits, thumbnails = await self._context.read(load)
        back = partial(self._routes.structure, spot.structure_id)
        actions: dict[str, Action] = {
            "Rename, move or describe": partial(self._edit, spot),
            "Delete": partial(self._delete, "spots", spot.id, spot.name, back),
        }
        head = self._head(spot.name, ", ".join(filter(None, (spot.structure, spot.element, spot.face))), back, actions)
        ways = [("Select Image", ft.Icons.ADD_PHOTO_ALTERNATE_OUTLINED, self._context.navigation.revisit)]
        ways += [("Take Photo", ft.Icons.PHOTO_CAMERA_OUTLINED, self._context.navigation.retake)] * has_camera(
            self._context.page
        )
        buttons: list[ft.Control] = [
            ft.OutlinedButton(words, icon, height=TOUCH_PX, on_click=partial(way, spot)) for words, icon, way in ways
        ]
        add = [quiet("Add a visit, and it is compared with the last."), ft.Row(buttons, wrap=True)]
        rows = [
            self._visit_row(spot, visit, visits, each) for visit, each in zip(visits[::-1], thumbnails, strict=False)
        ]
        return [
            head,
            *rows[:1],
            *self._renewal(visits),
            *self._charts(visits),
            *self._area_charts(visits),
            *self._gauges(visits),
            *add,
            *rows[1:],
            *self._more(len(rows)),
        ]

    def _renewal(self, visits: Sequence[Visit]) -> list[ft.Control]:
        async def renew() -> None:
            button.disabled, button.content = True, "Comparing the visits…"
            button.update()
            with errors_shown(self._context.page, "The visits were not compared"):
                await self._context.write(lambda store: relink(store, self._id, renews=True))
            await self._routes.refresh()

        if not any(visit.comparison and visit.comparison.method < COMPARISON_METHOD for visit in visits):
            return []
        button = ft.OutlinedButton("Compare them again", height=TOUCH_PX, on_click=renew)
        return [caution("An earlier version of Hairline compared these visits."), ft.Row([button])]

    def _charts(self, visits: Sequence[Visit]) -> list[ft.Control]:
        if not (charted := followed(visits)):
            return []
        shown = next((trend for trend in charted if trend.name == self._crack), charted[0])

        async def choose(trend: Trend) -> None:
            self._crack = trend.name
            await self._routes.refresh()

        chips: list[ft.Control] = [
            ft.Chip(ft.Text(f"Crack {trend.name}"), selected=trend is shown, on_select=partial(choose, trend))
            for trend in charted[:_CHARTED_CRACKS]
        ]
        charts = chart_rows(trend_charts(shown, self._context.unit, visits[-1].scheme.limits))
        note = quiet(
            "Measured at the latest visit that shows the whole crack. The other sizes follow from the comparisons.", 13
        )
        return [panel(ft.Row(chips, wrap=True, spacing=6), charts, note)]

    def _area_charts(self, visits: Sequence[Visit]) -> list[ft.Control]:
        charts = [area_chart(trend, self._context.unit) for trend in area_trends(visits)[:_CHARTED_CRACKS]]
        return [panel(chart_rows(charts))] if charts else []

    def _gauges(self, visits: Sequence[Visit]) -> list[ft.Control]:
        show, histories = partial(self._routes.gauges, self._id), gauge_histories(visits)
        rows = [
            card(heading(each.gauge.name, 16), quiet(gauge_words(each, self._context.unit)), on_click=show)
            for each in histories
        ]
        draw = ft.TextButton("Draw a gauge", ft.Icons.STRAIGHTEN, height=TOUCH_PX, on_click=show)
        return [*rows, ft.Row([draw])] if visits else []

    def _visit_row(self, spot: Spot, visit: Visit, visits: Sequence[Visit], thumbnail: bytes) -> ft.Control:
        context, past, date = self._context, past_of(visit, visits), str(visit.remarks.taken_at.date())
        actions: dict[str, Action] = {"Open": partial(context.navigation.inspect, visit)}
        if visit is not visits[0]:
            actions[f"Compare with {visits[0].remarks.taken_at.date()}"] = partial(
                context.navigation.compare, visits[0], visit
            )
        actions |= {
            "Date, notes and tags": partial(self._edit_visit, visit),
            "Move to another spot": partial(self._move_visit, spot, visit),
            "Delete": partial(self._delete, "visits", visit.id, f"The visit of {date}", self._routes.refresh),
        }
        picture = ft.Image(
            thumbnail, width=96, height=72, fit=ft.BoxFit.COVER, border_radius=8, exclude_from_semantics=True
        )
        title = [heading(date, 18), *([verdict_badge(visit.comparison.verdict)] if visit.comparison else [])]
        name = quiet(visit.photo_name, 13)
        name.max_lines, name.overflow = 1, ft.TextOverflow.ELLIPSIS
        top: list[ft.Control] = [
            ft.Container(picture, tooltip=f"Open {date}", on_click=actions["Open"]),
            ft.Column([*title, name], spacing=0, expand=True),
            menu(f"Actions for {date}", actions),
        ]
        lines: list[ft.Control] = [ft.Row(top, spacing=12), ft.Text(visit_words(visit, visits, context.unit), size=16)]
        small_print = [
            visit.comparison and smallest_change(visit.comparison, context.unit),
            remark_words(visit, context.unit),
        ]
        lines += [quiet(words) for words in (*small_print, visit.remarks.notes) if words]
        if past:
            show = partial(context.navigation.compare, past, visit)
            lines.append(ft.Row([ft.TextButton("See the change", ft.Icons.COMPARE, height=TOUCH_PX, on_click=show)]))
        return card(*lines)

    async def _edit(self, spot: Spot) -> None:
        place = SpotFields(self._context, spot, suggests_spots=False)
        element = ft.TextField(spot.element, label="Element", hint_text="Pier, beam, deck")
        face = ft.TextField(spot.face, label="Face", hint_text="North, underside")

        unpin = tick("Move it, and remove its pin")
        unpin.visible = False

        def change(store: Store) -> None:
            places.change_spot(store, spot.id, *place.names, element.value, face.value, may_unpin=unpin.selected)

        async def work() -> None:
            try:
                await self._context.write(change)
            except places.PinnedError:
                unpin.visible = True
                raise

        await ask(self._context.page, "This spot", [*place.controls, ft.Row([unpin]), element, face], "Save", work)
        await self._routes.refresh()

    async def _edit_visit(self, visit: Visit) -> None:
        fields = RemarkFields(visit.remarks, self._context.unit)

        def change(store: Store) -> None:
            saving.set_remarks(store, visit.id, fields.remarks)

        await ask(self._context.page, "This visit", fields.controls, "Save", lambda: self._context.write(change))
        await self._routes.refresh()

    async def _move_visit(self, spot: Spot, visit: Visit) -> None:
        place = SpotFields(self._context, spot)

        def move(store: Store) -> None:
            saving.move_visit(store, visit.id, places.ensure_spot(store, *place.names))

        await ask(self._context.page, "Move to another spot", place.controls, "Move", lambda: self._context.write(move))
        await self._routes.refresh()
