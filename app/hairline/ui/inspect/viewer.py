"""Photo and mask, or the overlay, with the tool in hand."""

from collections.abc import Callable, Sequence
from functools import partial

import flet as ft

from hairline.core.arrays import Pixels, Points
from hairline.imaging.photo import Photo
from hairline.presentation.drawing.view import View
from hairline.ui.inspect.frames import Layer, frame
from hairline.ui.inspect.tools import Tool
from hairline.ui.panes import Panes
from hairline.ui.workspace import Workspace


class Viewer:
    def __init__(self, page: ft.Page, workspace: Workspace) -> None:
        self._workspace = workspace
        self._layers: tuple[Layer, ...] = ("photo", "mask")
        self.tool = Tool(workspace)
        self.panes = Panes(page, self, "Photo", "Crack mask")
        workspace.listeners.append(self.panes.redraw)

    def show_overlay(self, overlay: bool) -> None:
        self._layers = ("overlay",) if overlay else ("photo", "mask")
        self.panes.show_second(not overlay)

    @property
    def photo(self) -> Photo | None:
        return self._workspace.shown.photo if self._workspace.shown else None

    def drags(self, start: Points, pt_px: float) -> bool:
        return self.tool.drags

    def pictures(self, view: View, path: Points | None) -> Sequence[Callable[[], Pixels]]:
        shown, sketch = self._workspace.shown, self.tool.sketch(path)
        return [partial(frame, shown, layer, view, sketch) for layer in self._layers] if shown else []

    async def finish(self, path: Points, pt_px: float) -> None:
        await self.tool.finish(path, pt_px)
