"""One surface on a page of its own: drawn to scale, with its numbered cracks and their table."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from hairline.presentation.drawing.painter import Painter
from hairline.presentation.wording import Unit, Units
from hairline.report import pictures
from hairline.report.document import QUIET, Document
from hairline.report.photo_page import write_areas, write_cracks
from hairline.report.subject import Subject
from hairline.survey.summary import Summary

if TYPE_CHECKING:
    from hairline.presentation.sheet import Sheet

_ROOM_MM = (174, 165)
_MOST_CRACKS = 500
# The drawing scales that a scale rule has, in each decade.
_DRAWING_SCALES = [each * 10**power for power in range(-2, 7) for each in (1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7.5)]


@dataclass(frozen=True, eq=False)
class SurfaceSubject:
    sheet: "Sheet"
    subject: Subject
    photos: tuple[Subject, ...]

    @classmethod
    def of(cls, sheet: "Sheet", photos: tuple[Subject, ...]) -> "SurfaceSubject":
        is_checked = bool(photos) and all(each.is_checked for each in photos)
        findings, mosaic = sheet.findings, sheet.mosaic
        subject = Subject(
            sheet.name, Summary.of(findings), is_checked, lambda: (findings, lambda: mosaic), lambda: mosaic
        )
        return cls(sheet, subject, photos)


def write_surface(document: Document, surface: SurfaceSubject, link: int, most_bytes: float, unit: Unit) -> None:
    sheet, findings = surface.sheet, surface.sheet.findings
    canvas, scale, units = findings.result.photo, findings.result.scale, Units.of(findings, unit)
    document.set_link(link, document.y, page=document.page_no())
    document.heading(sheet.name)
    document.paragraph(f"{sheet.answer(unit)}.", bold=True)
    size_mm, notes = pictures.fitted(canvas, *_ROOM_MM), sheet.notes(unit)
    if scale:
        width_mm, height_mm = canvas.width_px * scale.mm_per_px, canvas.height_px * scale.mm_per_px
        ratio = next(
            each for each in _DRAWING_SCALES if width_mm <= each * _ROOM_MM[0] and height_mm <= each * _ROOM_MM[1]
        )
        size_mm = pictures.fitted(canvas, width_mm / ratio, height_mm / ratio)
        notes.append(f"Drawn at 1:{ratio:,.10g} on A4.")
    draw = Painter(sheet.mosaic.on_paper(), findings, units).labelled
    document.picture(pictures.whole(canvas, size_mm, draw, most_bytes), document.x, *size_mm)
    sheet.mosaic.release()
    document.ln(size_mm[1] + 2)
    document.paragraph(" ".join(notes), 8, QUIET)
    write_cracks(document, surface.subject, findings, units, _MOST_CRACKS, 8)
    write_areas(document, findings, units, _MOST_CRACKS, 8)
