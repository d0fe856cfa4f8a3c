"""The picture and the table of changes, for two photos and for two surveys of a surface."""

from collections.abc import Callable, Iterable
from itertools import islice

from hairline.change.comparison import Comparison, CrackChange
from hairline.core.arrays import Pixels
from hairline.imaging.photo import PhotoInfo
from hairline.presentation.change_wording import change_figures
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Unit
from hairline.report import pictures
from hairline.report.content import ALARM, INK, QUIET, WIDTH_MM, Column, Picture, Row, Table

CHANGE_MAP_MM = (WIDTH_MM, 120)

_COLUMNS = (Column("Crack", 20), Column("Change", 26), Column("Measured", 54))
_PICTURE_BYTES = 400_000
_MOST_CRACKS = 200


def compared_picture(
    photo: PhotoInfo, draw: Callable[[View], Pixels], room_mm: tuple[float, float], caption: str
) -> Picture:
    size_mm = pictures.fitted(photo, *room_mm)
    return Picture(pictures.whole(photo, size_mm, draw, _PICTURE_BYTES), size_mm, caption, least_zoom=0.6)


def change_table(comparison: Comparison, listed: Iterable[tuple[CrackChange, str, str]], unit: Unit) -> Table:
    """Each crack comes with its title and a word for its change."""
    grown, listed = comparison.grown, iter(listed)
    rows = [
        Row((title, words, ". ".join(change_figures(crack, unit))), ALARM if crack in grown else INK)
        for crack, title, words in islice(listed, _MOST_CRACKS)
    ]
    if rest := len(list(listed)):
        rows.append(Row((f"{rest} more", "", "The comparison's JSON file has them all."), QUIET))
    return Table(_COLUMNS, rows)
