"""The cracks and areas with their figures. A selected crack opens to show its width along its length."""

from collections.abc import Awaitable, Callable
from functools import partial

import flet as ft

from hairline.core.text import counted
from hairline.grading.findings import Finding, Findings, widest_first
from hairline.grading.schemes import NOT_GRADED
from hairline.presentation.wording import Units, defect_name, doubt_words, grade_words, pattern_words, widest_words
from hairline.ui.charts import width_plot
from hairline.ui.inspect.areas import AreaRows
from hairline.ui.theme import TOUCH_PX, answer_buttons, badge, card, caution, quiet, status_badge
from hairline.ui.workspace import Shown

# Hundreds of rows would make every change slow to show.
_ROWS_AT_ONCE = 25
# They come first, and must not push the counted cracks out of sight.
_SUSPECTED_AT_FIRST = 2


class CrackList:
    def __init__(
        self,
        on_select: Callable[[Finding | None], None],
        on_answer: Callable[[Finding, bool], Awaitable[None]],
        on_note: Callable[[Finding], Awaitable[None]],
        areas: AreaRows,
    ) -> None:
        self._on_select, self._on_answer, self._areas = on_select, on_answer, areas
        self._on_note = on_note
        self._findings: Findings | None = None
        self._rows, self._suspected_rows = _ROWS_AT_ONCE, _SUSPECTED_AT_FIRST
        self.control = ft.ListView(spacing=6, expand=True)

    def refresh(self, shown: Shown) -> None:
        findings, selected = shown.findings, shown.selected
        if findings is not self._findings:
            self._findings, self._rows, self._suspected_rows = findings, _ROWS_AT_ONCE, _SUSPECTED_AT_FIRST
        self.control.controls = []
        if findings is None:
            return
        listed = widest_first(findings.suspected)[: self._suspected_rows] + widest_first(findings.cracks)[: self._rows]
        # A crack tapped in the picture comes first, or it might open out of sight.
        if selected and (shown.probe or selected not in listed):
            listed = [selected, *(finding for finding in listed if finding is not selected)]
        rows = [self._row(finding, findings, shown.units, is_open=finding is selected) for finding in listed]
        suspected = [place for place, finding in enumerate(listed) if finding.is_suspected]
        if rest := len(findings.suspected) - len(suspected):
            more = ft.TextButton(f"Show {rest} more to check", on_click=lambda: self._extend(shown, suspected=True))
            rows.insert(suspected[-1] + 1, more)
        if rest := len(findings.cracks) - len(listed) + len(suspected):
            words = f"Show more of the {rest} finer cracks"
            rows.append(ft.TextButton(words, on_click=lambda: self._extend(shown, suspected=False)))
        if not listed:
            rows.append(
                quiet("If you can see one, step closer, or choose Correct to raise the sensitivity or trace it.")
            )
        areas = sorted(findings.areas, key=lambda each: each.area.id != shown.selected_area)
        area_rows = [
            self._areas.row(each, shown.units, is_open=each.area.id == shown.selected_area)
            for each in areas[: self._rows]
        ]
        if rest := len(areas[self._rows :]):
            area_rows.append(
                ft.TextButton(f"Show {rest} more areas", on_click=lambda: self._extend(shown, suspected=False))
            )
        # Areas follow the cracks, but for one that is selected.
        first = sum(each.area.id == shown.selected_area for each in areas)
        rows = [*area_rows[:first], *rows, *area_rows[first:]]
        notes = [caution(findings.advice)] if findings.advice else []
        self.control.controls = [*notes, *rows, ft.Container(quiet(_footnote(findings, shown.units), 13), padding=4)]

    def _extend(self, shown: Shown, *, suspected: bool) -> None:
        if suspected:
            self._suspected_rows += _ROWS_AT_ONCE
        else:
            self._rows += 2 * _ROWS_AT_ONCE
        self.refresh(shown)

    def _row(self, finding: Finding, findings: Findings, units: Units, *, is_open: bool) -> ft.Control:
        size, crack = finding.size, finding.crack
        width = ft.Text(widest_words(finding, units), size=16, weight=ft.FontWeight.W_600)
        lines: list[ft.Control] = [
            ft.Row([ft.Text(defect_name(finding.crack), size=16, expand=True), width]),
            ft.Row(
                [quiet(f"{units.length(size.length)} long"), _grade(finding)],
                alignment=ft.MainAxisAlignment.SPACE_BETWEEN,
            ),
        ]
        if finding.is_suspected:
            lines.append(answer_buttons(partial(self._on_answer, finding)))
        elif doubt := doubt_words(finding):
            lines.append(caution(doubt))
        lines += [ft.Text(crack.note)] if crack.note else []
        if is_open:
            branches = f"{len(crack.branches)} branches" if len(crack.branches) > 1 else "1 branch"
            details = f"Mean {units.width(size.mean_width)}, {branches}, runs at {round(size.direction_deg) % 180}°"
            if crack.confidence is not None and not finding.is_suspected:
                details += ", confirmed" if crack.is_confirmed else f", {crack.confidence:.0%} sure"
            if pattern := findings.patterns.get(crack.id):
                details += f". {pattern_words(pattern, units)}"
            note = ft.TextButton(
                "Change the note" if crack.note else "Add a note",
                height=TOUCH_PX,
                on_click=partial(self._on_note, finding),
            )
            limits = findings.scheme.limits if finding.mm else ()
            lines += [width_plot(finding, limits, units), quiet(details, 13), ft.Row([note])]
        return card(*lines, is_open=is_open, on_click=lambda: self._on_select(None if is_open else finding))


def _grade(finding: Finding) -> ft.Control:
    grade = finding.grade
    if finding.is_suspected:
        return badge(f"{finding.crack.confidence:.0%} sure", ft.Icons.HELP_OUTLINE, ft.Colors.TERTIARY)
    if finding.mm is None or grade == NOT_GRADED:
        return quiet(grade_words(finding))
    return status_badge(grade_words(finding), grade.priority.status)


def _footnote(findings: Findings, units: Units) -> str:
    notes = [f"This photo can measure widths down to {units.width(findings.finest_width)}."]
    if findings.cracks:
        notes.insert(0, "Each width is the crack's widest.")
        if findings.result.scale:
            notes.append(f"Grades: {findings.scheme.title}.")
        else:
            notes.append("With no scale, significant only means wider than 5 px.")
        if density := findings.length_per_area:
            notes.append(
                f"{density * 0.3048:.2f} ft of crack per ft²."
                if units.unit == "in"
                else f"{density:.2f} m of crack per m²."
            )
    if findings.suspected:
        notes.append("A suspected crack is dashed, and in no total, grade or mask until you accept it.")
    if corrections := findings.result.correction_count:
        notes.append(f"{counted(corrections, 'correction')} made.")
    return " ".join(notes)
