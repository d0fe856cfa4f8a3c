"""The report on what has changed between two photos."""

from collections.abc import Callable
from dataclasses import replace

from hairline.change.pair import Caption, Pair
from hairline.core.arrays import Pixels
from hairline.grading.findings import findings_of
from hairline.inspection.pipeline import Inspection
from hairline.presentation.change_wording import (
    change_figures,
    change_title,
    listed_changes,
    pair_note,
    smallest_change,
    verdict_words,
)
from hairline.presentation.drawing.change_map import ChangeMap
from hairline.presentation.drawing.view import View
from hairline.presentation.wording import Units, scale_words
from hairline.report import front, photo_page, pictures
from hairline.report.document import ALARM, INK, QUIET, Column, TableRow
from hairline.report.front import write_method
from hairline.report.subject import Heading, Subject

_COLUMNS = (Column("Crack", 0.2), Column("Change", 0.26), Column("Measured", 0.54))
_PICTURE_BYTES = 400_000
_MOST_CRACKS = 200
_OWN_SIZES = (
    "A change is measured on the two photos together. Each photo's own sizes, below, can differ by more or by less, "
    "because a faint end shows on one day and not on another."
)


def comparison_report(heading: Heading, pair: Pair) -> bytes:
    comparison, unit, (past_caption, current_caption) = pair.comparison, heading.unit, pair.captions
    past = _subject("Past", pair.past.with_scale(pair.past_scale), past_caption, heading)
    current = _subject("Current", pair.current.with_scale(pair.scale), current_caption, heading)
    dates = [caption.taken_at.isoformat() if caption.taken_at else None for caption in pair.captions]
    document = front.start("Crack comparison", heading, dates, front.checking_words([past, current]))
    document.heading("Findings")
    verdict = verdict_words(comparison, unit, pair.letters)
    document.paragraph(verdict, 11, ALARM if comparison.verdict == "active" else INK, bold=True)
    scale = scale_words(pair.scale, Units(unit)) if pair.scale else "No scale: sizes are in pixels"
    for sentence in filter(None, (smallest_change(comparison, unit), pair_note(pair))):
        document.paragraph(sentence)
    document.paragraph(f"{past.title}. {current.title}. {scale}.", 8, QUIET)

    changes = ChangeMap(pair, unit)

    def draw(picture: Callable[[View], Pixels], x: float, room_mm: tuple[float, float]) -> float:
        size_mm = pictures.fitted(pair.current.photo, *room_mm)
        document.need(size_mm[1])
        document.picture(pictures.whole(pair.current.photo, size_mm, picture, _PICTURE_BYTES), x, *size_mm)
        return size_mm[1]

    if pair.alignment:
        document.ln(draw(changes.changes, document.l_margin, (document.epw, 110)))
    front.sign_off(document)
    document.add_page()
    if pair.alignment:
        document.heading("Past on the left and current on the right, aligned")
        half_mm = document.epw / 2 - 1.5
        draw(changes.past, document.l_margin, (half_mm, 80))
        document.ln(draw(changes.current, document.l_margin + half_mm + 3, (half_mm, 80)))
    if comparison.cracks:
        document.heading("Each crack's change")
        document.grid(_COLUMNS, _rows(pair, heading))
        document.paragraph(_OWN_SIZES, 8, QUIET)
    document.heading("The photos", room_mm=140)
    for number, subject in enumerate((current, past), start=1):
        photo_page.write_photo(document, subject, number, document.add_link(), photo_page.LARGE, unit)
    write_method(document, (past.summary.model, current.summary.model), compares=True)
    return bytes(document.output())


def _rows(pair: Pair, heading: Heading) -> list[TableRow]:
    return [
        TableRow(
            (change_title(pair, crack), words, ". ".join(change_figures(crack, heading.unit))),
            ALARM if crack in pair.comparison.grown else INK,
        )
        for crack, _, words in listed_changes(pair)[:_MOST_CRACKS]
    ]


def _subject(side: str, inspection: Inspection, caption: Caption, heading: Heading) -> Subject:
    findings = findings_of(inspection, heading.scheme)
    subject = Subject.at_hand(f"{side}: {caption.title}", inspection.photo, findings, caption.is_checked)
    return replace(subject, letters=caption.letters)
