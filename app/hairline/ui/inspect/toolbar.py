"""The view's switch and zoom, the correction tools, undo and redo."""

from collections.abc import Callable
from functools import partial

import flet as ft

from hairline.inspection.corrections import Sensitivity
from hairline.ui.inspect.areas import MarkingBar
from hairline.ui.inspect.tools import Eraser, Keeper, Marker, Remover, Tool, Tracer
from hairline.ui.inspect.viewer import Viewer
from hairline.ui.theme import RADIUS, TOUCH_PX, icon_button
from hairline.ui.workspace import Workspace

_TOOLS = (
    (Remover, "Remove", ft.Icons.DELETE_OUTLINE),
    (Eraser, "Erase", ft.Icons.AUTO_FIX_NORMAL),
    (Tracer, "Trace", ft.Icons.GESTURE),
    (Keeper, "Region", ft.Icons.CROP),
    (Marker, "Area", ft.Icons.HIGHLIGHT_ALT),
)
_ZOOM_STEP = 2
_SENSITIVITY_STEPS = 4


class Toolbar:
    def __init__(self, page: ft.Page, workspace: Workspace, viewer: Viewer, on_tool: Callable[[], None]) -> None:
        self._workspace, self._viewer, self._on_tool = workspace, viewer, on_tool
        self._is_cramped = False
        self._overlay: ft.Switch = ft.Switch(
            label="Overlay", height=TOUCH_PX, on_change=lambda: viewer.show_overlay(self._overlay.value)
        )
        self._zooms = [
            icon_button("Zoom out", ft.Icons.ZOOM_OUT, lambda: viewer.panes.zoom(1 / _ZOOM_STEP)),
            icon_button("Zoom in", ft.Icons.ZOOM_IN, lambda: viewer.panes.zoom(_ZOOM_STEP)),
        ]
        fit = icon_button("Whole photo", ft.Icons.FIT_SCREEN, viewer.panes.fit)
        self._correct = ft.TextButton(
            "Correct", ft.Icons.EDIT_OUTLINED, height=TOUCH_PX, on_click=lambda: self.use(Remover(workspace))
        )
        self._looking = ft.Row(
            [ft.Row([self._overlay], tight=True), ft.Row([*self._zooms, fit, self._correct], spacing=0, tight=True)],
            alignment=ft.MainAxisAlignment.SPACE_BETWEEN,
            wrap=True,
            spacing=0,
            run_spacing=0,
        )

        self._marking = MarkingBar(page, workspace, self.use)
        self._chips = {
            kind: ft.Chip(
                ft.Text(name),
                show_checkmark=False,
                on_select=lambda _, kind=kind: self.use(self._marking.marker if kind is Marker else kind(workspace)),
            )
            for kind, name, _ in _TOOLS
        }
        self._undo = icon_button("Undo", ft.Icons.UNDO, workspace.undo)
        self._redo = icon_button("Redo", ft.Icons.REDO, workspace.redo)
        self._less = icon_button("Less sensitive", ft.Icons.REMOVE, partial(self._change_sensitivity, -1))
        self._more = icon_button("More sensitive", ft.Icons.ADD, partial(self._change_sensitivity, 1))
        self._level = ft.Text(width=96, text_align=ft.TextAlign.CENTER)
        sensitivity = ft.Row([self._less, self._level, self._more, self._undo, self._redo], spacing=0, tight=True)
        self._tools = ft.Row([*self._chips.values(), sensitivity], wrap=True, spacing=6, run_spacing=4)
        self._hint = ft.Text(expand=True, color=ft.Colors.ON_SECONDARY_CONTAINER)
        self._done = ft.TextButton(height=TOUCH_PX, content="Done", on_click=lambda: self.use(Tool(workspace)))
        self._undo_mark = icon_button("Undo", ft.Icons.UNDO, workspace.undo)
        last_row = ft.Row([self._hint, self._undo_mark, self._done], spacing=0)
        self._working = ft.Container(
            ft.Column([self._tools, self._marking.control, last_row], spacing=0),
            padding=ft.Padding.only(left=8, top=6, right=4),
            border_radius=RADIUS,
            bgcolor=ft.Colors.SURFACE_CONTAINER_HIGH,
        )
        self.control = ft.Column(
            [self._looking, self._working], spacing=0, horizontal_alignment=ft.CrossAxisAlignment.STRETCH
        )

    def lay_out(self, *, cramped: bool) -> None:
        self._is_cramped = cramped
        for button in self._zooms:
            button.visible = not cramped
        for kind, _, icon in _TOOLS:
            self._chips[kind].leading = None if cramped else ft.Icon(icon)
            self._chips[kind].label_padding = ft.Padding.symmetric(horizontal=3) if cramped else None

    def use(self, tool: Tool) -> None:
        self._viewer.tool = tool
        # On a phone, two pictures would each be too small to work in.
        self._overlay.value |= self._is_cramped and bool(tool.hint)
        self._viewer.show_overlay(self._overlay.value)
        self._on_tool()

    def refresh(self) -> None:
        tool, inspection = self._viewer.tool, self._workspace.inspection
        self._working.visible, self._hint.value = bool(tool.hint), tool.hint
        self._looking.visible = not (self._is_cramped and tool.hint)
        is_correcting = type(tool) in self._chips
        # On a phone, the ways of marking an area take the place of the other tools.
        self._undo_mark.visible = self._is_cramped and isinstance(tool, Marker)
        self._tools.visible = is_correcting and not self._undo_mark.visible
        self._done.content = "Done" if is_correcting else "Cancel"
        self._correct.disabled = inspection is None or is_correcting
        for kind, chip in self._chips.items():
            chip.selected = type(tool) is kind
        self._chips[Marker].visible = bool(self._workspace.settings.areas)
        self._marking.refresh(tool)
        self._undo.disabled = self._undo_mark.disabled = not self._workspace.can_undo
        self._redo.disabled = not self._workspace.can_redo
        level = inspection.sensitivity if inspection else 0
        self._level.value = f"Sensitivity {level * _SENSITIVITY_STEPS:+.0f}" if level else "Sensitivity"
        is_fixed = inspection is not None and inspection.detection.threshold is None
        self._less.disabled, self._more.disabled = is_fixed or level <= -1, is_fixed or level >= 1

    async def _change_sensitivity(self, steps: int) -> None:
        await self._workspace.correct(
            lambda now: Sensitivity(max(-1, min(1, now.sensitivity + steps / _SENSITIVITY_STEPS)))
        )
