"""The one way from two inspections to a verdict, for the app, the command line and the library alike."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from hairline.change.changes import GROWTH, Change, find_changes
from hairline.change.growth import SHORTEST_GROWTH_PX
from hairline.core.arrays import Points
from hairline.geometry.homography import mapped
from hairline.inspection.pipeline import Inspection
from hairline.measurement.scale import Scale
from hairline.registration.alignment import Alignment, align
from hairline.registration.features import from_features, from_tie_points

Verdict = Literal["active", "dormant", "inconclusive"]
Obstacle = Literal["unaligned", "other cracks", "narrower", "gone", "little shared", "unsure", "suspected", "no widths"]

_LEAST_AGREEMENT, _LEAST_WITH_TIE_POINTS = 0.15, 0.06
# Of the cracks' length in the photo that shows less of them.
_LEAST_COMPARED = 0.4


@dataclass(frozen=True, eq=False)
class Comparison:
    past: Inspection
    current: Inspection
    alignment: Alignment | None
    changes: tuple[Change, ...] = ()
    has_grown_suspect: bool = False

    @property
    def scale(self) -> Scale | None:
        """For the current photo's pixels: its own, or else the past one's, carried over."""
        theirs = self.past.scale
        if self.current.scale or theirs is None or self.alignment is None:
            return self.current.scale
        homography = self.alignment.homography
        x, y = mapped(homography, np.array([theirs.origin]) if theirs.source == "card" else self._past_middle)[0]
        return replace(
            theirs,
            to_surface=theirs.to_surface @ np.linalg.inv(homography),
            origin=(x, y),
            uncertainty_per_px=theirs.uncertainty_per_px / self.alignment.zoom,
        )

    @property
    def _past_middle(self) -> Points:
        assert self.alignment
        return self.alignment.to_past(self.alignment.support.mean(axis=0, keepdims=True))

    @property
    def grown(self) -> list[Change]:
        return [change for change in self.changes if change.kind in GROWTH]

    @property
    def verdict(self) -> Verdict:
        return "inconclusive" if self.obstacle else "active" if self.grown else "dormant"

    @property
    def compared_share(self) -> float:
        """Of the cracks' length, in the photo that shows less of it: a close-up is judged on what it shows."""
        zoom = self.alignment.zoom if self.alignment else 1
        past_px, current_px = (
            sum(branch.length_px for crack in each.cracks for branch in crack.branches)
            for each in (self.past, self.current)
        )
        lengths_px = [each for each in (past_px * zoom, current_px) if each]
        return min(1.0, sum(change.compared_px for change in self.changes) / min(lengths_px)) if lengths_px else 1.0

    @property
    def obstacle(self) -> Obstacle | None:
        """What stands in the way of a verdict."""
        if self.alignment is None:
            return "unaligned"
        gone_px = sum(change.length_px for change in self.changes if change.kind == "no longer seen")
        kept_px = sum(change.compared_px - change.new_length_px for change in self.changes)
        if gone_px > 2 * kept_px:
            # Tiles or bricks can be aligned one course off, and then every crack seems new.
            return "other cracks" if self.grown else "gone"
        if self.grown:
            return None
        if self.compared_share < _LEAST_COMPARED:
            return "little shared"
        if any(change.unsure_runs for change in self.changes):
            return "unsure"
        if self.has_grown_suspect:
            return "suspected"
        if any(change.kind == "narrower" for change in self.changes):
            return "narrower"
        return "no widths" if self.current.cracks and self.smallest_widening_px is None else None

    @property
    def smallest_growth_px(self) -> float | None:
        """The shortest new length that this pair could have shown."""
        return SHORTEST_GROWTH_PX * max(1, self.alignment.zoom) if self.alignment else None

    @property
    def smallest_widening_px(self) -> float | None:
        """The same for width, on the crack that was compared over the greatest length."""
        widenings = [change.widening for change in self.changes if change.widening]
        return max(widenings, key=lambda each: len(each.at)).uncertainty_px if widenings else None


def compare(past: Inspection, current: Inspection, tie_points: tuple[Points, Points] | None = None) -> Comparison:
    """`tie_points` are the same points in the past and the current photo, for when the surface alone cannot align them."""
    old, new = past.photo.grey, current.photo.grey
    cards = ([card.outline for card in each.cards] for each in (past, current))
    found = (from_tie_points(*tie_points), tie_points[1]) if tie_points else from_features(old, new, *cards)
    alignment = found and align(old, new, *found)
    # A gauge, a ruler or a date stamp looks the same on any wall. The surface round it must agree too.
    if alignment is None or alignment.agreement < (_LEAST_WITH_TIE_POINTS if tie_points else _LEAST_AGREEMENT):
        return Comparison(past, current, None)
    return Comparison(past, current, alignment, *find_changes(past, current, alignment))
