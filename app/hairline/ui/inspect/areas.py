"""The controls for areas: choosing a kind and a way to mark it, and each area's row in the list."""

from collections.abc import Callable
from functools import partial

import flet as ft

from hairline.core.errors import HairlineError
from hairline.core.text import checked_name, folded, storable
from hairline.core.typed import DEPTH_MM
from hairline.grading.findings import AreaFinding
from hairline.inspection.marking import described
from hairline.job.details import LONGEST_NOTE
from hairline.measurement.defects import Area, Kind, kind_called
from hairline.presentation.wording import Units, defect_name, extent_words
from hairline.ui.forms import ask
from hairline.ui.inspect.tools import MARKING_WAYS, Marker, Tool
from hairline.ui.theme import TOUCH_PX, answer_buttons, card, quiet
from hairline.ui.workspace import Workspace


class MarkingBar:
    def __init__(self, page: ft.Page, workspace: Workspace, use: Callable[[Tool], None]) -> None:
        self._page, self._workspace, self._use = page, workspace, use
        self.marker = Marker(workspace)  # the last one in use
        self._kind = ft.Text(weight=ft.FontWeight.W_600)
        face = ft.Container(ft.Row([self._kind, ft.Icon(ft.Icons.ARROW_DROP_DOWN)], tight=True, spacing=0), padding=6)
        self._menu = ft.PopupMenuButton(face, tooltip="Kind of area", height=TOUCH_PX)
        self._ways = {
            way: ft.Chip(
                ft.Text(way),
                show_checkmark=False,
                on_select=lambda _, way=way: use(Marker(workspace, self.marker.kind, way)),
            )
            for way in MARKING_WAYS
        }
        choice = ft.Semantics(content=self._menu, container=True)
        self.control = ft.Row([choice, *self._ways.values()], wrap=True, spacing=6, run_spacing=4)

    def refresh(self, tool: Tool) -> None:
        self.control.visible = isinstance(tool, Marker)
        if isinstance(tool, Marker):
            self.marker, self._kind.value = tool, tool.kind.title
            for way, chip in self._ways.items():
                chip.selected = way == tool.way
            self._menu.items = [
                *(
                    ft.PopupMenuItem(kind.title, on_click=partial(self._choose, kind))
                    for kind in self._workspace.settings.area_kinds
                ),
                ft.PopupMenuItem("A kind of my own", on_click=self._name_one),
            ]

    async def _choose(self, kind: Kind) -> None:
        self._use(Marker(self._workspace, kind))

    async def _name_one(self) -> None:
        field, workspace = (
            ft.TextField(label="Name of the kind", hint_text="Failed repair", autofocus=True),
            self._workspace,
        )

        async def work() -> Kind:
            if (kind := kind_called(checked_name("kind", field.value))).shape != "area":
                raise HairlineError("a crack is no area: use Trace for one")
            if known := [each for each in workspace.settings.area_kinds if folded(each.key) == folded(kind.key)]:
                return known[0]
            await workspace.change_settings(own_kinds=(*workspace.settings.own_kinds, kind.key))
            return kind

        if kind := await ask(self._page, "A kind of your own", [field], "Use it", work):
            await self._choose(kind)


class AreaRows:
    def __init__(self, page: ft.Page, workspace: Workspace, on_select: Callable[[Area | None], None]) -> None:
        self._page, self._workspace, self._on_select = page, workspace, on_select

    def row(self, finding: AreaFinding, units: Units, *, is_open: bool) -> ft.Control:
        area = finding.area

        async def answer(is_real: bool) -> None:
            await self._workspace.answer_area(area, is_real=is_real)

        async def describe() -> None:
            await self._describe(area)

        lines = area_lines(finding, units)
        if area.is_suspected:
            lines.append(answer_buttons(answer))
        elif is_open:
            buttons: list[ft.Control] = [
                ft.TextButton("Note and depth", height=TOUCH_PX, on_click=describe),
                ft.TextButton("Remove it", height=TOUCH_PX, on_click=partial(answer, False)),
            ]
            lines.append(ft.Row(buttons, wrap=True, spacing=0))
        return card(*lines, is_open=is_open, on_click=lambda: self._on_select(None if is_open else area))

    async def _describe(self, area: Area) -> None:
        units, kinds = (
            Units(self._workspace.settings.unit),
            dict.fromkeys([*self._workspace.settings.area_kinds, area.kind]),
        )
        kind = ft.Dropdown(
            area.kind.key, [ft.DropdownOption(each.key, each.title) for each in kinds], label="Kind", expand=True
        )
        note = ft.TextField(area.note, label="Note", multiline=True, max_length=LONGEST_NOTE)
        written = f"{area.depth_mm / units.step:.4g}" if area.depth_mm else ""
        depth = ft.TextField(written, label="Depth", suffix=units.unit)

        async def work() -> None:
            typed = DEPTH_MM.parse(depth.value, units.unit) if depth.value.strip() and depth.value != written else None
            depth_mm = area.depth_mm if depth.value == written else typed
            chosen, text = kind_called(kind.value or area.kind.key), storable(note.value).strip()
            await self._workspace.correct(lambda now: described(now, area, chosen, text, depth_mm))

        await ask(self._page, defect_name(area), [kind, note, depth], "Save", work)


def area_lines(finding: AreaFinding, units: Units) -> list[ft.Control]:
    area, size = finding.area, finding.size
    figure = ft.Text(units.area(size.area, size.uncertainty), size=15, weight=ft.FontWeight.W_600)
    lines: list[ft.Control] = [
        ft.Row([ft.Text(defect_name(area), size=16, expand=True), figure]),
        quiet(extent_words(finding, units)),
    ]
    lines += [ft.Text(area.note)] * bool(area.note)
    return lines
