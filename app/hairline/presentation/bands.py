"""Each band of width has one name and one colour, on the screen and in every file."""

from typing import NamedTuple

from hairline.core.arrays import Colour
from hairline.grading.quantities import ranges_of
from hairline.grading.schemes import Scheme
from hairline.presentation.wording import Units

# From the finest band to the widest. Each count of bands takes those whose number is no more than it.
_COLOURS = {
    (0, 90, 235): 1,
    (0, 200, 220): 5,
    (190, 240, 220): 7,
    (250, 215, 0): 3,
    (250, 135, 0): 4,
    (225, 20, 30): 2,
    (235, 60, 215): 8,
    (105, 0, 45): 6,
}
# Widths in pixels get other colours, so that nobody takes them for a grade.
_OF_PIXELS = [(95, 40, 200), (160, 50, 225), (225, 70, 225), (255, 130, 200), (255, 200, 215)]
_UNPLACED = (245, 245, 245)


class BandLook(NamedTuple):
    words: str
    colour: Colour
    grade: str | None = None  # where the band lies within one


def band_looks(scheme: Scheme, units: Units) -> list[BandLook]:
    """For each band, then for `TOO_FINE` and `IN_DOUBT`."""
    ranges, looks = ranges_of(scheme.bands), []
    colours = _OF_PIXELS if units.unit == "px" else [each for each, count in _COLOURS.items() if count <= len(ranges)]
    for (low, high), colour in zip(ranges, colours, strict=True):
        if high is None:
            words = f"Over {units.limit(low)}"
        else:
            words = f"{units.limit(low).split()[0] if low else 'Up'} to {units.limit(high)}"
        is_within_one = not any(low < limit < (high or float("inf")) for limit in scheme.limits)
        grade = scheme.names[sum(limit <= low for limit in scheme.limits)] if is_within_one else None
        looks.append(BandLook(words, colour, grade))
    return [*looks, BandLook("Too fine to place", _UNPLACED), BandLook("Width in doubt", _UNPLACED)]
