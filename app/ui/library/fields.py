"""The fields that say which spot is meant, and what the inspector records of a visit."""

import flet as ft

from app.library import lists
from app.library.entries import TAGS, Remarks, Spot
from app.library.library import Store
from app.library.places import structure_id_of
from app.library.titles import checked_name, folded
from app.typed import GAUGE_MM, parse_date, parse_temperature_c
from app.ui.desk import Desk
from app.ui.theme import tick
from app.wording import Unit, Units

_SUGGESTED = 4


class SpotFields:
    """Typed freely, with the names that the library has already on offer beneath."""

    def __init__(self, desk: Desk, spot: Spot | None, *, suggests_spots: bool = True) -> None:
        self._desk, self._suggests_spots = desk, suggests_spots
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
            (self._structure, self._spot), self._offers, await self._desk.read(look), strict=True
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
        return Remarks(
            taken_at=self._before.taken_at if date == self._untouched[0] else parse_date(date),
            notes=self._notes.value.strip(),
            temperature_c=parse_temperature_c(temperature) if temperature else None,
            gauge_mm=self._before.gauge_mm if gauge == self._untouched[1] else gauge_mm,
            tags=tuple(tag for tag, chip in self._tags.items() if chip.selected),
            is_checked=self._checked.selected,
        )


def _written(value: float | None) -> str:
    return "" if value is None else f"{value:.3g}"
