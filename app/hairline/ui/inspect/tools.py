"""What one finger, or the mouse, does in the picture. Points are the photo's; `pt_px` is a point of screen in them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hairline.core.arrays import Points
from hairline.geometry.polyline import evenly_spaced
from hairline.inspection.corrections import Correction, Region, Stroke, traced
from hairline.inspection.marking import area_at, brushed, looped, tapped
from hairline.inspection.pipeline import Inspection
from hairline.measurement.defects import AREA_KINDS, Area, Kind
from hairline.measurement.scale import SHORTEST_TAPPED_PX
from hairline.ui.workspace import Workspace, probe_at

_TAP_REACH_PT = 20
_SHORTEST_DRAG_PT = 8
_ERASER_PT = 20
_TRACE_REACH_PT = 16

MarkingWay = Literal["Outline", "Add", "Rub out"]
MARKING_WAYS: dict[MarkingWay, str] = {
    "Outline": "Tap the area, or draw a loop round it.",
    "Add": "Brush over what belongs to it.",
    "Rub out": "Brush over what does not belong to it.",
}


@dataclass(frozen=True, eq=False)
class Sketch:
    """What a tool shows while it is in use, in the photo's pixels."""

    line: Points | None = None
    line_pt: float = 2.0
    pins: tuple[Points, ...] = ()
    magnified: Points | None = None


class Tool:
    """Selects a crack on a tap. Dragging moves the picture."""

    hint = ""
    drags = False  # whether a drag is the tool's own

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def sketch(self, path: Points | None) -> Sketch:
        """`path` is where the finger has been since it went down, if it is down."""
        return Sketch()

    async def finish(self, path: Points, pt_px: float) -> None:
        probe = probe_at(self._workspace.findings, path[-1], _TAP_REACH_PT * pt_px)
        if not probe and (area := self._area_at(path[-1])):
            self._workspace.select_area(area)
        else:
            self._workspace.select(probe.finding if probe else None, probe)

    def _area_at(self, point: Points) -> Area | None:
        return area_at(self._workspace.inspection, point) if self._workspace.inspection else None

    def _on_photo(self, points: Points) -> Points:
        """Those that do not lie in the margin round the photo."""
        shown = self._workspace.shown
        return points[shown.photo.contains(points)] if shown else points[:0]


class Remover(Tool):
    hint = "Tap a false crack to remove it."

    async def finish(self, path: Points, pt_px: float) -> None:
        if probe := probe_at(self._workspace.findings, path[-1], _TAP_REACH_PT * pt_px):
            await self._workspace.answer(probe.finding, is_crack=False)
        elif area := self._area_at(path[-1]):
            await self._workspace.answer_area(area, is_real=False)


class Eraser(Tool):
    hint = "Rub over what is no crack."
    drags = True

    def sketch(self, path: Points | None) -> Sketch:
        return Sketch(path, _ERASER_PT)

    async def finish(self, path: Points, pt_px: float) -> None:
        await self._workspace.correct(lambda _: Stroke(path, _ERASER_PT * pt_px, is_crack=False))


class Tracer(Tool):
    hint = "Draw roughly along a missed crack. The line snaps to it."
    drags = True

    def sketch(self, path: Points | None) -> Sketch:
        return Sketch(path)

    async def finish(self, path: Points, pt_px: float) -> None:
        path = self._on_photo(evenly_spaced(path, pt_px))
        if len(path) and np.ptp(path, axis=0).max() > _SHORTEST_DRAG_PT * pt_px:
            await self._workspace.correct(lambda now: traced(now.photo.pixels, path, max(6, _TRACE_REACH_PT * pt_px)))


class Keeper(Tool):
    hint = "Drag a box round the part to keep."
    drags = True

    def sketch(self, path: Points | None) -> Sketch:
        if path is None:
            return Sketch()
        return Sketch(np.column_stack([path[[0, -1, -1, 0, 0], 0], path[[0, 0, -1, -1, 0], 1]]))

    async def finish(self, path: Points, pt_px: float) -> None:
        if shown := self._workspace.shown:
            corners = np.clip(path[[0, -1]], -0.5, (shown.photo.width_px - 0.5, shown.photo.height_px - 0.5))
            if np.ptp(corners, axis=0).min() > _SHORTEST_DRAG_PT * pt_px:
                await self._workspace.correct(lambda _: Region(corners))


class Marker(Tool):
    """Marks areas of one kind."""

    drags = True

    def __init__(self, workspace: Workspace, kind: Kind = AREA_KINDS[0], way: MarkingWay = "Outline") -> None:
        super().__init__(workspace)
        self.kind, self.way, self.hint = kind, way, MARKING_WAYS[way]

    def sketch(self, path: Points | None) -> Sketch:
        return Sketch(path) if self.way == "Outline" else Sketch(path, _ERASER_PT)

    async def finish(self, path: Points, pt_px: float) -> None:
        def mark(now: Inspection) -> Correction | None:
            on_photo = np.clip(path, 0, now.photo.corners[2] - 0.5)
            if self.way != "Outline":
                return brushed(now, self.kind, on_photo, _ERASER_PT * pt_px, adds=self.way == "Add")
            is_tap = np.ptp(path, axis=0).max() < _SHORTEST_DRAG_PT * pt_px
            return tapped(now, self.kind, on_photo[-1]) if is_tap else looped(now, self.kind, on_photo)

        if len(self._on_photo(path)):
            await self._workspace.correct(mark)


class Ruler(Tool):
    hint = "Press on each end of something of known length. Slide to aim, and let go."
    drags = True

    def __init__(self, workspace: Workspace, on_both: Callable[[Points, Points], Awaitable[None]]) -> None:
        super().__init__(workspace)
        self._on_both = on_both
        self._pins: tuple[Points, ...] = ()

    def sketch(self, path: Points | None) -> Sketch:
        pins = self._pins if path is None else (*self._pins, path[-1])
        return Sketch(np.array(pins) if len(pins) > 1 else None, 1, pins, None if path is None else path[-1])

    async def finish(self, path: Points, pt_px: float) -> None:
        if not len(self._on_photo(path[-1:])):
            return
        # A second press next to the first is a better aim at the same end.
        others = (pin for pin in self._pins if np.hypot(*(pin - path[-1])) >= SHORTEST_TAPPED_PX)
        self._pins = (*others, path[-1])
        if len(self._pins) == 2:
            await self._on_both(*self._pins)
