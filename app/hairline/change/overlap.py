"""What two photos have in common."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import numpy as np

from hairline.change.correlation import Gap, Surfaces
from hairline.core.arrays import Floats, Points
from hairline.imaging.resampling import Pyramid
from hairline.inspection.pipeline import Inspection
from hairline.measurement.defects import Crack
from hairline.registration.alignment import Alignment, align
from hairline.registration.features import from_features, from_tie_points

# Of the surface's pattern, the share that both photos must show to be of one place.
_LEAST_SHARED_PATTERN, _LEAST_WITH_TIE_POINTS = 0.15, 0.06
_RIM_PX = 6
# Of a branch's widths, the share that its gap is wide enough for.
_MOST_WIDTHS = 0.85


def aligned(past: Inspection, current: Inspection, tie_points: tuple[Points, Points] | None) -> Alignment | None:
    """None unless they show one place."""
    old, new = past.photo.grey, current.photo.grey
    cards = ([card.outline for card in each.cards] for each in (past, current))
    found = (from_tie_points(*tie_points), tie_points[1]) if tie_points else from_features(old, new, *cards)
    with ThreadPoolExecutor(1) as pool:
        # Aligning leaves a core idle for about as long as SciPy takes to import.
        pool.submit(import_module, "scipy.spatial")
        alignment = found and align(old, new, *found)
    # A gauge, a ruler or a date stamp looks the same on any wall. The surface round it must agree too.
    least = _LEAST_WITH_TIE_POINTS if tie_points else _LEAST_SHARED_PATTERN
    return alignment if alignment and alignment.shared_pattern >= least else None


def surfaces_of(past: Inspection, current: Inspection, alignment: Alignment) -> Surfaces:
    gaps = [gap for crack in current.cracks + current.suspected for gap in gaps_of(crack)]
    gaps += [gap for crack in past.cracks for gap in gaps_of(crack, alignment)]
    is_shared = shown_by_both(current, past, alignment.to_past)
    return Surfaces(Pyramid(past.photo.grey), Pyramid(current.photo.grey), alignment, gaps, is_shared)


def gaps_of(crack: Crack, of_past: Alignment | None = None) -> list[Gap]:
    """One for each branch. A past crack comes with the alignment that brings it into the current photo."""
    gaps = [Gap(each.points, float(np.quantile(each.widths_px, _MOST_WIDTHS))) for each in crack.branches]
    return [Gap(of_past.to_current(gap.points), gap.width_px * of_past.zoom) for gap in gaps] if of_past else gaps


def shown_by_both(
    own: Inspection, other: Inspection, to_other: Callable[[Points], Points]
) -> Callable[[Points], Floats]:
    """Tells of the own photo's points whether both photos show them, with no card on them."""
    return lambda points: _shows(own, points) & _shows(other, to_other(points))


def _shows(inspection: Inspection, points: Points) -> Floats:
    size = np.array((inspection.photo.width_px, inspection.photo.height_px))
    shows = ((points >= _RIM_PX) & (points < size - _RIM_PX)).all(axis=1)
    for card in inspection.cards:
        shows &= ~within(card.outline, points)
    return shows


def within(convex: Points, points: Points) -> Floats:
    edges, offsets = np.roll(convex, -1, axis=0) - convex, points[:, None] - convex
    turns = edges[:, 0] * offsets[..., 1] - edges[:, 1] * offsets[..., 0]
    return (turns >= 0).all(axis=1) | (turns <= 0).all(axis=1)
