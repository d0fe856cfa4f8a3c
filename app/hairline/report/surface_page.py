"""One surface: drawn to scale, with its numbered cracks and their table."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from operator import truediv
from typing import TYPE_CHECKING

from hairline.job.details import PhotoDetails, joint_element
from hairline.presentation.drawing.painter import Painter
from hairline.presentation.wording import Units
from hairline.report import pictures
from hairline.report.content import SMALL, SUBSECTION, WIDTH_MM, Block, Heading, Paragraph, Picture
from hairline.report.defect_tables import defect_tables
from hairline.report.photo_page import placing
from hairline.report.subject import Commission, Subject, colour_of
from hairline.survey.summary import Summary

if TYPE_CHECKING:
    from hairline.presentation.sheet import Sheet

_ROOM_MM = (WIDTH_MM, 150)
_MOST_CRACKS = 500
_SCALES_OFFERED = 3
# The drawing scales that a scale rule has, in each decade.
_DRAWING_SCALES = [each * 10**power for power in range(-2, 7) for each in (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5)]


@dataclass(frozen=True, eq=False)
class SurfaceSubject:
    sheet: "Sheet"
    subject: Subject
    photos: tuple[Subject, ...]

    @classmethod
    def of(cls, sheet: "Sheet", photos: tuple[Subject, ...], details: PhotoDetails | None = None) -> "SurfaceSubject":
        is_checked = bool(photos) and all(each.is_checked for each in photos)
        findings, mosaic = sheet.findings, sheet.mosaic
        details = details or PhotoDetails(element=joint_element(each.details for each in photos))
        subject = Subject(
            sheet.name,
            Summary.of(findings),
            is_checked,
            lambda: (findings, lambda: mosaic),
            lambda: mosaic,
            {},
            details,
        )
        return cls(sheet, subject, photos)


def surface_blocks(commission: Commission, surface: SurfaceSubject, most_bytes: float) -> Iterator[Block]:
    sheet, findings, subject, unit = surface.sheet, surface.sheet.findings, surface.subject, commission.unit
    canvas, scale = findings.result.photo, findings.result.scale
    notes = " ".join(sheet.notes(unit))
    sizes = {notes: pictures.fitted(canvas, *_ROOM_MM)}
    if scale:
        width_mm, height_mm = canvas.width_px * scale.mm_per_px, canvas.height_px * scale.mm_per_px
        ratios = (
            each for each in _DRAWING_SCALES if width_mm <= each * _ROOM_MM[0] and height_mm <= each * _ROOM_MM[1]
        )
        sizes = {
            f"{notes} Drawn at 1:{ratio:,.10g}, if printed at actual size.": pictures.fitted(
                canvas, width_mm / ratio, height_mm / ratio
            )
            for ratio in islice(ratios, _SCALES_OFFERED)
        }
    draw = Painter(sheet.mosaic.on_paper(), findings, Units.of(findings, unit)).labelled
    file = pictures.whole(canvas, max(sizes.values()), draw, most_bytes)
    sheet.mosaic.release()
    picture, *smaller = (Picture(file, size_mm, caption) for caption, size_mm in sizes.items())
    # A sliver has a margin for its labels, and so would not shrink to scale.
    smaller = [each for each in smaller if math.isclose(*(truediv(*own.size_mm) for own in (each, picture)))]
    yield Heading(sheet.name, SUBSECTION, subject)
    yield replace(picture, smaller=smaller, least_zoom=1 if scale else 0.6)
    yield from placing(subject.details)
    yield Paragraph(f"{sheet.answer(unit)}.", SMALL, colour_of(subject.summary.priority))
    yield from defect_tables(commission, subject, findings, _MOST_CRACKS)
    yield from subject.more() if subject.more else ()
