"""The note of method and limits."""

from collections.abc import Iterable, Iterator

from hairline import __version__
from hairline.report.content import SMALL, Block, Heading, Paragraph

_MEASURING = (
    "Each crack's length is measured along its centre line, and its width from the photo's grey levels across that "
    "line. Widest is the largest width that holds over a short stretch where both lips are sound, and not at a pore "
    "or a chip. The figure after ± covers about nine readings in ten, and includes the scale's own uncertainty where "
    "that is known. A scale that was typed is taken as exact. A grade is borderline where the uncertainty reaches "
    "across a limit. A suspected crack is one that the model is not sure of: it is drawn dashed, and is in no total "
    "or grade."
)
_QUANTITIES = (
    "A stretch is placed in a band by the median of the widths within 10 px. One that is finer than the photo can "
    "measure, or whose width is in doubt, is stated apart unless its whole uncertainty lies in one band. A crack "
    "within 30° of its element's axis is longitudinal, and within 30° of square to it transverse; where no axis was "
    "given, directions are as the photo shows them. Spacing is the distance to the nearest parallel crack. Map "
    "cracking encloses three cells or more, and its area and spacing are theirs."
)
_LIMITS = (
    "Only what the photos show was inspected. Faint, short or very straight cracks can be missed, and joints, edges "
    "or paint can be taken for cracks. A crack that is filled with pale dust reads too fine. A scale from a distance "
    "or from two points holds only where the surface faces the camera. Photos that could not be joined may count a "
    "crack more than once. A grade compares a width with a limit: it is a prompt for an engineer, not a judgement of "
    "the structure."
)
_AREAS = (
    "An area is one that the inspector marked or accepted, or that a model is sure of. A suspected one is drawn "
    "dashed, and is in no total. The model misses many, so a photo without one is not shown to be free of them."
)
_MAPPING = (
    "Photos that overlap are placed in one plane, by the texture of their surface. Each stretch of a crack is "
    "measured in the photo that shows it best. A photo's own page has the surface's numbers for its cracks, and the "
    "sizes of what that photo alone shows. What stands out of the plane is not to scale. Where the photos' scales "
    "disagree, even typed ones, the surface's is that much less certain."
)
_COMPARING = (
    "Two visits are aligned by the texture of their surface. Length counts as new only where the past photo shows "
    "no crack, and a movement only beyond its uncertainty. Opening and sliding are read from the pattern on a "
    "crack's two faces, by digital image correlation; sliding is positive where the far face has moved to the right. "
    "Where there is no pattern, the dark line is compared, and a wet crack can then read wider. "
    "Cracks open in the cold."
)


def method(
    models: Iterable[str | None], *, compares: bool = False, maps: bool = False, has_areas: bool = False
) -> Iterator[Block]:
    ways = (f'the model "{name}"' if name else "a mask that the inspector gave" for name in dict.fromkeys(models))
    yield Heading("Method and limits")
    yield Paragraph(f"Cracks were found with Hairline {__version__}, by {' and '.join(ways)}. {_MEASURING}", SMALL)
    for words in (_QUANTITIES, *[_AREAS] * has_areas, *[_MAPPING] * maps, *[_COMPARING] * compares, _LIMITS):
        yield Paragraph(words, SMALL)
