"""Draws what the inspector has placed: pins on an overview, and gauges on a visit's photo."""

from collections.abc import Sequence

import numpy as np

from hairline.core.arrays import Pixels
from hairline.imaging.resampling import Pyramid
from hairline.library.entries import Gauge, Spot
from hairline.presentation.drawing import marks
from hairline.presentation.drawing.view import View

_ACTIVE = (255, 140, 90)


def with_gauges(pyramid: Pyramid, gauges: Sequence[Gauge], view: View) -> Pixels:
    picture = view.on(pyramid)
    for gauge in gauges:
        ends = np.array(gauge.ends)
        for colour, thickness_pt in ((marks.INK, 6), (marks.WHITE, 3)):
            marks.lines(picture, [view.to_picture(ends)], colour, thickness_pt * view.density)
        marks.marker(picture, view, ends[1], gauge.name)
    return picture


def with_pins(overview: Pyramid, spots: Sequence[Spot], view: View) -> Pixels:
    picture = view.on(overview)
    for spot in spots:
        is_active = spot.verdict == "active"
        words = f"{spot.name}: active" if is_active else spot.name
        marks.marker(picture, view, np.array(spot.pin), words, _ACTIVE if is_active else marks.WHITE)
    return picture
