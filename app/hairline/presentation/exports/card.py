"""The scale card, drawn and as files to print."""

import io
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hairline.core.arrays import Pixels
from hairline.measurement.card import CARD_MM, DICTIONARY, MARKER_MM, MARKERS, RULER_MM

_TITLE = "Hairline scale card"
_DPI = 600
_PX_PER_MM = _DPI / 25.4
# As narrow as A4 and as short as US Letter, so that neither paper makes the printer shrink it.
_PAGE_MM = (210, 279)
_STEPS = (
    "1. Print at actual size (100%), not fitted to the page.",
    f"2. Check the card's ruler against a real one: it must span exactly {RULER_MM} mm.",
    "3. Cut along the outline, and glue the card to something stiff and flat.",
    "4. Hold it flat on the surface, beside the crack, and keep it in the photo.",
)


@cache
def draw_card(px_per_mm: float) -> Pixels:
    """The card in black on white, as one channel."""
    card = Image.new("L", (round(CARD_MM[0] * px_per_mm), round(CARD_MM[1] * px_per_mm)), 255)
    pen = ImageDraw.Draw(card)

    def box(left: float, top: float, width: float, height: float) -> None:
        x, y, right, bottom = (round(mm * px_per_mm) for mm in (left, top, left + width, top + height))
        pen.rectangle((x, y, max(x, right - 1), bottom - 1), 0)

    def text(x: float, y: float, words: str, size_mm: float) -> None:
        pen.text((x * px_per_mm, y * px_per_mm), words, 0, ImageFont.load_default(size_mm * px_per_mm), "mm")

    cell = MARKER_MM / 6
    for marker, (left, top) in MARKERS.items():
        for row, column in np.argwhere(DICTIONARY.generateImageMarker(marker, 6) == 0):
            box(left + column * cell, top + row * cell, cell, cell)
    zero = (CARD_MM[0] - RULER_MM) / 2
    for mm in range(RULER_MM + 1):
        box(zero + mm - 0.1, 21.5, 0.2, 4.0 if mm % 10 == 0 else 3.0 if mm % 5 == 0 else 2.0)
        if mm % 10 == 0:
            text(zero + mm, 27.2, str(mm), 2.4)
    text(CARD_MM[0] / 2, 31.2, "Hairline scale card, mm. Hold it flat on the surface, beside the crack.", 2.3)
    return np.asarray(card)


def is_card(content: bytes) -> bool:
    """Whether a file is one that `card_png` or `card_pdf` made."""
    if content.startswith(b"%PDF"):
        return _TITLE.encode("utf-16-be") in content and content.count(b"/Type /Page\n") == 1
    return content == card_png()


def card_png() -> bytes:
    file = io.BytesIO()
    Image.fromarray(draw_card(_PX_PER_MM)).save(file, "PNG", dpi=(_DPI, _DPI))
    return file.getvalue()


def card_pdf() -> bytes:
    def px(*lengths_mm: float) -> tuple[int, int]:
        return round(lengths_mm[0] * _PX_PER_MM), round(lengths_mm[1] * _PX_PER_MM)

    page = Image.new("1", px(*_PAGE_MM), 1)
    pen = ImageDraw.Draw(page)
    pen.text(px(30, 25), "Hairline scale card", 0, ImageFont.load_default(7 * _PX_PER_MM))
    for row, step in enumerate(_STEPS):
        pen.text(px(30, 40 + 7 * row), step, 0, ImageFont.load_default(4 * _PX_PER_MM))
    card = Image.fromarray(draw_card(_PX_PER_MM) > 127)
    left, top = px(30, 80)
    page.paste(card, (left, top))
    pen.rectangle((left - 2, top - 2, left + card.width + 1, top + card.height + 1), outline=0, width=2)
    file = io.BytesIO()
    page.save(file, "PDF", resolution=_DPI, title=_TITLE)
    return file.getvalue()
