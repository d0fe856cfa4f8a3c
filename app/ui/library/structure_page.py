"""A structure: its overview with pins, and its spots."""

import asyncio
from functools import partial

import flet as ft

from app.arrays import Points
from app.errors import HairlineError
from app.library import lists, places
from app.library.entries import Spot, Structure
from app.photo import read_original, read_photo
from app.ui.desk import Action, Desk
from app.ui.forms import ask
from app.ui.library import archives
from app.ui.library.overview import Overview
from app.ui.library.page import Page, Routes
from app.ui.messages import confirmed, errors_shown, sentence
from app.ui.reporting import save_structure_report
from app.ui.theme import TOUCH_PX, caution, quiet


class StructurePage(Page):
    def __init__(self, desk: Desk, routes: Routes, structure_id: int) -> None:
        super().__init__(desk, routes)
        self._id = structure_id
        self._overview: Overview | None = None
        self._pinning: Spot | None = None

    async def build(self) -> list[ft.Control]:
        structure, spots = await self._desk.read(
            lambda store: (
                Structure.from_row(store.live("structures", self._id)),
                lists.spots(store, structure_id=self._id, count=self._count),
            )
        )
        actions: dict[str, Action] = {
            "Report (PDF)": partial(save_structure_report, self._desk, structure),
            "Rename": partial(self._rename, structure),
            "Choose an overview": partial(self._choose_overview, structure),
            "Export this structure": partial(archives.export, self._desk, structure),
            "Delete": partial(self._delete, "structures", self._id, structure.name, self._routes.home),
        }
        rows = [self._row(spot, can_pin=bool(structure.overview)) for spot in spots]
        head = self._head(structure.name, "", self._routes.home, actions)
        return [head, *await self._picture(structure), *rows, *self._more(len(spots))]

    async def _picture(self, structure: Structure) -> list[ft.Control]:
        if (name := structure.overview) is None:
            words, choose = "Add a photo or drawing, to pin spots on", partial(self._choose_overview, structure)
            return [ft.OutlinedButton(words, ft.Icons.MAP_OUTLINED, height=TOUCH_PX, on_click=choose)]
        if self._overview is None or self._overview.photo.name != name:
            try:
                photo = await self._desk.read(lambda store: store.photos.read(name))
            except HairlineError as error:
                return [caution(sentence(str(error)))]
            self._overview = Overview(self._desk.page, photo, self._tap)
        self._overview.spots = await self._desk.read(lambda store: lists.pins(store, self._id))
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
            with errors_shown(self._desk.page, "The pin was not set"):
                await self._desk.write(lambda store: places.set_pin(store, spot.id, *point.tolist()))
            await self._routes.refresh()
        elif near:
            await self._routes.spot(near.id)

    async def _rename(self, structure: Structure) -> None:
        field = ft.TextField(structure.name, label="Name", autofocus=True)

        async def rename() -> None:
            await self._desk.write(lambda store: places.rename_structure(store, self._id, field.value))

        await ask(self._desk.page, "Rename the structure", [field], "Save", rename)
        await self._routes.refresh()

    async def _choose_overview(self, structure: Structure) -> None:
        desk, detail = self._desk, "The present one and its pins are removed."
        file = await desk.transfer.choose()
        if file is None or (
            structure.overview and not await confirmed(desk.page, "Replace the overview?", detail, "Replace")
        ):
            return
        with errors_shown(desk.page, f"Cannot open {file.name}"):
            async with desk.transfer.fetch(file) as path:
                await asyncio.to_thread(read_photo, path)
                await desk.write(lambda store: places.set_overview(store, self._id, read_original(path), file.name))
            await self._routes.refresh()
