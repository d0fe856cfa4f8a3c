"""The note of method and limits."""

from collections.abc import Iterable

from app import __version__
from app.report.document import Document

_MEASURING = (
    "Each crack's length is measured along its centre line, and its width from the photo's grey levels across that "
    "line. Widest is the largest width that holds over a short stretch where both lips are sound, and not at a pore "
    "or a chip. The figure after ± covers about nine readings in ten, and includes the scale's own uncertainty where "
    "that is known. A scale that was typed is taken as exact. A grade is borderline where the uncertainty reaches "
    "across a limit. A suspected crack is one that the model is not sure of: it is drawn dashed, and is in no total "
    "or grade."
)
_LIMITS = (
    "Only what the photos show was inspected. Faint, short or very straight cracks can be missed, and joints, edges "
    "or paint can be taken for cracks. A crack that is filled with pale dust reads too fine. A scale from a distance "
    "or from two points holds only where the surface faces the camera. Photos that overlap count a crack more than "
    "once. A grade compares a width with a limit: it is a prompt for an engineer, not a judgement of the structure."
)
_COMPARING = (
    "Two visits are aligned by the texture of their surface. Length counts as new only where the past photo shows "
    "no crack, and a widening only beyond its uncertainty. Cracks open in the cold, and a wet one can read wider."
)


def write_method(document: Document, models: Iterable[str | None], *, compares: bool = False) -> None:
    ways = (f'the model "{name}"' if name else "a mask that the inspector gave" for name in dict.fromkeys(models))
    document.heading("Method and limits", room_mm=50)
    document.paragraph(f"Cracks were found with Hairline {__version__}, by {' and '.join(ways)}. {_MEASURING}", 8.5)
    for words in (*[_COMPARING] * compares, _LIMITS):
        document.paragraph(words, 8.5)
