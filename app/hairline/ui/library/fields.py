"""The form that saves a visit: which spot is meant, and what the inspector records."""

from dataclasses import replace

import flet as ft

from hairline.core.text import checked_name, folded
from hairline.core.typed import GAUGE_MM, parse_date, parse_temperature_c
from hairline.library import lists
from hairline.library.entries import TAGS, Remarks, Spot, Visit
from hairline.library.places import ensure_spot, structure_id_of
from hairline.library.saving import first_remarks, save_visit
from hairline.presentation.wording import Unit, Units
from hairline.storage.database import Store
from hairline.storage.photos import stored_name
from hairline.ui.context import AppContext
from hairline.ui.forms import ask
from hairline.ui.messages import errors_shown
from hairline.ui.theme import caution, tick

_SUGGESTED = 4


class SpotFields:
    """Typed freely, with the names that the library has already on offer beneath."""

    def __init__(self, context: AppContext, spot: Spot | None, *, suggests_spots: bool = True) -> None:
        self._context, self._suggests_spots = context, suggests_spots
        self._structure = ft.TextField(spot.structure if spot else "", label="Structure", hint_text="Mill bridge")
        self._spot = ft.TextField(spot.name if spot else "", label="Spot", hint_text="Pier 2, north face")
        self._offers = [ft.Row(wrap=True, spacing=6, run_spacing=0, visible=False) for _ in range(2)]
        self._structure.on_change = self._spot.on_change = self._on_typing
        self.controls: list[ft.Control] = [self._structure, self._offers[0], self._spot, self._offers[1]]

    @property
    def names(self) -> tuple[str, str]:
        return self.names_or("")

    def names_or(self, spot: str) -> tuple[str, str]:
        """With this spot where none is typed."""
        return checked_name("structure", self._structure.value), checked_name("spot", self._spot.value.strip() or spot)

    async def suggest(self) -> None:
        structure, spot = self._structure.value, self._spot.value

        def look(store: Store) -> list[list[str]]:
            known = structure_id_of(store, structure)
            spots = lists.spots(store, spot, known, _SUGGESTED) if known and self._suggests_spots else []
            return [[each.name for each in found] for found in (lists.structures(store, structure, _SUGGESTED), spots)]

        for field, row, names in zip(
            (self._structure, self._spot), self._offers, await self._context.read(look), strict=True
        ):
            row.controls = [self._offer(field, name) for name in names if folded(name) != folded(field.value)]
            row.visible = bool(row.controls)

    async def _on_typing(self) -> None:
        await self.suggest()
        for row in self._offers:
            row.update()

    def _offer(self, field: ft.TextField, name: str) -> ft.Control:
        async def take() -> None:
            field.value = name
            field.update()
            await self._on_typing()

        return ft.Chip(ft.Text(name), on_click=take)


class RemarkFields:
    def __init__(self, remarks: Remarks, unit: Unit) -> None:
        self._before, self._unit = remarks, unit
        self._date = ft.TextField(f"{remarks.taken_at:%Y-%m-%d %H:%M}", label="Taken on")
        self._temperature = ft.TextField(_written(remarks.temperature_c), label="Temperature", suffix="°C", expand=True)
        gauge = remarks.gauge_mm and remarks.gauge_mm / Units(unit).step
        self._gauge = ft.TextField(_written(gauge), label="Gauge", suffix=unit, expand=True)
        self._untouched = self._date.value, self._gauge.value
        self._tags = {
            tag: ft.Chip(ft.Text(tag), selected=tag in remarks.tags, on_select=lambda: None)
            for tag in dict.fromkeys([*TAGS, *remarks.tags])
        }
        self._notes = ft.TextField(remarks.notes, label="Notes", multiline=True, max_lines=5)
        self._checked = tick("I have checked this result", remarks.is_checked)
        self.controls: list[ft.Control] = [
            self._date,
            ft.Row([self._temperature, self._gauge]),
            ft.Row(list(self._tags.values()), wrap=True, spacing=6, run_spacing=4),
            self._notes,
            ft.Row([self._checked]),
        ]

    @property
    def remarks(self) -> Remarks:
        """A field that was left alone keeps its value, of which it may show only a part."""
        date, temperature, gauge = (each.value.strip() for each in (self._date, self._temperature, self._gauge))
        gauge_mm = GAUGE_MM.parse(gauge, self._unit) if gauge else None
        return replace(
            self._before,
            taken_at=self._before.taken_at if date == self._untouched[0] else parse_date(date),
            notes=self._notes.value.strip(),
            temperature_c=parse_temperature_c(temperature) if temperature else None,
            gauge_mm=self._before.gauge_mm if gauge == self._untouched[1] else gauge_mm,
            tags=tuple(tag for tag, chip in self._tags.items() if chip.selected),
            is_checked=self._checked.selected,
        )


def _written(value: float | None) -> str:
    return "" if value is None else f"{value:.3g}"


async def save_to_spot(context: AppContext) -> Visit | None:
    shown = context.workspace.shown
    if shown is None or shown.inspection is None:
        return None
    inspection, photo, scheme = shown.inspection, shown.photo, shown.scheme or context.workspace.settings.scheme
    likely_id = context.last_spot.id if context.last_spot else None
    with errors_shown(context.page, "The library cannot be used"):
        known = await context.read(
            lambda store: lists.visit_of_photo(store, stored_name(shown.original, photo.name), likely_id)
        )
        # Read again, since it may have been renamed or deleted since it was last used.
        spot = await context.read(lambda store: lists.spot_if_there(store, known.spot_id if known else likely_id))
        place = SpotFields(context, spot)
        remarks = RemarkFields(known.remarks if known else first_remarks(photo), context.unit)
        await place.suggest()
        notes = []
        if known and spot:
            notes = [caution(f"{spot.title} has this photo. Saving it there again puts the earlier result in the bin.")]
        elif photo.origin.taken_at is None:
            notes = [caution("The photo holds no date. Change the one below if it was not taken today.")]

        def save(store: Store) -> Visit:
            spot_id = ensure_spot(store, *place.names)
            visit = save_visit(store, spot_id, inspection, scheme, shown.original, remarks.remarks)
            context.last_spot = lists.spot(store, visit.spot_id)
            return visit

        fields = [*place.controls, *notes, *remarks.controls]
        if visit := await ask(context.page, "Save to a spot", fields, "Save and compare", lambda: context.write(save)):
            context.workspace.note_saved(inspection, photo)
        return visit
    return None
