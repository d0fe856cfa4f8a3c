"""The scale card as files to print."""

import io

from PIL import Image, ImageDraw, ImageFont

from app.drawing.card import draw_card
from app.measurement.card_design import RULER_MM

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
