"""The verdict's small print, and each crack's change."""

from collections.abc import Callable
from functools import partial

import flet as ft
import numpy as np

from app.arrays import Points
from app.comparison.changes import GROWTH, Change
from app.comparison.outcome import CrackChange
from app.comparison.wording import change_figures, order_warning, smallest_change, temperature_note
from app.ui.compare.pair import Compared
from app.ui.theme import badge, card, caution, quiet
from app.wording import Unit, counted

_ROWS = 40


def change_rows(result: Compared, unit: Unit, on_select: Callable[[Points], None]) -> list[ft.Control]:
    past, current, outcome = result.past, result.current, result.outcome
    if past.visit and current.visit:
        note = temperature_note(past.visit.remarks.temperature_c, current.visit.remarks.temperature_c)
    else:
        note = order_warning(past.inspection.photo, current.inspection.photo)
    pairs = sorted(
        zip(outcome.cracks, result.comparison.changes, strict=True), key=lambda pair: pair[0].kind not in GROWTH
    )
    rows = [_row(result, crack, change, unit, on_select) for crack, change in pairs[:_ROWS]]
    if rest := len(pairs[_ROWS:]):
        rows.append(quiet(f"The exported figures have {counted(rest, 'more crack')}."))
    notes = [caution(words) for words in (smallest_change(outcome, unit), note) if words]
    if outcome.zoom and outcome.mm_per_px is None:
        rows.append(quiet("Neither photo has a scale, so sizes are in the current photo's pixels.", 13))
    return [*notes, *rows]


def _row(
    result: Compared, crack: CrackChange, change: Change, unit: Unit, on_select: Callable[[Points], None]
) -> ft.Control:
    if crack.id:
        name = f"Crack {result.names.get(crack.id, crack.id)}"
    elif not crack.past_ids:
        name = "Not in the mask"
    else:
        name = f"Past crack {result.past.visit.letters[crack.past_ids[0]] if result.past.visit else crack.past_ids[0]}"
    words = "May be longer" if change.unsure_runs and crack.kind not in GROWTH else crack.kind.capitalize()
    flag = badge(words, ft.Icons.TRENDING_UP, ft.Colors.ERROR) if crack in result.outcome.grown else quiet(words)
    points = np.concatenate([run.points for run in change.new_runs or change.unsure_runs] or change.lines)
    figures = [quiet(each) for each in change_figures(crack, unit)]
    return card(ft.Row([ft.Text(name, size=16, expand=True), flag]), *figures, on_click=partial(on_select, points))
