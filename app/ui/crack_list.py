"""The cracks with their figures. The selected one opens to show its width along its length."""

from collections.abc import Callable

import flet as ft

from app.findings import Finding, Findings
from app.measurement.grades import NOT_GRADED, Scheme
from app.ui.theme import badge, card, caution, quiet
from app.ui.width_plot import width_plot
from app.ui.workspace import Shown
from app.wording import Units, counted, grade_words

# Hundreds of rows would make every change slow to show.
_ROWS_AT_ONCE = 25


class CrackList:
    def __init__(self, on_select: Callable[[Finding | None], None]) -> None:
        self._on_select = on_select
        self._findings: Findings | None = None
        self._rows = _ROWS_AT_ONCE
        self.control = ft.ListView(spacing=6, expand=True)

    def refresh(self, shown: Shown) -> None:
        findings, selected = shown.findings, shown.selected
        if findings is not self._findings:
            self._findings, self._rows = findings, _ROWS_AT_ONCE
        self.control.controls = []
        if findings is None:
            return
        listed = sorted(findings.cracks, key=lambda finding: -finding.size.max_width)[: self._rows]
        # A crack tapped in the picture comes first, or it might open out of sight.
        if selected and (shown.probe or selected not in listed):
            listed = [selected, *(finding for finding in listed if finding is not selected)]
        rows = [self._row(finding, findings, shown.units, is_open=finding is selected) for finding in listed]
        if rest := len(findings.cracks) - len(listed):
            rows.append(ft.TextButton(f"Show more of the {rest} finer cracks", on_click=lambda: self._extend(shown)))
        if not findings.cracks:
            rows.append(
                quiet("If you can see one, step closer, or choose Correct to raise the sensitivity or trace it.")
            )
        notes = [caution(findings.advice)] if findings.advice else []
        self.control.controls = [*notes, *rows, ft.Container(quiet(_footnote(findings, shown.units), 13), padding=4)]

    def _extend(self, shown: Shown) -> None:
        self._rows += 2 * _ROWS_AT_ONCE
        self.refresh(shown)

    def _row(self, finding: Finding, findings: Findings, units: Units, *, is_open: bool) -> ft.Control:
        size, crack = finding.size, finding.crack
        width = ft.Text(units.width(size.max_width, size.uncertainty), size=16, weight=ft.FontWeight.W_600)
        lines: list[ft.Control] = [
            ft.Row([ft.Text(f"Crack {crack.id}", size=16, expand=True), width]),
            ft.Row(
                [quiet(f"{units.length(size.length)} long"), _grade(finding, findings.scheme)],
                alignment=ft.MainAxisAlignment.SPACE_BETWEEN,
            ),
        ]
        if crack.doubt:
            lines.append(caution(crack.doubt))
        if is_open:
            branches = f"{len(crack.branches)} branches" if len(crack.branches) > 1 else "1 branch"
            details = f"Mean {units.width(size.mean_width)}, {branches}, runs at {round(size.direction_deg) % 180}°"
            limits = findings.scheme.limits if finding.mm else ()
            lines += [width_plot(finding, limits, units), quiet(details, 13)]
        return card(*lines, is_open=is_open, on_click=lambda: self._on_select(None if is_open else finding))


def _grade(finding: Finding, scheme: Scheme) -> ft.Control:
    grade = finding.grade
    if finding.mm is None or grade == NOT_GRADED:
        return quiet(grade_words(finding))
    if 2 * grade.rank >= len(scheme.limits):
        icon, colour = ft.Icons.WARNING_AMBER, ft.Colors.ERROR
    elif grade.rank or grade.borderline:
        icon, colour = ft.Icons.INFO_OUTLINE, ft.Colors.TERTIARY
    else:
        icon, colour = ft.Icons.CHECK, ft.Colors.PRIMARY
    return badge(grade_words(finding), icon, colour)


def _footnote(findings: Findings, units: Units) -> str:
    notes = [f"This photo can measure widths down to {units.width(findings.finest_width)}."]
    if findings.cracks:
        notes.insert(0, "Each width is the crack's widest.")
        if findings.inspection.scale:
            notes.append(f"Grades: {findings.scheme.title}.")
        else:
            notes.append("With no scale, significant only means wider than 5 px.")
        if density := findings.length_per_area:
            notes.append(
                f"{density * 0.3048:.2f} ft of crack per ft²."
                if units.unit == "in"
                else f"{density:.2f} m of crack per m²."
            )
    if corrections := findings.inspection.corrections:
        notes.append(f"{counted(len(corrections), 'correction')} made.")
    return " ".join(notes)
