"""Any view of a surface, with what has changed since its last survey drawn on it."""

from hairline.change.surfaces import Mark, SurfaceChanges
from hairline.core.arrays import Pixels
from hairline.presentation.change_wording import crack_title
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.change_map import LABELLED, draw_legend, draw_lines
from hairline.presentation.drawing.view import View
from hairline.presentation.sheet import Sheet
from hairline.presentation.wording import Unit, Units

_LEGENDS: dict[Mark, str] = {
    "new": "New length",
    "moved": "Wider or slid",
    "unsure": "Look at this",
    "unchanged": "Unchanged",
    "gone": "Narrower or gone",
    "not compared": "Not compared",
}


def changes_picture(sheet: Sheet, changes: SurfaceChanges, unit: Unit, view: View) -> Pixels:
    picture, drawn = view.on(sheet.mosaic), {words: changes.lines[mark] for mark, words in _LEGENDS.items()}
    draw_lines(picture, view, drawn)
    grown = {crack.id: crack.kind for crack in changes.comparison.grown[:LABELLED]}
    for crack in (each for each in sheet.findings.result.cracks if each.id in grown):
        points = max(crack.branches, key=lambda branch: len(branch.points)).points
        marks.marker(picture, view, points[len(points) // 2], f"{crack_title(crack.id, None)}: {grown[crack.id]}")
    draw_legend(picture, view, drawn)
    marks.scale_bar(picture, view, sheet.findings.result, Units.of(sheet.findings, unit))
    return picture
