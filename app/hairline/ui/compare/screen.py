"""From two photos, or two visits, to what has grown."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import get_args

import flet as ft

from hairline.change.pair import Caption, Pair, compare, in_order
from hairline.core.arrays import Points
from hairline.core.errors import HairlineError
from hairline.imaging.photo import read_photo
from hairline.imaging.resampling import Pyramid
from hairline.inspection.pipeline import Inspection, inspect
from hairline.library import lists
from hairline.library.entries import Visit
from hairline.library.results import as_visits, stored_inspection, stored_tie_points
from hairline.library.saving import keep_tie_points
from hairline.measurement.defects import CRACK
from hairline.presentation.change_wording import verdict_words
from hairline.presentation.drawing.change_map import ChangeMap
from hairline.presentation.exports.change_records import pair_record
from hairline.presentation.exports.names import CHANGE_MAP, COMPARISON
from hairline.presentation.exports.pictures import change_png
from hairline.presentation.exports.records import as_json
from hairline.ui.compare.views import Mode, Views, change_rows
from hairline.ui.context import AppContext
from hairline.ui.job.subjects import save_comparison_report
from hairline.ui.layout import Shape
from hairline.ui.messages import errors_shown
from hairline.ui.theme import GAP, TOUCH_PX, heading, icon_button, menu, panel, quiet, reading_column
from hairline.ui.tie_points import Side, Tapping
from hairline.ui.transfer import save_file

Choose = Callable[[int], Awaitable[None]]


class CompareScreen:
    def __init__(self, context: AppContext) -> None:
        self._context, self._views = context, Views(context.page)
        self._sides: list[Inspection | None] = [None, None]
        self._pair: Pair | None = None
        self._visits: tuple[Visit, Visit] | None = None  # where the pair is from the library
        self._tapping: Tapping | None = None
        self._doing: str | None = None
        self._shape, self._unit = Shape(), context.unit
        self.control = ft.Container(expand=True, padding=GAP)

    def lay_out(self, width: float, height: float) -> None:
        if (shape := Shape.of(width, height)) != self._shape:
            self._shape = shape
            self._views.panes.lay_out(stacked=self._shape.is_phone)
            self.refresh()

    async def open_visits(self, past: Visit, current: Visit) -> None:
        with errors_shown(self._context.page, "Cannot compare these visits"), self._busy("Comparing the visits…"):
            first, second, tie_points = await self._context.read(
                lambda store: (
                    stored_inspection(store, past.id),
                    stored_inspection(store, current.id),
                    stored_tie_points(store, past.id, current.id),
                )
            )
            self._present(await asyncio.to_thread(compare, first, second, tie_points), (past, current))

    def refresh(self) -> None:
        if self._unit != self._context.unit:
            self._draw()
        if self._doing:
            self.control.content = ft.Container(quiet(self._doing, 18), alignment=ft.Alignment.CENTER)
        elif self._tapping:
            self.control.content = self._tapping.page(stacked=self._shape.is_phone)
        elif self._pair:
            self.control.content = self._result_page(self._pair)
        else:
            is_open = self._context.workspace.inspection is not None
            self.control.content = start_page(self._sides, self._choose, self._take_open if is_open else None)

    async def back(self) -> bool:
        if self._tapping:
            self._tapping = None
            self._show()
            return True
        return False

    def _show(self) -> None:
        self.refresh()
        self._context.page.update()

    @contextmanager
    def _busy(self, doing: str) -> Iterator[None]:
        self._doing = doing
        self._show()
        try:
            yield
        finally:
            self._doing = None
            self._show()

    def _present(self, pair: Pair | None, visits: tuple[Visit, Visit] | None = None) -> None:
        self._pair = as_visits(pair, *visits) if pair and visits else pair
        self._visits, self._tapping, self._sides = visits, None, [None, None]
        self._draw()

    def _draw(self) -> None:
        pair, self._unit = self._pair, self._context.unit
        if pair is None or pair.alignment is None:
            self._views.show(None, None)
        else:
            self._views.show(pair.current.photo, ChangeMap(pair, self._unit))

    async def _choose(self, index: int) -> None:
        context = self._context
        if file := await context.transfer.choose():
            with errors_shown(context.page, f"Cannot open {file.name}"), self._busy("Looking for cracks…"):
                async with context.transfer.fetch(file) as path:
                    photo = replace(await asyncio.to_thread(read_photo, path), name=file.name)
                await self._take(index, await asyncio.to_thread(inspect, photo, await context.workspace.model()))

    async def _take_open(self, index: int) -> None:
        if inspection := self._context.workspace.inspection:
            await self._take(index, inspection)

    async def _take(self, index: int, side: Inspection) -> None:
        self._sides[index] = side
        past, current = self._sides
        with errors_shown(self._context.page, "Cannot compare these photos"), self._busy("Comparing the photos…"):
            if past and current:
                self._present(await asyncio.to_thread(compare, *in_order(past, current)))

    def _result_page(self, pair: Pair) -> ft.Control:
        unit, is_aligned = self._context.unit, pair.alignment is not None
        verdict = heading(verdict_words(pair.comparison, unit, pair.letters), 16 if self._shape.is_phone else 21)
        verdict.color = ft.Colors.ERROR if pair.comparison.verdict == "active" else None
        titles = quiet(f"Past: {pair.captions[0].title}. Current: {pair.captions[1].title}.")
        titles.max_lines, titles.overflow = 2, ft.TextOverflow.ELLIPSIS
        save = partial(save_file, self._context.page, self._context.transfer)
        actions: dict[str, Callable[[], Awaitable[object]]] = {
            "Compare other photos": self._clear,
            "Swap past and current": partial(self._swap, pair),
            "Tap matching points": partial(self._start_tapping, pair),
            "Report": partial(save_comparison_report, self._context, pair, self._visits[1] if self._visits else None),
            "Save the change map": partial(save, CHANGE_MAP, lambda: change_png(pair, unit)),
            "Save the figures (JSON)": partial(save, COMPARISON, lambda: as_json(pair_record(pair))),
        }
        head = ft.Row([ft.Column([verdict, titles], spacing=0, expand=True), menu("More actions", actions)])
        if not is_aligned:
            tap = ft.FilledButton("Tap matching points", height=TOUCH_PX, on_click=partial(self._start_tapping, pair))
            others = ft.OutlinedButton("Compare other photos", height=TOUCH_PX, on_click=self._clear)
            return ft.Column(
                [head, quiet("If they do show the same place, say where.", 16), ft.Row([tap, others], wrap=True)]
            )
        modes: list[ft.Control] = [
            ft.Chip(
                ft.Text(mode),
                selected=mode == self._views.mode,
                show_checkmark=False,
                on_select=partial(self._set_mode, mode),
            )
            for mode in get_args(Mode)
        ]
        whole = icon_button("Whole photo", ft.Icons.FIT_SCREEN, self._views.panes.fit)
        tools = ft.Row([*modes, ft.Container(expand=True), whole], spacing=4)
        figures = ft.ListView(change_rows(pair, unit, self._views.panes.bring_into_view), spacing=6)
        return self._shape.page([head], tools, self._views.panes.control, figures)

    async def _set_mode(self, mode: Mode) -> None:
        self._views.set_mode(mode)
        self._show()

    async def _clear(self) -> None:
        self._present(None)
        self._show()

    async def _swap(self, pair: Pair) -> None:
        with errors_shown(self._context.page, "Cannot compare these photos"), self._busy("Comparing the photos…"):
            self._present(await asyncio.to_thread(pair.swapped))

    async def _start_tapping(self, pair: Pair) -> None:
        on_done = partial(self._use_tie_points, pair)
        past, current = pair.past.photo, pair.current.photo
        sides = Side(past, Pyramid(past.pixels), "Past"), Side(current, Pyramid(current.pixels), "Current")
        self._tapping = Tapping(self._context.page, sides, "photo", on_done)
        self._show()

    async def _use_tie_points(self, pair: Pair, tie_points: tuple[Points, Points] | None) -> None:
        """Two visits keep them, so that the library's verdict is the one on screen."""
        with errors_shown(self._context.page, "Cannot align the photos"), self._busy("Comparing the photos…"):
            visits = self._visits
            if tie_points:
                pair = await asyncio.to_thread(compare, pair.past, pair.current, tie_points)
                if pair.alignment is None:
                    raise HairlineError(
                        "the surface round these points is not the same in both photos; check each pair"
                    )
            if tie_points and visits:
                past, current = visits
                await self._context.write(lambda store: keep_tie_points(store, past.id, current.id, tie_points))
                visits = past, await self._context.read(partial(lists.visit, visit_id=current.id))
            self._present(pair, visits)


def start_page(sides: Sequence[Inspection | None], choose: Choose, take_open: Choose | None) -> ft.Control:
    panels = []
    for index, (name, side) in enumerate(zip(("past", "current"), sides, strict=True)):
        icon = ft.Icons.ADD_PHOTO_ALTERNATE_OUTLINED
        buttons: list[ft.Control] = [
            ft.FilledButton(f"Select the {name} photo", icon, height=TOUCH_PX, on_click=partial(choose, index))
        ]
        if take_open:
            buttons.append(ft.TextButton("Use the one in Inspect", height=TOUCH_PX, on_click=partial(take_open, index)))
        chosen = [quiet(f"{Caption.of(side.photo).title}: {_found_words(side)}")] if side else []
        panels.append(panel(heading(name.capitalize(), 16), *chosen, ft.Row(buttons, wrap=True)))
    return reading_column(
        heading("Compare", 26),
        quiet("Choose two photos of one spot to see what has grown. Their viewpoints may differ.", 16),
        *panels,
        quiet("For millimetres, one of them needs a scale: the card in the photo, or one that you set in Inspect."),
        quiet("Photos that you save to a spot are compared by themselves. Find those in the Library."),
    )


def _found_words(inspection: Inspection) -> str:
    to_check = f", {len(inspection.suspected)} to check" if inspection.suspected else ""
    return CRACK.counted(len(inspection.cracks)) + to_check
