"""What has changed on a surface of the library since its last survey."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from hairline.change.comparison import GROWTH
from hairline.change.surfaces import SurfaceChanges
from hairline.presentation.change_wording import change_figures, crack_title, smallest_change, verdict_words
from hairline.presentation.drawing.surface_changes import changes_picture
from hairline.presentation.sheet import Sheet
from hairline.presentation.wording import Unit
from hairline.report import pictures
from hairline.report.content import ALARM, INK, SMALL, WIDTH_MM, Block, Paragraph, Picture, Row, Table
from hairline.report.of_comparison import CHANGE_COLUMNS

_ROOM_MM = (WIDTH_MM, 120)
_PICTURE_BYTES = 400_000
_MOST_CRACKS = 200


def surface_growth(sheet: Sheet, changes: SurfaceChanges, since: date, unit: Unit) -> Iterator[Block]:
    comparison, canvas = changes.comparison, sheet.findings.result.photo
    words = " ".join(filter(None, (verdict_words(comparison, unit), smallest_change(comparison, unit))))
    yield Paragraph(f"Since {since}: {words}", SMALL, ALARM if comparison.grown else INK, stays_with_next=True)
    size_mm = pictures.fitted(canvas, *_ROOM_MM)
    file = pictures.whole(canvas, size_mm, partial(changes_picture, sheet, changes, unit), _PICTURE_BYTES)
    sheet.mosaic.release()
    yield Picture(file, size_mm, f"{sheet.name}: what has changed since {since}.", least_zoom=0.6)
    changed = sorted(
        (crack for crack in comparison.cracks if crack.kind != "unchanged"), key=lambda each: each.kind not in GROWTH
    )
    rows = [
        Row(
            (crack_title(crack.id, None), crack.kind.capitalize(), ". ".join(change_figures(crack, unit))),
            ALARM if crack in comparison.grown else INK,
        )
        for crack in changed[:_MOST_CRACKS]
    ]
    yield Table(CHANGE_COLUMNS, rows)
