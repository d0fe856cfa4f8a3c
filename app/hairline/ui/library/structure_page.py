"""A structure: its overview with a pin for each spot, and its spots."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

import flet as ft
import numpy as np

from hairline.core.arrays import Pixels, Points
from hairline.core.errors import HairlineError
from hairline.imaging.photo import Photo, read_original, read_photo
from hairline.imaging.resampling import Pyramid
from hairline.library import lists, places
from hairline.library.entries import Spot, Structure
from hairline.library.pins import with_pins
from hairline.library.surface_rows import SavedSurface, surfaces_of
from hairline.presentation.drawing.view import View
from hairline.ui.context import Action, AppContext
from hairline.ui.forms import ask
from hairline.ui.job.subjects import edit_structure_details, save_structure_report
from hairline.ui.library import archives
from hairline.ui.library.page import Page, Routes, verdict_badge
from hairline.ui.messages import confirmed, errors_shown, sentence
from hairline.ui.panes import Panes
from hairline.ui.theme import TOUCH_PX, card, caution, heading, quiet

_REACH_PT = 24


class Overview:
    def __init__(self, page: ft.Page, photo: Photo, on_tap: Callable[[Points, Spot | None], Awaitable[None]]) -> None:
        """`on_tap` gets the point, and the spot that is pinned there."""
        self.photo, self._pyramid, self._on_tap = photo, Pyramid(photo.pixels), on_tap
        self.spots: Sequence[Spot] = ()
        self.panes = Panes(page, self, "Overview")
        self.control = ft.Container(self.panes.control, height=320)

    def drags(self, start: Points, pt_px: float) -> bool:
        return False

    def pictures(self, view: View, path: Points | None) -> Sequence[Callable[[], Pixels]]:
        return [partial(with_pins, self._pyramid, self.spots, view)]

    async def finish(self, path: Points, pt_px: float) -> None:
        distances = [np.hypot(*(path[-1] - spot.pin)) for spot in self.spots]
        near = self.spots[int(np.argmin(distances))] if min(distances, default=np.inf) < _REACH_PT * pt_px else None
        await self._on_tap(np.clip(path[-1], 0, (self.photo.width_px - 1, self.photo.height_px - 1)), near)


class StructurePage(Page):
    def __init__(self, context: AppContext, routes: Routes, structure_id: int) -> None:
        super().__init__(context, routes)
        self._id = structure_id
        self._overview: Overview | None = None
        self._pinning: Spot | None = None

    async def build(self) -> list[ft.Control]:
        structure, spots = await self._context.read(
            lambda store: (
                Structure.from_row(store.live("structures", self._id)),
                lists.spots(store, structure_id=self._id, count=self._count),
            )
        )
        actions: dict[str, Action] = {
            "Report": partial(save_structure_report, self._context, structure),
            "Job details": partial(edit_structure_details, self._context, structure),
            "Rename": partial(self._rename, structure),
            "Choose an overview": partial(self._choose_overview, structure),
            "Export this structure": partial(archives.export, self._context, structure),
            "Delete": partial(self._delete, "structures", self._id, structure.name, self._routes.home),
        }
        rows = [self._row(spot, can_pin=bool(structure.overview)) for spot in spots]
        head = self._head(structure.name, "", self._routes.home, actions)
        surfaces = map(self._surface_row, await self._context.read(lambda store: surfaces_of(store, self._id)))
        return [head, *await self._picture(structure), *surfaces, *rows, *self._more(len(spots))]

    def _surface_row(self, surface: SavedSurface) -> ft.Control:
        lines = [heading(surface.name, 16), quiet(f"A surface, surveyed on {surface.taken_at.date()}")]
        verdict = [verdict_badge(surface.comparison.verdict)] if surface.comparison else []
        return card(*lines, *verdict, on_click=partial(self._routes.surface, surface.id))

    async def _picture(self, structure: Structure) -> list[ft.Control]:
        if (name := structure.overview) is None:
            words, choose = "Add a photo or drawing, to pin spots on", partial(self._choose_overview, structure)
            return [ft.OutlinedButton(words, ft.Icons.MAP_OUTLINED, height=TOUCH_PX, on_click=choose)]
        if self._overview is None or self._overview.photo.name != name:
            try:
                photo = await self._context.read(lambda store: store.photos.read(name))
            except HairlineError as error:
                return [caution(sentence(str(error)))]
            self._overview = Overview(self._context.page, photo, self._tap)
        self._overview.spots = await self._context.read(lambda store: lists.pins(store, self._id))
        self._overview.panes.redraw()
        hint = caution(f"Tap where {self._pinning.name} is.") if self._pinning else quiet("Tap a pin to open its spot.")
        return [self._overview.control, hint]

    def _row(self, spot: Spot, *, can_pin: bool) -> ft.Control:
        async def pin() -> None:
            self._pinning = None if self._pinning == spot else spot
            await self._routes.refresh()

        row = self._spot_row(spot, spot.name)
        if not can_pin:
            return row
        words = "Cancel" if self._pinning == spot else "Move pin" if spot.pin else "Pin"
        return ft.Row(
            [ft.Container(row, expand=True), ft.TextButton(words, height=TOUCH_PX, width=104, on_click=pin)], spacing=0
        )

    async def _tap(self, point: Points, near: Spot | None) -> None:
        if spot := self._pinning:
            self._pinning = None
            with errors_shown(self._context.page, "The pin was not set"):
                await self._context.write(lambda store: places.set_pin(store, spot.id, *point.tolist()))
            await self._routes.refresh()
        elif near:
            await self._routes.spot(near.id)

    async def _rename(self, structure: Structure) -> None:
        field = ft.TextField(structure.name, label="Name", autofocus=True)

        async def rename() -> None:
            await self._context.write(lambda store: places.rename_structure(store, self._id, field.value))

        await ask(self._context.page, "Rename the structure", [field], "Save", rename)
        await self._routes.refresh()

    async def _choose_overview(self, structure: Structure) -> None:
        context, detail = self._context, "The present one and its pins are removed."
        file = await context.transfer.choose()
        if file is None or (
            structure.overview and not await confirmed(context.page, "Replace the overview?", detail, "Replace")
        ):
            return
        with errors_shown(context.page, f"Cannot open {file.name}"):
            async with context.transfer.fetch(file) as path:
                await asyncio.to_thread(read_photo, path)
                await context.write(lambda store: places.set_overview(store, self._id, read_original(path), file.name))
            await self._routes.refresh()
