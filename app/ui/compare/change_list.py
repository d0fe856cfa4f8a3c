"""The verdict's small print, and each crack's change."""

from collections.abc import Callable
from functools import partial

import flet as ft
import numpy as np

from app.arrays import Points
from app.comparison.changes import Change
from app.comparison.outcome import CrackChange
from app.comparison.wording import change_figures, smallest_change
from app.library.compared import Compared
from app.ui.theme import badge, card, caution, quiet
from app.wording import Unit, counted

_ROWS = 40


def change_rows(result: Compared, unit: Unit, on_select: Callable[[Points], None]) -> list[ft.Control]:
    outcome, pairs = result.outcome, result.listed()
    rows = [_row(result, *each, unit, on_select) for each in pairs[:_ROWS]]
    if rest := len(pairs[_ROWS:]):
        rows.append(quiet(f"The exported figures have {counted(rest, 'more crack')}."))
    notes = [caution(words) for words in (smallest_change(outcome, unit), result.note) if words]
    if outcome.zoom and outcome.mm_per_px is None:
        rows.append(quiet("Neither photo has a scale, so sizes are in the current photo's pixels.", 13))
    return [*notes, *rows]


def _row(
    result: Compared, crack: CrackChange, change: Change, words: str, unit: Unit, on_select: Callable[[Points], None]
) -> ft.Control:
    flag = badge(words, ft.Icons.TRENDING_UP, ft.Colors.ERROR) if crack in result.outcome.grown else quiet(words)
    points = np.concatenate([run.points for run in change.new_runs or change.unsure_runs] or change.lines)
    figures = [quiet(each) for each in change_figures(crack, unit)]
    return card(
        ft.Row([ft.Text(result.title_of(crack), size=16, expand=True), flag]),
        *figures,
        on_click=partial(on_select, points),
    )
