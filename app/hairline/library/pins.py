"""A structure's overview with a pin for each spot."""

from collections.abc import Sequence

import numpy as np

from hairline.core.arrays import Pixels
from hairline.imaging.resampling import Pyramid
from hairline.library.entries import Spot
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import View

_ACTIVE = (255, 140, 90)


def with_pins(overview: Pyramid, spots: Sequence[Spot], view: View) -> Pixels:
    picture = view.on(overview)
    for spot in spots:
        is_active = spot.verdict == "active"
        words = f"{spot.name}: active" if is_active else spot.name
        marks.marker(picture, view, np.array(spot.pin), words, _ACTIVE if is_active else marks.WHITE)
    return picture
