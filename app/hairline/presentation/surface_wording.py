"""A surface in plain words."""

from hairline.mapping.surface import Surface
from hairline.presentation.wording import Units, scale_words

UNEVEN = "It overlaps a photo with which it shares no one plane, so a crack may be counted twice."
DEPTH = "Much of it stands out from its plane and is not to scale. Measure there in single photos."
_UNSQUARED = "Nothing squares it up, so it is taken to face the photos on average."


def scale_note(surface: Surface, units: Units, *, is_squared: bool) -> str:
    """With how its uncertainty grows."""
    canvas, scale = surface.result.photo, surface.result.scale
    if scale is None:
        return "No scale: sizes are in pixels."
    farthest = max(float(scale.uncertainty_at(photo.outline).max()) for photo in surface.photos)
    words = scale_words(scale, units)
    if f"{farthest:.0%}" != f"{scale.uncertainty:.0%}":
        words += f", growing to ± {farthest:.0%} at the far end"
    extent = " by ".join(units.length(side * scale.mm_per_px) for side in (canvas.width_px, canvas.height_px))
    return f"{extent}. {words}." + ("" if is_squared else f" {_UNSQUARED}")
