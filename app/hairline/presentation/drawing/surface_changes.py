"""Any view of a surface, with what has changed since its last survey drawn on it."""

from hairline.change.surfaces import Mark, SurfaceChanges
from hairline.core.arrays import Pixels
from hairline.presentation.change_wording import crack_title
from hairline.presentation.drawing.change_map import LABELLED, draw_key, draw_lines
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
    cracks = sheet.findings.result.cracks
    labels = draw_key(picture, view, drawn, sheet.findings.result, Units.of(sheet.findings, unit))
    for crack in (each for each in cracks if each.id in grown):
        points = max(crack.branches, key=lambda branch: len(branch.points)).points
        labels.ring(points[len(points) // 2], f"{crack_title(crack.id, None)}: {grown[crack.id]}")
    for crack in (each for each in cracks if each.id not in grown):
        labels.along([branch.points for branch in crack.branches], str(crack.id))
    return picture
