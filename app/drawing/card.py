"""Draws the scale card."""

from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from app.arrays import Pixels
from app.measurement.card_design import CARD_MM, DICTIONARY, MARKER_MM, MARKERS, RULER_MM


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
