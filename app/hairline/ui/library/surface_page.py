"""One survey of a surface, with what has changed since the last."""

import asyncio
from functools import partial

import flet as ft

from hairline.change.comparison import GROWTH
from hairline.grading.findings import Finding
from hairline.library.surface_rows import saved_surface
from hairline.library.surfaces import OpenedSurface
from hairline.library.wording import surface_words
from hairline.presentation.change_wording import change_figures, smallest_change
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.drawing.surface_changes import changes_picture
from hairline.presentation.exports.surfaces import changes_jpeg
from hairline.presentation.wording import Units, defect_name
from hairline.ui.context import Action, AppContext
from hairline.ui.library.page import Page, Routes, verdict_badge
from hairline.ui.messages import errors_shown
from hairline.ui.sheet_panes import SheetPanes
from hairline.ui.theme import TOUCH_PX, card, heading, quiet
from hairline.ui.transfer import save_file

_MAP_PX = 420


class SurfacePage(Page):
    def __init__(self, context: AppContext, routes: Routes, surface_id: int) -> None:
        super().__init__(context, routes)
        self._id, self._map = surface_id, SheetPanes(context.page)
        self._opened: OpenedSurface | None = None
        self._picture = ft.Container(self._map.panes.control, height=_MAP_PX)
        self._compare = ft.FilledButton("Compare with the last survey", height=TOUCH_PX, on_click=self._compare_now)

    async def build(self) -> list[ft.Control]:
        context, unit = self._context, self._context.unit
        saved = await context.read(lambda store: saved_surface(store, self._id))
        if self._opened is None or self._opened.saved != saved:
            self._opened = await asyncio.to_thread(OpenedSurface, context.library, self._id)
        sheet, changes, back = (
            self._opened.sheet,
            self._opened.changes,
            partial(self._routes.structure, saved.structure_id),
        )
        plain = Painter(sheet.mosaic, sheet.findings, Units.of(sheet.findings, unit)).labelled
        self._map.show(sheet, partial(changes_picture, sheet, changes, unit) if changes else plain)
        actions: dict[str, Action] = {"Save the changes (JPEG)": self._save_changes} if changes else {}
        actions["Delete"] = partial(self._delete, "surfaces", self._id, saved.name, back)
        verdict = [verdict_badge(changes.comparison.verdict)] if changes else []
        notes = [
            f"{sheet.answer(unit)}.",
            *sheet.notes(unit),
            smallest_change(changes.comparison, unit) if changes else None,
        ]
        return [
            self._head(saved.name, f"Surveyed on {saved.taken_at.date()}", back, actions),
            *verdict,
            ft.Text(surface_words(saved, unit), size=16),
            *([self._compare] if saved.past_id and not changes else []),
            self._picture,
            ft.Row([*self._map.zooms], spacing=0, alignment=ft.MainAxisAlignment.END),
            quiet(" ".join(filter(None, notes))),
            *self._changed_cracks(self._opened),
        ]

    def _changed_cracks(self, opened: OpenedSurface) -> list[ft.Control]:
        """The grown ones first."""
        findings = {each.crack.id: each for each in opened.sheet.findings.cracks}
        changed = sorted(
            opened.changes.comparison.cracks if opened.changes else (), key=lambda each: each.kind not in GROWTH
        )
        rows = [
            self._row(findings[crack.id], crack.kind, change_figures(crack, self._context.unit))
            for crack in changed[: self._count]
            if crack.id in findings
        ]
        return [*rows, *self._more(len(rows))]

    def _row(self, finding: Finding, kind: str, figures: list[str]) -> ft.Control:
        title = heading(f"{defect_name(finding.crack)}: {kind}", 15)
        return card(title, *map(quiet, figures), on_click=lambda: self._map.select(finding))

    async def _compare_now(self) -> None:
        if self._opened and not self._compare.disabled:
            self._compare.disabled = True
            self._context.page.update()
            with errors_shown(self._context.page, "The surveys were not compared"):
                await asyncio.to_thread(self._opened.compare)
            self._compare.disabled = False
            await self._routes.refresh()

    async def _save_changes(self) -> None:
        if self._opened and self._opened.changes:
            make = partial(changes_jpeg, self._opened.sheet, self._opened.changes, self._context.unit)
            await save_file(self._context.page, self._context.transfer, "surface.changes.jpg", make)
