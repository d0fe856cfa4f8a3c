"""One photo with findings: its annotated picture, its caption and scale, and the tables of its defects."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from hairline.core.text import first_sentence
from hairline.grading.findings import Findings
from hairline.job.details import PhotoDetails
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.wording import Units, answer, scale_words
from hairline.report import pictures
from hairline.report.content import (
    NOTE,
    SMALL,
    SUBSECTION,
    WIDTH_MM,
    Beside,
    Block,
    Column,
    Heading,
    Paragraph,
    Picture,
    Table,
)
from hairline.report.defect_tables import band_rows, defect_tables
from hairline.report.subject import Commission, Subject, colour_of

BAND_COLUMNS = (Column("Width", 2), Column("Length", 1, "R"))


@dataclass(frozen=True)
class Layout:
    picture_mm: tuple[float, float]
    least_zoom: float
    most_cracks: int
    most_bytes: float


ALONE = Layout((WIDTH_MM, 135), 0.6, most_cracks=500, most_bytes=500_000)
LARGE = Layout((112, 84), 0.65, most_cracks=15, most_bytes=160_000)


def small(most_bytes: float) -> Layout:
    return Layout((62, 47), 0.85, most_cracks=7, most_bytes=most_bytes)


def photo_blocks(commission: Commission, subject: Subject, number: int, layout: Layout) -> list[Block]:
    findings, backdrop = subject.load()
    photo, units, pyramid = findings.result.photo, Units.of(findings, commission.unit), backdrop()
    size_mm = pictures.fitted(photo, *layout.picture_mm)
    draw = partial(Painter(pyramid, findings, units).labelled, letters=subject.letters)
    file = pictures.whole(photo, size_mm, draw, layout.most_bytes, pyramid.most_zoom)
    about, bands = _circumstances(subject, findings, units), band_rows(subject, findings, units)
    picture = Picture(file, size_mm, about if layout == ALONE else subject.title, layout.least_zoom)
    is_small, words = layout not in (ALONE, LARGE), list(placing(subject.details))
    tables = defect_tables(commission, subject, findings, layout.most_cracks, is_narrow=is_small)
    blocks: list[Block] = [Heading(f"{number}. {subject.title}", SUBSECTION, subject)]
    if is_small:
        lengths = "; ".join(": ".join(row.cells) for row in bands)
        status = Paragraph(
            f"{subject.summary.status_words}. {lengths}".strip(), SMALL, colour_of(subject.summary.priority)
        )
        blocks.append(Beside(picture, [*words, status, *tables, Paragraph(about, NOTE)]))
    else:
        words.append(Paragraph(f"{answer(findings, units)}.", SMALL, colour_of(subject.summary.priority)))
        blocks += (
            [picture, *words]
            if layout == ALONE
            else [Beside(picture, [*words, Table(BAND_COLUMNS, bands), Paragraph(about, NOTE)])]
        )
        blocks += tables
    return [*blocks, *(subject.more() if subject.more else ())]


def placing(details: PhotoDetails) -> Iterator[Paragraph]:
    if details.caption:
        yield Paragraph(details.caption, SMALL)
    if where := ". ".join(
        f"{name}: {text}" for name, text in (("Element", details.element), ("Location", details.location)) if text
    ):
        yield Paragraph(where, SMALL)


def _circumstances(subject: Subject, findings: Findings, units: Units) -> str:
    summary, scale = subject.summary, findings.result.scale
    parts = [
        subject.surface and f"As this photo alone shows it; the figures of {subject.surface} are those that count",
        "The areas' numbers are this photo's own" if subject.surface and findings.areas else None,
        scale_words(scale, units) if scale else "No scale: sizes are in pixels",
        summary.taken_at and _date_words(summary.taken_at, is_own=bool(findings.result.photo.origin.taken_at)),
        summary.place and f"At {summary.place[0]:.6f}, {summary.place[1]:.6f}",
        ("Checked" if subject.is_checked else "Not checked") + (", corrected" if summary.is_corrected else ""),
        findings.advice and first_sentence(findings.advice),
    ]
    return ". ".join(filter(None, parts)) + "."


def _date_words(taken_at: str, *, is_own: bool) -> str:
    """A visit whose photo has no date has the one that was typed, or else that of its saving."""
    if not is_own:
        return f"Filed under {taken_at[:10]}; the photo has no date of its own"
    return f"Taken {taken_at[:16].replace('T', ' ').removesuffix(' 00:00')}"
