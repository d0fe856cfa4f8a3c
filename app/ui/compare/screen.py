"""From two photos, or two visits, to what has grown."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import get_args

import flet as ft

from app.arrays import Points
from app.comparison.wording import verdict_words
from app.drawing.change_map import ChangeMap
from app.errors import HairlineError
from app.export.change_picture import change_png
from app.export.comparison_record import comparison_record
from app.export.names import CHANGE_MAP, COMPARISON
from app.inspection import inspect
from app.library import lists
from app.library.compared import Compared, Side, compared
from app.library.entries import Visit
from app.library.links import stored_taps
from app.library.results import stored_inspection
from app.library.saving import keep_taps
from app.photo import read_photo
from app.ui.compare.change_list import change_rows
from app.ui.compare.start import start_page
from app.ui.compare.tapping import Tapping
from app.ui.compare.views import Mode, Views
from app.ui.desk import Desk
from app.ui.layout import Shape
from app.ui.messages import errors_shown
from app.ui.reporting import save_comparison_report
from app.ui.theme import GAP, TOUCH_PX, heading, icon_button, menu, quiet
from app.ui.transfer import save_file


class CompareScreen:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._views = desk, Views(desk.page)
        self._sides: list[Side | None] = [None, None]
        self._result: Compared | None = None
        self._tapping: Tapping | None = None
        self._doing: str | None = None
        self._shape, self._unit = Shape(), desk.unit
        self.control = ft.Container(expand=True, padding=GAP)

    def lay_out(self, width: float, height: float) -> None:
        if (shape := Shape.of(width, height)) != self._shape:
            self._shape = shape
            self._views.panes.lay_out(stacked=self._shape.is_phone)
            self.refresh()

    async def open_visits(self, past: Visit, current: Visit) -> None:
        with errors_shown(self._desk.page, "Cannot compare these visits"), self._busy("Comparing the visits…"):
            first, second, taps = await self._desk.read(
                lambda store: (
                    Side(stored_inspection(store, past.id), past),
                    Side(stored_inspection(store, current.id), current),
                    stored_taps(store, past.id, current.id),
                )
            )
            self._present(await asyncio.to_thread(compared, first, second, taps))

    def refresh(self) -> None:
        if self._unit != self._desk.unit:
            self._draw()
        if self._doing:
            self.control.content = ft.Container(quiet(self._doing, 18), alignment=ft.Alignment.CENTER)
        elif self._tapping:
            self.control.content = self._tapping.page(stacked=self._shape.is_phone)
        elif self._result:
            self.control.content = self._result_page(self._result)
        else:
            is_open = self._desk.workspace.inspection is not None
            self.control.content = start_page(self._sides, self._choose, self._take_open if is_open else None)

    async def back(self) -> bool:
        if self._tapping:
            self._tapping = None
            self._show()
            return True
        return False

    def _show(self) -> None:
        self.refresh()
        self._desk.page.update()

    @contextmanager
    def _busy(self, doing: str) -> Iterator[None]:
        self._doing = doing
        self._show()
        try:
            yield
        finally:
            self._doing = None
            self._show()

    def _present(self, result: Compared | None) -> None:
        self._result, self._tapping, self._sides = result, None, [None, None]
        self._draw()

    def _draw(self) -> None:
        result, self._unit = self._result, self._desk.unit
        if result is None or result.comparison.alignment is None:
            self._views.show(None, None)
        else:
            self._views.show(result.current.inspection.photo, ChangeMap(result.comparison, self._unit, result.names))

    async def _choose(self, index: int) -> None:
        desk = self._desk
        if file := await desk.transfer.choose():
            with errors_shown(desk.page, f"Cannot open {file.name}"), self._busy("Looking for cracks…"):
                async with desk.transfer.fetch(file) as path:
                    photo = replace(await asyncio.to_thread(read_photo, path), name=file.name)
                await self._take(index, Side(await asyncio.to_thread(inspect, photo, await desk.workspace.model())))

    async def _take_open(self, index: int) -> None:
        if inspection := self._desk.workspace.inspection:
            await self._take(index, Side(inspection))

    async def _take(self, index: int, side: Side) -> None:
        self._sides[index] = side
        past, current = self._sides
        with errors_shown(self._desk.page, "Cannot compare these photos"), self._busy("Comparing the photos…"):
            if past and current:
                self._present(await asyncio.to_thread(compared, past, current))

    def _result_page(self, result: Compared) -> ft.Control:
        unit, is_aligned = self._desk.unit, result.comparison.alignment is not None
        verdict = heading(verdict_words(result.outcome, unit, result.names), 16 if self._shape.is_phone else 21)
        verdict.color = ft.Colors.ERROR if result.outcome.verdict == "active" else None
        titles = quiet(f"Past: {result.past.title}. Current: {result.current.title}.")
        titles.max_lines, titles.overflow = 2, ft.TextOverflow.ELLIPSIS
        save = partial(save_file, self._desk.page, self._desk.transfer)
        actions: dict[str, Callable[[], Awaitable[object]]] = {
            "Compare other photos": self._clear,
            "Swap past and current": partial(self._swap, result),
            "Tap matching points": partial(self._start_tapping, result),
            "Report (PDF)": partial(save_comparison_report, self._desk, result),
            "Save the change map": partial(save, CHANGE_MAP, lambda: change_png(result.comparison, unit, result.names)),
            "Save the figures (JSON)": partial(
                save, COMPARISON, lambda: json.dumps(comparison_record(result.outcome, result.names)).encode()
            ),
        }
        head = ft.Row([ft.Column([verdict, titles], spacing=0, expand=True), menu("More actions", actions)])
        if not is_aligned:
            tap = ft.FilledButton("Tap matching points", height=TOUCH_PX, on_click=partial(self._start_tapping, result))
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
        figures = ft.ListView(change_rows(result, unit, self._views.panes.bring_into_view), spacing=6)
        return self._shape.page([head], tools, self._views.panes.control, figures)

    async def _set_mode(self, mode: Mode) -> None:
        self._views.set_mode(mode)
        self._show()

    async def _clear(self) -> None:
        self._present(None)
        self._show()

    async def _swap(self, result: Compared) -> None:
        with errors_shown(self._desk.page, "Cannot compare these photos"), self._busy("Comparing the photos…"):
            self._present(
                await asyncio.to_thread(compared, Side(result.current.inspection), Side(result.past.inspection))
            )

    async def _start_tapping(self, result: Compared) -> None:
        past, current = (side.inspection.photo for side in (result.past, result.current))
        self._tapping = Tapping(self._desk.page, past, current, partial(self._use_taps, result))
        self._show()

    async def _use_taps(self, before: Compared, taps: tuple[Points, Points] | None) -> None:
        """Two visits keep them, so that the library's verdict is the one on screen."""
        with errors_shown(self._desk.page, "Cannot align the photos"), self._busy("Comparing the photos…"):
            result = await asyncio.to_thread(compared, before.past, before.current, taps) if taps else before
            if taps and result.comparison.alignment is None:
                raise HairlineError("the surface round these points is not the same in both photos; check each pair")
            past, current = before.past.visit, before.current.visit
            if taps and past and current:
                await self._desk.write(lambda store: keep_taps(store, past.id, current.id, taps))
                renamed = await self._desk.read(partial(lists.visit, visit_id=current.id))
                result = replace(result, names=renamed.letters)
            self._present(result)
