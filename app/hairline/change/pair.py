"""The one way from two inspections to a verdict, for the app, the command line and the library alike."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partial

import numpy as np

from hairline.change.areas import Marked, area_changes
from hairline.change.changes import Change, Changes, find_changes
from hairline.change.comparison import GROWTH, Amount, Comparison, CrackChange, Obstacle, Verdict
from hairline.change.growth import SHORTEST_GROWTH_PX
from hairline.change.movement import Movement
from hairline.change.overlap import aligned
from hairline.core.arrays import Floats, Points
from hairline.geometry.homography import mapped
from hairline.geometry.polyline import step_lengths
from hairline.imaging.photo import PhotoInfo
from hairline.inspection.pipeline import Inspection
from hairline.measurement.scale import Scale
from hairline.registration.alignment import Alignment

# Of the cracks' length in the photo that shows less of them.
_LEAST_COMPARED = 0.4


@dataclass(frozen=True)
class Caption:
    """What is known of one photo of a pair beyond its pixels."""

    title: str
    taken_at: datetime | None
    temperature_c: float | None = None
    is_checked: bool = False
    letters: Mapping[int, str] = field(default_factory=dict)  # by number, its cracks' names at their spot

    @classmethod
    def of(cls, photo: PhotoInfo, taken_at: datetime | None = None) -> "Caption":
        taken_at = taken_at or photo.origin.taken_at
        return cls(f"{taken_at.date()}, {photo.name}" if taken_at else photo.name, taken_at)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two inspections in register, with where each crack has changed. Its figures are its `comparison`."""

    past: Inspection
    current: Inspection
    captions: tuple[Caption, Caption]
    alignment: Alignment | None
    found: Changes = field(default_factory=Changes)
    tie_points: tuple[Points, Points] | None = None

    @property
    def changes(self) -> tuple[Change, ...]:
        return self.found.cracks

    @cached_property
    def comparison(self) -> Comparison:
        scale, alignment = self.scale, self.alignment
        past, current = Marked.of(self.past), Marked.of(self.current)
        return Comparison(
            verdict=self.verdict,
            obstacle=self.obstacle,
            cracks=tuple(_figures(change, scale) for change in self.changes),
            zoom=alignment.zoom if alignment else None,
            mm_per_px=_mm_per_px(scale, alignment.support) if scale and alignment else None,
            compared_share=self.compared_share if alignment else 0.0,
            smallest_growth_px=self.smallest_growth_px,
            smallest_widening_px=self.smallest_widening_px,
            has_suspected=bool(self.past.suspected or self.current.suspected),
            # The optical flow would follow an edge that has moved, and so hide the growth.
            areas=area_changes(past, current, partial(mapped, alignment.homography), alignment.zoom, scale)
            if alignment
            else (),
        )

    @property
    def letters(self) -> Mapping[int, str]:
        """Of the current photo's cracks."""
        return self.captions[1].letters

    @property
    def scale(self) -> Scale | None:
        """For the current photo's pixels: its own, or else the past one's, carried over."""
        if self.current.scale or self.past.scale is None or self.alignment is None:
            return self.current.scale
        middle = self.alignment.support.mean(axis=0, keepdims=True)
        return _carried(self.past.scale, self.alignment.homography, self.alignment.zoom, middle)

    @property
    def past_scale(self) -> Scale | None:
        """The same for the past photo's."""
        if self.past.scale or self.current.scale is None or self.alignment is None:
            return self.past.scale
        middle = self.alignment.to_past(self.alignment.support.mean(axis=0, keepdims=True))
        carried = _carried(
            self.current.scale, np.linalg.inv(self.alignment.homography), 1 / self.alignment.zoom, middle
        )
        return replace(carried, source="visit")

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
        if self.found.has_grown_suspect:
            return "suspected"
        if any(change.is_missed for change in self.changes):
            return "missed"
        if self.found.lost_lines:
            return "shorter"
        if any(change.kind == "narrower" for change in self.changes):
            return "narrower"
        if any(change.may_have_moved for change in self.changes):
            return "parallax"
        if any(change.is_darker for change in self.changes):
            return "darker"
        return "no widths" if self.current.cracks and self.smallest_widening_px is None else None

    @property
    def smallest_growth_px(self) -> float | None:
        """The shortest new length that this pair could have shown."""
        return SHORTEST_GROWTH_PX * max(1, self.alignment.zoom) if self.alignment else None

    @property
    def smallest_widening_px(self) -> float | None:
        """The same for width, on the crack that was compared over the greatest length."""
        longest_first = sorted(self.changes, key=lambda change: -change.compared_px)
        return next(
            (each.uncertainty_px for change in longest_first if (each := change.movement or change.widening)), None
        )

    def swapped(self) -> "Pair":
        """With the other photo as the past one. Each keeps its scale, its caption and its tie points."""
        current = self.current.with_scale(self.scale)
        pair = compare(current, self.past, self.tie_points and self.tie_points[::-1])
        return replace(pair, captions=self.captions[::-1])


def in_order(first: Inspection, second: Inspection) -> tuple[Inspection, Inspection]:
    """By their dates if both photos have one, and else as they are given."""
    earlier, later = first.photo.origin.taken_at, second.photo.origin.taken_at
    return (second, first) if earlier and later and earlier > later else (first, second)


def compare(past: Inspection, current: Inspection, tie_points: tuple[Points, Points] | None = None) -> Pair:
    """`tie_points` are the same points in both photos, for when the surface alone cannot align them."""
    captions = Caption.of(past.photo), Caption.of(current.photo)
    if (alignment := aligned(past, current, tie_points)) is None:
        return Pair(past, current, captions, None)
    return Pair(past, current, captions, alignment, find_changes(past, current, alignment), tie_points)


def _carried(scale: Scale, homography: Floats, zoom: float, middle: Points) -> Scale:
    """Into the photo that the homography leads to. It holds at its card, or else in this middle of the shared area."""
    x, y = (mapped(homography, np.array([scale.origin])) if scale.source == "card" else middle)[0]
    return replace(
        scale,
        to_surface=scale.to_surface @ np.linalg.inv(homography),
        origin=(x, y),
        uncertainty_per_px=scale.uncertainty_per_px / zoom,
    )


def _figures(change: Change, scale: Scale | None) -> CrackChange:
    longer = wider = opening = sliding = None
    lines = list(change.lines)
    if change.compared_px and change.kind not in ("no longer seen", "outside the shared area"):
        along = _mm_per_px_along(scale, [run.points for run in change.new_runs] or lines) if scale else None
        uncertainty_px = np.hypot(
            change.length_uncertainty_px, change.new_length_px * (scale.uncertainty if scale else 0)
        )
        longer = Amount(change.new_length_px, float(uncertainty_px), along)
        if widening := change.widening:
            wider = Amount(widening.px, widening.uncertainty_px, _mm_per_px_across(scale, widening.at, lines))
    if movement := change.movement:
        opening, sliding = movement_amounts(movement, scale)
    compared_share = change.compared_px / max(change.length_px, 1)
    return CrackChange(change.id, change.past_ids, change.kind, compared_share, longer, wider, opening, sliding)


def movement_amounts(movement: Movement, scale: Scale | None) -> tuple[Amount, Amount]:
    """Its opening and its sliding."""
    points = np.array([jump.at for jump in movement.jumps])
    lines = [np.array([jump.at, jump.at + jump.axes[1]]) for jump in movement.jumps]
    return (
        Amount(movement.opening_px, movement.uncertainty_px, _mm_per_px_across(scale, points, lines)),
        Amount(movement.sliding_px, movement.uncertainty_px, _mm_per_px_along(scale, lines) if scale else None),
    )


def _mm_per_px_across(scale: Scale | None, points: Points, lines: list[Points]) -> float | None:
    """On a tilted surface a pixel is not square. Its area over its length along is its length across."""
    return _mm_per_px(scale, points) ** 2 / _mm_per_px_along(scale, lines) if scale else None


def _mm_per_px(scale: Scale, points: Points) -> float:
    return float(np.sqrt(np.median(scale.mm2_per_px2(points))))


def _mm_per_px_along(scale: Scale, lines: list[Points]) -> float:
    length_px = sum(step_lengths(line).sum() for line in lines)
    return (
        float(sum(step_lengths(scale.place(line)).sum() for line in lines) / length_px)
        if length_px
        else scale.mm_per_px
    )
