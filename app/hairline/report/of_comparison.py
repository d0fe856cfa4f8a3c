"""The report on what has changed between two photos."""

from collections.abc import Callable

from hairline.core.arrays import Pixels
from hairline.grading.findings import findings_of
from hairline.imaging.resampling import Pyramid
from hairline.library.compared import Compared, Side
from hairline.presentation.change_wording import change_figures, smallest_change, verdict_words
from hairline.presentation.drawing.change_map import ChangeMap
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Units, scale_words
from hairline.report import front, photo_page, pictures
from hairline.report.document import ALARM, INK, QUIET, Column, TableRow
from hairline.report.front import write_method
from hairline.report.subject import Heading, Subject
from hairline.survey.miniature import Miniature
from hairline.survey.summary import Summary

_COLUMNS = (Column("Crack", 0.2), Column("Change", 0.26), Column("Measured", 0.54))
_PICTURE_BYTES = 400_000
_MOST_CRACKS = 200
_OWN_SIZES = (
    "A change is measured on the two photos together. Each photo's own sizes, below, can differ by more or by less, "
    "because a faint end shows on one day and not on another."
)


def comparison_report(heading: Heading, result: Compared) -> bytes:
    comparison, outcome, unit = result.comparison, result.outcome, heading.unit
    past, current = (_subject(side, heading, result) for side in (result.past, result.current))
    dates = [side.taken_at.isoformat() if side.taken_at else None for side in (result.past, result.current)]
    document = front.start("Crack comparison", heading, dates, front.checking_words([past, current]))
    document.heading("Findings")
    verdict = verdict_words(outcome, unit, result.names)
    document.paragraph(verdict, 11, ALARM if outcome.verdict == "active" else INK, bold=True)
    scale = scale_words(comparison.scale, Units(unit)) if comparison.scale else "No scale: sizes are in pixels"
    for sentence in filter(None, (smallest_change(outcome, unit), result.note)):
        document.paragraph(sentence)
    document.paragraph(f"Past: {result.past.title}. Current: {result.current.title}. {scale}.", 8, QUIET)

    changes = ChangeMap(comparison, unit, result.names)

    def draw(picture: Callable[[View], Pixels], x: float, room_mm: tuple[float, float]) -> float:
        size_mm = pictures.fitted(comparison.current.photo, *room_mm)
        document.need(size_mm[1])
        document.picture(pictures.whole(comparison.current.photo, size_mm, picture, _PICTURE_BYTES), x, *size_mm)
        return size_mm[1]

    if comparison.alignment:
        document.ln(draw(changes.changes, document.l_margin, (document.epw, 110)))
    front.sign_off(document)
    document.add_page()
    if comparison.alignment:
        document.heading("Past on the left and current on the right, aligned")
        half_mm = document.epw / 2 - 1.5
        draw(changes.past, document.l_margin, (half_mm, 80))
        document.ln(draw(changes.current, document.l_margin + half_mm + 3, (half_mm, 80)))
    if outcome.cracks:
        document.heading("Each crack's change")
        document.grid(_COLUMNS, _rows(result, heading))
        document.paragraph(_OWN_SIZES, 8, QUIET)
    document.heading("The photos", room_mm=140)
    for number, subject in enumerate((current, past), start=1):
        photo_page.write_photo(document, subject, number, document.add_link(), photo_page.LARGE, unit)
    write_method(document, (past.summary.model, current.summary.model), compares=True)
    return bytes(document.output())


def _rows(result: Compared, heading: Heading) -> list[TableRow]:
    return [
        TableRow(
            (result.title_of(crack), words, ". ".join(change_figures(crack, heading.unit))),
            ALARM if crack in result.outcome.grown else INK,
        )
        for crack, _, words in result.listed()[:_MOST_CRACKS]
    ]


def _subject(side: Side, heading: Heading, result: Compared) -> Subject:
    is_current = side is result.current
    inspection = side.inspection.with_scale(result.comparison.scale) if is_current else side.inspection
    findings = findings_of(inspection, heading.scheme)
    return Subject(
        f"{'Current' if is_current else 'Past'}: {side.title}",
        Summary.of(findings),
        bool(side.visit and side.visit.remarks.is_checked),
        lambda: (findings, Miniature.of(inspection)),
        lambda: Pyramid(inspection.photo.pixels),
        side.visit.letters if side.visit else {},
    )
