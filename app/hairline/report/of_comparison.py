"""The report on what has changed between two photos."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hairline.change.pair import Caption, Pair
from hairline.grading.findings import findings_of
from hairline.inspection.pipeline import Inspection
from hairline.presentation.change_wording import (
    change_title,
    listed_changes,
    pair_note,
    smallest_change,
    verdict_words,
)
from hairline.presentation.drawing.change_map import ChangeMap
from hairline.presentation.wording import Unit, Units, scale_words
from hairline.report import photo_page
from hairline.report.change_blocks import CHANGE_MAP_MM, change_table, compared_picture
from hairline.report.content import (
    ALARM,
    GAP_MM,
    INK,
    LEAD,
    NOTE,
    SMALL,
    WIDTH_MM,
    Block,
    Content,
    Gallery,
    Heading,
    Paragraph,
)
from hairline.report.findings_words import checking_words
from hairline.report.front import content_of
from hairline.report.method import method
from hairline.report.quantity_tables import bill, condition_states
from hairline.report.report import Report
from hairline.report.subject import Commission, Subject
from hairline.report.takeoff import Takeoff

_OWN_SIZES = (
    "A change is measured on the two photos together. Each photo's own sizes, below, can differ by more or by less, "
    "because a faint end shows on one day and not on another."
)


def comparison_report(commission: Commission, pair: Pair) -> Report:
    """Its quantities are those of the current photo."""
    past = _subject("Past", pair.past.with_scale(pair.past_scale), pair.captions[0], commission)
    current = _subject("Current", pair.current.with_scale(pair.scale), pair.captions[1], commission)
    takeoff = Takeoff(commission, [current])

    def compose() -> Content:
        dates = [caption.taken_at.isoformat() if caption.taken_at else None for caption in pair.captions]
        changes = ChangeMap(pair, commission.unit)
        summary, rest = (
            _summary(pair, changes, [past, current], commission.unit),
            _sections(pair, changes, past, takeoff),
        )
        return content_of("Crack comparison", commission, dates, summary, rest)

    return Report(takeoff, compose)


def _summary(pair: Pair, changes: ChangeMap, photos: Sequence[Subject], unit: Unit) -> Iterator[Block]:
    comparison = pair.comparison
    yield Paragraph(
        verdict_words(comparison, unit, pair.letters), LEAD, ALARM if comparison.verdict == "active" else INK
    )
    yield from map(Paragraph, filter(None, (smallest_change(comparison, unit), pair_note(pair))))
    scale = scale_words(pair.scale, Units(unit)) if pair.scale else "No scale: sizes are in pixels"
    about = f"{photos[0].title}. {photos[1].title}. {scale}."
    yield (
        compared_picture(pair.current.photo, changes.changes, CHANGE_MAP_MM, about)
        if pair.alignment
        else Paragraph(about, NOTE)
    )
    yield Paragraph(checking_words(photos), SMALL)


def _sections(pair: Pair, changes: ChangeMap, past: Subject, takeoff: Takeoff) -> Iterator[Block]:
    commission, (current,), half_mm = takeoff.commission, takeoff.places, ((WIDTH_MM - GAP_MM) / 2, 80)
    if pair.alignment:
        yield Heading("The two photos, aligned")
        yield Gallery(
            [
                compared_picture(pair.current.photo, changes.past, half_mm, past.title),
                compared_picture(pair.current.photo, changes.current, half_mm, current.title),
            ]
        )
    if pair.comparison.cracks:
        listed = ((crack, change_title(pair, crack), words) for crack, _, words in listed_changes(pair))
        yield from (
            Heading("Each crack's change"),
            change_table(pair.comparison, listed, commission.unit),
            Paragraph(_OWN_SIZES, NOTE),
        )
    if quantities := list(bill(takeoff)):
        yield from (Heading("Quantities in the current photo"), *quantities, *condition_states(takeoff))
    yield Heading("The photos")
    for number, subject in enumerate((current, past), start=1):
        yield from photo_page.photo_blocks(commission, subject, number, photo_page.LARGE)
    has_areas = bool(pair.past.areas or pair.current.areas)
    yield from method((past.summary.model, current.summary.model), compares=True, has_areas=has_areas)


def _subject(side: str, inspection: Inspection, caption: Caption, commission: Commission) -> Subject:
    findings = findings_of(inspection, commission.scheme)
    subject = Subject.at_hand(f"{side}: {caption.title}", inspection.photo, findings, caption.is_checked)
    return replace(subject, letters=caption.letters)
