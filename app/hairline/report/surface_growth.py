"""What has changed on a surface of the library since its last survey."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from hairline.change.comparison import GROWTH
from hairline.change.surfaces import SurfaceChanges
from hairline.presentation.change_wording import crack_title, smallest_change, verdict_words
from hairline.presentation.drawing.surface_changes import changes_picture
from hairline.presentation.sheet import Sheet
from hairline.presentation.wording import Unit
from hairline.report.change_blocks import CHANGE_MAP_MM, change_table, compared_picture
from hairline.report.content import ALARM, INK, SMALL, Block, Paragraph


def surface_growth(sheet: Sheet, changes: SurfaceChanges, since: date, unit: Unit) -> Iterator[Block]:
    comparison, canvas = changes.comparison, sheet.findings.result.photo
    words = " ".join(filter(None, (verdict_words(comparison, unit), smallest_change(comparison, unit))))
    yield Paragraph(f"Since {since}: {words}", SMALL, ALARM if comparison.grown else INK, stays_with_next=True)
    draw = partial(changes_picture, sheet, changes, unit)
    yield compared_picture(canvas, draw, CHANGE_MAP_MM, f"{sheet.name}: what has changed since {since}.")
    sheet.mosaic.release()
    changed = sorted(
        (crack for crack in comparison.cracks if crack.kind != "unchanged"), key=lambda each: each.kind not in GROWTH
    )
    listed = ((crack, crack_title(crack.id, None), crack.kind.capitalize()) for crack in changed)
    yield change_table(comparison, listed, unit)
