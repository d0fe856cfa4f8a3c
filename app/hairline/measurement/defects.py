"""A measured crack, in pixels."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hairline.core.arrays import Floats, Points
from hairline.geometry.polyline import step_lengths
from hairline.measurement.stations import SPACING_PX

Doubt = Literal["light", "faint", "blurred", "too short", "too fine", "too far"]

# To be the maximum, a width must hold for this many pixels and this many times itself. A pore does not.
SUSTAINED_PX = 20
_SUSTAINED_WIDTHS = 2.5


@dataclass(frozen=True, eq=False)
class Branch:
    points: Points
    widths_px: Floats
    uncertainties_px: Floats
    measurable: Floats  # false in a gap, at a junction and on a blemish; widths there are bridged

    @cached_property
    def length_px(self) -> float:
        return float(step_lengths(self.points).sum())

    @cached_property
    def sustained_widths_px(self) -> Floats:
        """At each point, the largest running median whose stretch is long enough for its width; else 0."""
        known, held = np.flatnonzero(self.measurable), np.zeros(len(self.points))
        hold_px, may_grow = float(SUSTAINED_PX), True
        while may_grow and hold_px <= len(known) * SPACING_PX:
            reach = min(int(hold_px / SPACING_PX), (len(known) - 1) // 2)
            windows = sliding_window_view(self.widths_px[known], 2 * reach + 1)[:, :: 1 + reach // 16]
            # The mean breaks ties, so that the widest point falls in the middle of its stretch.
            medians = np.sort(windows, axis=1)[:, windows.shape[1] // 2] + 1e-6 * windows.mean(axis=1)
            middles, most = known[reach : len(known) - reach], hold_px / _SUSTAINED_WIDTHS
            held[middles] = np.maximum(held[middles], np.minimum(medians, most))
            hold_px, may_grow = 1.3 * hold_px, medians.max() > most
        return held


@dataclass(frozen=True, eq=False)
class Crack:
    id: int
    branches: tuple[Branch, ...]
    tips: tuple[tuple[float, float], ...]
    seed: tuple[int, int]  # one of its pixels in the mask
    doubt: Doubt | None  # why its width should not be relied on
    model_confidence: float | None = None  # the chance that it is a crack; None in a result of version 0.1
    is_confirmed: bool = False  # the inspector accepted it, traced it or gave its mask
    outlines: tuple[Points, ...] = ()  # of a suspected crack, whose pixels are in no mask

    @property
    def confidence(self) -> float | None:
        return 1.0 if self.is_confirmed else self.model_confidence

    @property
    def length_px(self) -> float:
        return sum(branch.length_px for branch in self.branches)

    @property
    def points(self) -> Points:
        """Of all its centre lines."""
        return np.concatenate([branch.points for branch in self.branches])
