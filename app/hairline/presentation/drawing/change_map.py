"""Any view of a comparison, in the current photo's frame: the past photo aligned, and what has changed."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from hairline.change.changes import Change
from hairline.change.comparison import GROWTH
from hairline.change.pair import Pair
from hairline.core.arrays import Colour, Floats, Mask, Pixels, Points
from hairline.imaging.resampling import Pyramid, sample
from hairline.inspection.result import Result
from hairline.presentation.change_wording import crack_title
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.labels import Labels
from hairline.presentation.drawing.view import BACKDROP, View
from hairline.presentation.wording import Unit, Units, crack_name, defect_name

# From Okabe and Ito's set, which holds without colour vision. Growth is also drawn thicker, and labelled.
_COLOURS: dict[str, Colour] = {
    "New length": (255, 70, 0),
    "Wider or slid": (240, 228, 66),
    "Look at this": (255, 255, 255),
    "Unchanged": (86, 180, 233),
    "Narrower or gone": (204, 121, 167),
    "Not compared": (130, 130, 130),
}
_LEGENDS = {
    "wider": "Wider or slid",
    "slid": "Wider or slid",
    "narrower": "Narrower or gone",
    "no longer seen": "Narrower or gone",
}
_OF_CONCERN = ("New length", "Wider or slid", "Look at this")
_GRID_PX, _STRIP_PX = 16, 64
LABELLED, _NAMED_AREAS = 20, 6
_TITLE_PT = np.array([(10, 10), (170, 56)])
_ARROW_PT, _ARROW_CLEAR_PT = 30, 7


class ChangeMap:
    def __init__(self, pair: Pair, unit: Unit) -> None:
        self._pair, self._names = pair, pair.letters
        self._past, self._current = (Pyramid(each.photo.pixels) for each in (pair.past, pair.current))
        self._units = Units(unit if pair.scale else "px")

    def current(self, view: View) -> Pixels:
        return view.on(self._current)

    def past(self, view: View) -> Pixels:
        """As it would look from the current viewpoint."""
        assert self._pair.alignment
        level = max(0, int(-np.log2(view.zoom * self._pair.alignment.zoom)))
        grid = self._grid_in_past(view)
        points = _at_each_pixel(grid, view)
        x, y = np.moveaxis((points + 0.5) / 2**level - 0.5, 2, 0)
        picture = sample(self._past.level(level), x, y)
        picture[self._beyond_past(grid, view) > 0] = BACKDROP
        return picture

    def changes(self, view: View) -> Pixels:
        pair, picture = self._pair, self.current(view)
        if pair.alignment:
            self._dim_beyond_past(picture, view)
        drawn: dict[str, list[Points]] = {name: [] for name in _COLOURS}
        for change in pair.changes:
            drawn["Not compared"] += change.lines
            drawn[self._legend(change)] += change.compared_lines if change.compared_px else change.lines
            drawn["Look at this"] += [run.points for run in change.unsure_runs]
            drawn["New length"] += [run.points for run in change.new_runs if pair.verdict == "active"]
        drawn["Narrower or gone"] += pair.found.lost_lines
        draw_lines(picture, view, drawn)
        if pair.verdict == "active":
            self._draw_arrows(picture, view)
        labels = draw_key(picture, view, drawn, pair.current.with_scale(pair.scale), self._units)
        grown = pair.grown[:LABELLED] if pair.verdict == "active" else []
        for change in grown:
            points = max([run.points for run in change.new_runs] or change.compared_lines or change.lines, key=len)
            labels.ring(points[len(points) // 2], f"{crack_title(change.id, self._names)}: {change.kind}")
        for change in pair.changes:
            if change.id and change.lines and change not in grown:
                labels.along(change.lines, crack_name(change.id, self._names))
        return picture

    def add_scale_bar(self, picture: Pixels, view: View) -> None:
        marks.scale_bar(picture, view, self._pair.current.with_scale(self._pair.scale), self._units)

    def _legend(self, change: Change) -> str:
        if change.kind == "outside the shared area" or (change.kind in GROWTH and self._pair.obstacle):
            return "Not compared"
        if change.kind == "unchanged" and (change.is_missed or change.is_darker or change.may_have_moved):
            return "Look at this"
        return "Wider or slid" if change.has_moved else _LEGENDS.get(change.kind, "Unchanged")

    def _draw_arrows(self, picture: Pixels, view: View) -> None:
        """On each face, the way that it has moved against the other. The longest arrow has a fixed length."""
        movements = [change.movement for change in self._pair.grown if change.movement and change.movement.is_active]
        jumps = [jump for movement in movements for jump in movement.jumps]
        most_px = max((float(np.linalg.norm(jump.vector_px)) for jump in jumps), default=0)
        for jump in jumps:
            clear_px = jump.gap_px * view.zoom / 2 + _ARROW_CLEAR_PT * view.density
            for side in (1, -1):
                foot = view.to_picture(jump.at) + side * clear_px * jump.normal
                marks.arrow(picture, view, foot, side * jump.vector_px / most_px * _ARROW_PT, _COLOURS["Wider or slid"])

    def _dim_beyond_past(self, picture: Pixels, view: View) -> None:
        beyond = self._beyond_past(self._grid_in_past(view), view)
        # In strips, because a second picture of the photo's size would take longer to set aside than to compute.
        for top in range(0, len(picture), _STRIP_PX):
            rows = slice(top, top + _STRIP_PX)
            cv2.copyTo(picture[rows] // 2, beyond[rows], picture[rows])

    def _grid_in_past(self, view: View) -> Points:
        """Where a coarse grid of the picture's points lies in the past photo. The alignment is smooth between them."""
        assert self._pair.alignment
        columns, rows = np.array(view.size) // _GRID_PX + 3
        grid = (np.indices((columns, rows)).T - 0.5) * _GRID_PX - 0.5
        points = self._pair.alignment.to_past(view.to_photo(grid.reshape(-1, 2))).reshape(grid.shape)
        return np.clip(points, -1e6, 1e6).astype(np.float32)

    def _beyond_past(self, grid: Points, view: View) -> Mask:
        """The picture's pixels that the past photo does not show."""
        assert self._pair.alignment
        photo = self._pair.past.photo
        inside_px = np.minimum(grid, (photo.width_px - 1, photo.height_px - 1) - grid).min(axis=2)
        # As bytes, 128 at the edge and 4 more for each of the picture's pixels inside it.
        levels = np.clip(128.5 + 4 * inside_px * view.zoom * self._pair.alignment.zoom, 0, 255).astype(np.uint8)
        full = _at_each_pixel(levels, view)
        return cv2.threshold(full, 127, 255, cv2.THRESH_BINARY_INV, dst=full)[1]


def draw_lines(picture: Pixels, view: View, drawn: Mapping[str, Sequence[Points]]) -> None:
    """By their words in the legend."""
    for name, colour in reversed(_COLOURS.items()):
        thickness_pt = 3.5 if name in _OF_CONCERN else 1.5
        marks.lines(picture, [view.to_picture(each) for each in drawn[name]], colour, thickness_pt * view.density)


def draw_key(
    picture: Pixels, view: View, drawn: Mapping[str, Sequence[Points]], result: Result, units: Units
) -> Labels:
    """The counted areas, the legend and the scale bar. Gives what places labels beside those and a title."""
    areas = [area for area in result.areas if not area.is_suspected]
    for area in areas:
        marks.area_outline(picture, view, area)
    spared = np.concatenate([np.empty((0, 2)), *(line for name in _OF_CONCERN for line in drawn[name])])
    colours = {name: colour for name, colour in _COLOURS.items() if drawn[name]}
    legend = marks.legend(picture, view, colours, spared, has_title=True)
    covered = [legend, marks.scale_bar(picture, view, result, units), _TITLE_PT * view.density]
    labels = Labels(picture, view, covered, [branch.points for crack in result.cracks for branch in crack.branches])
    for area in areas[:_NAMED_AREAS]:
        labels.along([area.outlines[0][:, 0]], defect_name(area))
    return labels


def _at_each_pixel(grid: Floats, view: View) -> Floats:
    full = cv2.resize(grid, None, fx=_GRID_PX, fy=_GRID_PX)
    return full[_GRID_PX : _GRID_PX + view.size[1], _GRID_PX : _GRID_PX + view.size[0]]
