"""Defects, in pixels. Each is a line or an area, of a kind that `KINDS` gives its words and its colour."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hairline.core.arrays import Floats, Points
from hairline.core.text import capitalised, counted
from hairline.geometry.polyline import step_lengths
from hairline.measurement.stations import SPACING_PX

Doubt = Literal["light", "faint", "blurred", "too short", "too fine", "too far"]

# To be the maximum, a width must hold for this many pixels and this many times itself. A pore does not.
SUSTAINED_PX = 20
_SUSTAINED_WIDTHS = 2.5
# In place of its number on a surface, for a photo's crack that the surface does not have.
OFF_SURFACE = "\N{EN DASH}"


@dataclass(frozen=True)
class Kind:
    key: str  # in stored results and exported files
    shape: Literal["line", "area"]
    noun: str  # for one of them, in a sentence
    title: str  # for a heading, a tag or a layer
    colour: tuple[int, int, int]  # of its outline; a counted crack is coloured by its width instead
    number: int = 0  # in a picture of areas; 0 for a kind of the user's own, which gets the next free one
    has_rim: bool = False  # its edge is broken, and so looks like a crack

    def counted(self, count: int, adjective: str = "") -> str:
        """Such as "2 suspected cracks"."""
        return counted(count, f"{adjective} {self.noun}".strip())


# Its green is one that the colours of width never come near. The others are from Okabe and Ito's set,
# but for its yellow, which is a band's.
CRACK = Kind("crack", "line", "crack", "Crack", (130, 255, 120))
KINDS = {
    kind.key: kind
    for kind in (
        CRACK,
        Kind("spalling", "area", "spall", "Spalling", (204, 121, 167), 1, has_rim=True),
        Kind("rust", "area", "rust stain", "Rust", (213, 94, 0), 2),
        Kind("leakage", "area", "leak", "Leakage", (86, 180, 233), 3),
        Kind("exposed rebar", "area", "exposed bar", "Exposed rebar", (0, 114, 178), 4, has_rim=True),
        Kind("efflorescence", "area", "deposit", "Efflorescence", (0, 158, 115), 5),
        Kind("honeycomb", "area", "honeycomb", "Honeycomb", (230, 159, 0), 6, has_rim=True),
        Kind("hollow", "area", "hollow patch", "Hollow-sounding", (140, 90, 50), 7),
    )
}
AREA_KINDS = tuple(kind for kind in KINDS.values() if kind.shape == "area")
_OWN_COLOUR = (190, 170, 255)


def kind_called(name: str) -> Kind:
    """By its key or its title. Any other name is that of an area of the user's own."""
    known = (kind for kind in KINDS.values() if name.casefold() in (kind.key, kind.title.casefold()))
    # An abbreviation keeps its capitals.
    key = " ".join(word.lower() if word[1:].islower() else word for word in name.split())
    return next(known, None) or Kind(key, "area", f"{key} area", capitalised(key), _OWN_COLOUR)


@dataclass(frozen=True, eq=False, kw_only=True)
class Defect:
    kind: Kind
    id: int = 0  # its number in its photo, which a correction does not change; 0 until it has one
    model_confidence: float | None = None  # the chance that it is real; None in a result of version 0.1
    is_confirmed: bool = False  # the inspector accepted it, drew it or gave its mask
    is_suspected: bool = False  # it is in doubt, and so in no total, grade or mask
    outlines: tuple[Points, ...] = ()  # as OpenCV's contours; a counted crack has none, since the mask holds it
    note: str = ""  # the inspector's

    @property
    def confidence(self) -> float | None:
        return 1.0 if self.is_confirmed else self.model_confidence


@dataclass(frozen=True, eq=False, kw_only=True)
class Area(Defect):
    """A defect that covers a part of the surface. Its first outline runs round it, and any others round its holes."""

    edge_error_px: float = 0  # how far its whole outline may lie too far out or in
    depth_mm: float | None = None  # as the inspector typed it


@dataclass(frozen=True, eq=False)
class Branch:
    """A stretch of crack between two tips or junctions. Each array has a value for each point."""

    points: Points
    widths_px: Floats
    uncertainties_px: Floats
    measurable: Floats  # false in a gap, at a junction and on a blemish; widths there are bridged

    @cached_property
    def length_px(self) -> float:
        return float(step_lengths(self.points).sum())

    @cached_property
    def sustained_widths_px(self) -> Floats:
        """At each point, the largest running median of the widths whose stretch is long enough for it; else 0."""
        known, sustained = np.flatnonzero(self.measurable), np.zeros(len(self.points))
        stretch_px, may_grow = float(SUSTAINED_PX), True
        while may_grow and stretch_px <= len(known) * SPACING_PX:
            reach = min(int(stretch_px / SPACING_PX), (len(known) - 1) // 2)
            windows = sliding_window_view(self.widths_px[known], 2 * reach + 1)[:, :: 1 + reach // 16]
            # The mean breaks ties, so that the widest point falls in the middle of its stretch.
            medians = np.sort(windows, axis=1)[:, windows.shape[1] // 2] + 1e-6 * windows.mean(axis=1)
            middles, most = known[reach : len(known) - reach], stretch_px / _SUSTAINED_WIDTHS
            sustained[middles] = np.maximum(sustained[middles], np.minimum(medians, most))
            stretch_px, may_grow = 1.3 * stretch_px, medians.max() > most
        return sustained


@dataclass(frozen=True, eq=False, kw_only=True)
class Crack(Defect):
    """A defect that is a line, with a width at each point."""

    kind: Kind = CRACK
    branches: tuple[Branch, ...]
    tips: tuple[tuple[float, float], ...]
    seed: tuple[int, int]  # one of its pixels in the mask
    doubt: Doubt | None  # why its width should not be relied on

    @property
    def length_px(self) -> float:
        return sum(branch.length_px for branch in self.branches)

    @property
    def points(self) -> Points:
        """Of all its centre lines."""
        return np.concatenate([branch.points for branch in self.branches])
