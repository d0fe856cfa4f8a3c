"""A report's pictures, each within its share of the file's size."""

import io
import math
from base64 import b64decode
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hairline.core.arrays import Pixels
from hairline.core.folders import FONTS
from hairline.grading.findings import Finding, Findings
from hairline.imaging.encoding import as_jpeg
from hairline.imaging.photo import PhotoInfo
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import Backdrop, View
from hairline.presentation.wording import Units
from hairline.report.content import QUIET, WIDTH_MM, Dot, Drawing, Label, Picture, Stroke

_PX_PER_MM = 7.5
# A point of the pictures' type is drawn this large on the page.
_MM_PER_POINT = 0.19
# Rough concrete takes about this many pixels a byte, at the least quality.
_PX_PER_BYTE = 11
_QUALITIES = (78, 60, 45, 30)
_CLOSE_UP_PX = 420
_LOGO_MM = (55, 18)
_DRAWING_PX_PER_MM = 14


def fitted(photo: PhotoInfo, width_mm: float, height_mm: float) -> tuple[float, float]:
    """As large as fits. A sliver gets room for its labels."""
    mm_per_px = min(width_mm / photo.width_px, height_mm / photo.height_px)
    return max(photo.width_px * mm_per_px, min(width_mm, 55)), max(photo.height_px * mm_per_px, 22)


def whole(
    photo: PhotoInfo,
    size_mm: tuple[float, float],
    draw: Callable[[View], Pixels],
    most_bytes: float,
    most_zoom: float = math.inf,
) -> bytes:
    px_per_mm = min(_PX_PER_MM, math.sqrt(most_bytes * _PX_PER_BYTE / math.prod(size_mm)))
    if most_zoom < 1:
        px_per_mm = min(px_per_mm, most_zoom * max(photo.width_px / size_mm[0], photo.height_px / size_mm[1]))
    while True:
        view = _view(size_mm, px_per_mm).showing(np.zeros(2), np.array([photo.width_px, photo.height_px]) - 1)
        picture = draw(replace(view, zoom=min(view.zoom, most_zoom)) if most_zoom < 1 else view)
        for quality in _QUALITIES:
            if len(jpeg := as_jpeg(picture, quality)) <= most_bytes or px_per_mm < 1:
                return jpeg
        px_per_mm *= 0.8


def close_up(
    full_size: Backdrop, findings: Findings, finding: Finding, units: Units, size_mm: tuple[float, float]
) -> bytes:
    """The bare photo round a crack's widest place."""
    photo, at = findings.result.photo, np.array(finding.size.widest_at)
    reach = np.array([1, size_mm[1] / size_mm[0]]) * max(_CLOSE_UP_PX, 8 * finding.px.max_width) / 2
    view = _view(size_mm, _PX_PER_MM).showing(at - reach, at + reach).kept_on(photo.width_px, photo.height_px)
    picture = view.on(full_size)
    marks.marker(picture, view, at, "")
    marks.scale_bar(picture, view, findings.result, units)
    return as_jpeg(picture, _QUALITIES[0])


def of_logo(logo: str) -> Picture:
    with Image.open(io.BytesIO(file := b64decode(logo))) as picture:
        mm_per_px = min(most / side for most, side in zip(_LOGO_MM, picture.size, strict=True))
        return Picture(file, (picture.width * mm_per_px, picture.height * mm_per_px), "The firm's logo")


def of_drawing(drawing: Drawing) -> Picture:
    """For a file that takes no lines and dots."""
    zoom, file = _DRAWING_PX_PER_MM, io.BytesIO()
    picture = Image.new("RGB", (round(WIDTH_MM * zoom), round(drawing.height_mm * zoom)), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.truetype(FONTS / "DejaVuSans.ttf", 2.5 * zoom)
    for mark in drawing.marks:
        match mark:
            case Stroke():
                pen.line([(zoom * x, zoom * y) for x, y in mark.points], mark.colour, round(mark.width_mm * zoom))
            case Dot((x, y)):
                pen.circle(
                    (zoom * x, zoom * y), zoom * mark.radius_mm, None if mark.is_hollow else mark.colour, mark.colour, 3
                )
            case Label((x, y)):
                pen.text((zoom * x, zoom * y), mark.text, QUIET, font, {"L": "lm", "C": "mm", "R": "rm"}[mark.align])
    picture.save(file, "PNG")
    return Picture(file.getvalue(), (WIDTH_MM, drawing.height_mm), drawing.caption)


def _view(size_mm: tuple[float, float], px_per_mm: float) -> View:
    size = round(size_mm[0] * px_per_mm), round(size_mm[1] * px_per_mm)
    return View(size, (0, 0), 1, _MM_PER_POINT * px_per_mm)
