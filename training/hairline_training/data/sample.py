"""The wall of the app's sample photo, and the same wall at a later visit."""

import numpy as np

from hairline.core.arrays import Pixels
from hairline_training.data.rendering import Stroke, crack_stroke
from hairline_training.data.scenes import concrete, crack_wall, photograph, seen_through, tilt, with_card


def _tapered(stroke: Stroke, first: float, last: float) -> Stroke:
    return Stroke(stroke.points, stroke.widths_px * np.linspace(first, last, len(stroke.points)))


def sample(*, is_later: bool = False) -> Pixels:
    rng = np.random.default_rng(12)
    main = _tapered(crack_stroke(rng, (760, 100), (1500, 2700), 5.0), 1.25, 0.5)
    fork = _tapered(crack_stroke(rng, (0, 0), (-620, 760), 2.8), 1.2, 0.5)
    strokes = [
        main,
        Stroke(fork.points - fork.points[0] + main.points[1050], fork.widths_px),
        _tapered(crack_stroke(rng, (2350, 1500), (1620, 1950), 2.4), 1.2, 0.6),
        crack_stroke(rng, (420, 2080), (950, 2330), 1.2),
    ]
    if is_later:
        tip = strokes[2].points[-1]
        onward = crack_stroke(np.random.default_rng(1), (0, 0), (-170, 330), 1.8)
        strokes.append(Stroke(onward.points - onward.points[0] + tip, onward.widths_px))
    wall = with_card(crack_wall(concrete(rng, 2400, 2800), strokes)[0], (1310, 560), 0.12)
    scene = seen_through(wall, tilt((2400, 2800), *((4, 20) if is_later else (10, 70))))[300:2500, 250:2150]
    return photograph(rng, scene, noise=1.5)
