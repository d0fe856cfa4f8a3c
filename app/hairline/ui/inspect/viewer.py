"""Photo and mask, or the overlay, with the selection and the tool's marks on top."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal

import flet as ft
import numpy as np

from hairline.core.arrays import Pixels, Points
from hairline.imaging.photo import Photo
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import defect_name, widest_label
from hairline.ui.inspect.tools import Sketch, Tool
from hairline.ui.panes import Panes
from hairline.ui.workspace import Shown, Workspace

Layer = Literal["photo", "mask", "overlay"]


class Viewer:
    def __init__(self, page: ft.Page, workspace: Workspace) -> None:
        self._workspace = workspace
        self._layers: tuple[Layer, ...] = ("photo", "mask")
        self.tool = Tool(workspace)
        self.panes = Panes(page, self, "Photo", "Crack mask")
        workspace.listeners.append(self.panes.redraw)
        workspace.frames.append(self.panes.next_frame)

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


def frame(shown: Shown, layer: Layer, view: View, sketch: Sketch) -> Pixels:
    painter = shown.painter
    if painter and shown.inspection and layer != "photo":
        picture = painter.mask(view, shown.inspection.mask) if layer == "mask" else painter.overlay(view)
    else:
        picture = view.on(shown.pyramid)
        if layer == "mask":
            picture //= 4
        elif painter:
            painter.dim_outside_region(picture, view)
    _add_selection(picture, shown, layer, view)
    if painter and layer != "mask":
        (painter.label_overlay if layer == "overlay" else painter.add_scale_bar)(picture, view)
    if sketch.line is not None:
        marks.lines(picture, [view.to_picture(sketch.line)], marks.SELECTED, sketch.line_pt * view.density)
    for pin in sketch.pins:
        marks.marker(picture, view, pin, "", marks.SELECTED)
    if sketch.magnified is not None:
        marks.magnifier(picture, view, shown.photo.pixels, sketch.magnified)
    return picture


def _add_selection(picture: Pixels, shown: Shown, layer: Layer, view: View) -> None:
    finding, probe = shown.selected, shown.probe
    for area in shown.inspection.areas if shown.inspection else ():
        rings = [view.to_picture(np.concatenate([each[:, 0], each[0]])) for each in area.outlines]
        # On the bare photo too, where an area is marked.
        if area.id == shown.selected_area or (layer == "photo" and area.is_confirmed):
            marks.lines(
                picture,
                rings,
                marks.SELECTED if area.id == shown.selected_area else area.kind.colour,
                1.5 * view.density,
            )
    if finding is None:
        return
    outlines = marks.band_outlines(view, [branch.points for branch in finding.crack.branches], finding.px.mean_width)
    marks.lines(picture, outlines, marks.SELECTED, view.density)
    if probe:
        words = "Not measurable here" if probe.width is None else f"{shown.units.width(probe.width)} here"
        marks.marker(picture, view, probe.point, words, marks.SELECTED)
    elif layer != "overlay" or (shown.findings and finding is not shown.findings.widest):
        words = f"{defect_name(finding.crack)}, widest {widest_label(finding, shown.units)}"
        marks.marker(picture, view, np.array(finding.size.widest_at), words, marks.SELECTED)
